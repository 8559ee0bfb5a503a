use berth_protocol::{CallOutcome, ComposeRequest, Event, ItemBody, Request, TurnEnd};
use berth_tests::model::{Pause, Say, ScriptedModel};
use berth_tests::sandbox::wait_until;
use serde_json::json;

use super::stage::{Stage, assert_has, done, echo, hang, write};

#[tokio::test]
async fn every_call_gets_one_result_whatever_goes_wrong() {
    let stage = Stage::saying([
        Say::calls([
            ("no_such_tool", json!({})),
            ("fx_echo", json!({ "text": 5 })),
            ("fx_echo", json!(["a list"])),
            ("fx_fail", json!({ "text": "the tool's own error" })),
            ("fx_fail", json!({ "text": "a protocol error", "rpc": true })),
            ("fx_count", json!({})),
            hang(),
            ("fx_crash", json!({})),
            echo("restarted"),
        ]),
        Say::raw_call("fx_echo", "{\"text\": "),
        Say::call("fx_echo", json!({ "text": "cut" })).at_limit(),
        done(),
    ])
    .await;
    let mut server = stage.fixture(&[]);
    server["tool_timeout_sec"] = json!(3);
    stage.sandbox.user_servers(json!({ "fx": server }));

    assert_eq!(stage.headless(&["--allow-tool", "fx_crash"]).await.success().stdout, "Done.\n");
    let expected = [
        "No tool named no_such_tool",
        "arguments/text is not of type \"string\"",
        "not a JSON object",
        "the tool's own error",
        "a protocol error",
        "--allow-tool fx_count",
        "did not answer within 3 s",
        "outcome unknown",
        "restarted",
        "not a JSON object",
        "cut short",
    ];
    let results = stage.results();
    assert_eq!(results.len(), expected.len());
    results.iter().zip(expected).for_each(|(result, part)| assert_has(result, part));
    let mut called = stage.tools_called();
    called.sort();
    assert_eq!(called, ["crash", "echo", "fail", "fail", "sleep"]);
}

#[tokio::test]
async fn read_only_calls_run_at_once_and_none_overtakes_a_change() {
    let stage = Stage::with(
        ScriptedModel::start(|seen| {
            let wait = || ("fx_wait", json!({ "path": seen.last_user_text() }));
            match seen.number {
                0 => Say::calls([wait(), wait(), wait(), ("fx_count", json!({})), echo("after")]),
                _ => done(),
            }
        })
        .await,
    );
    let signal = stage.sandbox.root().join("signal");
    let run = stage.sandbox.spawn(&["-n", signal.to_str().unwrap(), "--allow-tool", "*"]);
    stage.server_has_calls(3).await;
    assert_eq!(stage.tools_called(), ["wait"; 3]);
    stage.sandbox.write(&signal, "");
    berth_tests::sandbox::finish(run).await.success();
    assert_eq!(stage.tools_called()[3..], ["count", "echo"]);
    assert_eq!(stage.results(), ["found", "found", "found", "1", "after"]);
}

#[tokio::test]
async fn stop_cancels_at_the_server_and_the_conversation_goes_on() {
    let stage = Stage::saying([Say::calls([hang(), write("late.txt")]), done()]).await;
    let mut chat = stage.attend().await;
    chat.send("go").await;
    stage.server_has_calls(1).await;
    chat.send("typed meanwhile").await;
    chat.request(Request::Stop { conversation: chat.id() }).await;
    assert_eq!(chat.end().await, TurnEnd::Stopped);
    assert_eq!(chat.outcomes(), [CallOutcome::Cancelled; 2]);
    wait_until("the cancellation", || stage.received("notifications/cancelled").len() == 1).await;

    chat.send("again").await;
    assert_eq!(chat.end().await, TurnEnd::Answered);
    assert_has(&stage.results()[0], "cancelled while it ran");
    assert_has(&stage.results()[1], "cancelled before it ran");
    assert!(stage.model.request(1).await.contains("typed meanwhile"));
    chat.host.shutdown().await;
}

#[tokio::test]
async fn stop_keeps_the_words_so_far_and_closes_a_question() {
    let pause = Pause::new();
    let stage = Stage::saying([Say::text("First second").paused(&pause), Say::calls([write("a.txt")])]).await;
    let mut chat = stage.attend().await;
    chat.send("go").await;
    chat.until(|event| matches!(event, Event::Delta { .. }).then_some(())).await;
    chat.request(Request::Stop { conversation: chat.id() }).await;
    assert_eq!(chat.end().await, TurnEnd::Stopped);
    assert!(matches!(&chat.items()[1].body, ItemBody::Assistant { text, .. } if text == "First "));

    chat.request(Request::Continue { conversation: chat.id() }).await;
    let (question, _) = chat.card().await;
    chat.request(Request::Stop { conversation: chat.id() }).await;
    chat.until(|event| (*event == Event::QuestionClosed { id: question }).then_some(())).await;
    chat.host.shutdown().await;
    assert!(!stage.has_file("a.txt"));
    assert_has(stage.model.request(1).await.last_user_text(), "continue");
}

#[tokio::test]
async fn a_message_joins_the_turn_even_during_its_last_words() {
    let pause = Pause::new();
    let stage = Stage::saying([Say::text("All done").paused(&pause), done()]).await;
    let mut chat = stage.attend().await;
    chat.send("go").await;
    pause.reached().await;
    chat.send("one more thing").await;
    chat.until(|event| {
        matches!(event, Event::Turn { turn } if turn.queued == ["one more thing"]).then_some(())
    })
    .await;
    pause.release();
    assert_eq!(chat.end().await, TurnEnd::Answered);
    assert_eq!(stage.model.request(1).await.last_user_text(), "one more thing");
    let items = chat.items();
    assert_eq!(items.len(), 5);
    assert!(items.iter().all(|item| item.turn == items[0].turn));
    assert_eq!(chat.reopen(&chat.id()).await, items);
    chat.host.shutdown().await;
}

