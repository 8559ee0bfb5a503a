//! Copying servers from other clients. Only the user's own files are read, never a repository's, and none is changed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use berth_platform::Environment;
use berth_protocol::{ConfigError, EditingError, ImportOffer, Imports, OtherClient, Scope, ServerDraft};
use serde_json::{Value, json};

use super::dialects::{Foreign, codex_entries, json_entries};
use super::{Result, add, check, id_of, name_taken};
use crate::context::Inputs;
use crate::entry::target_line;
use crate::fingerprint::hash;
use crate::redact::redact;
use crate::source::{self, Declared};
use crate::text::{path_text, read_text, visible};

/// Claude Code keeps its history in the same file as its servers.
const LIMIT_KIB: u32 = 64 * 1024;

/// With no `clients`, it looks in all of them.
pub fn find_imports(inputs: &Inputs, clients: &[OtherClient]) -> Imports {
    survey(inputs, clients).0
}

/// All go to the user's own file, since a shared one could publish a secret that is not recognised. Gives their ids.
pub fn import(inputs: &Inputs, clients: &[OtherClient], keys: &[String]) -> Result<Vec<String>> {
    let (Imports { offers, .. }, drafts) = survey(inputs, clients);
    let chosen: Vec<_> = offers
        .iter()
        .zip(drafts)
        .filter(|(offer, _)| keys.contains(&offer.key))
        .map(|(_, draft)| draft)
        .collect();
    if chosen.len() < BTreeSet::from_iter(keys).len() {
        return Err(EditingError::ImportOutdated.into());
    }
    if chosen.is_empty() { Ok(Vec::new()) } else { add(inputs, Scope::User, &chosen) }
}

/// The offers, and for each its draft.
fn survey(inputs: &Inputs, clients: &[OtherClient]) -> (Imports, Vec<ServerDraft>) {
    let (mut imports, mut drafts) = (Imports::default(), Vec::new());
    let present = present_ids(inputs);
    let mut offered = BTreeMap::<String, Value>::new();
    let wanted = |(client, _): &(OtherClient, PathBuf)| clients.is_empty() || clients.contains(client);
    for (client, path) in files(inputs.environment).into_iter().filter(wanted) {
        let found = read(client, &path, inputs).unwrap_or_else(|error| {
            imports.problems.push(error.into());
            Vec::new()
        });
        for mut foreign in found {
            let mut essence = foreign.entry.clone();
            // Clients differ in whether they spell out the type.
            essence["type"] = Value::Null;
            // Most people have the same server in several clients. Two that only share a name are both offered.
            let names = [
                foreign.name.clone(),
                format!("{}-{}", foreign.name, json!(client).as_str().unwrap_or_default()),
            ];
            let name = names.into_iter().find(|name| offered.get(name).is_none_or(|seen| *seen == essence));
            let Some(name) = name.filter(|name| offered.insert(name.clone(), essence).is_none()) else {
                continue;
            };
            foreign.name = name;

            let obstacle = obstacle(&foreign, &path, &present).err();
            let Foreign { name, entry, .. } = foreign;
            let key = hash(&json!([path_text(&path), name, entry]));
            imports.offers.push(ImportOffer {
                key,
                client,
                name: visible(&name),
                scope: Scope::User,
                target: target_line(&redact(&entry)),
                obstacle,
            });
            drafts.push(ServerDraft { name, entry, secrets: Vec::new() });
        }
    }
    (imports, drafts)
}

/// The file that would take the servers, and the ids that it has. Its faults are reported when it is written to.
fn present_ids(inputs: &Inputs) -> (PathBuf, BTreeSet<String>) {
    let path = inputs.home.mcp_json();
    let entries = source::read(&path, Scope::User).ok().flatten().unwrap_or_default().entries;
    (path, entries.into_iter().map(|declared| declared.id).collect())
}

