//! Reads every source, merges them, and says for each server whether and how it runs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use berth_protocol::{
    ConfigError, FileProblem, ModelImport, Problem, Scope, ServerInfo, ServerOptions, ServerStatus, Severity,
    TrustCard, TrustPrompt,
};
use secrecy::{ExposeSecret, SecretString};

use crate::context::{Context, Inputs};
use crate::entry::{self, Entry};
use crate::launch::{Launch, Target, pins_view};
use crate::model_import;
use crate::pins::Records;
use crate::redact::{redact, secrets_of_entry, secrets_of_variables};
use crate::secrets::Secrets;
use crate::source::{self, Declared};
use crate::switches::Switches;
use crate::text::{file_error, path_text, same_file, visible, visible_lines};
use crate::trust::{self, Decision, History, Verdict, instructions};

/// In rising priority.
const PROJECT_FILES: [[&str; 2]; 4] =
    [[".vscode", "mcp.json"], [".cursor", "mcp.json"], [".deepagents", ".mcp.json"], ["", ".mcp.json"]];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Loaded {
    /// One for each id, in the order of the ids. A rejected entry is here too, with its problem.
    pub servers: Vec<Server>,
    pub problems: Vec<FileProblem>,
    /// Set if the file of `--mcp-config` is missing or does not parse. It is among `problems` as well.
    pub bad_mcp_config: Option<FileProblem>,
    /// Its secrets are masked with care to hide no command or host, so it must not be masked again.
    pub prompt: Option<TrustPrompt>,
    /// The project's `AGENTS.md`, once accepted.
    pub instructions: Option<String>,
    /// The user's configured secrets and those of the servers that may run.
    pub secrets: Secrets,
    pub model_import: Option<ModelImport>,
    /// The files that all this depends on, whether or not they exist.
    pub watched: Vec<PathBuf>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Server {
    pub info: ServerInfo,
    pub plan: Plan,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Plan {
    Run(Launch),
    Blocked { status: ServerStatus, problem: Option<Problem> },
}

impl Loaded {
    pub fn launches(&self) -> Vec<Launch> {
        let launch = |server: &Server| match &server.plan {
            Plan::Run(launch) => Some(launch.clone()),
            Plan::Blocked { .. } => None,
        };
        self.servers.iter().filter_map(launch).collect()
    }
}

pub fn load(inputs: &Inputs) -> Loaded {
    let (context, home) = (Context::new(inputs), inputs.home);
    let mut loaded = Loaded {
        problems: context.problems.clone(),
        secrets: secrets_of_variables(context.variables.home_file())
            // Every server and shell is given these, and the address of a proxy or a mirror may hold a password.
            .merge(&secrets_of_variables(&inputs.environment.for_child())),
        watched: vec![home.config_toml(), home.env_file(), home.settings_file(), Switches::path(home)],
        ..Loaded::default()
    };
    let mut cards = Vec::new();
    for rivals in discover(inputs, &mut loaded).values() {
        let server = rivals.settle(&context, &mut loaded, &mut cards);
        loaded.servers.extend(server);
    }
    // The project's `.env` is mostly for other programs, so its faults matter only once a server draws on it.
    loaded.problems.extend(context.project_env_problems());

    let mut instructions = None;
    if let Some(project) = inputs.project {
        loaded.watched.extend([project.root().join(".env"), instructions::path(project)]);
        loaded.model_import = model_import::offer(&context);
        match instructions::decide(inputs, project) {
            Ok(instructions::Verdict::Accepted(text)) => loaded.instructions = Some(text),
            Ok(instructions::Verdict::Ask(card)) => {
                instructions = (!inputs.grants.is_skipped(&card.seal)).then_some(card);
            }
            Ok(instructions::Verdict::None) => {}
            Err(error) => loaded.problems.push(file_error(&instructions::path(project), error)),
        }
    }
    cards.retain(|card| !inputs.grants.is_skipped(&card.seal));
    loaded.prompt =
        (!cards.is_empty() || instructions.is_some()).then_some(TrustPrompt { servers: cards, instructions });
    loaded.watched = BTreeSet::from_iter(loaded.watched).into_iter().collect();
    loaded
}

/// Keeps a value for one variable of one server in this project. An empty value forgets it.
pub fn set_variable(
    inputs: &Inputs,
    server: &str,
    variable: &str,
    value: &SecretString,
) -> Result<(), ConfigError> {
    let context = Context::new(inputs);
    let found = discover(inputs, &mut Loaded::default());
    let name = context.typed_name(in_force(&found, server, &context)?, variable);
    match value.expose_secret().trim() {
        "" => inputs.vault.remove(&name),
        value => inputs.vault.set(&name, &value.into()).map(drop),
    }
}

pub fn set_options(inputs: &Inputs, server: &str, options: ServerOptions) -> Result<(), ConfigError> {
    let (context, found) = (Context::new(inputs), discover(inputs, &mut Loaded::default()));
    Records::of(in_force(&found, server, &context)?, &context).save_options(options)
}

/// The entry that a server's name or id stands for now.
fn in_force<'a>(
    found: &'a BTreeMap<String, Rivals>,
    server: &str,
    context: &Context,
) -> Result<&'a Declared, ConfigError> {
    let in_force = found
        .values()
        .filter(|rivals| rivals.all().any(|declared| declared.is_called(server)))
        .find_map(|rivals| {
            let replaces =
                |project: &&Declared| rivals.own.is_none() || trust::decide(project, context).trusted;
            rivals.project.as_ref().filter(replaces).or(rivals.own.as_ref())
        });
    in_force.ok_or_else(|| ConfigError::EntryNotFound { server: visible(server) })
}

