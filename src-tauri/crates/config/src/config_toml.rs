//! The model tables of `config.toml`. Its `[mcp]` table is read apart, so that a slip in one spares the other.

use std::collections::BTreeMap;

use berth_protocol::{Api, ConfigError, FileProblem};
use serde::{Deserialize, Serialize};

use crate::home::Home;
use crate::text::file_error;
use crate::toml_file;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct ConfigToml {
    pub models: ModelsConfig,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ModelsConfig {
    /// `provider:model`.
    pub default: Option<String>,
    pub providers: BTreeMap<String, ProviderConfig>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ProviderConfig {
    pub base_url: Option<String>,
    pub api_key_env: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub models: Vec<String>,
    pub api: Option<Api>,
}

impl ConfigToml {
    pub fn load(home: &Home) -> Result<Self, FileProblem> {
        let path = home.config_toml();
        toml_file::read(&path).map_err(|error| file_error(&path, error))
    }
}

pub fn set_default_model(home: &Home, model: &str) -> Result<(), ConfigError> {
    change_models(home, |models| models.default = Some(model.to_owned()))
}

/// A field that is absent is removed from the file. Keys that Berth does not know stay.
pub fn set_provider(home: &Home, id: &str, provider: &ProviderConfig) -> Result<(), ConfigError> {
    change_models(home, |models| {
        models.providers.insert(id.to_owned(), provider.clone());
    })
}

fn change_models(home: &Home, change: impl FnOnce(&mut ModelsConfig)) -> Result<(), ConfigError> {
    toml_file::edit(home, &home.config_toml(), |editor| {
        let old = editor.current::<ConfigToml>()?.models;
        let mut new = old.clone();
        change(&mut new);
        editor.update(&["models"], &old, &new)
    })
}
