//! Servers run only when needed, and never outlive Berth.

use berth_tests::model::Say;
use berth_tests::sandbox::{built, finish, wait_until};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::{Map, json};

use super::{fixture, user_with};

#[tokio::test]
async fn ten_known_servers_offer_their_tools_and_start_no_process() {
    let (user, model) = user_with([Say::text("One."), Say::text("Two.")]).await;
    let starts = user.root().join("starts");
    let entry = fixture(&["--starts", starts.to_str().unwrap(), "--start-delay-ms", "2000", "--tools", "6"]);
    user.user_servers(Map::from_iter((0..10).map(|number| (format!("slow{number}"), entry.clone()))).into());
    user.run(&["-n", "Go"]).await.success();
    assert_eq!(user.read(&starts).lines().count(), 10);

    std::fs::remove_file(&starts).unwrap();
    assert!(user.run(&["-n", "Go"]).await.success().stderr.contains("✓ Loaded 60 MCP tools\n"));
    let offered = model.request(1).await.tool_names;
    assert_eq!(offered.iter().filter(|name| name.starts_with("slow")).count(), 60);
    assert!(!starts.exists());
}

#[tokio::test]
async fn no_child_or_grandchild_survives_any_ending() {
    for (signal, status) in
        [(None, Some(0)), (Some(Signal::SIGINT), Some(130)), (Some(Signal::SIGKILL), None)]
    {
        let (user, _model) =
            user_with([Say::call("kit_wait", json!({ "path": "go" })), Say::text("Done.")]).await;
        let record = user.root().join("record");
        // The wrapper stays, its server ignores the end of input, and a third process leaves the group.
        let script = format!(
            "trap '' TERM; setsid sleep 600 >/dev/null 2>&1 </dev/null & {} --ignore-eof --record {}; sleep 600",
            built("fixture-server").display(),
            record.display(),
        );
        user.project_servers(json!({ "kit": { "command": user.add_program("wrapper", &script) } }));

        let child = user.spawn(&["-n", "Go", "--trust-project-mcp"]);
        wait_until("the call", || record.exists() && user.read(&record).contains("tools/call")).await;
        assert!(user.processes().iter().any(|process| process.command == "sleep 600"));
        match signal {
            Some(signal) => kill(Pid::from_raw(child.id().unwrap().cast_signed()), signal).unwrap(),
            None => drop(user.write("go", "")),
        }
        assert_eq!(finish(child).await.code, status);
        user.wait_for_no_processes().await;
    }
}