/// The entries that compete for one id.
#[derive(Default)]
pub(crate) struct Rivals {
    /// The user's, from the home folder or from `--mcp-config`.
    own: Option<Declared>,
    pub project: Option<Declared>,
}

pub(crate) fn discover(inputs: &Inputs, loaded: &mut Loaded) -> BTreeMap<String, Rivals> {
    let mut found = BTreeMap::<String, Rivals>::new();
    for (path, scope) in sources(inputs) {
        let source = source::read(&path, scope).and_then(|source| match source {
            None if scope == Scope::Explicit => {
                Err(ConfigError::ConfigFileMissing { file: path_text(&path) })
            }
            source => Ok(source.unwrap_or_default()),
        });
        match source {
            Ok(source) => {
                loaded.problems.extend(source.problems);
                for declared in source.entries {
                    let rivals = found.entry(declared.id.clone()).or_default();
                    match scope {
                        Scope::Project => rivals.project = Some(declared),
                        Scope::User | Scope::Explicit => {
                            *rivals = Rivals { own: Some(declared), project: None }
                        }
                    }
                }
            }
            Err(error) => {
                let problem = file_error(&path, error);
                loaded.bad_mcp_config = (scope == Scope::Explicit).then(|| problem.clone());
                loaded.problems.push(problem);
            }
        }
        loaded.watched.push(path);
    }
    found
}

/// In rising priority.
fn sources(inputs: &Inputs) -> Vec<(PathBuf, Scope)> {
    if inputs.flags.no_mcp {
        return Vec::new();
    }
    let user = inputs.home.mcp_json();
    let explicit = inputs
        .flags
        .mcp_config
        .as_ref()
        .map(|path| std::path::absolute(path).unwrap_or_else(|_| path.clone()));
    let project = inputs
        .project
        .into_iter()
        .flat_map(|project| PROJECT_FILES.map(|[folder, file]| project.root().join(folder).join(file)));
    // When the opened folder is `~`, the user's own file is found a second time.
    let project =
        project.filter(|path| ![&user].into_iter().chain(&explicit).any(|own| same_file(own, path)));
    let mut sources = vec![(user.clone(), Scope::User)];
    sources.extend(project.map(|path| (path, Scope::Project)));
    sources.extend(explicit.map(|path| (path, Scope::Explicit)));
    sources
}

impl Rivals {
    fn all(&self) -> impl Iterator<Item = &Declared> {
        self.own.iter().chain(&self.project)
    }

