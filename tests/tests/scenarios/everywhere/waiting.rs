//! What the window shows while it waits, and where there is nothing to show.

use berth_tests::model::{Pause, Say, ScriptedModel};
use berth_tests::sandbox::{Sandbox, built};
use berth_tests::window::{Desktop, button, role, text};
use serde_json::json;

use crate::window::{said, send, wait_for_answer};

#[tokio::test(flavor = "multi_thread")]
async fn each_wait_and_each_empty_list_says_what_it_is() {
    let mut user = Sandbox::new();
    let desktop = Desktop::start(&mut user).await;
    let [shell_goes, server_goes, call_goes] = ["shell", "server", "call"].map(|name| user.root().join(name));
    let (silence, streaming) = (Pause::new(), Pause::new());
    let model = ScriptedModel::saying([
        Say::call("slow_wait", json!({ "path": call_goes })).paused(&silence),
        Say::text("Half of it.").with_reasoning("Nearly there.").paused(&streaming),
        Say::text("Both are done."),
        Say::error(429, "Too many requests").retry_after(60),
        Say::error(400, "This model has been retired."),
    ])
    .await;
    user.use_model(model.base_url());
    let slow_shell = format!("until [ -e '{}' ]; do sleep 0.1; done; exec sh \"$@\"", shell_goes.display());
    user.set_env("SHELL", user.add_program("slow-shell", &slow_shell));
    let server = json!({ "command": built("fixture-server"), "args": ["--wait-for", server_goes] });
    user.user_servers(json!({ "slow": server, "other": { "command": built("fixture-server") } }));

    let window = desktop.open(&user, &[user.project().to_str().unwrap()]).await;
    window.click(button("Servers")).await;
    window.find(role("heading", "Servers")).await;
    window.screenshot("waiting-project").await;
    user.write(&shell_goes, "");
    window.click(button("slow starting")).await;
    window.find(text("Starting…")).await;
    window.screenshot("waiting-server").await;
    user.write(&server_goes, "");
    window.find(role("checkbox", "Offer wait")).await;
    window.type_into(role("searchbox", "Search all tools"), "zebra").await;
    window.find(text("No tool matches.")).await;
    window.screenshot("empty-tool-search").await;

    window.click(button("New chat")).await;
    send(&window, "Take your time").await;
    window.find(said("Working…")).await;
    window.screenshot("waiting-model").await;
    silence.release();
    window.find(said("Running")).await;
    window.screenshot("waiting-call").await;
    user.write(&call_goes, "");
    window.find(said("Half")).await;
    send(&window, "And another thing").await;
    window.find(said("Queued for the next step")).await;
    window.screenshot("waiting-stream").await;
    streaming.release();
    wait_for_answer(&window, "Both are done.").await;

    send(&window, "Once more").await;
    window.find(said("again in")).await;
    window.screenshot("waiting-retry").await;
    let settings = user.home().join("berth/settings.toml");
    user.write(&settings, "language = \"zh\"\n");
    let notice = window.text_of(text("再次请求模型")).await;
    assert!(notice.contains("Too many requests") && !notice.contains("limiting"), "{notice}");
    user.write(&settings, "language = \"en\"\n");
    window.click(button("Stop")).await;
    window.click(button("Continue")).await;
    wait_for_answer(&window, "This model has been retired.").await;
    window.screenshot("model-refuses").await;

    window.click(button("Changes")).await;
    window.find(text("No changes yet")).await;
    window.screenshot("empty-changes").await;
    window.click(button("Search")).await;
    window.type_into(role("combobox", ""), "zebra").await;
    window.find(text("Nothing matches.")).await;
    window.screenshot("empty-palette").await;
    window.quit().await;
}
