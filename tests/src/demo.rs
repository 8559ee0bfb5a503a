//! A tea shop whose stock the scripted model checks through a real filesystem server.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Value, json};

use crate::model::{Options, Role, Say, ScriptedModel, Seen};
use crate::sandbox::Sandbox;

const STOCK: &str =
    "tea,tins\nDragon Well 龙井,14\nIron Goddess 铁观音,3\nJasmine 茉莉花茶,22\nPu'er 普洱,0\n";
const FULL_SHELF: u32 = 10;

/// Makes the shop's project, with `files` as its one server, and makes the script the user's model.
pub async fn set_up(user: &mut Sandbox, files: Value, word_delay: Duration) -> (PathBuf, ScriptedModel) {
    let project = user.add_project("tea-shop");
    user.write(project.join("stock.csv"), STOCK);
    user.write(project.join(".mcp.json"), format!("{:#}\n", json!({ "mcpServers": { "files": files } })));
    let (options, folder) = (Options { word_delay, ..Options::default() }, project.clone());
    let model = ScriptedModel::start_with(options, move |seen| next_step(&folder, seen)).await;
    user.use_model(model.base_url());
    (project, model)
}

fn next_step(project: &Path, seen: &Seen) -> Say {
    let Some(result) = seen.last_result() else {
        return Say::call("files_read_text_file", json!({ "path": project.join("stock.csv") }))
            .with_reasoning("The stock is kept in stock.csv, so that comes first.")
            .with_text("I am a scripted model, so whatever you ask, I check the stock.");
    };
    if result.name == "files_read_text_file" {
        let arguments = json!({ "path": project.join("order.md"), "content": order(&result.text) });
        return Say::call("files_write_file", arguments)
            .with_text("Some teas are running low. I will write an order for them.");
    }
    if !result.text.starts_with("Successfully") {
        return Say::text(format!("The order was not written. {}", result.text));
    }
    let step = seen.messages.iter().rfind(|message| message.role == Role::Assistant);
    let written = step.and_then(|step| step.calls[0].arguments["content"].as_str()).unwrap_or_default();
    Say::text(format!("I wrote this to `order.md`:\n\n{written}"))
}

fn order(stock: &str) -> String {
    let rows = stock.lines().filter_map(|line| {
        let (tea, tins) = line.split_once(',')?;
        let tins = tins.parse::<u32>().ok().filter(|tins| *tins < FULL_SHELF)?;
        Some(format!("| {tea} | {tins} | {} |\n", FULL_SHELF - tins))
    });
    format!("| Tea | In stock | Order |\n|---|--:|--:|\n{}", rows.collect::<String>())
}