fn obstacle(foreign: &Foreign, path: &Path, (file, present): &(PathBuf, BTreeSet<String>)) -> Result {
    let id = id_of(&foreign.name)?;
    if present.contains(&id) {
        return Err(name_taken(&foreign.name, file));
    }
    // Another client may allow deeper nesting, and one such entry would fail all that are imported with it.
    let placed = format!(
        "{}{}",
        "\n".repeat(foreign.line.saturating_sub(1) as usize),
        json!({ "mcpServers": { &id: foreign.entry } })
    );
    source::parse(path, Scope::User, &placed)?;
    check(&Declared {
        name: foreign.name.clone(),
        id,
        scope: Scope::User,
        file: path.to_owned(),
        line: foreign.line,
        fingerprint: String::new(),
        written: foreign.entry.clone(),
        field_lines: BTreeMap::new(),
    })
}

fn read(client: OtherClient, path: &Path, inputs: &Inputs) -> std::result::Result<Vec<Foreign>, ConfigError> {
    let Some(text) = read_text(path, LIMIT_KIB)? else { return Ok(Vec::new()) };
    let text = source::with_line_feeds(&text);
    if client == OtherClient::Codex {
        return codex_entries(path, &text);
    }
    let Some(top) = source::parse_json(path, &text)? else { return Ok(Vec::new()) };
    let places: &[&[&str]] = if path.ends_with("settings.json") {
        &[&["mcp", "servers"], &["mcp.servers"]]
    } else {
        &[&["mcpServers"], &["servers"]]
    };
    let mut found = Vec::new();
    for keys in places {
        found.extend(json_entries(&text, &top, keys));
    }
    // Claude Code's "local" servers are filed under the project's path, on Windows with either kind of slash.
    if let Some(project) = inputs.project.filter(|_| client == OtherClient::ClaudeCode) {
        let folders = [project.root(), project.folder()].map(path_text);
        for folder in
            BTreeSet::from_iter(folders.iter().flat_map(|folder| [folder.clone(), folder.replace('\\', "/")]))
        {
            for mut private in json_entries(&text, &top, &["projects", &folder, "mcpServers"]) {
                // Its relative paths mean this project, whichever one is open later.
                if private.entry["command"].is_string() && private.entry["cwd"].is_null() {
                    private.entry["cwd"] = folder.as_str().into();
                }
                found.push(private);
            }
        }
    }
    Ok(found)
}

/// Every place on every system, since those of the other systems do not exist.
fn files(environment: &Environment) -> Vec<(OtherClient, PathBuf)> {
    let Some(home) = environment.user_home() else { return Vec::new() };
    let folder = |variable: &str, usual: &str| {
        environment
            .get(variable)
            .map(PathBuf::from)
            .filter(|path| path.is_absolute())
            .unwrap_or_else(|| home.join(usual))
    };
    let settings = [
        home.join("Library/Application Support"),
        folder("APPDATA", "AppData/Roaming"),
        folder("XDG_CONFIG_HOME", ".config"),
    ];
    // Claude Desktop from the Windows store writes inside its package.
    let packages = subfolders(&folder("LOCALAPPDATA", "AppData/Local").join("Packages"), "Claude_");
    let claude = packages.iter().map(|package| package.join("LocalCache/Roaming")).chain(settings.clone());

    let mut files: Vec<_> = claude
        .map(|folder| (OtherClient::ClaudeDesktop, folder.join("Claude/claude_desktop_config.json")))
        .collect();
    files.push((OtherClient::ClaudeCode, folder("CLAUDE_CONFIG_DIR", "").join(".claude.json")));
    files.push((OtherClient::Cursor, home.join(".cursor/mcp.json")));
    for user in
        settings.iter().flat_map(|folder| ["Code/User", "Code - Insiders/User"].map(|name| folder.join(name)))
    {
        let profiles =
            subfolders(&user.join("profiles"), "").into_iter().map(|profile| profile.join("mcp.json"));
        let found = [user.join("mcp.json"), user.join("settings.json")].into_iter().chain(profiles);
        files.extend(found.map(|path| (OtherClient::Vscode, path)));
    }
    files.push((OtherClient::Codex, folder("CODEX_HOME", ".codex").join("config.toml")));
    files
}

fn subfolders(folder: &Path, prefix: &str) -> BTreeSet<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries
        .filter(|entry| entry.file_name().to_string_lossy().starts_with(prefix))
        .map(|entry| entry.path())
        .collect()
}
