//! All the providers that the user has, and the way from a name to a [`Model`].

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use berth_config::{Home, ModelsConfig, ProviderConfig, Secrets, Variables, Vault};
use berth_platform::Environment;
use berth_protocol::{
    KeySource, LocalProvider, ModelError, ModelsView, Problem, ProviderDraft, ProviderView, ReasoningEffort,
    Settings,
};
use parking_lot::Mutex;
use secrecy::{ExposeSecret, SecretString};

use crate::endpoint::{Endpoint, is_loopback, key_secrets, shown};
use crate::facts::Facts;
use crate::failure::Failure;
use crate::model::{Choice, context_tokens};
use crate::presets::PRESETS;
use crate::provider::Provider;
use crate::{Message, Model, Patience, Prompt, http, listing};

const LIST_TIME: Duration = Duration::from_secs(20);
const PROBE_TIME: Duration = Duration::from_secs(3);
const TEST_PATIENCE: Patience = Patience { silence: Duration::from_secs(120), retries: 0 };

/// A picture of the configuration when it was loaded. Load it again after a change.
#[derive(Clone)]
pub struct Models(Arc<Inner>);

struct Inner {
    providers: Vec<Provider>,
    default: Option<String>,
    variables: Variables,
    vault: Vault,
    environment: Environment,
    client: OnceLock<Result<reqwest::Client, String>>,
    /// The keys from variables, and the saved ones that have been used.
    secrets: Mutex<Secrets>,
    /// By `provider:model`, from the lists that have been fetched.
    context_tokens: Mutex<HashMap<String, u64>>,
}

impl Models {
    /// Reads no file, keychain or network.
    pub fn load(
        config: &ModelsConfig,
        variables: &Variables,
        vault: Vault,
        environment: &Environment,
    ) -> Self {
        let is_preset = |id: &str| PRESETS.iter().any(|preset| preset.id == id);
        let own =
            config.providers.iter().filter(|(id, provider)| !is_preset(id) && provider.base_url.is_some());
        let ids = PRESETS.iter().map(|preset| preset.id).chain(own.map(|(id, _)| id.as_str()));
        let providers: Vec<Provider> = ids
            .map(|id| Provider::new(id, config.providers.get(id).cloned().unwrap_or_default(), variables))
            .collect();
        let secrets = providers.iter().fold(Secrets::default(), |secrets, provider| {
            secrets.merge(&key_secrets(&provider.id, provider.variable_key.as_ref()))
        });
        Self(Arc::new(Inner {
            providers,
            default: config.default.clone(),
            variables: variables.clone(),
            vault,
            environment: environment.clone(),
            client: OnceLock::new(),
            secrets: Mutex::new(secrets),
            context_tokens: Mutex::default(),
        }))
    }

    /// `chosen` takes the place of the default. The keychain is not touched.
    pub fn view(&self, chosen: Option<&str>) -> ModelsView {
        let current = self.current(chosen);
        let found = current.as_deref().map(|name| self.find(name));
        let problem = found.clone().and_then(|found| {
            let check = |(provider, _): (&Provider, &str)| {
                provider.address()?;
                require_key(provider, self.key_source(provider) != KeySource::Missing)
            };
            found.and_then(check).err()
        });
        let providers = self.0.providers.iter().map(|provider| ProviderView {
            id: provider.id.clone(),
            label: provider.preset.map_or(provider.id.as_str(), |preset| preset.label).to_owned(),
            base_url: provider.address.as_ref().map(shown).unwrap_or_default(),
            api: provider.api(),
            local: provider.is_local(),
            key: self.key_source(provider),
            help_url: provider.preset.map(|preset| preset.help_url.to_owned()),
            models: provider.models(),
        });
        ModelsView {
            loading: false,
            current: match found {
                Some(Ok((provider, model))) => Some(format!("{}:{model}", provider.id)),
                _ => current.clone(),
            },
            problem: problem.map(Problem::from),
            providers: providers.collect(),
        }
    }

    /// With no name, gives the default. This blocks on the keychain if the key is a saved one.
    pub fn resolve(&self, name: Option<&str>, settings: &Settings) -> Result<Model, Problem> {
        let name = self.current(name).ok_or(ModelError::NoModel)?;
        let (provider, model) = self.find(&name)?;
        self.model(provider, self.endpoint(provider, None)?, model, settings)
    }

    /// How much the default model can take, if that is known. The keychain is not touched.
    pub fn context_tokens(&self, settings: &Settings) -> Option<u64> {
        let current = self.current(None)?;
        let (provider, model) = self.find(&current).ok()?;
        let name = format!("{}:{model}", provider.id);
        let listed = self.0.context_tokens.lock().get(&name).copied();
        context_tokens(&Facts::of(&name), provider.wire(), listed, settings)
    }