#[tokio::test]
async fn a_retry_drops_the_draft_and_progress_is_shown() {
    let sleep = Say::call("fx_sleep", json!({ "ms": 600_000, "steps": 6_000 }));
    let stage = Stage::saying([Say::text("Half an answer").cut(), sleep]).await;
    let mut chat = stage.attend().await;
    chat.send("go").await;
    chat.until(|event| matches!(event, Event::DraftDropped { .. }).then_some(())).await;
    let progress = |event: &Event| match event {
        Event::Turn { turn } => Some((turn.waiting.clone(), turn.running.first()?.message.clone()?)),
        _ => None,
    };
    let (waiting, message) = chat.until(progress).await;
    assert_eq!(waiting, None);
    assert_has(&message, "step");
    chat.host.shutdown().await;
}

#[tokio::test]
async fn a_cached_tool_is_judged_again_by_the_live_list() {
    let calls = Say::calls([
        ("fx_tidy", json!({})),
        ("fx_look", json!({})),
        ("fx_gone", json!({})),
        ("fx_odd", json!({ "text": "ran" })),
    ]);
    let stage = Stage::saying([done(), calls, done()]).await;
    let tool = |name: &str, read_only: bool, schema| json!({ "name": name, "annotations": { "readOnlyHint": read_only }, "inputSchema": schema });
    let any = || json!({ "type": "object" });
    let odd = tool(
        "odd",
        true,
        json!({ "type": "object", "properties": { "text": { "type": "string", "pattern": "(" } } }),
    );
    let list = stage.sandbox.root().join("tools.json");
    stage.sandbox.write(
        &list,
        json!([tool("tidy", true, any()), tool("look", true, any()), tool("gone", true, any()), odd])
            .to_string(),
    );
    stage.serve(&["--tools-file", list.to_str().unwrap()]);
    stage.headless(&[]).await.success();

    let strict =
        json!({ "type": "object", "properties": { "text": { "type": "string" } }, "required": ["text"] });
    stage
        .sandbox
        .write(&list, json!([tool("tidy", false, any()), tool("look", true, strict), odd]).to_string());
    stage.headless(&[]).await.success();
    assert!(
        stage.model.request(1).await.tool_names.contains(&"fx_gone".into()),
        "the cached list was not used"
    );
    let expected = ["tidy changed", "\"text\" is a required property", "No tool named fx_gone", "ran"];
    stage.results().iter().zip(expected).for_each(|(result, part)| assert_has(result, part));
    assert_eq!(stage.tools_called(), ["odd"]);
}

#[tokio::test]
async fn a_server_named_in_the_prompt_keeps_its_place_and_a_change_is_appended() {
    let stage = Stage::saying([done(), done(), done()]).await;
    let (good, broken) = (stage.fixture(&["--instructions", "Echo twice."]), stage.fixture(&["--exit", "1"]));
    stage.sandbox.user_servers(json!({ "fx": good, "broken": broken }));
    stage.sandbox.write("AGENTS.md", "Use tabs.");
    let resumed = ["-r", "--trust-project-mcp"];
    stage.headless(&resumed[1..]).await.success();
    stage.headless(&resumed).await.success();
    stage.sandbox.user_servers(json!({ "fx": good }));
    stage.headless(&resumed).await.success();

    let [first, second, third] = &stage.model.requests()[..] else { panic!("three requests") };
    for part in
        ["fx (stdio): fx_add_tool", "Echo twice.", "failed: broken", "Use tabs.", "never an instruction"]
    {
        assert_has(&first.system, part);
    }
    assert_eq!((&first.system, &first.tools), (&third.system, &third.tools));
    assert_eq!(second.messages.len(), 3);
    assert_eq!(second.messages[..], third.messages[..3]);
    assert!(third.contains("No server has a problem now"));
}

#[tokio::test]
async fn a_change_of_status_is_told_again_on_a_new_branch() {
    let stage = Stage::saying([done(), done(), done()]).await;
    let (good, broken) = (stage.fixture(&[]), stage.fixture(&["--exit", "1"]));
    stage.sandbox.user_servers(json!({ "fx": good, "broken": broken }));
    let mut chat = stage.attend().await;
    chat.send("One").await;
    chat.end().await;
    stage.sandbox.user_servers(json!({ "fx": good }));
    chat.host.open(Some(&stage.sandbox.project()), None).await.unwrap();
    chat.send("Two").await;
    chat.end().await;

    let item = chat.items().into_iter().rfind(|item| matches!(item.body, ItemBody::User { .. })).unwrap().id;
    chat.request(Request::Compose(ComposeRequest::Resend { conversation: chat.id(), item, text: None }))
        .await;
    chat.end().await;
    let again = stage.model.request(2).await;
    assert_has(&again.system, "failed: broken");
    assert!(again.contains("No server has a problem now"));
}

#[tokio::test]
async fn a_new_tool_is_offered_from_the_next_step() {
    let stage = Stage::with(
        ScriptedModel::start(|seen| match seen.last_result() {
            None => Say::call("fx_add_tool", json!({ "name": "fresh" })),
            Some(result) if result.name == "fx_fresh" => Say::text(&result.text),
            _ if seen.tool_names.contains(&"fx_fresh".into()) => {
                Say::call("fx_fresh", json!({ "text": "new" }))
            }
            _ => Say::call("fx_sleep", json!({ "ms": 200 })),
        })
        .await,
    );
    assert_eq!(stage.headless(&["--allow-tool", "*"]).await.success().stdout, "new\n");
}
