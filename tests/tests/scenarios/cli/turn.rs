use std::process::Stdio;

use berth_tests::model::{KEY, Pause, Say};
use berth_tests::sandbox::{Sandbox, finish};
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;

use super::{fixture, user_with};

#[tokio::test]
async fn piped_input_is_appended_and_a_conversation_resumes() {
    let (user, model) = user_with([Say::text("First."), Say::text("Second.")]).await;
    assert!(user.run(&["-n", "Go", "-r"]).await.exits_with(1).stderr.contains("no conversation"));

    let mut child = user.berth(&["-n", "Read this", "-q"]).stdin(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all("\u{feff}酒店\n".as_bytes()).await.unwrap();
    let first = finish(child).await.success();
    assert_eq!((first.stdout.as_str(), first.stderr.as_str()), ("First.\n", ""));
    assert_eq!(model.request(0).await.last_user_text(), "Read this\n\n酒店\n");

    assert_eq!(user.run(&["-n", "And?", "-r"]).await.success().stdout, "Second.\n");
    assert!(model.request(1).await.contains("First."));
}

#[tokio::test]
async fn json_gives_the_trace_one_event_a_line() {
    let (user, _model) =
        user_with([Say::call("kit_echo", json!({ "text": "hello" })), Say::text("Done.")]).await;
    user.user_servers(json!({ "kit": fixture(&[]) }));
    let run = user.run(&["-n", "Go", "--json"]).await.success();
    let events: Vec<Value> = run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();

    assert_eq!(events[0]["project"]["servers"][0]["tool_count"], 12);
    let call = events.iter().find(|event| event["item"]["outcome"] == "ok").unwrap();
    assert_eq!(
        (&call["item"]["server"], &call["item"]["allowed_by"]["type"]),
        (&json!("kit"), &json!("read_only"))
    );
    assert_eq!(call["detail"]["arguments"], json!({ "text": "hello" }));
    let end = events.iter().find(|event| event["item"]["type"] == "end").unwrap();
    assert_eq!(
        (&end["item"]["end"]["type"], &end["item"]["turn"]),
        (&json!("answered"), &call["item"]["turn"])
    );
    assert!(end["item"]["usage"]["input_tokens"].as_u64().unwrap() > 0);

    let elsewhere = user.add_project("other");
    let id = call["conversation"].as_str().unwrap();
    let refused = user.run(&[elsewhere.to_str().unwrap(), "-n", "Go", "-r", id]).await.exits_with(1);
    assert!(refused.stderr.contains("another project"), "{refused}");
}

#[tokio::test]
async fn the_exit_status_says_how_the_turn_ended() {
    assert!(Sandbox::new().run(&["-n", "Go"]).await.exits_with(1).stderr.contains("No model"));

    let never = Pause::new();
    let answers =
        [Say::error(400, "Not today."), Say::call("list_dir", json!({})), Say::text("a b").paused(&never)];
    let (user, _model) = user_with(answers).await;
    let failed = user.run(&["-n", "Go"]).await.exits_with(1);
    assert!(failed.stderr.contains("Not today.") && failed.stdout.is_empty(), "{failed}");
    assert!(user.run(&["-n", "Go", "--max-turns", "1"]).await.exits_with(124).stderr.contains("-r "));
    user.run(&["-n", "Go", "--timeout", "1"]).await.exits_with(124);
}

#[tokio::test]
async fn a_server_that_hangs_holds_the_turn_no_longer_than_asked() {
    let (user, model) = user_with([Say::text("Done.")]).await;
    user.user_servers(json!({ "good": fixture(&[]) }));
    user.run(&["mcp", "list"]).await.success();
    user.user_servers(json!({ "good": fixture(&[]), "slow": fixture(&["--wait-for", "/never"]) }));

    let turn = user.run(&["-n", "Go", "--mcp-wait", "1"]).await.success();
    assert!(turn.stderr.contains("✓ Loaded 12 MCP tools · 1 still starting"), "{turn}");
    assert!(model.request(0).await.tool_names.contains(&"good_echo".into()));
    user.wait_for_no_processes().await;
}

#[tokio::test]
async fn the_debug_log_tells_of_the_run_and_holds_no_key() {
    let (mut user, _model) = user_with([Say::text(format!("Your key is {KEY}."))]).await;
    user.set_env("DEEPAGENTS_CODE_DEBUG", "1");
    let run = user.run(&["-n", "What is my key?"]).await.success();
    let log = user.read(run.stderr.lines().find_map(|line| line.strip_prefix("Debug log: ")).unwrap());
    assert!(log.contains("Your key is") && !log.contains(KEY), "{log}");
}
