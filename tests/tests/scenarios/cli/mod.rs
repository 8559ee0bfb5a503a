//! The `berth` command, as a script would use it.

mod main_job;
mod mcp;
mod processes;
mod trust;
mod turn;

use berth_tests::model::{Say, ScriptedModel};
use berth_tests::sandbox::{Sandbox, built};
use serde_json::{Value, json};

fn fixture(arguments: &[&str]) -> Value {
    json!({ "command": built("fixture-server"), "args": arguments })
}

/// A user whose model gives these answers in order.
async fn user_with(answers: impl IntoIterator<Item = Say>) -> (Sandbox, ScriptedModel) {
    let model = ScriptedModel::saying(answers).await;
    let mut user = Sandbox::new();
    user.use_model(model.base_url());
    (user, model)
}

/// One server's part of `berth mcp list --json`.
#[track_caller]
fn listed<'a>(list: &'a Value, name: &str) -> &'a Value {
    let servers = list["servers"].as_array().unwrap();
    servers.iter().find(|server| server["name"] == name).unwrap_or_else(|| panic!("no {name} in {list:#}"))
}
