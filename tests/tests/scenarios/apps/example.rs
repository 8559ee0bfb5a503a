//! The official example, as it is published.

use berth_tests::model::{Say, ScriptedModel};
use berth_tests::peers::{Peer, node, node_modules};
use berth_tests::sandbox::Sandbox;
use berth_tests::window::{Desktop, button, text};
use regex::Regex;
use serde_json::json;

use super::{change_settings, wait_for_focus, wait_for_text};
use crate::window::{approval, send, wait_for_answer};

#[tokio::test(flavor = "multi_thread")]
async fn the_official_example_renders_and_its_button_calls_its_tool() {
    let mut user = Sandbox::new();
    let desktop = Desktop::start(&mut user).await;
    let program = node_modules().join(".bin/mcp-server-basic-vanillajs");
    let server = Peer::new(node()).arg(program.display()).arg("--stdio");
    user.user_servers(json!({ "clock": server.entry() }));
    let model =
        ScriptedModel::saying([Say::call("clock_get-time", json!({})), Say::text("There it is.")]).await;
    user.use_model(model.base_url());

    let window = desktop.open(&user, &[]).await;
    window.find(button("Loaded 1 MCP tool")).await;
    send(&window, "What time is it?").await;
    window.click(button("Allow").within(approval())).await;
    wait_for_answer(&window, "There it is.").await;
    let time = Regex::new(r"\d{4}-\d\d-\d\dT[\d:.]+Z").unwrap();
    let time_in = |text: &str| time.find(text).map(|found| found.as_str().to_owned());
    let first = time_in(&model.request(1).await.last_result().unwrap().text).unwrap();

    // The result is stored with its call, so the view opens after a restart too.
    window.quit().await;
    let window = desktop.open(&user, &[]).await;
    window.click(button("Open view")).await;
    let view = wait_for_focus(&desktop, &user, "clock").await;
    assert_eq!(wait_for_text(&desktop, &user, time_in).await, first);

    desktop.xdotool("key Tab space").await;
    window.find(text("Asked by the view of get-time").within(approval())).await;
    window.screenshot("view-waiting").await;
    // The bar's button, which is the first stop before the view.
    desktop.xdotool("key shift+Tab space").await;
    wait_for_focus(&desktop, &user, "Berth").await;
    window.screenshot("view-approval").await;
    window.click(button("Allow").within(approval())).await;
    window.wait_until_gone(approval()).await;

    // Opening it again brings the same window back.
    window.click(button("Open view")).await;
    assert_eq!(wait_for_focus(&desktop, &user, "clock").await, view);
    desktop.xdotool(&format!("mousemove --window {view} 650 500 click 1")).await;
    wait_for_text(&desktop, &user, |text| time_in(text).filter(|second| *second > first)).await;
    assert_eq!(model.requests().len(), 2, "the model hears nothing of a view's calls");

    change_settings(&user, "theme = \"dark\"\nlanguage = \"zh\"\n");
    window.find(button("打开界面")).await;
    window.screenshot("view-dark-chinese").await;

    // A view closes when its server's entry changes, and can be opened afresh.
    user.user_servers(json!({ "clock": server.env("EDITED", "yes").entry() }));
    wait_for_focus(&desktop, &user, "Berth").await;
    window.click(button("打开界面")).await;
    assert_ne!(wait_for_focus(&desktop, &user, "clock").await, view);
    wait_for_text(&desktop, &user, |text| time_in(text).filter(|shown| *shown == first)).await;

    // Berth ends with its main window, although the view is open.
    desktop.activate("Berth").await;
    window.quit().await;
}
