//! `berth mcp list`, and the advice that goes with a server's status.

use berth_host::Host;
use berth_protocol::{ServerStatus, ServerView, ToolView};
use serde_json::{Value, json};

use crate::failure::Failure;
use crate::terminal::{self, count, word};

/// What keeps a server's tools from the model, and what to do about it.
pub fn advice(server: &ServerView) -> Option<String> {
    let id = &server.info.id;
    let reason = server.error.as_ref().map(|problem| problem.message.clone());
    match server.status {
        ServerStatus::Ok | ServerStatus::Idle | ServerStatus::Disabled => None,
        ServerStatus::Error => reason,
        ServerStatus::Denied => reason.or(Some("skipped, denied by name.".into())),
        ServerStatus::Connecting => Some("still starting. --mcp-wait sets how long to wait for it.".into()),
        ServerStatus::Unauthenticated => {
            Some(format!("{} Run: berth mcp login {id}", reason.unwrap_or_default()))
        }
        ServerStatus::Untrusted => reason.map(|reason| format!("skipped. {reason}")),
    }
}

pub async fn list(host: &Host, json: bool) -> Result<(), Failure> {
    host.settled().await;
    let project = host.project();
    let mut servers = Vec::new();
    for server in &project.servers {
        let mut tools = host.tools(&server.info.id).await?;
        tools.retain(|tool| tool.hidden.is_none());
        if json { servers.push(as_json(server, &tools)) } else { print_server(server, &tools) }
    }
    if json {
        let problems = project.problems.iter().map(|found| {
            json!({ "file": found.file, "line": found.line, "severity": found.severity, "message": found.problem.message })
        });
        terminal::print(format!(
            "{:#}",
            json!({ "servers": servers, "problems": problems.collect::<Value>() })
        ));
        return Ok(());
    }
    if project.servers.is_empty() {
        terminal::note("No MCP servers. Use `berth mcp add` or `berth mcp import`.");
    }
    project.problems.iter().for_each(|found| terminal::note(&found.problem));
    Ok(())
}

fn print_server(server: &ServerView, tools: &[ToolView]) {
    let info = &server.info;
    let mut facts = vec![word(server.status)];
    facts.extend(info.transport.map(word));
    facts.extend((!tools.is_empty()).then(|| count(tools.len(), "tool")));
    terminal::print(format!("{}  {}  ({})", info.name, facts.join(" · "), info.source));
    let warnings = info.warnings.iter().map(|warning| warning.message.clone());
    for line in advice(server).into_iter().chain(warnings) {
        terminal::print(format!("  ! {}", line.replace('\n', "\n    ")));
    }
    for tool in tools {
        terminal::print(format!("  {}{}", tool.name, if tool.read_only { "  (read-only)" } else { "" }));
    }
}

fn as_json(server: &ServerView, tools: &[ToolView]) -> Value {
    let info = &server.info;
    let tools = tools.iter().map(
        |tool| json!({ "name": tool.name, "exposed_name": tool.exposed_name, "read_only": tool.read_only }),
    );
    json!({
        "name": info.name,
        "id": info.id,
        "scope": info.scope,
        "source": info.source,
        "transport": info.transport,
        "fingerprint": info.fingerprint,
        "status": server.status,
        "error": server.error.as_ref().map(|problem| &problem.message),
        "warnings": info.warnings.iter().map(|warning| &warning.message).collect::<Vec<_>>(),
        "revision": server.revision,
        "tools": tools.collect::<Value>(),
    })
}
