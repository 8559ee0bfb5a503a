//! Finding and arranging past conversations, and the window around them.

mod command;
mod desktop;
mod sidebar;

use berth_tests::model::{Say, ScriptedModel};
use berth_tests::sandbox::Sandbox;
use berth_tests::window::{ENTER, Find, Window, button, role};
use serde_json::{Value, json};

/// The model answers "Write…" and "Read…" with a tool call, and repeats anything else.
async fn user_with_parrot() -> (Sandbox, ScriptedModel) {
    let model = ScriptedModel::start(|seen| match seen.last_user_text() {
        _ if !seen.new_results().is_empty() => Say::text("Done."),
        text if text.starts_with("Write") => {
            Say::call("write_file", json!({ "path": "a.txt", "content": "a" }))
        }
        text if text.starts_with("Read") => Say::call("kit_huge", json!({ "bytes": 100_000 })),
        text => Say::text(format!("You said: {text}")),
    })
    .await;
    let mut user = Sandbox::new();
    user.use_model(model.base_url());
    (user, model)
}

/// What `berth history … --json` prints.
async fn history(user: &Sandbox, arguments: &[&str]) -> Vec<Value> {
    let printed = user.run(&[&["history"], arguments, &["--json"]].concat()).await.success().json();
    printed.as_array().unwrap().clone()
}

fn each<'a>(rows: &'a [Value], field: &str) -> Vec<&'a str> {
    rows.iter().map(|row| row[field].as_str().unwrap()).collect()
}

fn chat(title: &str) -> Find {
    button(title).within(role("region", "Conversations"))
}

fn palette() -> Find {
    role("combobox", "Search and commands")
}

async fn run_command(window: &Window<'_>, name: &str) {
    window.click(button("Search").within(role("navigation", "Sidebar"))).await;
    window.type_into(palette(), &format!("{name}{ENTER}")).await;
    window.wait_until_gone(palette()).await;
}
