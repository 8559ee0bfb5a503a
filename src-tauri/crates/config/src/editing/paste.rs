//! Finding servers in what a README says to paste.

use std::path::Path;

use berth_protocol::{ConfigError, EditingError, Problem, ServerDraft};
use serde_json::Value;

use super::dialects::{Foreign, codex_entries, is_entry, json_entries, json_entry};
use super::{Result, command_line, secrets};
use crate::entry::url_field;
use crate::invocation::Invocation;
use crate::launch::web_address;
use crate::source;

const LIMIT_KIB: u32 = 64;
/// Where clients keep their servers in JSON.
const PLACES: &[&[&str]] =
    &[&["mcpServers"], &["servers"], &["mcp", "servers"], &["mcp.servers"], &["context_servers"]];
/// Words that say nothing about which server it is.
const GENERIC: &[&str] =
    &["mcp", "server", "servers", "api", "www", "index", "main", "dist", "build", "src", "bin"];

/// Takes JSON or a part of it, Codex's TOML, a command line or an address. Gives at least one server.
pub fn read_pasted(text: &str) -> Result<Vec<ServerDraft>> {
    if text.len() > LIMIT_KIB as usize * 1024 {
        return Err(EditingError::PasteTooLarge { limit_kib: LIMIT_KIB }.into());
    }
    // Web pages indent with no-break spaces. A fence's line stays, empty, so that errors name the right line.
    let text = source::with_line_feeds(text.trim_start_matches('\u{feff}')).replace('\u{a0}', " ");
    let lines: Vec<_> =
        text.lines().map(|line| if line.trim().starts_with("```") { "" } else { line }).collect();
    let first = lines.iter().map(|line| line.trim()).find(|line| !line.is_empty() && !line.starts_with('#'));
    let (first, text) = (first.unwrap_or_default(), lines.join("\n"));
    let is_member = first.starts_with('"')
        && first[1..].split_once('"').is_some_and(|(_, rest)| rest.trim().starts_with(':'));

    let drafts = if is_member {
        from_json(&format!("{{{text}\n}}"))?
    } else if first.starts_with(['{', '[']) && !text.contains("[mcp_servers")
        || first.starts_with("//")
        || first.starts_with("/*")
    {
        from_json(&text).or_else(|problem| from_json(&format!("{{{text}\n}}")).map_err(|_| problem))?
    } else if text.contains("[mcp_servers") {
        codex_entries(Path::new(""), &text).map_err(syntax)?.into_iter().map(named).collect()
    } else {
        command_line::read(&text)?
    };
    if drafts.is_empty() { Err(EditingError::PasteHasNoServer.into()) } else { Ok(drafts) }
}

pub(super) fn from_json(text: &str) -> Result<Vec<ServerDraft>> {
    let Some(top) = source::parse_json(Path::new(""), text).map_err(syntax)? else { return Ok(Vec::new()) };
    let entry = json_entry(&top);
    if is_entry(&entry) {
        let name = top.as_object().and_then(|object| object.get_string("name"));
        return Ok(vec![draft(name.map(|name| name.value.to_string()), entry)]);
    }
    let mut found: Vec<_> = PLACES.iter().flat_map(|keys| json_entries(text, &top, keys)).collect();
    if found.is_empty() {
        found = json_entries(text, &top, &[]);
        found.retain(|one| is_entry(&one.entry));
    }
    Ok(found.into_iter().map(named).collect())
}

fn syntax(error: ConfigError) -> Problem {
    match error {
        ConfigError::McpSyntax { line, column, detail, .. }
        | ConfigError::TomlInvalid { line, column, detail, .. } => {
            EditingError::PasteSyntax { line, column, detail }.into()
        }
        _ => EditingError::PasteHasNoServer.into(),
    }
}

fn named(Foreign { name, entry, .. }: Foreign) -> ServerDraft {
    draft(Some(name), entry)
}

pub(super) fn draft(name: Option<String>, entry: Value) -> ServerDraft {
    let name = name.or_else(|| guess_name(&entry)).unwrap_or_else(|| "server".into());
    ServerDraft { name, secrets: secrets::recognised(&entry), entry }
}

/// `linear` for `https://mcp.linear.app/mcp`, and `playwright` for `npx @playwright/mcp@latest`.
fn guess_name(entry: &Value) -> Option<String> {
    let telling = |word: &&str| !word.is_empty() && !GENERIC.contains(word);
    if let Some(field) = url_field(entry) {
        let address = web_address(entry[field].as_str()?)?;
        return address.domain()?.split('.').find(telling).map(str::to_owned);
    }
    let (command, args) = command_line::words_of(entry)?;
    let position = Invocation::new(command, &args).program_position()?;
    let program = position.checked_sub(1).map_or(command, |index| args[index].as_str());
    program.rsplit(['/', '\\']).find_map(|segment| {
        let stem = segment.trim_start_matches('@').split(['@', ':', '=', '.']).next()?;
        let words: Vec<_> = stem.split(|next: char| !next.is_alphanumeric()).filter(telling).collect();
        (!words.is_empty()).then(|| words.join("-"))
    })
}
