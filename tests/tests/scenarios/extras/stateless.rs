//! Servers that speak 2026-07-28, used from the real window.

use berth_tests::peers;
use berth_tests::sandbox::{Sandbox, wait_until};
use berth_tests::window::{Desktop, ENTER, button, label, role, text};
use serde_json::json;

use super::{obedient_model, question, result, workshop, workshop_received};
use crate::window::{composer, said, send, wait_for_answer};

#[tokio::test(flavor = "multi_thread")]
async fn fastmcp_gathers_input_in_rounds() {
    let mut user = Sandbox::new();
    let desktop = Desktop::start(&mut user).await;
    let model = obedient_model(&mut user).await;
    let service = peers::script("concierge.py").serve().await;
    user.user_servers(json!({ "concierge": { "url": service.url("/mcp") } }));
    let window = desktop.open(&user, &[]).await;
    window.find(button("Loaded 1 MCP tool")).await;

    send(&window, "call concierge_book {}").await;
    window.find(text("concierge").within(question())).await;
    window.fill(role("textbox", "Guests"), "5").await;
    window.click(button("Send answer")).await;
    window.find(text("https://xn--cl1a.example/deposit?table=7").within(question())).await;
    window.find(text("may only look like a site")).await;
    window.reload().await;
    window.find(question()).await;
    window.screenshot("extras-link").await;
    assert!(desktop.opened_addresses().is_empty());
    window.click(button("Open in browser")).await;
    wait_until("the page to open", || desktop.opened_addresses().len() == 1).await;
    window.click(button("I have finished")).await;
    assert_eq!(result(&window, &model, 1).await, "Booked for 5.");

    window.click(button("Loaded 1 MCP tool")).await;
    window.find(text("MCP 2026-07-28")).await;
    window.click(role("tab", "Resources 1")).await;
    window.click(button("menu://{course}")).await;
    window.type_into(role("textbox", "course"), &format!("主菜{ENTER}")).await;
    window.find(text("Today's 主菜 is noodles.")).await;

    // Outside a chat, the question comes in a dialog.
    window.click(role("tab", "Prompts 1")).await;
    window.click(button("toast")).await;
    window
        .type_into(role("textbox", "Guest of honour").within(role("dialog", "has a question")), "Ada")
        .await;
    window.screenshot("extras-dialog").await;
    window.click(button("Send answer")).await;
    window.find(text("Write a toast to Ada.")).await;
    window.quit().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_task_asks_is_cancelled_and_outlives_the_window() {
    let mut user = Sandbox::new();
    let desktop = Desktop::start(&mut user).await;
    let model = obedient_model(&mut user).await;
    user.user_servers(json!({ "shop": workshop(&user) }));
    let window = desktop.open(&user, &[]).await;

    // The server was listed and stopped. Suggesting its resources does not start it again.
    window.click(button("Loaded 1 MCP tool")).await;
    window.find(role("tab", "Resources 1")).await;
    wait_until("it to stop", || !user.processes().iter().any(|one| one.command.contains("workshop.js")))
        .await;
    window.click(button("New chat")).await;
    window.type_into(composer(), "@").await;
    window.find(role("option", "shop://notes")).await;
    window.fill(composer(), "\u{e003}").await;
    window.click(button("Loaded 1 MCP tool")).await;
    window.click(role("tab", "Resources 1")).await;
    assert_eq!(workshop_received(&user, "server/discover"), 1);

    window.click(button("shop://notes")).await;
    window.find(text("Wedge the clay.")).await;
    wait_until("the subscription", || workshop_received(&user, r#"["shop://notes"]"#) > 0).await;
    user.write("../workshop/notes", "Centre the clay.");
    window.find(text("Centre the clay.")).await;
    user.write("../workshop/orders", "Six cups");
    window.find(button("shop://orders")).await;

    window.click(button("New chat")).await;
    send(&window, "call shop_fire {}").await;
    window.find(label("glaze").within(question())).await;
    window.click(button("Send answer")).await;
    window.find(said("The kiln is hot")).await;
    window.click(button("Stop")).await;
    wait_for_answer(&window, "You stopped this turn.").await;
    wait_until("the cancellation", || workshop_received(&user, "tasks/cancel") == 1).await;

    send(&window, "call shop_fire {}").await;
    window.find(said("The kiln is hot")).await;
    window.quit().await;

    // A launch at which its server is down does not cost the task.
    user.write("../workshop/closed", "yes");
    let window = desktop.open(&user, &[]).await;
    wait_until("both handshakes to fail", || workshop_received(&user, "Closed today") >= 2).await;
    window.quit().await;
    user.write("../workshop/closed", "");

    let window = desktop.open(&user, &[]).await;
    window.find(said("The kiln is hot")).await;
    window.screenshot("extras-task").await;
    user.write("../workshop/fired", "yes");
    assert_eq!(result(&window, &model, 2).await, "A celadon cup");
    assert_eq!((workshop_received(&user, "tools/call"), workshop_received(&user, "tasks/cancel")), (2, 1));
    window.quit().await;
}
