//! What Berth keeps about a server beside its entry, and what a launch must hold to because of it.

mod fetching;
mod package;
pub(crate) mod scripts;

use std::path::{Path, PathBuf};

use berth_protocol::{ConfigError, PinError, Scope, ServerOptions};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub use package::{Package, Registry};

use crate::context::Context;
use crate::fingerprint::hash;
use crate::home::Home;
use crate::source::Declared;
use crate::text::{path_text, read_record, remove_file, write_record};
use scripts::Scripts;

/// One of Berth's own JSON files.
#[derive(Clone, Debug, PartialEq)]
pub struct Record(PathBuf);

impl Record {
    pub fn read<T: DeserializeOwned>(&self) -> Result<Option<T>, ConfigError> {
        read_record(&self.0)
    }

    pub fn write(&self, value: &impl Serialize) -> Result<(), ConfigError> {
        write_record(&self.0, value)
    }
}

/// Each has its own file, so that no writer undoes another.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Records {
    /// Names the server among all projects' servers.
    pub key: String,
    pub options: Record,
    pub scripts: Record,
    package: Record,
    tools: Record,
}

impl Records {
    pub fn of(declared: &Declared, context: &Context) -> Self {
        let home = context.inputs.home;
        match context.inputs.project {
            Some(project) if declared.scope == Scope::Project => Self::at(home, project.root(), &declared.id),
            // Such a server may describe its tools differently in each project.
            Some(project) if declared.written.to_string().contains("${workspaceFolder") => Self {
                tools: Self::at(home, project.folder(), &path_text(&declared.file.join(&declared.id))).tools,
                ..Self::at(home, &declared.file, &declared.id)
            },
            _ => Self::at(home, &declared.file, &declared.id),
        }
    }

    /// `owner` is the project's root, or the user's own config file.
    pub fn at(home: &Home, owner: &Path, id: &str) -> Self {
        let key = hash(&json!([path_text(owner), id]))[..32].to_owned();
        let record = |kind| Record(home.berth_dir().join("pins").join(format!("{key}.{kind}.json")));
        let [options, scripts, package, tools] = ["options", "scripts", "package", "tools"].map(record);
        Self { key, options, scripts, package, tools }
    }

    pub fn read_options(&self) -> Result<ServerOptions, ConfigError> {
        Ok(self.options.read()?.unwrap_or_default())
    }

    pub fn files(&self) -> [PathBuf; 4] {
        [&self.options, &self.scripts, &self.package, &self.tools].map(|record| record.0.clone())
    }

    pub fn copy_to(&self, other: &Self) -> Result<(), ConfigError> {
        for (from, to) in self.files().iter().zip(other.files()) {
            match read_record::<Value>(from)? {
                Some(record) => write_record(&to, &record)?,
                None => remove_file(&to)?,
            }
        }
        Ok(())
    }

    pub fn remove(&self) -> Result<(), ConfigError> {
        self.files().iter().try_for_each(|file| remove_file(file))
    }
}

/// What a change in a server's tools costs them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ToolPolicy {
    /// Nothing is compared or saved.
    Unpinned,
    /// The pins follow the tools.
    Editing,
    /// Only changed annotations take a tool's pass.
    Own,
    Approved,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LaunchPins {
    pub(crate) id: String,
    pub(crate) records: Records,
    /// As they were approved.
    pub(crate) scripts: Option<Scripts>,
    pub package: Option<Package>,
    pub keeps_version: bool,
    pub tool_policy: ToolPolicy,
}

#[derive(Serialize, Deserialize)]
struct KeptVersion {
    /// What was asked for, and where.
    of: String,
    version: String,
}

impl LaunchPins {
    /// For just before each start, which may come long after the files were loaded.
    pub fn check_scripts(&self) -> Result<(), PinError> {
        let changed = self.scripts.as_ref().map(Scripts::changed_on_disk).unwrap_or_default();
        if changed.is_empty() {
            return Ok(());
        }
        Err(PinError::PinChanged { server: self.id.clone(), changed: changed.join(", ") })
    }

    /// `None` until one is kept for the package as the entry now names it.
    pub fn version(&self) -> Result<Option<String>, ConfigError> {
        let Some(package) = self.package.as_ref().filter(|_| self.keeps_version) else { return Ok(None) };
        self.records.version_of(package)
    }

    pub fn keep_version(&self, package: &Package, version: &str) -> Result<(), ConfigError> {
        self.records.package.write(&KeptVersion { of: package.identity(), version: version.to_owned() })
    }

    pub fn tools(&self) -> &Record {
        &self.records.tools
    }
}

impl Records {
    fn version_of(&self, package: &Package) -> Result<Option<String>, ConfigError> {
        let kept = self.package.read::<KeptVersion>()?;
        Ok(kept.filter(|kept| kept.of == package.identity()).map(|kept| kept.version))
    }

    /// The package that the runner would fetch. One that is installed already is run as it is, and may share
    /// no more than its name with the registry's. Once a version is kept, a new local copy does not lift the pin.
    pub fn package(
        &self,
        command: &str,
        args: &[String],
        folder: &Path,
        context: &Context,
    ) -> Option<Package> {
        Package::of(command, args).filter(|package| {
            !matches!(self.version_of(package), Ok(None))
                || !package.is_installed(folder, context.inputs.environment)
        })
    }

    pub fn save_options(&self, options: ServerOptions) -> Result<(), ConfigError> {
        if !options.keep_version {
            // Turning it on again keeps the version of that day.
            remove_file(&self.package.0)?;
        }
        match options == ServerOptions::default() {
            true => remove_file(&self.options.0),
            false => self.options.write(&options),
        }
    }
}
