//! The project's files that decide what a package runner such as `npx` runs, though no word of its command names them.

use std::path::{Path, PathBuf};

use serde_json::Value;
use url::Url;

use super::package::npm_name;
use crate::invocation::{Fetch, program_name};
use crate::project::Project;
use crate::secrets::MASK;
use crate::text::read_record;

const SETTINGS: [&str; 4] = [".npmrc", "bunfig.toml", "pnpm-workspace.yaml", "uv.toml"];
const MOST_PROGRAMS: usize = 32;

/// Those in one folder, whether or not they exist.
pub(super) fn files(fetch: &Fetch, folder: &Path, project: &Project) -> Vec<PathBuf> {
    let [npm, bun, pnpm, uv] = SETTINGS.map(|name| folder.join(name));
    let mut files = match program_name(fetch.runner).as_str() {
        "uvx" | "uv" => return vec![uv],
        "pipx" => return Vec::new(),
        "bunx" | "bun" => vec![npm, bun],
        "pnpm" | "pnpx" => vec![npm, pnpm],
        _ => vec![npm],
    };
    let Some(name) = npm_name(fetch.package) else { return files };
    let modules = folder.join("node_modules");
    let package = modules.join(name);
    let manifest = package.join("package.json");
    let short_name = name.rsplit('/').next().unwrap_or(name);
    files.push(modules.join(".bin").join(short_name));
    if project.contains(&manifest) {
        let manifest: Value = read_record(&manifest).ok().flatten().unwrap_or_default();
        let programs: Vec<_> = match &manifest["bin"] {
            Value::Object(named) => named.iter().map(|(name, script)| (name.as_str(), script)).collect(),
            script => vec![(short_name, script)],
        };
        for (name, script) in programs.into_iter().take(MOST_PROGRAMS) {
            files.push(modules.join(".bin").join(name));
            files.extend(script.as_str().map(|script| package.join(script.trim_start_matches("./"))));
        }
    }
    files.push(manifest);
    files
}

pub(super) fn is_settings(path: &Path) -> bool {
    SETTINGS.iter().any(|name| path.ends_with(name))
}

/// Only the settings' names and hosts, since a token can stand in any value, comment or path of an address.
pub(super) fn outline(settings: &str) -> String {
    let line = |line: &str| {
        let is_plain =
            |name: &&str| name.chars().all(|next| next.is_ascii_lowercase() || "@:-_.".contains(next));
        let name = line.split_once('=').map(|(name, _)| name.trim()).filter(is_plain);
        let words = line.split(|next: char| next.is_whitespace() || "=\"',".contains(next));
        let hosts: String = words.filter_map(origin).map(|origin| format!("{origin}/")).collect();
        format!("{}{hosts}{MASK}\n", name.map(|name| format!("{name} = ")).unwrap_or_default())
    };
    settings.lines().filter(|line| !line.trim().is_empty()).map(line).collect()
}

fn origin(word: &str) -> Option<String> {
    let address = Url::parse(word).ok().filter(|address| address.scheme().starts_with("http"))?;
    // With an `@` further on, what was read as the host may be the start of a token.
    (!address[url::Position::BeforePath..].contains('@')).then(|| address.origin().ascii_serialization())
}
