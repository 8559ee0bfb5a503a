//! The servers and tools that the user has switched off.
//!
//! They are kept apart from the entries, so that a switch changes no shared file and costs no approval or rule.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use berth_protocol::{ConfigError, FileProblem, Scope};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::context::Inputs;
use crate::home::Home;
use crate::source::Declared;
use crate::text::{file_error, read_record, write_record};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Switches(BTreeMap<String, Switch>);

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Switch {
    pub off: bool,
    pub tools_off: BTreeSet<String>,
}

impl Switches {
    pub fn path(home: &Home) -> PathBuf {
        home.berth_dir().join("switches.json")
    }

    pub fn load(home: &Home, problems: &mut Vec<FileProblem>) -> Self {
        let path = Self::path(home);
        let read = read_record(&path).map_err(|error| problems.push(file_error(&path, error)));
        read.ok().flatten().unwrap_or_default()
    }

    pub fn of(&self, inputs: &Inputs, declared: &Declared) -> Switch {
        self.0.get(&key(inputs, declared.scope, &declared.file, &declared.id)).cloned().unwrap_or_default()
    }

    /// Returns what the switch was before.
    pub fn change(
        inputs: &Inputs,
        scope: Scope,
        file: &Path,
        id: &str,
        change: impl FnOnce(&mut Switch),
    ) -> Result<Switch, ConfigError> {
        let home = inputs.home;
        let _lock = home.lock("switches")?;
        let mut all: Self = read_record(&Self::path(home))?.unwrap_or_default();
        let switch = all.0.entry(key(inputs, scope, file, id)).or_default();
        let before = switch.clone();
        change(switch);
        if *switch != before {
            all.0.retain(|_, switch| *switch != Switch::default());
            write_record(&Self::path(home), &all)?;
        }
        Ok(before)
    }
}

/// A project's server goes by the project, like its approval, so that a move to another file turns nothing on.
fn key(inputs: &Inputs, scope: Scope, file: &Path, id: &str) -> String {
    let owner = inputs.project.filter(|_| scope == Scope::Project).map_or(file, |project| project.root());
    format!("{id} in {}", owner.display())
}

/// One server's tools that are off. It can change in place, since a restart would lose what the server holds.
#[derive(Clone, Debug, Default)]
pub struct ToolsOff(Arc<Mutex<BTreeSet<String>>>);

impl ToolsOff {
    pub(crate) fn new(tools: BTreeSet<String>) -> Self {
        Self(Arc::new(Mutex::new(tools)))
    }

    pub(crate) fn contains(&self, tool: &str) -> bool {
        self.0.lock().contains(tool)
    }

    /// Takes over a newer reading, and tells whether that changed anything.
    pub fn follow(&self, newer: &Self) -> bool {
        let tools = newer.0.lock().clone();
        std::mem::replace(&mut *self.0.lock(), tools.clone()) != tools
    }
}

impl PartialEq for ToolsOff {
    fn eq(&self, other: &Self) -> bool {
        let tools = other.0.lock().clone();
        *self.0.lock() == tools
    }
}

impl Eq for ToolsOff {}
