//! Editing and retrying keep the old branch.

use berth_protocol::{ComposeRequest, ExportFormat, Request};
use berth_tests::model::{Pause, Say, ScriptedModel};
use berth_tests::sandbox::{Sandbox, wait_for};
use berth_tests::window::{Desktop, ENTER, button, label, role};

use super::texts;
use crate::turn::stage::{Stage, TOKEN, assert_has, echo};
use crate::window::{said, send, wait_for_answer};

#[tokio::test(flavor = "multi_thread")]
async fn every_version_of_a_message_can_be_gone_back_to_and_continued() {
    let mut user = Sandbox::new();
    let desktop = Desktop::start(&mut user).await;
    let model = ScriptedModel::start(|seen| Say::text(format!("Answer {}.", seen.number))).await;
    user.use_model(model.base_url());
    user.write("menu.txt", "oolong");

    let window = desktop.open(&user, &[user.project().to_str().unwrap()]).await;
    send(&window, "@menu").await;
    window.find(button("Remove menu.txt")).await;
    send(&window, "Tea?").await;
    wait_for_answer(&window, "Answer 0.").await;
    send(&window, "Hot").await;
    wait_for_answer(&window, "Answer 1.").await;

    window.click(button("Edit message")).await;
    window.fill(label("New wording"), "Coffee?").await;
    window.screenshot("chat-editing").await;
    window.type_into(label("New wording"), ENTER).await;
    wait_for_answer(&window, "Answer 2.").await;
    window.wait_until_gone(said("Hot")).await;
    let edited = "Coffee?\n\n<attachment name=\"menu.txt\">\noolong\n</attachment>";
    assert_eq!(texts(&model.request(2).await), [edited]);

    window.click(button("Answer again")).await;
    wait_for_answer(&window, "Answer 3.").await;
    assert_eq!(texts(&model.request(3).await), [edited]);
    window.find(role("group", "Version 3 of 3")).await;
    window.screenshot("chat-versions").await;

    window.click(button("Previous version")).await;
    window.find(said("Answer 2.")).await;
    window.wait_until_gone(said("Answer 3.")).await;
    // The focus has followed to the new version's arrow.
    wait_for("the focus", async || {
        (window.evaluate("return document.activeElement.title").await == "Previous version").then_some(())
    })
    .await;
    window.screenshot("chat-earlier-version").await;
    desktop.xdotool("key Return").await;
    window.find(said("Answer 1.")).await;
    window.quit().await;

    let window = desktop.open(&user, &[]).await;
    window.find(role("group", "Version 1 of 3")).await;
    send(&window, "Large").await;
    wait_for_answer(&window, "Answer 4.").await;
    assert_eq!(texts(&model.request(4).await)[1..], ["Answer 0.", "Hot", "Answer 1.", "Large"]);
    send(&window, "/retry").await;
    wait_for_answer(&window, "Answer 5.").await;
    assert_eq!(texts(&model.request(5).await), texts(&model.request(4).await));
    window.find(role("group", "Version 2 of 2")).await;
    window.quit().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_retry_sends_the_real_words_and_the_export_and_the_command_follow_the_branch() {
    let pause = Pause::new();
    let stage = Stage::saying([
        Say::calls([echo("old call")]),
        Say::text("Old answer").paused(&pause),
        Say::text("New answer"),
        Say::text("From the command"),
    ])
    .await;
    let mut chat = stage.attend().await;
    let words = format!("Is {TOKEN} valid?");
    chat.send(&words).await;
    pause.reached().await;
    let (conversation, item) = (chat.id(), chat.reopen(&chat.id()).await[0].id);
    let resend = |item| {
        Request::Compose(ComposeRequest::Resend { conversation: conversation.clone(), item, text: None })
    };
    assert_eq!(chat.host.request(resend(item)).await.unwrap_err().code, "turn_running");
    pause.release();
    chat.end().await;

    assert_eq!(chat.host.request(resend(item + 1)).await.unwrap_err().code, "no_such_message");
    chat.request(resend(item)).await;
    chat.end().await;
    assert_eq!(texts(&stage.model.request(2).await), [&words]);
    assert!(!chat.everything_shown().contains(TOKEN));
    for format in [ExportFormat::Markdown, ExportFormat::Json] {
        let export = chat.host.export(&conversation, format).unwrap();
        assert_has(&export, "New answer");
        assert!(!export.contains("Old answer") && !export.contains("old call"), "{export}");
    }
    chat.host.shutdown().await;

    stage.headless(&["-r", &conversation]).await.success();
    assert_eq!(texts(&stage.model.request(3).await), [words.as_str(), "New answer", "go"]);
}
