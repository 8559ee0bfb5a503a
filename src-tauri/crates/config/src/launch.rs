//! A trusted entry with its variables expanded: all that is needed to start a server or to sign in to it.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use berth_platform::{Environment, Sandbox};
use berth_protocol::{ConfigError, PinsView, SandboxRules, Transport};
use secrecy::{ExposeSecret, SecretString};
use serde_json::{Value, json};
use url::Url;

use crate::context::{Context, Found};
use crate::entry::{Entry, Kind, Remote, Stdio, url_field};
use crate::expand::Reference;
use crate::filter::ToolFilter;
use crate::fingerprint::hash;
use crate::home::{create_folder, expand_tilde};
use crate::invocation::Invocation;
use crate::pins::scripts::has_script_extension;
use crate::pins::{LaunchPins, Records, ToolPolicy};
use crate::redact::{redact, secrets_of_entry, secrets_of_variables};
use crate::sandbox;
use crate::secrets::Secrets;
use crate::source::Declared;
use crate::switches::ToolsOff;
use crate::text::{is_hidden, path_text, visible};
use crate::trust::{Basis, Trusted};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);

/// Cheap to clone. Two are equal if a server started from one need not be restarted for the other.
#[derive(Clone)]
pub struct Launch(Arc<Parts>);

struct Parts {
    id: String,
    name: String,
    fingerprint: String,
    /// A hash of the expanded entry, its `envFile` and its folder.
    settings: String,
    key: String,
    target: Target,
    filter: ToolFilter,
    pins: LaunchPins,
    secrets: Secrets,
    startup_timeout: Duration,
    tool_timeout: Duration,
}

// These have no `Debug`, because arguments and addresses may hold secrets.
#[derive(Clone)]
#[allow(clippy::large_enum_variant, reason = "there is one for each server, behind an `Arc`")]
pub enum Target {
    Stdio(StdioTarget),
    Remote(RemoteTarget),
}

#[derive(Clone)]
pub struct StdioTarget {
    /// A name to seek on `PATH`, or a path, which may be relative to `cwd`.
    pub command: String,
    pub args: Vec<String>,
    /// All that the child gets.
    pub environment: Environment,
    /// The part of that which the entry sets, by `env` or `envFile`.
    pub own_environment: Environment,
    pub cwd: PathBuf,
    pub sandbox: Option<Sandbox>,
}

#[derive(Clone)]
pub struct RemoteTarget {
    pub transport: Transport,
    pub url: Url,
    /// Expanded but not normalised. Token records are named after it.
    pub url_text: String,
    pub headers: Vec<(String, SecretString)>,
    pub wants_oauth: bool,
    pub oauth: OAuthConfig,
}

#[derive(Clone, Debug, Default)]
pub struct OAuthConfig {
    pub client_id: Option<String>,
    pub client_secret: Option<SecretString>,
    pub scopes: Vec<String>,
    pub callback_port: Option<u16>,
    pub client_metadata_url: Option<String>,
    /// For a service that refuses resource indicators.
    pub omits_resource: bool,
}

impl Launch {
    pub(crate) fn new(trusted: &Trusted, context: &Context) -> Result<Self, ConfigError> {
        let (declared, env_file) = (trusted.declared(), trusted.env_file());
        let (expanded, used) = expand(declared, context)?;
        let entry = Entry::parse(declared, &expanded)?;
        let secrets = secrets_of_entry(&expanded)
            .merge(&secrets_of_variables(&used))
            .merge(&secrets_of_variables(env_file));
        let target = match entry.kind {
            Kind::Stdio(stdio) => Target::Stdio(stdio_target(trusted, stdio, context)?),
            Kind::Remote(remote) => Target::Remote(remote_target(declared, remote, entry.transport)?),
        };
        let (folder, scripts) = match &target {
            Target::Stdio(stdio) => (path_text(&stdio.cwd), script_stamps(stdio)),
            Target::Remote(_) => Default::default(),
        };
        let settings = hash(&json!([expanded, env_file.iter().collect::<Vec<_>>(), folder]));
        let for_all = context.policy.as_ref().and_then(|policy| policy.tool_timeout);
        Ok(Self(Arc::new(Parts {
            id: declared.id.clone(),
            name: declared.name.clone(),
            fingerprint: declared.fingerprint.clone(),
            key: hash(&json!([settings, scripts])),
            settings,
            pins: pins(trusted, &target, context),
            target,
            filter: entry
                .filter
                .with_switches(ToolsOff::new(context.switches.of(&context.inputs, declared).tools_off)),
            secrets,
            startup_timeout: entry.startup_timeout.unwrap_or(DEFAULT_TIMEOUT),
            tool_timeout: entry.tool_timeout.or(for_all).unwrap_or(DEFAULT_TIMEOUT),
        })))
    }

