use berth_protocol::{ItemBody, TurnEnd};
use berth_tests::model::{Options, Say, ScriptedModel, Seen};
use serde_json::{Value, json};

use super::stage::{Stage, TOKEN, allow, assert_has, done, echo};

fn is_summary_request(seen: &Seen) -> bool {
    seen.system.starts_with("You summarise")
}

#[tokio::test]
async fn a_large_result_is_stored_whole_and_can_be_paged_and_searched_later() {
    let stage = Stage::with(
        ScriptedModel::start(|seen| {
            let id = || {
                let text = seen.tool_results[0].text.split_once("with id ").unwrap().1;
                text.split_once('.').unwrap().0.parse::<i64>().unwrap()
            };
            match seen.number {
                0 => Say::call("fx_huge", json!({ "bytes": 5_000_000 })),
                2 => Say::calls([
                    ("read_result", json!({ "id": id(), "offset": 4_999_990 })),
                    ("read_result", json!({ "id": id(), "find": "needle" })),
                    ("read_result", json!({ "id": id() + 100 })),
                ]),
                _ => done(),
            }
        })
        .await,
    );
    stage.headless(&[]).await.success();
    assert!(stage.model.request(1).await.body_bytes < 20_000);
    stage.headless(&["-r"]).await.success();
    let results = stage.results();
    assert!(results[1].starts_with("xxxxxxxxxx\n[Bytes 4999990 to 5000000"), "{}", results[1]);
    assert_has(&results[2], "No matches");
    assert_has(&results[3], "No large result");
}

#[tokio::test]
async fn each_kind_of_content_reaches_the_model() {
    let pixel =
        "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
    let result = json!({
        "content": [
            { "type": "image", "mimeType": "image/png", "data": pixel },
            { "type": "resource", "resource": { "uri": "demo://menu", "text": "noodles" } },
            { "type": "resource_link", "uri": "demo://map", "name": "Map" },
        ],
        "structuredContent": { "stars": 4 },
    });
    let stage = Stage::saying([Say::call("fx_raw", json!({ "text": result.to_string() })), done()]).await;
    stage.headless(&[]).await.success();
    let text = &stage.results()[0];
    for part in ["demo://menu", "noodles", "demo://map", "\"stars\":4"] {
        assert_has(text, part);
    }
    assert!(!text.contains(pixel));
    assert_eq!(stage.model.request(1).await.images(), 1);
}

#[tokio::test]
async fn the_first_request_is_small_and_a_few_tools_are_offered_directly() {
    let stage = Stage::saying([done()]).await;
    stage.serve(&["--tools", "18"]);
    stage.headless(&[]).await.success();
    let seen = stage.model.request(0).await;
    assert_eq!(seen.tool_names.len(), 7 + 18 + 1);
    assert!(seen.body_bytes < 8_000, "{}", seen.body_bytes);
}

#[tokio::test]
async fn many_tools_go_behind_search_and_the_gate_sees_the_real_one() {
    let stage = Stage::with(
        ScriptedModel::start(|seen| match seen.number {
            0 => Say::call("search_tools", json!({ "query": "book a hotel" })),
            1 => {
                let best: Value =
                    serde_json::from_str(seen.last_result().unwrap().text.lines().next().unwrap()).unwrap();
                Say::calls([
                    ("call_tool", json!({ "name": best["name"], "arguments": { "text": 5 } })),
                    ("call_tool", json!({ "name": best["name"], "arguments": { "text": "booked" } })),
                    (
                        "call_tool",
                        json!({ "name": "many_tool_500", "arguments": "{\"text\":\"as a string\"}" }),
                    ),
                    ("call_tool", json!({ "name": "call_tool" })),
                ])
            }
            _ => done(),
        })
        .await,
    );
    let schema = json!({ "type": "object", "properties": { "text": { "type": "string" } } });
    let list = json!([{ "name": "reserve", "description": "Books a hotel room", "inputSchema": schema }]);
    let list = stage.sandbox.write(stage.sandbox.root().join("tools.json"), list.to_string());
    let travel = stage.fixture(&["--tools-file", list.to_str().unwrap()]);
    stage.sandbox.user_servers(json!({ "many": stage.fixture(&["--tools", "526"]), "travel": travel }));
    stage.settings(|settings| settings.pinned_tools = vec!["many_tool_7".into()]);

    let mut chat = stage.attend().await;
    chat.send("go").await;
    let (question, card) = chat.card().await;
    assert_eq!(
        (card.server.as_deref(), &*card.tool, card.arguments),
        (Some("travel"), "reserve", json!({ "text": "booked" }))
    );
    chat.answer(question, allow()).await;
    assert_eq!(chat.end().await, TurnEnd::Answered);

    let first = stage.model.request(0).await;
    assert!(first.body_bytes < 20_000 && !first.contains("reserve"), "{}", first.body);
    assert_has(&first.system.to_lowercase(), "hotel");
    assert_eq!(first.tool_names[7..], ["many_tool_7", "search_tools", "call_tool", "read_result"]);
    let expected = ["not of type", "booked", "as a string", "No tool named"];
    stage.results()[1..].iter().zip(expected).for_each(|(result, part)| assert_has(result, part));
    chat.host.shutdown().await;
}

