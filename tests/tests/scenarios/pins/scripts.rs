//! A project's scripts and `.env`, in headless runs.

use berth_tests::sandbox::Sandbox;
use serde_json::json;

use super::{notes_script, notes_server, read, use_calling_model};

#[tokio::test]
async fn an_edited_script_does_not_start_until_its_diff_is_approved() {
    let mut user = Sandbox::new();
    let _model = use_calling_model(&mut user).await;
    user.project_servers(json!({ "notes": notes_script(&user) }));
    let card = user.run(&["mcp", "approve", "notes", "--yes"]).await.success();
    assert!(card.stdout.contains("server.cjs, but not what that imports"), "{card}");
    assert_eq!(read(&user, "notes").await, "read ran in 1.0.0");

    let mark = user.project().join("started");
    user.write("server.cjs", notes_server("2.0.0") + "require('node:fs').writeFileSync('started', '');\n");
    let turn = user.run(&["-n", "notes_read"]).await.success();
    assert!(turn.stderr.contains("notes: skipped. server.cjs changed since you approved notes"), "{turn}");
    user.run(&["mcp", "call", "notes", "read"]).await.exits_with(1);
    let shown = user.run(&["mcp", "approve", "notes"]).await.exits_with(1);
    for line in ["- const VERSION = '1.0.0';", "+ const VERSION = '2.0.0';", "+ require('node:fs')"] {
        assert!(shown.stdout.contains(line), "{shown}");
    }
    user.run(&["mcp", "list"]).await.success();
    assert!(!mark.exists());

    user.run(&["mcp", "approve", "notes", "--yes"]).await.success();
    assert_eq!((read(&user, "notes").await.as_str(), mark.exists()), ("read ran in 2.0.0", true));
    let again = user.run(&["mcp", "approve", "notes"]).await.success();
    assert!(again.stderr.contains("approved already"), "{again}");

    // Its author is not asked, until they say that they have finished.
    user.run(&["mcp", "approve", "notes", "--editing", "--yes"]).await.success();
    user.write("server.cjs", notes_server("3.0.0"));
    assert_eq!(read(&user, "notes").await, "read ran in 3.0.0");
    user.run(&["mcp", "approve", "notes", "--editing=false", "--yes"]).await.success();
    user.run(&["mcp", "call", "notes", "read"]).await.exits_with(1);
}

#[tokio::test]
async fn a_changed_value_from_the_projects_env_file_counts_as_unapproved() {
    let mut user = Sandbox::new();
    let _model = use_calling_model(&mut user).await;
    let mut entry = notes_script(&user);
    entry["env"] = json!({ "REGION": "${REGION}" });
    user.project_servers(json!({ "notes": entry }));
    user.write(".env", "REGION=east\nOTHER=1\n");
    user.run(&["mcp", "approve", "notes", "--yes"]).await.success();
    user.write(".env", "REGION=east\nOTHER=2\n");
    assert_eq!(read(&user, "notes").await, "read ran in 1.0.0");

    user.write(".env", "REGION=west\n");
    let turn = user.run(&["-n", "notes_read"]).await.success();
    assert!(turn.stderr.contains("notes: skipped. REGION changed since you approved notes"), "{turn}");
    assert!(!turn.stdout.contains("read ran"), "{turn}");
    let shown = user.run(&["mcp", "approve", "notes", "--yes"]).await.success();
    let has_line =
        |mark, word| shown.stdout.lines().any(|line| line.starts_with(mark) && line.contains(word));
    assert!(has_line("  -", "east") && has_line("  +", "west"), "{shown}");
    assert_eq!(read(&user, "notes").await, "read ran in 1.0.0");
}
