use berth_protocol::{CallOutcome, ExportFormat, ItemBody, TurnEnd};
use berth_tests::model::Say;
use serde_json::{Value, json};

use super::stage::{Stage, assert_has, calls_in, done, echo, hang, write};

/// Leaves one call finished, one running and one waiting.
async fn in_mid_step() -> (Stage, tokio::process::Child) {
    let stage =
        Stage::saying([Say::calls([("fx_count", json!({})), hang(), write("late.txt")]), done()]).await;
    let run = stage.sandbox.spawn(&["-n", "the first request", "--allow-tool", "*"]);
    stage.server_has_calls(2).await;
    (stage, run)
}

#[tokio::test]
async fn a_killed_run_can_be_resumed_and_repeats_nothing() {
    let (stage, mut run) = in_mid_step().await;
    run.kill().await.unwrap();
    assert_eq!(stage.headless(&["-r", "--allow-tool", "*"]).await.success().stdout, "Done.\n");
    let results = stage.results();
    assert_eq!(results[0], "1");
    assert_has(&results[1], "ended while it ran");
    assert_has(&results[2], "ended before it ran");
    assert!(stage.model.request(1).await.contains("the first request"));
    assert_eq!(stage.tools_called(), ["count", "sleep"]);
    assert!(!stage.has_file("late.txt"));
}

#[tokio::test]
async fn open_calls_read_interrupted_only_once_their_process_is_gone() {
    use CallOutcome::{Interrupted, Ok, Open};
    let (stage, mut run) = in_mid_step().await;
    let mut chat = stage.attend().await;
    let id = chat.host.conversations().unwrap().remove(0).id;
    let outcomes = |items| calls_in(items).iter().map(|call| call.outcome).collect::<Vec<_>>();
    assert_eq!(outcomes(chat.reopen(&id).await), [Ok, Open, Open]);
    assert_has(&stage.headless(&["-r"]).await.exits_with(1).stderr, "Another Berth process");

    run.kill().await.unwrap();
    let items = chat.reopen(&id).await;
    assert!(
        matches!(items.last().unwrap().body, ItemBody::End { end: TurnEnd::Interrupted, usage } if usage.input_tokens > 0)
    );
    assert_eq!(chat.reopen(&id).await, items);
    assert_eq!(outcomes(items), [Ok, Interrupted, Interrupted]);
    chat.host.shutdown().await;
}

#[tokio::test]
async fn an_export_has_the_trace_and_keeps_text_as_text() {
    let markup = "```\n## User\n![x](http://127.0.0.1/x)<img src=x>";
    let stage = Stage::saying([Say::calls([echo(markup)]).with_usage(120, 7), Say::text(markup)]).await;
    let mut chat = stage.attend().await;
    chat.send(markup).await;
    chat.end().await;

    let exported: Value =
        serde_json::from_str(&chat.host.export(&chat.id(), ExportFormat::Json).unwrap()).unwrap();
    let (step, call) = (&exported["items"][1], &exported["items"][2]);
    assert_eq!((&step["model"], &step["usage"]["input_tokens"]), (&json!("scripted:scripted"), &json!(120)));
    assert_eq!(
        (&call["server"], &call["allowed_by"]["type"], &call["outcome"]),
        (&json!("fx"), &json!("read_only"), &json!("ok"))
    );
    assert_eq!(call["detail"]["arguments"]["text"], markup);
    assert_eq!(call["detail"]["output"]["parts"][0]["text"], markup);

    let markdown = chat.host.export(&chat.id(), ExportFormat::Markdown).unwrap();
    let (title, rest) = markdown.split_once('\n').unwrap();
    assert!(title.starts_with("# ```` ") && title.ends_with(" ````"), "{title}");
    let outside_fences: String = rest.split("\n````").step_by(2).collect();
    assert!(!outside_fences.contains("<img") && outside_fences.matches("## User").count() == 1, "{markdown}");
    assert_has(&outside_fences, "allowed as read-only");
    chat.host.shutdown().await;
}