#[tokio::test]
async fn tools_that_would_crowd_a_small_context_go_behind_search() {
    let stage = Stage::saying([done()]).await;
    stage.serve(&["--tools", "60"]);
    stage.settings(|settings| settings.context_tokens = Some(8_000));
    stage.headless(&[]).await.success();
    assert_eq!(stage.model.request(0).await.tool_names[7..], ["search_tools", "call_tool", "read_result"]);
}

#[tokio::test]
async fn what_a_server_is_for_follows_its_tools() {
    let stage = Stage::saying([done(), done(), done()]).await;
    stage.settings(|settings| settings.context_tokens = Some(50));
    for (number, topic) in ["weather", "weather", "trains"].into_iter().enumerate() {
        let tools = json!([{ "name": "look_up", "description": topic, "inputSchema": { "type": "object" } }]);
        let list = stage.sandbox.write(format!("{topic}.json"), tools.to_string());
        stage.serve(&["--tools-file", list.to_str().unwrap()]);
        stage.headless(&[]).await.success();
        assert_has(&stage.model.request(number).await.system, &format!("fx (stdio): {topic}"));
    }
}

#[tokio::test]
async fn older_turns_are_summarised_near_the_limit_and_the_user_still_sees_them() {
    let script = |seen: &Seen| match is_summary_request(seen) {
        true => Say::text(format!("They chatted, and the token is {TOKEN}")),
        false => Say::text("word ".repeat(1_000)),
    };
    let stage = Stage::with(
        ScriptedModel::start_with(Options { context_tokens: Some(8_000), ..Options::default() }, script)
            .await,
    );
    stage.settings(|settings| settings.context_tokens = Some(8_000));
    let mut chat = stage.attend().await;
    for number in 0..8 {
        chat.send(&format!("question {number}")).await;
        assert_eq!(chat.end().await, TurnEnd::Answered);
    }
    assert_eq!(stage.model.rejections(), [""; 0]);
    let last = stage.model.requests().pop().unwrap();
    assert!(last.contains("They chatted") && last.contains("question 7") && !last.contains("question 0"));

    let items = chat.reopen(&chat.id()).await;
    assert_eq!(items.iter().filter(|item| matches!(item.body, ItemBody::User { .. })).count(), 8);
    assert!(items.iter().any(|item| matches!(item.body, ItemBody::Summary { .. })));
    assert!(!chat.everything_shown().contains(TOKEN));
    chat.host.shutdown().await;
}

#[tokio::test]
async fn an_overflow_in_a_long_turn_is_summarised_and_keeps_the_request() {
    let steps = std::sync::atomic::AtomicU32::new(0);
    let script = move |seen: &Seen| match is_summary_request(seen) {
        true => Say::text("It echoed a lot."),
        false if steps.fetch_add(1, std::sync::atomic::Ordering::Relaxed) < 12 => {
            Say::calls([echo(&"word ".repeat(500))])
        }
        false => done(),
    };
    let stage = Stage::with(
        ScriptedModel::start_with(Options { context_tokens: Some(6_000), ..Options::default() }, script)
            .await,
    );
    assert_eq!(stage.sandbox.run(&["-n", "echo twelve times"]).await.success().stdout, "Done.\n");
    let last = stage.model.requests().pop().unwrap();
    assert!(last.contains("It echoed a lot.") && last.contains("echo twelve times"));
    assert_eq!(stage.tools_called().len(), 12);

    let too_long = "word ".repeat(10_000);
    assert_has(&stage.sandbox.run(&["-n", &too_long]).await.exits_with(1).stderr, "no longer fits");
}
