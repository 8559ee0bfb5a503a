//! What a sandboxed server may reach.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use berth_platform::files::{create_private_dir, private_options};
use berth_platform::{Environment, Sandbox};
use berth_protocol::{ConfigError, PinError, SandboxRules, Scope};
use serde_json::json;

use crate::context::Context;
use crate::fingerprint::hash;
use crate::pins::Records;
use crate::project::without_dots;
use crate::source::Declared;
use crate::text::{CONFIG_LIMIT_KIB, path_text, read_text, unwritable, visible};

/// Whole folders, or a server could rename one and make another in its place.
const PROTECTED: [&str; 5] = [".git", ".mcp.json", ".vscode", ".cursor", ".deepagents"];
const NPM_SETTINGS: [&str; 5] = ["registry", "proxy", "https-proxy", "noproxy", "strict-ssl"];
const UV_SETTINGS: [&str; 6] =
    ["index", "index-url", "extra-index-url", "index-strategy", "native-tls", "python-install-mirror"];

pub(crate) fn sandbox(
    declared: &Declared,
    rules: &SandboxRules,
    context: &Context,
) -> Result<Sandbox, ConfigError> {
    if !Sandbox::EXISTS_HERE {
        return Err(PinError::SandboxUnsupported.into());
    }
    let (home, project) = (context.inputs.home, context.inputs.project);
    let is_projects = declared.scope == Scope::Project;
    let mut folder = project.map(|project| if is_projects { project.root() } else { project.folder() });
    let user_home = context.inputs.environment.user_home().and_then(|home| dunce::canonicalize(home).ok());
    let holds_home = |folder: &mut &Path| user_home.as_ref().is_some_and(|home| home.starts_with(folder));
    if let Some(folder) = folder.take_if(holds_home).filter(|_| is_projects) {
        return Err(PinError::SandboxHoldsHome { folder: path_text(folder) }.into());
    }

    let mut protected: Vec<_> = folder.iter().flat_map(|top| PROTECTED.map(|name| top.join(name))).collect();
    protected.extend(context.inputs.flags.mcp_config.iter().flat_map(std::path::absolute));
    protected.push(declared.file.clone());
    // One for each project, so that a server cannot carry one project's files into another.
    let key = hash(&json!([Records::of(declared, context).key, folder.map(path_text)]));
    Ok(Sandbox {
        network: rules.network,
        read: paths(declared, &rules.read, context).collect(),
        write: folder.map(Path::to_owned).into_iter().chain(paths(declared, &rules.write, context)).collect(),
        protected,
        hidden: home.root().to_owned(),
        home: home.berth_dir().join("sandboxes").join(&key[..16]),
        user: context.variables.environment().for_child(),
    })
}

/// With each path as the sandbox will take it.
pub(crate) fn shown(declared: &Declared, rules: &SandboxRules, context: &Context) -> SandboxRules {
    let show = |texts: &[String]| {
        let each = paths(declared, texts, context).zip(texts);
        each.map(|(path, text)| visible(&if text.contains("${") { text.clone() } else { path_text(&path) }))
            .collect()
    };
    SandboxRules { network: rules.network, read: show(&rules.read), write: show(&rules.write) }
}

fn paths(declared: &Declared, texts: &[String], context: &Context) -> impl Iterator<Item = PathBuf> {
    let base = context.base(declared);
    texts.iter().map(move |text| without_dots(&context.path_from(&base, text)))
}

/// Gives the sandbox's home the user's registry and proxy settings for npm and uv. Credentials are left out,
/// unless the sandbox may read the file that holds them. Returns the variables that lead to the copies.
pub fn share_registry_settings(sandbox: &Sandbox) -> Result<Environment, ConfigError> {
    let Some(user_home) = sandbox.user.user_home() else { return Ok(Environment::default()) };
    let copy = |from: PathBuf, name: &str, public: fn(&str) -> String| {
        let text = read_text(&from, CONFIG_LIMIT_KIB)?.unwrap_or_default();
        let is_open = sandbox.read.iter().chain(&sandbox.write).any(|open| from.starts_with(open));
        let to = sandbox.home.join(name);
        replace(&to, &if is_open { text } else { public(&text) }).map_err(|error| unwritable(&to, error))?;
        Ok::<_, ConfigError>(path_text(&to))
    };
    let settings = sandbox.user.get("XDG_CONFIG_HOME").map_or(user_home.join(".config"), PathBuf::from);
    Ok(Environment::from_iter([
        ("NPM_CONFIG_USERCONFIG", copy(user_home.join(".npmrc"), ".npmrc", public_npm_settings)?),
        ("UV_CONFIG_FILE", copy(settings.join("uv").join("uv.toml"), "uv.toml", public_uv_settings)?),
    ]))
}

/// The server may have left a link in the file's place, which must not be followed.
fn replace(path: &Path, text: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), create_private_dir)?;
    match fs::remove_file(path) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
        _ => private_options().create_new(true).open(path)?.write_all(text.as_bytes()),
    }
}

fn public_npm_settings(text: &str) -> String {
    let is_public = |line: &&str| {
        line.split_once('=').is_some_and(|(key, value)| {
            let key = key.trim();
            let is_for_scope = key.starts_with('@') && key.ends_with(":registry");
            (is_for_scope || NPM_SETTINGS.contains(&key)) && !value.contains('@')
        })
    };
    text.lines().filter(is_public).flat_map(|line| [line, "\n"]).collect()
}

/// A file that does not parse gives nothing, as it would give uv nothing.
fn public_uv_settings(text: &str) -> String {
    let mut settings: toml::Table = text.parse().unwrap_or_default();
    settings.retain(|key, value| UV_SETTINGS.contains(&key) && !value.to_string().contains('@'));
    settings.to_string()
}
