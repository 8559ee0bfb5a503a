//! The window and three commands at once on one home.

use berth_tests::model::Say;
use berth_tests::sandbox::Sandbox;
use berth_tests::window::{Desktop, role, text};
use futures::future::join_all;
use serde_json::json;

use super::page::{request, rule};
use super::{all_items, approved, project_with_servers, use_model_that_calls};
use crate::window::{send, wait_for_answer};

const ROUNDS: usize = 4;

#[tokio::test(flavor = "multi_thread")]
async fn no_write_is_lost_and_nobody_meets_a_lock() {
    let mut user = Sandbox::new();
    let desktop = Desktop::start(&mut user).await;
    let write =
        |number| Say::call("write_file", json!({ "path": format!("{number}.txt"), "content": "tea" }));
    let _model = use_model_that_calls(&mut user, write).await;
    let many = project_with_servers(&user, 3 * ROUNDS);
    let in_a_terminal = &async |terminal: usize, round: usize| {
        let number = 3 * round + terminal;
        let turn = user.run(&["-n", &format!("command {number}."), "--allow-tool", "*"]).await.success();
        assert!(!turn.stderr.contains("could not") && !turn.stderr.contains('✗'), "{turn}");
        user.run(&[&many, "mcp", "approve", &format!("s{number}"), "--yes"]).await.success();
    };
    let in_terminals = |round| join_all((0..3).map(move |terminal| in_a_terminal(terminal, round)));

    // All four find the home empty.
    let project = user.project().display().to_string();
    let arguments = [project.as_str()];
    let (window, _) = tokio::join!(desktop.open(&user, &arguments), in_terminals(0));
    window.find(crate::window::composer()).await;
    request(&window, rule("allow", "write_file")).await;
    for round in 1..ROUNDS {
        let in_the_window = async {
            send(&window, &format!("window {round}.")).await;
            // It shares `config.toml` with the approvals.
            for model in ["other", "scripted"].repeat(4) {
                request(&window, json!({ "type": "choose_model", "model": format!("scripted:{model}") }))
                    .await;
            }
            wait_for_answer(&window, &format!("Answer to window {round}.")).await;
        };
        tokio::join!(in_the_window, in_terminals(round));
    }
    // Neither change knows of the other.
    window
        .evaluate(
            "return Promise.all([{ theme: 'dark' }, { limits: { steps: 7 } }, { limits: { tokens: 9 } }].map((settings) =>
                 __TAURI_INTERNALS__.invoke('request', { request: { type: 'save_settings', settings } })))",
        )
        .await;
    window.find(text("command 11.").within(role("region", "Conversations"))).await;
    let page = window.evaluate("return document.body.innerText").await.to_string();
    assert!(!page.contains("could not") && !page.contains("cannot"), "{page}");
    window.quit().await;

    let turns = 3 * ROUNDS + ROUNDS - 1;
    let items = all_items(&user).await;
    assert_eq!(items.iter().filter(|item| item["end"]["type"] == "answered").count(), turns);
    assert_eq!(items.iter().filter(|item| item["outcome"] == "ok").count(), turns);
    assert_eq!(approved(&user, &many).await.len(), 3 * ROUNDS);
    let undoable = user.run(&["undo", "--list", "--json"]).await.success().json();
    assert_eq!(undoable.as_array().unwrap().len(), turns);
    let settings = user.read(user.home().join("berth/settings.toml"));
    assert!(["dark", "steps = 7", "tokens = 9"].iter().all(|change| settings.contains(change)), "{settings}");
}
