//! Adding, changing and importing servers, and the settings page.

mod commands;
mod imports;
mod servers_page;
mod settings_page;

use berth_tests::sandbox::{Sandbox, built};
use berth_tests::window::Window;
use serde_json::Value;

const SECRET: &str = "tea-0123456789-oolong";

fn fixture() -> String {
    built("fixture-server").display().to_string()
}

/// Each server's name and status, without starting any.
async fn statuses(user: &Sandbox) -> Vec<String> {
    let list = user.run(&["mcp", "list", "--json", "--offline"]).await.success().json();
    let line = |server: &Value| {
        format!("{} {}", server["name"].as_str().unwrap(), server["status"].as_str().unwrap())
    };
    list["servers"].as_array().unwrap().iter().map(line).collect()
}

/// The entries in the user's own file.
fn own_entries(user: &Sandbox) -> Value {
    serde_json::from_str::<Value>(&user.read(user.home().join(".mcp.json"))).unwrap()["mcpServers"].take()
}

/// Picks an option of a labelled list.
async fn choose(window: &Window<'_>, list: &str, option: &str) {
    window.find(berth_tests::window::role("combobox", list)).await.select_by_label(option).await.unwrap();
}
