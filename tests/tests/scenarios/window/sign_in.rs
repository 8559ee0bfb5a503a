//! Signing in with one click, a real browser and the real keychain.

use berth_tests::model::{Say, ScriptedModel};
use berth_tests::peers;
use berth_tests::sandbox::{Sandbox, finish, wait_for};
use berth_tests::sign_in::{Browser, Service};
use berth_tests::window::{Desktop, button, label, role};
use serde_json::json;

use super::{NOWHERE, files_holding, said, send, wait_for_answer};

#[tokio::test(flavor = "multi_thread")]
async fn one_click_lasts_past_a_restart_and_a_dead_grant_is_mended_from_the_chat_or_a_terminal() {
    let mut user = Sandbox::new();
    let desktop = Desktop::start(&mut user).await;
    let service = Service::oidc_provider().await;
    user.user_servers(json!({ "demo": { "url": service.url() } }));
    let model = ScriptedModel::start(|seen| match seen.last_result() {
        Some(result) => Say::text(format!("Step {}: {}", seen.number, result.text)),
        None if seen.tool_names.is_empty() => Say::text("I have no tools."),
        None => Say::call("demo_whoami", json!({})),
    })
    .await;
    user.use_model(model.base_url());
    let opened = async |number: usize| {
        wait_for("the browser to open", async || desktop.opened_addresses().get(number).cloned()).await
    };
    let dialog = || role("dialog", "Sign in to demo");

    let window = desktop.open(&user, &[]).await;
    window.find(button("1 needs sign-in")).await;
    send(&window, "Who am I?").await;
    wait_for_answer(&window, "I have no tools.").await;
    assert!(model.request(0).await.system.contains("sign"));
    assert_eq!(desktop.opened_addresses(), [""; 0], "only a click opens the browser");

    window.click(button("Sign in").within(role("navigation", "Sidebar"))).await;
    window.find(label("paste its address here").within(dialog())).await;
    window.screenshot("sign-in").await;
    let has_focus = async |wanted: bool| {
        let matches = async || (window.evaluate("return document.hasFocus()").await == wanted).then_some(());
        wait_for("the focus to move", matches).await;
    };
    desktop.xdotool("getactivewindow windowminimize").await;
    has_focus(false).await;
    let chromium = peers::script("sign-in-with-chromium.js")
        .args([opened(0).await, peers::chromium().display().to_string()])
        .args(peers::chromium_flags());
    let elsewhere = Sandbox::new();
    let last_page = finish(chromium.command(&elsewhere).spawn().unwrap()).await.success();
    assert!(last_page.stdout.contains("Berth"), "{last_page}");
    has_focus(true).await;
    window.wait_until_gone(dialog()).await;
    window.find(button("Loaded 2 MCP tools")).await;
    send(&window, "And now?").await;
    wait_for_answer(&window, "Step 2: You are ada").await;
    assert!(model.request(1).await.contains("I have no tools."), "it is the same conversation");
    window.quit().await;

    let window = desktop.open(&user, &[]).await;
    window.find(button("Loaded 2 MCP tools")).await;
    send(&window, "Still me?").await;
    wait_for_answer(&window, "Step 4: You are ada").await;
    assert_eq!(service.seen().await["grants"], json!(["authorization_code"]));

    // The grant dies. The model and the person are told why, and the chat has the button.
    service.set(json!({ "action": "endGrants" })).await;
    send(&window, "Once more").await;
    wait_for_answer(&window, "Step 6: The user must sign in").await;
    assert!(model.request(6).await.last_result().unwrap().text.contains("invalid_grant"));
    window.screenshot("sign-in-dead-grant").await;
    window.click(button("Sign in").within(role("region", "Messages"))).await;
    Browser::default().visit(&opened(1).await).await;
    window.wait_until_gone(button("needs sign-in")).await;
    window.find(button("Loaded 2 MCP tools")).await;
    send(&window, "Mended?").await;
    wait_for_answer(&window, "Step 8: You are ada").await;

    // It dies again. The person looks at the device code, cancels, and signs in from a terminal.
    service.set(json!({ "action": "endGrants" })).await;
    send(&window, "Again").await;
    wait_for_answer(&window, "Step 10: The user must sign in").await;
    window.click(button("Sign in").within(role("navigation", "Sidebar"))).await;
    opened(2).await;
    window.click(button("Use a code instead")).await;
    window.find(button("Copy code")).await;
    window.screenshot("sign-in-device").await;
    opened(3).await;
    window.click(button("Cancel").within(dialog())).await;
    window.wait_until_gone(dialog()).await;
    let login = user.spawn(&["mcp", "login", "demo"]);
    Browser::default().visit(&opened(4).await).await;
    finish(login).await.success();
    window.wait_until_gone(button("needs sign-in")).await;
    window.find(button("Loaded 2 MCP tools")).await;
    send(&window, "From the terminal?").await;
    window.find(said("Step 12: You are ada")).await;
    window.quit().await;

    let tokens: Vec<String> = serde_json::from_value(service.seen().await["tokens"].take()).unwrap();
    assert_eq!(tokens.len(), 6);
    for token in tokens {
        for folder in [user.root(), desktop.files()] {
            assert_eq!(files_holding(folder, &token), NOWHERE);
        }
    }
}