    /// Fetches the names of a provider's models, as the form describes it. Nothing is saved.
    pub async fn list(&self, draft: &ProviderDraft) -> Result<Vec<String>, Problem> {
        let (provider, endpoint) = self.try_out(draft).await?;
        match self.fetch_names(&endpoint, LIST_TIME).await {
            Ok(names) => Ok(names),
            // Not every provider has a list.
            Err(Failure::Refused(refusal)) if refusal.status == 404 && provider.id == "glm" => {
                Ok(provider.models())
            }
            Err(failure) => Err(failure.explain(&endpoint).into()),
        }
    }

    /// Asks a model for one word, as the form describes its provider. Nothing is saved.
    pub async fn test(&self, draft: &ProviderDraft, model: &str) -> Result<(), Problem> {
        let (provider, endpoint) = self.try_out(draft).await?;
        let settings = Settings { reasoning_effort: Some(ReasoningEffort::Off), ..Settings::default() };
        let model = self.model(&provider, endpoint, model.trim(), &settings)?.with_patience(TEST_PATIENCE);
        let messages = [Message::user("Answer with the one word OK.")];
        model.complete(Prompt { system: "", tools: &[], messages: &messages }, |_| {}).await?;
        Ok(())
    }

    /// The local presets that answer at their address on this computer. No key is sent.
    pub async fn find_local(&self) -> Vec<LocalProvider> {
        let local =
            self.0.providers.iter().filter(|provider| provider.preset.is_some_and(|preset| preset.local));
        let probes = local.map(|provider| async move {
            let address = provider.address.clone().filter(is_loopback)?;
            let endpoint =
                Endpoint { provider: provider.id.clone(), address, wire: provider.wire(), key: None };
            let models = self.fetch_names(&endpoint, PROBE_TIME).await.ok()?;
            Some(LocalProvider { id: provider.id.clone(), models })
        });
        futures::future::join_all(probes).await.into_iter().flatten().collect()
    }

    /// Puts the key in the vault and the rest in `config.toml`. This may block on the keychain.
    pub fn save_provider(&self, home: &Home, draft: &ProviderDraft) -> Result<(), Problem> {
        let (old, new) = self.edit(draft)?;
        let endpoint_key = typed_key(draft).map(|key| checked(&new, key)).transpose()?;
        if let Some((name, key)) = new.key_name().zip(endpoint_key) {
            self.0.vault.set(&name, &key)?;
        }
        if new.config != old.config {
            berth_config::set_provider(home, &new.id, &new.config)?;
        }
        match old.key_name() {
            Some(name) if old.key_name() != new.key_name() => Ok(self.0.vault.remove(&name)?),
            _ => Ok(()),
        }
    }

    pub fn forget_key(&self, provider: &str) -> Result<(), Problem> {
        self.provider(provider)?.key_name().map_or(Ok(()), |name| Ok(self.0.vault.remove(&name)?))
    }

    /// The keys from variables, and the saved ones that have been used.
    pub fn secrets(&self) -> Secrets {
        self.0.secrets.lock().clone()
    }

    fn current(&self, chosen: Option<&str>) -> Option<String> {
        let first_with = |has_key: &dyn Fn(&Provider) -> bool| {
            let mut with_key = self.0.providers.iter().filter(|provider| has_key(provider));
            with_key.find_map(|provider| Some(format!("{}:{}", provider.id, provider.models().first()?)))
        };
        ([chosen, self.0.default.as_deref()]
            .into_iter()
            .flatten()
            .map(str::trim)
            .find(|name| !name.is_empty()))
        .map(str::to_owned)
        .or_else(|| first_with(&|provider| provider.variable_key.is_some()))
        .or_else(|| first_with(&|provider| self.key_source(provider) != KeySource::Missing))
    }

