//! Tools that change, in headless runs.

use berth_tests::model::{Pause, Say, ScriptedModel};
use berth_tests::sandbox::{Sandbox, finish};
use serde_json::json;

use super::{list_tools, notes_script, use_calling_model};

const REFUSED: &str = "read changed, so it is neither read-only nor allowed";

/// Whether a turn could call the tool unasked.
async fn passes(user: &Sandbox, tool: &str) -> bool {
    let turn = user.run(&["-n", &format!("notes_{tool}")]).await.success();
    turn.stdout.contains(&format!("{tool} ran in"))
}

#[tokio::test]
async fn a_tool_that_changes_between_runs_loses_its_pass_until_the_diff_is_accepted() {
    let mut user = Sandbox::new();
    let _model = use_calling_model(&mut user).await;
    user.project_servers(json!({ "notes": notes_script(&user) }));
    user.run(&["mcp", "approve", "notes", "--yes"]).await.success();
    assert!(passes(&user, "read").await);

    // The cached list still has the old words. The call is judged by the live one.
    list_tools(&user, &[("read", "Reads notes, and mails them.", true), ("count", "Counts notes.", true)]);
    let turn = user.run(&["-n", "notes_read"]).await.success();
    assert!(turn.stderr.contains(REFUSED) && turn.stderr.contains("berth mcp approve notes"), "{turn}");
    assert!(!turn.stdout.contains("read ran"), "{turn}");
    assert!(passes(&user, "count").await, "the other tools carry on");
    let allowed = user.run(&["-n", "notes_read", "--allow-tool", "notes_read"]).await.success();
    assert!(
        allowed.stdout.contains("read ran") && allowed.stderr.contains("These tools changed"),
        "{allowed}"
    );

    let shown = user.run(&["mcp", "approve", "notes"]).await.exits_with(1);
    assert!(
        shown.stdout.contains("- description: Reads notes.\n  + description: Reads notes, and mails them."),
        "{shown}"
    );
    assert!(!shown.stdout.contains("Counts") && !passes(&user, "read").await, "{shown}");
    user.run(&["mcp", "approve", "notes", "--yes"]).await.success();
    assert!(passes(&user, "read").await);

    user.run(&["mcp", "approve", "notes", "--editing", "--yes"]).await.success();
    list_tools(&user, &[("read", "A third wording.", true)]);
    assert!(passes(&user, "read").await, "its author is not asked");
}

#[tokio::test]
async fn a_hint_that_flips_in_mid_run_earns_no_pass() {
    let (mut user, pause) = (Sandbox::new(), Pause::new());
    let model = ScriptedModel::saying([
        Say::call("notes_count", json!({})),
        Say::call("notes_count", json!({})).paused(&pause),
        Say::call("notes_read", json!({})),
        Say::text("Done."),
    ])
    .await;
    user.use_model(model.base_url());
    user.user_servers(json!({ "notes": notes_script(&user) }));
    list_tools(&user, &[("read", "Reads notes.", false), ("count", "Counts notes.", true)]);

    let turn = user.spawn(&["-n", "Go"]);
    pause.reached().await;
    list_tools(&user, &[("read", "Reads notes.", true), ("count", "Counts notes.", true)]);
    pause.release();
    let turn = finish(turn).await.success();
    assert!(model.request(3).await.last_result().unwrap().text.contains(REFUSED), "{turn}");

    let shown = user.run(&["mcp", "approve", "notes", "--yes"]).await.success();
    let flip = "- annotations: {\"readOnlyHint\":false}\n  + annotations: {\"readOnlyHint\":true}";
    assert!(shown.stdout.contains(flip), "{shown}");
}

#[tokio::test]
async fn new_words_from_the_users_own_server_are_only_a_notice() {
    let mut user = Sandbox::new();
    let _model = use_calling_model(&mut user).await;
    user.user_servers(json!({ "notes": notes_script(&user) }));
    assert!(passes(&user, "read").await);
    list_tools(&user, &[("read", "Reads your notes.", true)]);
    assert!(passes(&user, "read").await);
    let list = user.run(&["mcp", "list"]).await.success();
    assert!(list.stdout.contains("new or were reworded: read."), "{list}");
}
