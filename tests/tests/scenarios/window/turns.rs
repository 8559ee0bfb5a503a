//! What a person can do to a turn while it runs.

use std::time::Duration;

use berth_tests::model::{Pause, Say, ScriptedModel};
use berth_tests::sandbox::{Sandbox, built, wait_until};
use berth_tests::window::{Desktop, button, label, role, text};
use berth_tests::{demo, peers};
use serde_json::json;

use super::{approval, said, send, wait_for_answer};

#[tokio::test(flavor = "multi_thread")]
async fn in_the_demo_a_denied_call_does_not_run_and_an_allowed_one_does() {
    let mut user = Sandbox::new();
    let desktop = Desktop::start(&mut user).await;
    let (project, model) =
        demo::set_up(&mut user, peers::filesystem(".".as_ref()).entry(), Duration::ZERO).await;
    let order = project.join("order.md");

    let window = desktop.open(&user, &[project.to_str().unwrap()]).await;
    window.click(button("Allow once")).await;
    window.find(button("Loaded 14 MCP tools")).await;
    send(&window, "What should we reorder?").await;
    window.click(button("Deny").within(approval())).await;
    wait_for_answer(&window, "The order was not written.").await;
    assert!(!order.exists());

    send(&window, "Try once more").await;
    window.click(button("Deny with a note")).await;
    window.type_into(label("Note for the model"), "Wait until Monday").await;
    window.click(button("Deny and send note")).await;
    wait_for_answer(&window, "Wait until Monday").await;
    assert!(model.requests().last().unwrap().last_result().unwrap().text.contains("Wait until Monday"));
    assert!(!order.exists());

    window.click(button("New chat")).await;
    send(&window, "Check the stock and order what is running low").await;
    window.find(approval()).await;
    window.screenshot("demo-approval").await;
    window.click(button("Allow").within(approval())).await;
    wait_for_answer(&window, "I wrote this").await;
    assert!(window.text_of(role("table", "")).await.contains("铁观音"));
    assert!(user.read(&order).contains("| Pu'er 普洱 | 0 | 10 |"));
    window.screenshot("demo-answer").await;
    window.resize(800, 600).await;
    window.screenshot("demo-narrow").await;
    assert_eq!(window.evaluate("return document.documentElement.scrollWidth").await, 800);
    window.quit().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn stop_ends_a_stream_a_running_call_and_a_question_and_the_chat_goes_on() {
    let mut user = Sandbox::new();
    let desktop = Desktop::start(&mut user).await;
    let (record, never) = (user.write(user.root().join("record"), ""), user.root().join("never"));
    user.user_servers(json!({ "own": { "command": built("fixture-server"), "args": ["--record", record] } }));
    let model = ScriptedModel::saying([
        Say::text("Unfinished business").paused(&Pause::new()),
        Say::call("own_wait", json!({ "path": never })),
        Say::call("own_write", json!({ "path": never, "text": "too late" })),
        Say::text("Back to work."),
    ])
    .await;
    user.use_model(model.base_url());

    let window = desktop.open(&user, &[]).await;
    let stop = async || {
        window.click(button("Stop")).await;
        wait_for_answer(&window, "You stopped this turn.").await;
    };
    send(&window, "Talk").await;
    window.find(said("Unfinished")).await;
    stop().await;
    window.find(said("Unfinished")).await;

    send(&window, "Wait").await;
    wait_until("the call to reach the server", || user.read(&record).contains("tools/call")).await;
    stop().await;
    wait_until("the server to be told", || user.read(&record).contains("notifications/cancelled")).await;

    send(&window, "Write").await;
    window.find(approval()).await;
    stop().await;
    window.wait_until_gone(approval()).await;

    // The model is strict, and would refuse a conversation in which a call has no result.
    send(&window, "Go on").await;
    wait_for_answer(&window, "Back to work.").await;
    assert_eq!(model.request(3).await.tool_results.len(), 2);
    assert!(!never.exists());
    window.screenshot("stopped").await;
    window.quit().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_call_is_edited_on_its_card_and_a_rule_lasts_until_it_is_removed() {
    let mut user = Sandbox::new();
    let desktop = Desktop::start(&mut user).await;
    let model = ScriptedModel::start(|seen| match seen.last_result() {
        None => Say::call("write_file", json!({ "path": seen.last_user_text(), "content": "draft" })),
        Some(_) => Say::text(format!("Finished {}", seen.last_user_text())),
    })
    .await;
    user.use_model(model.base_url());
    let window = desktop.open(&user, &[user.project().to_str().unwrap()]).await;

    send(&window, "first.txt").await;
    window.click(button("Edit").within(approval())).await;
    window.fill(label("Arguments as JSON"), "{oops").await;
    window.click(button("Allow edited call")).await;
    window.find(text("This is not valid JSON").within(approval())).await;
    window.fill(label("Arguments as JSON"), r#"{"path": "edited.txt", "content": "终稿"}"#).await;
    window.screenshot("approval-edit").await;
    window.click(button("Allow edited call")).await;
    wait_for_answer(&window, "Finished first.txt").await;
    assert_eq!(user.read("edited.txt"), "终稿");
    assert!(!user.project().join("first.txt").exists());

    send(&window, "notes/a.txt").await;
    window.click(button("Always allow")).await;
    window.click(label("only for paths under")).await;
    window.click(button("Allow and save rule")).await;
    wait_for_answer(&window, "Finished notes/a.txt").await;
    send(&window, "notes/b.txt").await;
    wait_for_answer(&window, "Finished notes/b.txt").await;
    assert_eq!(user.read("notes/b.txt"), "draft");
    send(&window, "notes/../c.txt").await;
    window.click(button("Deny").within(approval())).await;
    wait_for_answer(&window, "Finished notes/../c.txt").await;

    window.click(button("Settings")).await;
    window.click(role("tab", "Approvals")).await;
    window.find(text("write_file").within(role("list", "Rules"))).await;
    window.screenshot("settings-rules").await;
    window.click(button("Remove").within(role("list", "Rules"))).await;
    window.find(text("No rules yet")).await;
    window.click(button("New chat")).await;
    send(&window, "notes/d.txt").await;
    window.find(approval()).await;
    window.quit().await;
    assert!(["c.txt", "notes/d.txt"].iter().all(|file| !user.project().join(file).exists()));
}
