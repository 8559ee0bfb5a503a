//! What servers offer beside tools, and what they ask in return.

mod everything;
mod headless;
mod stateless;

use berth_tests::model::{Say, ScriptedModel, Seen};
use berth_tests::peers;
use berth_tests::sandbox::Sandbox;
use berth_tests::window::{Find, Window, button, role};
use serde_json::Value;

use crate::window::{approval, send, wait_for_answer};

/// Calls the tool that a message names, as in `call kit_echo {}`. It numbers its answers to results.
async fn obedient_model(user: &mut Sandbox) -> ScriptedModel {
    let model = ScriptedModel::start(|seen: &Seen| {
        let last = &seen.messages.last().unwrap().text;
        match last.strip_prefix("call ").and_then(|order| order.split_once(' ')) {
            Some((tool, arguments)) => Say::raw_call(tool, arguments),
            None if seen.last_result().is_some() => {
                Say::text(format!("Result {} is in.", seen.tool_results.len()))
            }
            None => Say::text("Oolong is half oxidised."),
        }
    })
    .await;
    user.use_model(model.base_url());
    model
}

fn last_result(model: &ScriptedModel) -> String {
    model.requests().last().unwrap().last_result().unwrap().text.clone()
}

/// Waits for the turn of the conversation's call with this number to end, and gives what the model was told.
async fn result(window: &Window<'_>, model: &ScriptedModel, number: usize) -> String {
    wait_for_answer(window, &format!("Result {number} is in.")).await;
    last_result(model)
}

async fn call_and_allow(window: &Window<'_>, call: &str) {
    send(window, &format!("call {call}")).await;
    window.click(button("Allow").within(approval())).await;
}

fn question() -> Find {
    role("region", "Question from a server")
}

/// Its state is in the folder `workshop`, beside the project.
fn workshop(user: &Sandbox) -> Value {
    user.write("../workshop/notes", "Wedge the clay.");
    peers::script("workshop.js").env("WORKSHOP", user.root().join("workshop").display()).entry()
}

fn workshop_received(user: &Sandbox, text: &str) -> usize {
    std::fs::read_to_string(user.root().join("workshop/record")).unwrap_or_default().matches(text).count()
}
