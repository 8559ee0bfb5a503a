//! `server-everything`, which speaks 2025-11-25, used from the real window.

use berth_tests::peers;
use berth_tests::sandbox::{Sandbox, wait_for, wait_until};
use berth_tests::window::{Desktop, ENTER, button, label, role, text};
use serde_json::json;

use super::{call_and_allow, obedient_model, question, result};
use crate::window::{composer, said, send, wait_for_answer};

#[tokio::test(flavor = "multi_thread")]
async fn its_questions_are_asked_in_the_chat() {
    let mut user = Sandbox::new();
    let desktop = Desktop::start(&mut user).await;
    let model = obedient_model(&mut user).await;
    user.user_servers(json!({ "all": peers::everything("stdio").entry() }));
    let window = desktop.open(&user, &[user.project().to_str().unwrap()]).await;
    window.find(button("Loaded 17 MCP tools")).await;
    let press = async |name: &str| window.click(button(name).within(question())).await;

    call_and_allow(&window, "all_trigger-elicitation-request {}").await;
    window.fill(role("textbox", "Integer"), "101").await;
    press("Send answer").await;
    window.find(text("Enter 100 or less.")).await;
    window.find(text("Fill this in.")).await;
    window.screenshot("extras-form").await;
    window.fill(role("textbox", "Integer"), "7").await;
    window.type_into(role("textbox", "String"), "陆羽").await;
    window.click(role("checkbox", "Salmon")).await;
    press("Send answer").await;
    let told = result(&window, &model, 1).await;
    for part in ["Name: 陆羽", "Favorite Integer: 7", "Favorite Number: 3.14", "fish-1", "fish-2", "hero-1"]
    {
        assert!(told.contains(part), "{part}: {told}");
    }
    for (number, choice, heard) in [(2, "Decline", "User declined"), (3, "Cancel", "User cancelled")] {
        call_and_allow(&window, "all_trigger-elicitation-request {}").await;
        press(choice).await;
        assert!(result(&window, &model, number).await.contains(heard));
    }

    // The server first refuses the call until a page has been visited, and then asks for another.
    let address = "https://shop.example/pay?order=42";
    call_and_allow(
        &window,
        &format!("all_trigger-url-elicitation {}", json!({ "url": address, "errorPath": true })),
    )
    .await;
    press("Open in browser").await;
    press("I have finished").await;
    window.find(text(address).within(question())).await;
    wait_until("the first page", || desktop.opened_addresses() == ["https://modelcontextprotocol.io/"]).await;
    press("Open in browser").await;
    assert!(result(&window, &model, 4).await.contains("User completed"));
    wait_until("the second page", || desktop.opened_addresses().last().unwrap() == address).await;

    let sample = r#"all_trigger-sampling-request {"prompt":"What is oolong?","maxTokens":4}"#;
    call_and_allow(&window, sample).await;
    window.find(text("What is oolong?").within(question())).await;
    window.screenshot("extras-sampling").await;
    let asked = model.requests().len();
    press("Decline").await;
    assert!(result(&window, &model, 5).await.contains("did not allow sampling"));
    assert_eq!(model.requests().len(), asked + 1);
    call_and_allow(&window, sample).await;
    press("Send to model").await;
    let told = result(&window, &model, 6).await;
    assert!(told.contains("\"Oolong is half o\"") && told.contains("maxTokens"), "{told}");
    let sampled = &model.requests()[asked + 2];
    assert_eq!((sampled.system.as_str(), sampled.messages.len()), ("You are a helpful test server.", 1));
    assert!(sampled.tools.is_empty());

    call_and_allow(&window, r#"all_simulate-research-query {"topic":"python","ambiguous":true}"#).await;
    window.find(said("Found multiple interpretations")).await;
    window
        .find(role("combobox", "Clarification"))
        .await
        .select_by_label("Python snake species")
        .await
        .unwrap();
    press("Send answer").await;
    assert!(result(&window, &model, 7).await.contains("Research Report: python (snake)"));

    send(&window, "call all_get-roots-list {}").await;
    assert!(result(&window, &model, 8).await.contains(&format!("file://{}", user.project().display())));

    send(&window, "call all_get-tiny-image {}").await;
    result(&window, &model, 9).await;
    assert_eq!(model.requests().pop().unwrap().images(), 1);
    window.click(button("Get Tiny Image")).await;
    window.find(role("img", "").within(role("group", "Result"))).await;

    send(&window, r#"call all_trigger-long-running-operation {"duration":600,"steps":2000}"#).await;
    window.find(role("progressbar", "")).await;
    window.click(button("Stop")).await;
    wait_for_answer(&window, "You stopped this turn.").await;

    // Stop withdraws a question.
    call_and_allow(&window, "all_trigger-elicitation-request {}").await;
    window.find(question()).await;
    user.write(user.home().join("berth/settings.toml"), "theme = 'dark'\nlanguage = 'zh'\n");
    window.resize(800, 600).await;
    window.click(button("提交")).await;
    window.find(text("请填写此项。")).await;
    window.screenshot("extras-form-narrow").await;
    window.click(button("停止")).await;
    window.wait_until_gone(button("提交")).await;
    window.quit().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn its_resources_and_prompts_are_browsed_and_used() {
    let mut user = Sandbox::new();
    let desktop = Desktop::start(&mut user).await;
    let model = obedient_model(&mut user).await;
    user.user_servers(json!({ "all": peers::everything("stdio").entry() }));
    let window = desktop.open(&user, &[user.project().to_str().unwrap()]).await;
    window.find(button("Loaded 17 MCP tools")).await;
    call_and_allow(&window, "all_toggle-subscriber-updates {}").await;
    result(&window, &model, 1).await;

    window.click(button("Loaded 17 MCP tools")).await;
    window.click(role("tab", "Resources 9")).await;
    window.click(button("architecture.md")).await;
    window.find(text("Everything Server").within(role("group", "Result"))).await;
    window.type_into(label("Filter resources"), "dynamic").await;
    window.click(button("Dynamic Text Resource")).await;
    window.type_into(label("resourceId"), &format!("12{ENTER}")).await;
    // It holds the time at which it was read.
    let first = window.text_of(text("Resource 12: This is")).await;
    wait_for("an update", async || {
        (window.text_of(text("Resource 12: This is")).await != first).then_some(())
    })
    .await;
    window.screenshot("extras-resources").await;

    window.click(role("tab", "Log")).await;
    window.find(text("info: Received Subscribe Resource request")).await;
    window.click(role("tab", "Prompts 4")).await;
    window.click(button("Simple Prompt")).await;
    window.find(text("This is a simple prompt without arguments.")).await;

    window.click(button("New chat")).await;
    window.type_into(composer(), "/team").await;
    window.click(role("option", "/all:completable-prompt")).await;
    window.click(button("Use prompt")).await;
    window.find(text("Fill this in.")).await;
    window.click(button("Sales")).await;
    window.find(button("Frank")).await;
    window.screenshot("extras-prompt").await;
    window.click(button("Eve").within(role("group", "Suggestions"))).await;
    window.click(button("Use prompt")).await;
    window.wait_until_gone(role("dialog", "")).await;

    window.type_into(composer(), " @startup").await;
    window.click(role("option", "startup.md")).await;
    window.find(text("startup.md").within(role("list", "Attachments"))).await;
    window.type_into(composer(), "@blob").await;
    window.click(role("option", "Dynamic Blob Resource")).await;
    window.type_into(label("resourceId"), &format!("3{ENTER}")).await;
    window.find(text("dynamic/blob/3").within(role("list", "Attachments"))).await;
    window.screenshot("extras-attached").await;
    send(&window, "").await;
    wait_for_answer(&window, "Oolong is half oxidised.").await;
    let seen = model.requests().pop().unwrap();
    for part in
        ["promote Eve to the head of the Sales team.", "Startup Process", "Resource 3: This is a base64 blob"]
    {
        assert!(seen.contains(part), "{part}: {:?}", seen.messages);
    }
    window.quit().await;
}
