//! A package that `npx`, `uvx` or their like fetches from a registry, and how to ask for one version of it.

use std::path::Path;

use berth_platform::{Environment, find_program};
use serde_json::{Value, json};

use crate::fingerprint::hash;
use crate::invocation::{Invocation, has_exact_version, program_name};
use crate::text::{path_text, read_record};

const SOURCE_FLAGS: &[&str] =
    &["--registry", "--index", "--index-url", "-i", "--default-index", "--extra-index-url", "--prerelease"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Registry {
    Npm,
    Python,
}

/// It has no `Debug` of its parts, because a registry's address may hold a password.
#[derive(Clone, PartialEq)]
pub struct Package {
    pub registry: Registry,
    pub name: String,
    /// As a requirement for the registry's client, such as `server@latest` or `server[cli]>=1`.
    pub wanted: String,
    pub is_exact: bool,
    /// That client: `npm`, `pnpm` or `uv`, beside the runner if that was given by its path.
    pub client: String,
    /// The runner's flags that say where packages come from.
    pub sources: Vec<String>,
    /// The version of Python that the runner is told to use.
    pub python: Option<String>,
    extras: String,
    /// Where it is named: the argument, and the length of the `--flag=` before it.
    place: (usize, usize),
}

impl Package {
    /// `None` for an address, a path or an alias, and where it is not sure which word names the package.
    pub(crate) fn of(command: &str, args: &[String]) -> Option<Self> {
        let fetch = Invocation::new(command, args).fetch().filter(|fetch| fetch.is_sure)?;
        if fetch.position_of_runner != 0 && !["cmd", "env"].contains(&program_name(command).as_str()) {
            return None;
        }
        let (registry, client) = match program_name(fetch.runner).as_str() {
            "uvx" | "uv" => (Registry::Python, "uv"),
            "pnpm" | "pnpx" => (Registry::Npm, "pnpm"),
            "pipx" => return None,
            _ => (Registry::Npm, "npm"),
        };
        let (name, extras, wanted) = match registry {
            Registry::Npm => (npm_name(fetch.package)?, "", fetch.package.to_owned()),
            Registry::Python => python_parts(fetch.package)?,
        };
        let beside = Path::new(fetch.runner).with_file_name(client);
        let flags = |names: &'static [&str]| fetch.flags.iter().filter(move |(flag, _)| names.contains(flag));
        let is_version = |text: &&str| text.chars().all(|next| next.is_ascii_digit() || next == '.');
        Some(Self {
            registry,
            name: name.to_owned(),
            wanted,
            is_exact: has_exact_version(fetch.package),
            client: if beside.is_absolute() && beside.exists() { path_text(&beside) } else { client.into() },
            sources: flags(SOURCE_FLAGS).map(|(flag, value)| format!("{flag}={value}")).collect(),
            python: flags(&["--python", "-p"]).map(|(_, value)| *value).find(is_version).map(str::to_owned),
            extras: extras.to_owned(),
            place: (fetch.position - 1, args[fetch.position - 1].len() - fetch.package.len()),
        })
    }

    pub fn exactly(&self, version: &str) -> String {
        let mark = if self.registry == Registry::Npm { "@" } else { "==" };
        format!("{}{}{mark}{version}", self.name, self.extras)
    }

    /// Makes the arguments that it was found in ask for this version.
    pub fn pin(&self, args: &mut [String], version: &str) {
        let (argument, start) = self.place;
        args[argument].replace_range(start.., &self.exactly(version));
    }

    pub(super) fn identity(&self) -> String {
        hash(&json!([self.registry == Registry::Npm, self.wanted, self.sources]))
    }

    /// Whether `npx` would find it without the registry: in the project, or installed globally.
    pub(super) fn is_installed(&self, folder: &Path, environment: &Environment) -> bool {
        if self.registry != Registry::Npm || self.wanted != self.name {
            return false;
        }
        let is_in = |above: &Path| {
            let manifest: Value = read_record(&above.join("package.json")).ok().flatten().unwrap_or_default();
            let modules = above.join("node_modules");
            modules.join(&self.name).exists()
                || modules.join(".bin").join(&self.name).exists()
                || !manifest["bin"][&self.name].is_null()
                || manifest["bin"].is_string() && manifest["name"] == *self.name
        };
        let is_from_npm = |program: std::path::PathBuf| {
            program.with_file_name("node_modules").exists()
                || program.canonicalize().is_ok_and(|real| real.iter().any(|part| part == "node_modules"))
        };
        folder.ancestors().any(is_in) || find_program(&self.name, environment, folder).is_ok_and(is_from_npm)
    }
}

impl std::fmt::Debug for Package {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.wanted)
    }
}

fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphanumeric())
        && text.chars().all(|next| next.is_ascii_alphanumeric() || "-_.".contains(next))
        && ![".tgz", ".tar", ".tar.gz", ".whl", ".zip"].iter().any(|archive| text.ends_with(archive))
}

fn is_range(text: &str) -> bool {
    text.chars().all(|next| next.is_ascii_alphanumeric() || "-_.+*^~<>=!,| ".contains(next))
}

pub(super) fn npm_name(package: &str) -> Option<&str> {
    let (name, range) =
        package.rsplit_once('@').filter(|(name, _)| !name.is_empty()).unwrap_or((package, ""));
    let is_named = match name.strip_prefix('@') {
        Some(scoped) => scoped.split_once('/').is_some_and(|(scope, name)| is_name(scope) && is_name(name)),
        None => is_name(name),
    };
    (is_named && is_range(range) && !range.starts_with('.')).then_some(name)
}

/// The name, the extras in their brackets, and the whole as a requirement.
fn python_parts(package: &str) -> Option<(&str, &str, String)> {
    let (name, rest) =
        package.split_at(package.find(|next| "[@<>=!~ ".contains(next)).unwrap_or(package.len()));
    let (extras, range) = rest.split_at(if rest.starts_with('[') { rest.find(']')? + 1 } else { 0 });
    let range = match range.strip_prefix('@') {
        Some("latest") => String::new(),
        Some(version) => format!("=={version}"),
        None => range.to_owned(),
    };
    // `uvx python` runs the interpreter.
    (is_name(name)
        && program_name(name) != "python"
        && is_range(&range)
        && is_range(extras.trim_matches(['[', ']'])))
    .then(|| (name, extras, format!("{name}{extras}{range}")))
}