    fn settle(&self, context: &Context, loaded: &mut Loaded, cards: &mut Vec<TrustCard>) -> Option<Server> {
        let own_server =
            |own: &Declared, loaded: &mut Loaded| server(own, trust::decide(own, context), context, loaded);
        if let Some(own) = &self.own {
            loaded.secrets = loaded.secrets.merge(&secrets_of_entry(&own.written));
        }
        let Some(project) = &self.project else {
            return self.own.as_ref().map(|own| own_server(own, loaded));
        };
        let decision = trust::decide(project, context);
        if let Verdict::Ask(review) = &decision.verdict {
            cards.push(review.card(context, self.own.is_some()));
        }
        let trusted = decision.trusted;
        let from_project = server(project, decision, context, loaded);
        let Some(own) = self.own.as_ref().filter(|_| !trusted) else { return Some(from_project) };

        let mut own = own_server(own, loaded);
        match from_project.plan {
            Plan::Blocked { status: ServerStatus::Error, problem: Some(problem) } => {
                let (file, line) = (from_project.info.source, from_project.info.line);
                loaded.problems.push(FileProblem { file, line, severity: Severity::Error, problem });
            }
            Plan::Blocked { status: ServerStatus::Untrusted, .. } => {
                own.info.warnings.push(ConfigError::TrustShadowed { file: from_project.info.source }.into());
            }
            _ => {}
        }
        Some(own)
    }
}

fn server(declared: &Declared, decision: Decision, context: &Context, loaded: &mut Loaded) -> Server {
    let blocked =
        |status, error: Option<ConfigError>| Plan::Blocked { status, problem: error.map(Problem::from) };
    let mut info = info(declared, decision.approved);
    info.warnings.extend(decision.warnings);
    if let Ok(entry) = Entry::parse(declared, &declared.written) {
        info.transport = Some(entry.transport);
        let scripts = match &decision.verdict {
            Verdict::Run(trusted) => trusted.scripts(),
            Verdict::Ask(review) => review.scripts.as_ref(),
            Verdict::Refuse(..) => None,
        };
        let files = context.env_file_path(declared, &entry).into_iter().flatten();
        let files = files.chain(scripts.into_iter().flat_map(|scripts| scripts.files()));
        // A repository must not have Berth watch folders elsewhere.
        let project = context.inputs.project.filter(|_| declared.scope == Scope::Project);
        loaded.watched.extend(files.filter(|path| project.is_none_or(|project| project.contains(path))));
        // The command line can change these while the window is open.
        loaded.watched.extend(Records::of(declared, context).files());
        loaded.watched.extend(
            project.map(|project| History::of(context.inputs.home, project.root(), &declared.name).file()),
        );
    }
    let plan = match decision.verdict {
        Verdict::Run(trusted) => {
            let launch = Launch::new(&trusted, context);
            info.pins = pins_view(&trusted, launch.as_ref().ok(), context);
            match launch {
                Ok(launch) => {
                    loaded.secrets = loaded.secrets.merge(launch.secrets());
                    if let Target::Remote(remote) = launch.target() {
                        info.transport = Some(remote.transport);
                    }
                    Plan::Run(launch)
                }
                Err(error) => blocked(ServerStatus::Error, Some(error)),
            }
        }
        Verdict::Ask(review) => blocked(ServerStatus::Untrusted, Some(review.problem(context))),
        Verdict::Refuse(status, error) => blocked(status, error),
    };
    Server { info, plan }
}

fn info(declared: &Declared, approved: bool) -> ServerInfo {
    let masked = redact(&declared.written);
    ServerInfo {
        name: declared.name.clone(),
        id: declared.id.clone(),
        scope: declared.scope,
        source: path_text(&declared.file),
        line: Some(declared.line),
        transport: None,
        fingerprint: declared.fingerprint.clone(),
        target: entry::target_line(&masked),
        definition: visible_lines(&format!("{masked:#}")),
        approved,
        pins: None,
        warnings: entry::notices(&declared.written).into_iter().map(Problem::from).collect(),
    }
}
