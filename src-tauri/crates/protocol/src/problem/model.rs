use serde::Serialize;
use ts_rs::TS;

/// `provider` is a provider's id, and `detail` its own words with the key masked.
#[derive(Clone, Debug, PartialEq, Serialize, TS, thiserror::Error)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum ModelError {
    #[error("No model is set up. Choose one in the window, or pass -M provider:model.")]
    NoModel,
    #[error("\"{name}\" is not a model's full name. Write provider:model, such as deepseek:deepseek-flash.")]
    ModelNameInvalid { name: String },
    #[error(
        "There is no provider named \"{provider}\". Use one of {known}, or give it a base_url under \
         [models.providers.{provider}] in config.toml."
    )]
    ProviderUnknown { provider: String, known: String },
    #[error("\"{provider}\" cannot name a provider. Use letters, digits, - and _.")]
    ProviderIdInvalid { provider: String },
    #[error("The address of {provider} is not valid. It must be a URL that starts with http:// or https://.")]
    ProviderAddressInvalid { provider: String },
    #[error("{provider} needs an API key. Set {variable}, or enter the key in Settings.")]
    ModelKeyMissing { provider: String, variable: String },
    #[error("The key for {provider} has spaces or characters that no key has. Copy it again.")]
    ModelKeyInvalid { provider: String },
    #[error(
        "{provider} at {base_url} wants an API key, and none is set for this address. Enter one in Settings."
    )]
    ModelKeyNeeded { provider: String, base_url: String },
    #[error("{provider} did not accept the API key: {detail}")]
    ModelKeyRefused { provider: String, detail: String },
    #[error("The balance or quota at {provider} is used up. Add to it, or choose another model: {detail}")]
    ModelQuotaSpent { provider: String, detail: String },
    #[error("{provider} is limiting requests. Try again later: {detail}")]
    ModelRateLimited { provider: String, detail: String },
    #[error("{provider} is overloaded or failing. Try again later: {detail}")]
    ModelUnavailable { provider: String, detail: String },
    #[error(
        "{provider} has no such model, or nothing at this address. Check the name and the address: {detail}"
    )]
    ModelNotFound { provider: String, detail: String },
    #[error("{provider} refused the request: {detail}")]
    ModelRequestRefused { provider: String, detail: String },
    #[error("Could not reach {provider} at {base_url}. Check the address and the connection: {detail}")]
    ModelUnreachable { provider: String, base_url: String, detail: String },
    #[error(
        "What {provider} sent is not in the form of its API. Check the address and the kind of API: {detail}"
    )]
    ModelReplyUnreadable { provider: String, detail: String },
    #[error("The answer from {provider} broke off before its end. Try again.")]
    ModelStreamCut { provider: String },
    #[error("{provider} sent nothing for {seconds} seconds. Try again.")]
    ModelStalled { provider: String, seconds: u64 },
    #[error("The answer from {provider} passed {megabytes} MB without ending, so it was stopped.")]
    ModelAnswerEndless { provider: String, megabytes: u64 },
    #[error(
        "{count} tools are on offer, and {provider} takes at most {limit}. Turn off a server or unpin tools."
    )]
    ModelTooManyTools { provider: String, count: usize, limit: usize },
    #[error(
        "The conversation no longer fits this model's context. Start a new one, or choose a larger model."
    )]
    ContextOverflow,
}