    /// A name without its provider will do if a provider is known to have that model.
    fn find<'a>(&self, name: &'a str) -> Result<(&Provider, &'a str), ModelError> {
        let found = match name.split_once([':', '：']) {
            Some((provider, model)) => Some((self.provider(provider.trim())?, model.trim())),
            None => (self.0.providers.iter())
                .find(|provider| provider.models().iter().any(|model| model == name))
                .map(|provider| (provider, name)),
        };
        found
            .filter(|(_, model)| !model.is_empty())
            .ok_or_else(|| ModelError::ModelNameInvalid { name: name.into() })
    }

    fn provider(&self, id: &str) -> Result<&Provider, ModelError> {
        let providers = &self.0.providers;
        // dcode's name for it, so that its `config.toml` works unchanged.
        let usual = if id == "google_genai" { "gemini".to_owned() } else { id.to_lowercase() };
        let named = |id: &str| providers.iter().find(|provider| provider.id == id);
        named(id).or_else(|| named(&usual)).ok_or_else(|| ModelError::ProviderUnknown {
            provider: id.to_owned(),
            known: providers.iter().map(|provider| provider.id.as_str()).collect::<Vec<_>>().join(", "),
        })
    }

    fn key_source(&self, provider: &Provider) -> KeySource {
        if let Some(name) = provider.variable.clone().filter(|_| provider.variable_key.is_some()) {
            return KeySource::Variable { name };
        }
        let store = provider.key_name().and_then(|name| self.0.vault.stored_in(&name));
        store.map_or(KeySource::Missing, |store| KeySource::Saved { store })
    }

    fn endpoint(&self, provider: &Provider, typed: Option<SecretString>) -> Result<Endpoint, Problem> {
        let address = provider.address()?.clone();
        let key = match (typed.or_else(|| provider.variable_key.clone()), provider.key_name()) {
            (None, Some(name)) => self.0.vault.get(&name)?,
            (key, _) => key,
        };
        require_key(provider, key.is_some())?;
        let key = key.map(|key| checked(provider, key)).transpose()?;
        let endpoint = Endpoint { provider: provider.id.clone(), address, wire: provider.wire(), key };
        let mut secrets = self.0.secrets.lock();
        *secrets = secrets.merge(&endpoint.secrets());
        Ok(endpoint)
    }

    fn model(
        &self,
        provider: &Provider,
        endpoint: Endpoint,
        model: &str,
        settings: &Settings,
    ) -> Result<Model, Problem> {
        let client = self.client().map_err(|failure| failure.explain(&endpoint))?;
        let listed_context = self.0.context_tokens.lock().get(&format!("{}:{model}", provider.id)).copied();
        Ok(Model::new(
            client,
            Choice { endpoint, model, local: provider.is_local(), listed_context },
            settings,
        ))
    }

    /// One for all models, so that connections are reused.
    fn client(&self) -> Result<reqwest::Client, Failure> {
        self.0.client.get_or_init(|| http::client(&self.0.environment)).clone().map_err(Failure::Unreachable)
    }

    /// The provider before and after the form's changes.
    fn edit(&self, draft: &ProviderDraft) -> Result<(Provider, Provider), ModelError> {
        let id = draft.id.trim();
        if id.is_empty() || !id.chars().all(|each| each.is_alphanumeric() || matches!(each, '-' | '_')) {
            return Err(ModelError::ProviderIdInvalid { provider: id.to_owned() });
        }
        let variables = &self.0.variables;
        let old = self
            .provider(id)
            .cloned()
            .unwrap_or_else(|_| Provider::new(id, ProviderConfig::default(), variables));
        let new = old.edited(draft, variables)?;
        new.address()?;
        Ok((old, new))
    }

    async fn try_out(&self, draft: &ProviderDraft) -> Result<(Provider, Endpoint), Problem> {
        let (models, provider, typed) = (self.clone(), self.edit(draft)?.1, typed_key(draft));
        let open = move || models.endpoint(&provider, typed).map(|endpoint| (provider, endpoint));
        tokio::task::spawn_blocking(open).await.expect("reading a key does not panic")
    }

    async fn fetch_names(&self, endpoint: &Endpoint, limit: Duration) -> Result<Vec<String>, Failure> {
        let listed = listing::fetch(&self.client()?, endpoint, limit).await?;
        let sizes = listed.iter().filter_map(|model| {
            Some((format!("{}:{}", endpoint.provider, model.name), model.context_tokens?))
        });
        self.0.context_tokens.lock().extend(sizes);
        Ok(listed.into_iter().map(|model| model.name).collect())
    }
}

/// A provider that names no variable may need no key, which only its answer will tell.
fn require_key(provider: &Provider, has_key: bool) -> Result<(), ModelError> {
    match &provider.variable {
        Some(variable) if !has_key => {
            Err(ModelError::ModelKeyMissing { provider: provider.id.clone(), variable: variable.clone() })
        }
        _ => Ok(()),
    }
}

fn typed_key(draft: &ProviderDraft) -> Option<SecretString> {
    draft.key.as_deref().map(str::trim).filter(|key| !key.is_empty()).map(SecretString::from)
}

fn checked(provider: &Provider, key: SecretString) -> Result<SecretString, ModelError> {
    let fits_a_header = key.expose_secret().bytes().all(|byte| byte.is_ascii_graphic());
    fits_a_header.then_some(key).ok_or_else(|| ModelError::ModelKeyInvalid { provider: provider.id.clone() })
}
