//! Model providers, as the picker and the first-run screen show them.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Problem, TokenStore};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct ModelsView {
    /// True until the environment has been read for the first time.
    pub loading: bool,
    /// `provider:model`. Absent on a first run.
    pub current: Option<String>,
    /// Why the current model cannot be used, such as a missing key.
    pub problem: Option<Problem>,
    pub providers: Vec<ProviderView>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ProviderView {
    /// The part of a model's name before the colon.
    pub id: String,
    pub label: String,
    pub base_url: String,
    pub api: Api,
    /// Whether it runs on this computer and needs no key.
    pub local: bool,
    pub key: KeySource,
    /// The page that hands out keys, or the download page of a local one.
    pub help_url: Option<String>,
    /// Names to offer until its list has been fetched.
    pub models: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Api {
    Chat,
    Responses,
    Anthropic,
    Gemini,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum KeySource {
    Missing,
    Variable { name: String },
    Saved { store: TokenStore },
}

/// A provider as typed into the form. What is absent keeps its value. It has no `Debug`, because of the key.
#[derive(Clone, Default, Deserialize, TS)]
pub struct ProviderDraft {
    pub id: String,
    pub base_url: Option<String>,
    pub api: Option<Api>,
    pub key: Option<String>,
}

/// A model server found running on this computer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct LocalProvider {
    pub id: String,
    pub models: Vec<String>,
}

/// A model key in the project's `.env`, which is used only if the user imports it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ModelImport {
    pub provider: String,
    pub variable: String,
    /// Where the key and the conversation would be sent.
    pub base_url: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Usage {
    /// Cached tokens included.
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub cache_read_tokens: u64,
    pub cache_write_tokens: u64,
    /// An estimate, absent when the price is not known.
    pub cost_usd: Option<f64>,
}