    pub fn id(&self) -> &str {
        &self.0.id
    }

    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Of the entry as written.
    pub fn fingerprint(&self) -> &str {
        &self.0.fingerprint
    }

    /// A hexadecimal hash of all that is launched: the expanded entry, its folder and the scripts that it names.
    pub fn key(&self) -> &str {
        &self.0.key
    }

    pub fn target(&self) -> &Target {
        &self.0.target
    }

    pub fn filter(&self) -> &ToolFilter {
        &self.0.filter
    }

    pub fn pins(&self) -> &LaunchPins {
        &self.0.pins
    }

    /// Those that this server is given.
    pub fn secrets(&self) -> &Secrets {
        &self.0.secrets
    }

    pub fn startup_timeout(&self) -> Duration {
        self.0.startup_timeout
    }

    pub fn tool_timeout(&self) -> Duration {
        self.0.tool_timeout
    }
}

/// The expanded entry, and the variables that went into it.
fn expand(declared: &Declared, context: &Context) -> Result<(Value, Environment), ConfigError> {
    let (mut used, mut failure) = (Environment::default(), None);
    let mut look_up = |reference: &Reference| {
        let value = match context.find(declared, reference.name) {
            Found::BuiltIn(value) | Found::Value(_, value) => Some(value),
            Found::Typed(name) => {
                context.inputs.vault.get(&name)?.map(|value| value.expose_secret().to_owned())
            }
            Found::Nowhere => None,
        };
        let value = reference.default_for(value.as_deref()).map(str::to_owned).or(value);
        let value = value.ok_or_else(|| match reference.name {
            "workspaceFolder" => ConfigError::EntryNeedsProject,
            name => ConfigError::MissingVariable { variable: name.into() },
        })?;
        used.set(reference.name, &value);
        Ok(value)
    };
    let expanded = context.expand(declared, |reference| {
        // After one failure nothing more is tried, so that a locked keychain prompts once.
        failure
            .is_none()
            .then(|| look_up(reference))?
            .map_err(|error: ConfigError| failure = Some(error))
            .ok()
    })?;
    failure.map_or(Ok((expanded, used)), Err)
}

fn pins(trusted: &Trusted, target: &Target, context: &Context) -> LaunchPins {
    let (records, options) = (Records::of(trusted.declared(), context), trusted.options);
    let package = match target {
        Target::Stdio(stdio) => records.package(&stdio.command, &stdio.args, &stdio.cwd, context),
        Target::Remote(_) => None,
    };
    let is_open = package.as_ref().is_some_and(|package| !package.is_exact);
    LaunchPins {
        id: trusted.declared().id.clone(),
        scripts: trusted.scripts().filter(|_| !options.editing).cloned(),
        keeps_version: is_open && options.keep_version && matches!(trusted.basis, Basis::Approval(_)),
        tool_policy: match trusted.basis {
            Basis::Flag => ToolPolicy::Unpinned,
            _ if options.editing => ToolPolicy::Editing,
            Basis::Own => ToolPolicy::Own,
            Basis::Approval(_) => ToolPolicy::Approved,
        },
        records,
        package,
    }
}

/// Also for a server whose launch could not be made, since one of its switches may be the cause.
pub(crate) fn pins_view(trusted: &Trusted, launch: Option<&Launch>, context: &Context) -> Option<PinsView> {
    let (declared, options) = (trusted.declared(), trusted.options);
    let view =
        (!matches!(trusted.basis, Basis::Flag)).then(|| PinsView { options, ..PinsView::default() })?;
    let Kind::Stdio(stdio) = Entry::parse(declared, &declared.written).ok()?.kind else { return Some(view) };
    let pins = launch.map(Launch::pins).filter(|_| matches!(trusted.basis, Basis::Approval(_)));
    let package = pins.and_then(|pins| pins.package.as_ref()).filter(|package| !package.is_exact);
    Some(PinsView {
        package: package.map(|package| package.name.clone()),
        // A record that cannot be read is reported when the server starts.
        version: pins.and_then(|pins| pins.version().ok()?),
        scripts: trusted
            .scripts()
            .iter()
            .flat_map(|found| found.digests.keys())
            .map(|name| visible(name))
            .collect(),
        sandbox: stdio.sandbox.map(|rules| sandbox::shown(declared, &rules, context)),
        can_sandbox: Sandbox::EXISTS_HERE,
        ..view
    })
}

