//! `berth mcp …`.

mod approve;
pub mod edit;
mod login;
pub mod pins;
pub mod report;

use std::path::Path;

use berth_host::{Headless, Host, McpFlags, Startup};
use berth_protocol::{OutputPart, Request};
use serde_json::{Value, json};

use crate::arguments::McpCommand;
use crate::failure::Failure;
use crate::{session, terminal};

pub async fn run(folder: &Path, flags: McpFlags, command: McpCommand) -> Result<(), Failure> {
    let startup = match command {
        McpCommand::List { offline: false, .. } => Startup::All,
        McpCommand::Search { .. } => Startup::Unknown,
        _ => Startup::None,
    };
    let opens_browser = matches!(&command, McpCommand::Login(login) if !login.no_browser);
    let headless = Headless { startup, ..Headless::default() };
    session::with_host(folder, flags, headless, opens_browser, async |host| match command {
        McpCommand::List { json, .. } => report::list(host, json).await,
        McpCommand::Add(arguments) => edit::add(host, arguments).await,
        McpCommand::Remove { names } => edit::remove(host, &names).await,
        McpCommand::Import(arguments) => edit::import(host, arguments).await,
        McpCommand::Call { server, tool, arguments } => call(host, &server, &tool, arguments).await,
        McpCommand::Search { query, limit, json } => search(host, &query, limit, json).await,
        McpCommand::Approve { names, yes, switches } => approve::approve(host, &names, yes, switches).await,
        McpCommand::Update { name, yes } => pins::update(host, &name, yes).await,
        McpCommand::Revoke { names } => approve::revoke(host, &names).await,
        McpCommand::Login(arguments) => login::login(host, arguments).await,
        McpCommand::Logout { name } => {
            host.request(Request::SignOut { server: name.clone() }).await?;
            terminal::note(format!("Signed out of {name}."));
            Ok(())
        }
        McpCommand::Logs { name } => logs(host, &name).await,
    })
    .await
}

async fn call(host: &Host, server: &str, tool: &str, arguments: Value) -> Result<(), Failure> {
    let output = host.run_tool(server, tool, arguments).await?;
    for part in output.parts {
        match part {
            OutputPart::Text { text, omitted_bytes } => {
                terminal::print(text);
                if omitted_bytes > 0 {
                    terminal::note(format!("{omitted_bytes} more bytes are not shown."));
                }
            }
            OutputPart::Json { value } => terminal::print_json(&value),
            OutputPart::Image { media_type, data } => {
                terminal::print(format!("data:{media_type};base64,{data}"))
            }
        }
    }
    if output.is_error { Err(Failure::Failed("The tool reported an error.".into())) } else { Ok(()) }
}

async fn search(host: &Host, query: &str, limit: u32, json: bool) -> Result<(), Failure> {
    host.settled().await;
    for server in host.project().servers {
        if let Some(advice) = report::advice(&server) {
            terminal::note(format!("{}: {advice}", server.info.name));
        }
    }
    let hits = host.search_tools(query, limit).await;
    if json {
        terminal::print(format!("{:#}", json!(hits)));
    } else if hits.is_empty() {
        terminal::note("No tool matches.");
    } else {
        hits.iter().for_each(|hit| terminal::print(format!("{}\t{}", hit.server, hit.name)));
    }
    Ok(())
}

async fn logs(host: &Host, name: &str) -> Result<(), Failure> {
    let lines = host.server_log(name).await?;
    if lines.is_empty() {
        terminal::note(format!("{name} has no log yet. `berth mcp list` starts it."));
    }
    for line in lines {
        let time = jiff::Timestamp::from_millisecond(line.at_ms.cast_signed()).unwrap_or_default();
        terminal::print(format!("{time:.3} {:8} {}", terminal::word(line.source), line.text));
    }
    Ok(())
}
