use berth_tests::model::{Say, ScriptedModel};
use berth_tests::sandbox::{Sandbox, built};
use berth_tests::window::{Desktop, button, text};
use serde_json::json;

use crate::window::{approval, send, wait_for_answer};

#[tokio::test(flavor = "multi_thread")]
async fn the_window_works_through_a_flood_and_shows_every_argument() {
    let mut user = Sandbox::new();
    let desktop = Desktop::start(&mut user).await;
    user.user_servers(json!({
        "bad": { "command": built("unruly-server"), "args": ["flood-stderr"] },
        "good": { "command": built("fixture-server") },
    }));
    let model = ScriptedModel::saying([
        Say::call("bad_act", json!({})),
        Say::call("good_count", json!({ "__proto__": "not to be missed" })),
        Say::text("All done."),
    ])
    .await;
    user.use_model(model.base_url());

    let window = desktop.open(&user, &[]).await;
    window.find(button("Loaded 13 MCP tools")).await;
    send(&window, "Go").await;
    window.find(text("not to be missed").within(approval())).await;
    window.click(button("Allow").within(approval())).await;
    wait_for_answer(&window, "All done.").await;
    let results: Vec<_> = model.request(2).await.tool_results.into_iter().map(|result| result.text).collect();
    assert_eq!(results, ["acted", "1"]);
    window.quit().await;
}
