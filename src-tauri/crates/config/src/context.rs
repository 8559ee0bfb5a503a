//! What one load draws on, and where an entry's variables and paths lead.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use berth_platform::Environment;
use berth_protocol::{ConfigError, FileProblem, Scope, VariableSource};
use serde_json::{Value, json};

use crate::dotenv::{self, DotEnv};
use crate::entry::{Entry, Kind, Stdio, expands};
use crate::expand::{Budget, EXPANSION_LIMIT_KIB, Reference};
use crate::home::{Home, expand_tilde};
use crate::project::Project;
use crate::redact::map_strings;
use crate::source::Declared;
use crate::switches::Switches;
use crate::text::{file_error, file_notice, path_text, same_file, visible};
use crate::trust::{Grants, Policy};
use crate::variables::Variables;
use crate::vault::Vault;

#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    pub home: &'a Home,
    pub project: Option<&'a Project>,
    /// The process's own, or the login shell's. `<home>/.env` is added here.
    pub environment: &'a Environment,
    pub flags: &'a Flags,
    pub grants: &'a Grants,
    pub vault: &'a Vault,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Flags {
    pub mcp_config: Option<PathBuf>,
    pub no_mcp: bool,
    /// It holds for the project that it was given with. Clear it for one that is opened later.
    pub trust_project_mcp: bool,
}

pub(crate) struct Context<'a> {
    pub inputs: Inputs<'a>,
    pub variables: Variables,
    /// `None` if `config.toml` could not be read.
    pub policy: Option<Policy>,
    pub switches: Switches,
    pub problems: Vec<FileProblem>,
    project_env: OnceCell<DotEnv>,
}

/// Where a variable's value is.
pub(crate) enum Found {
    BuiltIn(String),
    Value(VariableSource, String),
    /// In the vault under this name. It stays sealed until the server is trusted.
    Typed(String),
    Nowhere,
}

impl<'a> Context<'a> {
    pub fn new(inputs: &Inputs<'a>) -> Self {
        let (variables, mut problems) = Variables::load(inputs.home, inputs.environment);
        let policy = Policy::load(inputs.home, &variables, &mut problems);
        let switches = Switches::load(inputs.home, &mut problems);
        Self { inputs: *inputs, variables, policy, switches, problems, project_env: OnceCell::new() }
    }

    /// Read at first use.
    pub fn project_env(&self) -> &DotEnv {
        self.project_env.get_or_init(|| {
            let Some(project) = self.inputs.project else { return DotEnv::default() };
            let path = project.root().join(".env");
            if same_file(&path, &self.inputs.home.env_file()) {
                return DotEnv::default();
            }
            match project.confine(&path).and_then(|()| dotenv::read(&path, &Environment::default())) {
                Ok(file) => file.unwrap_or_default(),
                Err(error) => DotEnv { problems: vec![file_error(&path, error)], ..DotEnv::default() },
            }
        })
    }

    /// What is wrong with the project's `.env`, if anything so far has looked into it.
    pub fn project_env_problems(&self) -> Vec<FileProblem> {
        self.project_env.get().map(|file| file.problems.clone()).unwrap_or_default()
    }

    pub fn find(&self, declared: &Declared, name: &str) -> Found {
        if let Some(path) = self.built_in(declared, name) {
            return Found::BuiltIn(path);
        }
        if let Some(value) = self.inputs.environment.get(name) {
            return Found::Value(VariableSource::Environment, value.into());
        }
        let is_stored = |name: &String| self.inputs.vault.stored_in(name).is_some();
        if let Some(typed) = self.vault_names(declared, name).into_iter().find(is_stored) {
            return Found::Typed(typed);
        }
        let from_project = declared.scope == Scope::Project && !is_reserved(name);
        if let Some(value) = from_project.then(|| self.project_env().values.get(name)).flatten() {
            return Found::Value(VariableSource::ProjectEnv, value.into());
        }
        self.variables
            .get(name)
            .map_or(Found::Nowhere, |value| Found::Value(VariableSource::HomeEnv, value.into()))
    }

    fn built_in(&self, declared: &Declared, name: &str) -> Option<String> {
        match name {
            "userHome" => self.inputs.environment.user_home().as_deref().map(path_text),
            "workspaceFolder" if declared.scope == Scope::Project => {
                Some(path_text(self.inputs.project?.root()))
            }
            // The user's own file server must not get the whole home folder because of a `~/.git`.
            "workspaceFolder" => Some(path_text(self.inputs.project?.folder())),
            _ => None,
        }
    }

