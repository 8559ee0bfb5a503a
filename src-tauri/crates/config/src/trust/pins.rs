//! What an approval covers beyond the entry's text. It is kept in Berth's own folder, as dcode has no place for it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use berth_protocol::ConfigError;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::fingerprint::hash;
use crate::home::Home;
use crate::name::server_id;
use crate::pins::Records;
use crate::pins::scripts::differing;
use crate::text::{path_text, read_record, remove_file, write_record};

/// Each kind of pin is a field here, taken in `Review::new` and compared in `Review::changed_since`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Pins {
    /// By name, a hash of each value that the entry takes from the project's `.env`.
    pub variables: BTreeMap<String, String>,
    /// The same for its `envFile`.
    pub env_file: BTreeMap<String, String>,
    /// By path from the root, a digest of each script.
    pub scripts: BTreeMap<String, String>,
}

impl Pins {
    /// `overridden` are the variables that the user now sets, which ask nothing.
    pub fn changed_values(&self, approved: &Self, overridden: impl Fn(&str) -> bool) -> Vec<String> {
        let variables =
            differing(&self.variables, &approved.variables).into_iter().filter(|name| !overridden(name));
        let names: BTreeSet<_> = variables.chain(differing(&self.env_file, &approved.env_file)).collect();
        names.into_iter().map(str::to_owned).collect()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Approval {
    pub fingerprint: String,
    pub pins: Pins,
    /// The entry with the project's values in place and secrets masked, to compare a later version with.
    pub text: String,
}

/// The approved versions of one server in one project, oldest first. It grants nothing without a row in `config.toml`.
pub(crate) struct History(PathBuf);

impl History {
    pub fn of(home: &Home, root: &Path, name: &str) -> Self {
        // By id, since one row covers every name with that id, and a name with no history takes its pins afresh.
        let key = hash(&json!([path_text(root), server_id(name)]));
        Self(home.berth_dir().join("pins").join(format!("{}.json", &key[..32])))
    }

    pub(super) fn read(&self) -> Result<Vec<Approval>, ConfigError> {
        Ok(read_record(&self.0)?.unwrap_or_default())
    }

    pub(super) fn add(&self, approval: Approval) -> Result<(), ConfigError> {
        write_record(&self.0, &[self.read()?, vec![approval]].concat())
    }

    pub(super) fn replace(&self, approval: Approval) -> Result<(), ConfigError> {
        write_record(&self.0, &[approval])
    }

    pub fn file(self) -> PathBuf {
        self.0
    }
}

/// Removes all that is kept about a project's server, so that its next approval starts afresh.
pub(super) fn forget(home: &Home, root: &Path, name: &str) -> Result<(), ConfigError> {
    remove_file(&History::of(home, root, name).0)?;
    server_id(name).map_or(Ok(()), |id| Records::at(home, root, &id).remove())
}
