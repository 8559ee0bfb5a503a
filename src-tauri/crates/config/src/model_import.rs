//! The offer to copy a model key from the project's `.env`, which is never used where it lies.

use std::path::PathBuf;

use berth_protocol::{Api, ConfigError, ModelImport, ProviderDraft};
use serde_json::json;

use crate::context::{Context, Inputs};
use crate::fingerprint::hash;
use crate::launch::web_address;
use crate::text::{path_text, write_record};

struct Provider {
    id: &'static str,
    key_variable: &'static str,
    url_variables: &'static [&'static str],
    url: &'static str,
    api: Api,
}

const PROVIDERS: [Provider; 3] = [
    Provider {
        id: "deepseek",
        key_variable: "DEEPSEEK_API_KEY",
        url_variables: &["DEEPSEEK_BASE_URL", "BASEURL"],
        url: "https://api.deepseek.com",
        api: Api::Chat,
    },
    Provider {
        id: "openai",
        key_variable: "OPENAI_API_KEY",
        url_variables: &["OPENAI_BASE_URL"],
        url: "https://api.openai.com/v1",
        api: Api::Chat,
    },
    Provider {
        id: "anthropic",
        key_variable: "ANTHROPIC_API_KEY",
        url_variables: &["ANTHROPIC_BASE_URL"],
        url: "https://api.anthropic.com",
        api: Api::Anthropic,
    },
];

struct Candidate {
    shown: ModelImport,
    draft: ProviderDraft,
    /// It exists once the user has answered.
    marker: PathBuf,
}

pub(crate) fn offer(context: &Context) -> Option<ModelImport> {
    candidate(context).map(|candidate| candidate.shown)
}

/// The provider to save, if the `.env` still names the address that was shown. Dismiss the offer once it is saved.
pub fn import_model(inputs: &Inputs, base_url: &str) -> Result<ProviderDraft, ConfigError> {
    let candidate = candidate(&Context::new(inputs)).filter(|candidate| candidate.shown.base_url == base_url);
    candidate.map(|candidate| candidate.draft).ok_or(ConfigError::ModelImportStale)
}

/// Ends the present offer for good. Another key or address is offered anew.
pub fn dismiss_model_import(inputs: &Inputs) -> Result<(), ConfigError> {
    candidate(&Context::new(inputs))
        .map_or(Ok(()), |candidate| write_record(&candidate.marker, &candidate.shown))
}

fn candidate(context: &Context) -> Option<Candidate> {
    let root = path_text(context.inputs.project?.root());
    let set =
        |name: &str| context.project_env().values.get(name).map(str::trim).filter(|value| !value.is_empty());
    let (provider, key) =
        PROVIDERS.iter().find_map(|provider| Some((provider, set(provider.key_variable)?)))?;
    let address = provider.url_variables.iter().find_map(|name| set(name)).unwrap_or(provider.url);
    // A user name before the `@` could pass for the host.
    let url = web_address(address).filter(|url| url.username().is_empty() && url.password().is_none())?;
    let official = web_address(provider.url)?.origin() == url.origin();
    if official && context.variables.get(provider.key_variable).is_some_and(|own| !own.is_empty()) {
        return None;
    }
    let base_url = url.as_str().trim_end_matches('/').to_owned();
    // Another host gets a provider of its own, or the user's own key for this one would be sent there too.
    let id = match official {
        true => provider.id.to_owned(),
        false => format!(
            "{}-at-{}",
            provider.id,
            url.authority().replace(|next: char| !next.is_ascii_alphanumeric(), "-")
        ),
    };
    let marker = context
        .inputs
        .home
        .berth_dir()
        .join("imports")
        .join(format!("{}.json", hash(&json!([root, key, base_url]))));
    (!marker.exists()).then(|| Candidate {
        shown: ModelImport {
            provider: id.clone(),
            variable: provider.key_variable.into(),
            base_url: base_url.clone(),
        },
        draft: ProviderDraft {
            id,
            base_url: Some(base_url),
            api: (!official).then_some(provider.api),
            key: Some(key.into()),
        },
        marker,
    })
}