    /// It includes the scope, so that a repository cannot take a value by copying the name of the user's server.
    pub fn typed_name(&self, declared: &Declared, variable: &str) -> String {
        let root = self.inputs.project.map(|project| path_text(project.root()));
        json!(["variable", root, declared.scope, declared.id, variable]).to_string()
    }

    /// The entry with each variable replaced for which `value` gives some text.
    pub fn expand(
        &self,
        declared: &Declared,
        mut value: impl FnMut(&Reference) -> Option<String>,
    ) -> Result<Value, ConfigError> {
        let (mut budget, mut too_long) = (Budget::new(), false);
        let expanded = map_strings(&declared.written, &mut |slot| {
            if too_long || !expands(&declared.written, slot.field) {
                return slot.text.to_owned();
            }
            budget.expand(slot.text, &mut value).inspect_err(|_| too_long = true).unwrap_or_default()
        });
        if too_long { Err(too_long_error(declared)) } else { Ok(expanded) }
    }

    /// The folder that an entry's relative paths start from.
    pub fn base(&self, declared: &Declared) -> PathBuf {
        let own_folder = declared.file.parent().unwrap_or(&declared.file);
        let in_project = |project: &&Project| match declared.scope {
            Scope::User => false,
            Scope::Project => true,
            Scope::Explicit => {
                dunce::canonicalize(own_folder).is_ok_and(|real| real.starts_with(project.root()))
            }
        };
        self.inputs.project.filter(in_project).map_or(own_folder, Project::root).to_owned()
    }

    pub fn working_folder(&self, declared: &Declared, stdio: &Stdio) -> PathBuf {
        match &stdio.cwd {
            Some(cwd) => self.path_from(&self.base(declared), cwd),
            // `npx` and `python -m` run what they find in the working folder, so it is an empty one.
            None if declared.scope == Scope::User => self.neutral_folder(),
            None => self.base(declared),
        }
    }

    pub fn neutral_folder(&self) -> PathBuf {
        self.inputs.home.berth_dir().join("run")
    }

    pub fn path_from(&self, folder: &Path, text: &str) -> PathBuf {
        folder.join(expand_tilde(text, self.inputs.environment)).components().collect()
    }

    /// Only the built-in variables count in it, since a project's file is read before its server is trusted.
    pub fn env_file_path(&self, declared: &Declared, entry: &Entry) -> Result<Option<PathBuf>, ConfigError> {
        let Kind::Stdio(Stdio { env_file: Some(text), .. }) = &entry.kind else { return Ok(None) };
        let text = Budget::new().expand(text, |reference| self.built_in(declared, reference.name));
        Ok(Some(self.path_from(&self.base(declared), &text.map_err(|_| too_long_error(declared))?)))
    }

    pub fn read_env_file(&self, declared: &Declared, entry: &Entry) -> Result<DotEnv, ConfigError> {
        let Some(path) = self.env_file_path(declared, entry)? else { return Ok(DotEnv::default()) };
        let missing = || ConfigError::ConfigFileMissing { file: visible(&path_text(&path)) };
        let Some(project) = self.inputs.project.filter(|_| declared.scope == Scope::Project) else {
            return dotenv::read(&path, self.inputs.environment)?.ok_or_else(missing);
        };
        project.confine(&path)?;
        let DotEnv { values, mut problems } =
            dotenv::read(&path, &Environment::default())?.ok_or_else(missing)?;
        problems.extend(values.iter().filter(|(name, _)| is_reserved(name)).map(|(name, _)| {
            file_notice(
                &path,
                ConfigError::EnvFileVariableIgnored { file: path_text(&path), variable: name.into() },
            )
        }));
        Ok(DotEnv { values: values.iter().filter(|(name, _)| !is_reserved(name)).collect(), problems })
    }
}

/// A project's files do not choose where programs are sought or where traffic goes.
fn is_reserved(name: &str) -> bool {
    ["PATH", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"]
        .iter()
        .any(|reserved| name.eq_ignore_ascii_case(reserved))
}

fn too_long_error(declared: &Declared) -> ConfigError {
    ConfigError::EntryTooLong { at: declared.at(""), limit_kib: EXPANSION_LIMIT_KIB }
}
