//! The ways into a project, and what the window says when a part of it does not work.

use berth_tests::model::{Say, ScriptedModel};
use berth_tests::sandbox::{Sandbox, built};
use berth_tests::window::{Desktop, button, label, role, text};
use serde_json::json;

use super::{send, trust_dialog, wait_for_answer};

#[tokio::test(flavor = "multi_thread")]
async fn the_command_opens_a_folder_and_recent_projects_lead_back_to_it() {
    let mut user = Sandbox::new();
    let desktop = Desktop::start(&mut user).await;
    let model = ScriptedModel::start(|seen| match seen.last_result() {
        None => Say::call("read_file", json!({ "path": "name.txt" })),
        Some(result) => Say::text(format!("It says: {}", result.text)),
    })
    .await;
    user.use_model(model.base_url());
    for name in ["apples", "pears"] {
        user.write(user.add_project(name).join("name.txt"), format!("a crate of {name}"));
    }

    let window = desktop.open_with(user.berth(&["../apples"])).await;
    window.find(text("What shall we do in apples?")).await;

    // A second launch hands its folder to the window that is open.
    user.run(&["../pears"]).await.success();
    window.find(text("What shall we do in pears?")).await;
    send(&window, "Which is this?").await;
    wait_for_answer(&window, "a crate of pears").await;

    window.click(button("Switch project")).await;
    window.click(role("menuitemradio", "apples")).await;
    window.find(text("What shall we do in apples?")).await;
    send(&window, "And this?").await;
    wait_for_answer(&window, "a crate of apples").await;

    window.click(button("Switch project")).await;
    window.click(role("menuitem", "Chat without a project")).await;
    window.click(button("pears").within(role("region", "Recent projects"))).await;
    window.find(button("Which is this?").within(role("region", "Conversations"))).await;
    assert!(window.find_all(button("And this?")).await.is_empty(), "each project has its own chats");
    window.quit().await;
    user.wait_for_no_processes().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_dropped_file_and_a_broken_server_each_say_what_is_wrong() {
    let mut user = Sandbox::new();
    let desktop = Desktop::start(&mut user).await;
    let config = user.project_servers(json!({
        "good": { "command": built("fixture-server"), "args": ["--tools", "2"] },
        "absent": { "command": "no-such-program" },
    }));

    let window = desktop.open(&user, &[]).await;
    window.click(button("Skip for now")).await;
    desktop.drop_on_window(&user.write("notes.bin", [0, 1, 2])).await;
    assert!(window.text_of(role("alert", "")).await.contains("notes.bin"));

    desktop.drop_on_window(config.parent().unwrap()).await;
    window.click(button("Allow once").within(trust_dialog())).await;
    window.click(button("Loaded 2 MCP tools · 1 failed")).await;
    window.click(button("Failed absent")).await;
    assert!(
        window.text_of(role("alert", "").within(role("region", "absent"))).await.contains("no-such-program")
    );
    window.screenshot("servers-failed").await;

    // With no model, the other server's tools can be run by hand.
    let form = || role("form", "tool_1");
    window.click(button("good stdio")).await;
    window.click(button("tool_1")).await;
    window.type_into(label("text").within(form()), "by hand 你好").await;
    window.click(button("Run").within(form())).await;
    window.find(text("by hand 你好").within(form())).await;
    window.quit().await;

    // "Allow once" lasts only until the app closes.
    let window = desktop.open(&user, &[]).await;
    window.find(trust_dialog()).await;
    window.quit().await;
}
