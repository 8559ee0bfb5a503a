//! A provider, as its preset, `config.toml` and the variables describe it together.

use berth_config::{ProviderConfig, Variables};
use berth_protocol::{Api, ModelError, ProviderDraft, VariableSource};
use secrecy::SecretString;
use url::Url;

use crate::endpoint::{is_loopback, parse_address, shown};
use crate::presets::{PRESETS, Preset};
use crate::wire::Wire;

#[derive(Clone)]
pub(crate) struct Provider {
    pub id: String,
    pub preset: Option<&'static Preset>,
    pub config: ProviderConfig,
    /// `None` if what was given is no web address.
    pub address: Option<Url>,
    /// The variable that holds its key, or would.
    pub variable: Option<String>,
    pub variable_key: Option<SecretString>,
}

impl Provider {
    pub fn new(id: &str, config: ProviderConfig, variables: &Variables) -> Self {
        let preset = PRESETS.iter().find(|preset| preset.id == id);
        let value = |name: &str| variables.get(name).map(str::trim).filter(|value| !value.is_empty());
        let candidates = match (config.api_key_env.as_deref(), preset) {
            (Some(""), _) | (None, None) => Vec::new(),
            (Some(name), _) => vec![name],
            (None, Some(preset)) => preset.key_variables.to_vec(),
        };
        let variable = candidates.iter().find(|name| value(name).is_some()).or(candidates.first()).copied();
        // The name is so general that it counts only beside the key, in the same file.
        let in_file = |name: &str| variables.source(name) == VariableSource::HomeEnv;
        let shares_file = id == "deepseek" && in_file("BASEURL") && variable.is_some_and(in_file);
        let address = (config.base_url.as_deref())
            .or_else(|| value(preset?.address_variable))
            .or(value("BASEURL").filter(|_| shares_file))
            .or(preset.map(|preset| preset.base_url));
        Self {
            id: id.to_owned(),
            preset,
            address: address.and_then(parse_address),
            variable: variable.map(str::to_owned),
            variable_key: variable.and_then(value).map(SecretString::from),
            config,
        }
    }

    /// As it would be with the form's changes.
    pub fn edited(&self, draft: &ProviderDraft, variables: &Variables) -> Result<Self, ModelError> {
        let mut config = self.config.clone();
        if let Some(typed) = draft.base_url.as_deref().map(str::trim).filter(|typed| !typed.is_empty()) {
            let address = parse_address(typed).ok_or_else(|| self.invalid_address())?;
            if self.address.as_ref().is_none_or(|old| *old != address && shown(old) != typed) {
                config.base_url = Some(typed.to_owned());
            }
            if self.address.as_ref().is_none_or(|old| old.origin() != address.origin()) {
                // A variable's key was meant for the old host. An empty name turns the preset's variable off.
                let usual = Self::new(&self.id, ProviderConfig::default(), variables).address;
                let needs_blank =
                    self.preset.is_some() && usual.is_none_or(|usual| usual.origin() != address.origin());
                config.api_key_env = needs_blank.then(String::new);
            }
        }
        let mut edited = Self::new(&self.id, config, variables);
        // A form sends back the API that it was shown, which is no choice of the user's.
        if draft.api.is_some_and(|api| api != self.api()) {
            edited.config.api = draft.api;
        }
        Ok(edited)
    }

    pub fn address(&self) -> Result<&Url, ModelError> {
        self.address.as_ref().ok_or_else(|| self.invalid_address())
    }

    fn invalid_address(&self) -> ModelError {
        ModelError::ProviderAddressInvalid { provider: self.id.clone() }
    }

    pub fn api(&self) -> Api {
        self.config.api.unwrap_or(match (self.preset, &self.address) {
            // What others call compatible with OpenAI is Chat Completions.
            (Some(preset), Some(address)) if preset.api == Api::Responses && !is_home(preset, address) => {
                Api::Chat
            }
            (Some(preset), _) => preset.api,
            (None, _) => Api::Chat,
        })
    }

    pub fn wire(&self) -> Wire {
        if self.id == "ollama" && self.config.api.is_none() { Wire::Ollama } else { self.api().into() }
    }

    pub fn is_local(&self) -> bool {
        match self.preset {
            Some(preset) => preset.local,
            None => self.variable.is_none() && self.address.as_ref().is_some_and(is_loopback),
        }
    }

    /// Its key's name in the vault. The host is part of it, so that another address finds no key.
    pub fn key_name(&self) -> Option<String> {
        Some(format!("model key {} {}", self.id, self.address.as_ref()?.origin().ascii_serialization()))
    }

    pub fn models(&self) -> Vec<String> {
        let of_preset = self.preset.into_iter().flat_map(|preset| preset.models).map(|name| name.to_string());
        self.config
            .models
            .iter()
            .cloned()
            .chain(of_preset.filter(|name| !self.config.models.contains(name)))
            .collect()
    }
}

fn is_home(preset: &Preset, address: &Url) -> bool {
    parse_address(preset.base_url).is_some_and(|home| home.origin() == address.origin())
}
