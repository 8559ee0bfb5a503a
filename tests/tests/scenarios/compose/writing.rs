//! The composer.

use std::process::Stdio;

use berth_tests::model::{Say, ScriptedModel};
use berth_tests::sandbox::{Sandbox, built, wait_for};
use berth_tests::window::{Desktop, ENTER, Window, button, label, role, text};
use serde_json::json;
use tokio::io::{AsyncBufReadExt, BufReader};

use super::{PICTURE, texts};
use crate::window::{composer, said, send, wait_for_answer};

pub async fn wait_for_draft(window: &Window<'_>, draft: &str) {
    wait_for(&format!("the composer to hold {draft:?}"), async || {
        (window.find(composer()).await.prop("value").await.ok()?? == draft).then_some(())
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn files_come_by_mention_drop_paste_and_picker_and_each_chats_draft_survives_a_restart() {
    let mut user = Sandbox::new();
    let desktop = Desktop::start(&mut user).await;
    let model = ScriptedModel::saying([Say::text("Seen them.").with_usage(40_000, 2000)]).await;
    user.use_model(model.base_url());
    user.write(user.home().join("berth/settings.toml"), "context_tokens = 100000\n");
    user.write("plan.md", "the short plan");
    user.write("docs/plan-计划.md", "the long plan");
    let picture = user.write(user.root().join("logo.png"), PICTURE);

    let window = desktop.open(&user, &[user.project().to_str().unwrap()]).await;
    window.type_into(composer(), "Compare @pla").await;
    window.find(role("option", "plan-计划.md")).await;
    window.screenshot("chat-mention").await;
    desktop.xdotool("key Down Tab").await;
    wait_for_draft(&window, "Compare @docs/plan-计划.md ").await;

    desktop.drop_on_window(&user.write(user.root().join("dropped.txt"), "fell from above")).await;
    window.find(button("Remove dropped.txt")).await;

    let mut copy = user.command("/usr/bin/python3");
    let mut copier = copy
        .args(["-c", include_str!("copy_image.py")])
        .arg(&picture)
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    BufReader::new(copier.stdout.as_mut().unwrap()).read_line(&mut String::new()).await.unwrap();
    window.click(composer()).await;
    desktop.xdotool("key ctrl+v").await;
    wait_for("the pasted image", async || {
        (window.find_all(button("Remove ")).await.len() == 3).then_some(())
    })
    .await;
    copier.kill().await.unwrap();

    let picker = window.client.find(fantoccini::Locator::Css("input[type=file]")).await.unwrap();
    picker.send_keys(picture.to_str().unwrap()).await.unwrap();
    window.find(button("Remove logo.png")).await;
    window.screenshot("chat-attachments").await;
    window.click(button("Remove logo.png")).await;
    window.type_into(composer(), "please").await;
    window.screenshot("chat-draft").await;
    window.quit().await;

    let window = desktop.open(&user, &[]).await;
    wait_for_draft(&window, "Compare @docs/plan-计划.md please").await;
    send(&window, "").await;
    wait_for_answer(&window, "Seen them.").await;
    let request = model.request(0).await;
    assert!(request.contains("the long plan") && request.contains("fell from above"));
    assert!(!request.contains("the short plan"));
    assert_eq!(request.images(), 1);
    let shown = window.find(role("img", "").within(role("list", "Attachments"))).await;
    let width = window
        .client
        .execute("return arguments[0].decode().then(() => arguments[0].naturalWidth)", vec![json!(shown)]);
    assert_eq!(width.await.unwrap(), 128);
    window.find(text("42%").within(role("meter", "Context used"))).await;
    assert_eq!(window.text_of(role("meter", "Context used")).await, "42%");
    window.screenshot("chat-sent").await;

    window.type_into(composer(), "For later").await;
    window.click(button("New chat")).await;
    wait_for_draft(&window, "").await;
    assert!(window.find_all(button("Remove ")).await.is_empty());
    window.click(text("Compare").within(role("region", "Conversations"))).await;
    wait_for_draft(&window, "For later").await;
    window.quit().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn enter_sends_only_a_finished_message_and_waits_for_a_server_only_when_asked_to() {
    let mut user = Sandbox::new();
    let desktop = Desktop::start(&mut user).await;
    let model = ScriptedModel::start(|seen| Say::text(format!("Answer {}.", seen.number))).await;
    user.use_model(model.base_url());
    let go = user.root().join("go");
    user.user_servers(json!({ "slow": { "command": built("fixture-server"), "args": ["--wait-for", go] } }));

    let window = desktop.open(&user, &[]).await;
    window.click(composer()).await;
    // GTK's own input method composes a character from its number, and Enter confirms it.
    desktop.xdotool("key ctrl+shift+u 4 e 2 d Return").await;
    wait_for_draft(&window, "中").await;
    // The same key as Chromium and macOS report it.
    let confirm = r#"
        const field = document.activeElement;
        const enter = (isComposing) => field.dispatchEvent(
            new KeyboardEvent("keydown", { key: "Enter", keyCode: 229, isComposing, bubbles: true, cancelable: true }));
        enter(true);
        field.dispatchEvent(new CompositionEvent("compositionend", { bubbles: true }));
        enter(false);
    "#;
    window.evaluate(confirm).await;
    window.find(text("slow is still starting")).await;
    send(&window, " now").await;
    wait_for_answer(&window, "Answer 0.").await;
    assert_eq!(texts(&model.request(0).await), ["中 now"]);
    assert!(model.request(0).await.tool_names.is_empty());

    window.type_into(composer(), "With tools").await;
    window.click(label("Wait before answering")).await;
    window.screenshot("chat-wait").await;
    window.type_into(composer(), ENTER).await;
    window.find(said("Waiting for")).await;
    assert_eq!(model.requests().len(), 1);
    user.write(&go, "");
    wait_for_answer(&window, "Answer 1.").await;
    assert!(model.request(1).await.tool_names.contains(&"slow_echo".to_owned()));

    send(&window, "/etc").await;
    wait_for_answer(&window, "Answer 2.").await;
    window.type_into(composer(), "/").await;
    window.find(role("option", "/retry")).await;
    window.screenshot("chat-commands").await;
    send(&window, "new").await;
    window.wait_until_gone(said("Answer 2.")).await;
    send(&window, "/mcp").await;
    window.find(role("region", "slow")).await;
    assert_eq!(model.requests().len(), 3);
    window.quit().await;
}
