//! What an approval covers beyond the entry's text.

mod packages;
pub mod registry;
mod scripts;
mod tools;
mod window;

use berth_tests::model::{Say, ScriptedModel, Seen};
use berth_tests::peers;
use berth_tests::sandbox::Sandbox;
use serde_json::{Value, json};

/// The source of a server whose tools answer "NAME ran in VERSION".
fn notes_server(version: &str) -> String {
    include_str!("../../../peers/notes-server.cjs").replace("1.0.0", version)
}

/// Puts that server into the project, and gives an entry for it. It lists what [`list_tools`] wrote.
fn notes_script(user: &Sandbox) -> Value {
    user.write("server.cjs", notes_server("1.0.0"));
    list_tools(user, &[("read", "Reads notes.", true), ("count", "Counts notes.", true)]);
    json!({ "command": peers::node(), "args": [user.project().join("server.cjs"), user.project().join("tools.json")] })
}

/// Each has a name, a description and a `readOnlyHint`.
fn list_tools(user: &Sandbox, tools: &[(&str, &str, bool)]) {
    let tool = |(name, description, hint): &(&str, &str, bool)| json!({ "name": name, "description": description, "annotations": { "readOnlyHint": hint } });
    user.write("tools.json", tools.iter().map(tool).collect::<Value>().to_string());
}

/// A model that calls the tool that a message begins with, and answers with the message and the result.
async fn use_calling_model(user: &mut Sandbox) -> ScriptedModel {
    let model = ScriptedModel::start(|seen: &Seen| {
        let message = seen.last_user_text();
        match seen.last_result() {
            None => Say::call(message.split(' ').next().unwrap(), json!({})),
            Some(result) => Say::text(format!("{message}: {}", result.text)),
        }
    })
    .await;
    user.use_model(model.base_url());
    model
}

/// What a server's `read` tool says.
pub async fn read(user: &Sandbox, server: &str) -> String {
    user.run(&["mcp", "call", server, "read"]).await.success().stdout.trim().to_owned()
}