fn stdio_target(trusted: &Trusted, stdio: Stdio, context: &Context) -> Result<StdioTarget, ConfigError> {
    let (declared, env_file) = (trusted.declared(), trusted.env_file());
    let rules = stdio.sandbox.clone().or_else(|| trusted.options.sandbox.then(SandboxRules::default));
    let sandbox = rules.map(|rules| sandbox::sandbox(declared, &rules, context)).transpose()?;
    let mut cwd = context.working_folder(declared, &stdio);
    if cwd == context.neutral_folder() {
        // A sandbox must not write where other servers start.
        cwd = sandbox.as_ref().map_or(cwd, |sandbox| sandbox.home.clone());
        create_folder(&cwd)?;
    } else if !cwd.is_dir() {
        return Err(ConfigError::EntryFolderMissing { folder: visible(&path_text(&cwd)) });
    }
    let unwrapped = Invocation::new(&stdio.command, &stdio.args).without_cmd().filter(|_| !cfg!(windows));
    let (command, args) =
        unwrapped.as_deref().and_then(<[_]>::split_first).unwrap_or((&stdio.command, &stdio.args));
    let usual =
        sandbox.as_ref().map_or_else(|| context.variables.environment().for_child(), Sandbox::environment);
    let own = stdio.env.iter().map(|(name, value)| (name.as_str(), value.as_str()));
    let own_environment: Environment = env_file.iter().chain(own).collect();
    Ok(StdioTarget {
        command: path_text(&expand_tilde(command, context.inputs.environment)),
        args: args.to_vec(),
        environment: usual.iter().chain(own_environment.iter()).collect(),
        own_environment,
        cwd,
        sandbox,
    })
}

fn remote_target(
    declared: &Declared,
    remote: Remote,
    transport: Transport,
) -> Result<RemoteTarget, ConfigError> {
    let url = web_address(&remote.url).ok_or_else(|| {
        let field = url_field(&declared.written).unwrap_or_default();
        let written = &redact(&declared.written)[field];
        ConfigError::EntryBadUrl {
            at: declared.at(field),
            url: visible(written.as_str().unwrap_or_default()),
        }
    })?;
    let header = |(name, value): (String, String)| {
        let (name, value) = (name.trim(), value.trim());
        let is_token =
            |character: char| character.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(character);
        if name.is_empty()
            || !name.chars().all(is_token)
            || value.contains(|next: char| is_hidden(next) && next != '\t')
        {
            return Err(ConfigError::EntryBadHeader { at: declared.at("headers"), header: visible(name) });
        }
        Ok((name.to_owned(), value.into()))
    };
    let callback_port = remote.callback_port.map(|port| port.trim().parse()).transpose().map_err(|_| {
        ConfigError::EntryWrongValue {
            at: declared.at("oauth"),
            field: "callbackPort".into(),
            example: "8765".into(),
        }
    })?;
    Ok(RemoteTarget {
        transport,
        url,
        url_text: remote.url,
        headers: remote.headers.into_iter().map(header).collect::<Result<_, _>>()?,
        wants_oauth: remote.wants_oauth,
        oauth: OAuthConfig {
            client_id: remote.client_id,
            client_secret: remote.client_secret.map(SecretString::from),
            scopes: remote.scopes,
            callback_port,
            client_metadata_url: remote.client_metadata_url,
            omits_resource: remote.omits_resource,
        },
    })
}

pub(crate) fn web_address(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

/// The size and time of each program or script that is named by its path. Data files do not count.
fn script_stamps(stdio: &StdioTarget) -> Vec<String> {
    let named =
        [&stdio.command].into_iter().chain(stdio.args.iter().filter(|word| has_script_extension(word)));
    let files = named.filter_map(|word| stdio.cwd.join(word).metadata().ok()).filter(|file| file.is_file());
    files.map(|file| format!("{} {:?}", file.len(), file.modified().ok())).collect()
}

impl PartialEq for Launch {
    /// An edit to a script with no pin is no reason to restart a server that may hold state, so the key is not compared.
    fn eq(&self, other: &Self) -> bool {
        let (one, other) = (&self.0, &other.0);
        let same_environment = match (&one.target, &other.target) {
            (Target::Stdio(one), Target::Stdio(other)) => {
                (&one.environment, &one.sandbox) == (&other.environment, &other.sandbox)
            }
            _ => true,
        };
        same_environment
            && one.pins == other.pins
            && (&one.name, &one.fingerprint, &one.settings, one.tool_timeout)
                == (&other.name, &other.fingerprint, &other.settings, other.tool_timeout)
    }
}

impl fmt::Debug for Launch {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Launch")
            .field("id", &self.0.id)
            .field("key", &self.0.key)
            .finish_non_exhaustive()
    }
}
