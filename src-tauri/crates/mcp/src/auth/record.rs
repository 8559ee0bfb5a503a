//! What is kept of a sign-in. The shape is dcode's, and keys that Berth does not know are kept.
//!
//! Nothing here has `Debug`, because it carries secrets.

use berth_config::Secrets;
use berth_platform::now_ms;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub const VERSION: u64 = 1;

/// How long before its end a token is renewed, at most.
const RENEWAL_MARGIN_SECONDS: f64 = 60.0;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Record {
    pub version: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub client_info: Option<Client>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tokens: Option<Tokens>,
    /// In seconds since the Unix epoch.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub oauth_metadata: Option<Metadata>,
    #[serde(default, skip_serializing_if = "Extras::is_empty")]
    pub berth: Extras,
    #[serde(flatten)]
    pub other: Map<String, Value>,
}

/// A client registration, as in RFC 7591.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Client {
    pub client_id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub client_secret: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub redirect_uris: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub token_endpoint_auth_method: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub issuer: Option<String>,
    #[serde(flatten)]
    pub other: Map<String, Value>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Tokens {
    pub access_token: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub token_type: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires_in: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refresh_token: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bound_issuer: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bound_client_id: Option<String>,
    #[serde(flatten)]
    pub other: Map<String, Value>,
}

/// What an authorization server says of itself, as in RFC 8414.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Metadata {
    pub issuer: String,
    pub authorization_endpoint: String,
    pub token_endpoint: String,
    #[serde(flatten)]
    pub other: Map<String, Value>,
}

/// What Berth keeps beyond dcode's keys.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Extras {
    /// New at each sign-in. A record without it was made by dcode.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub account: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resource: Option<String>,
    /// What the last sign-in asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub asked_scopes: Vec<String>,
    /// What the next one must ask for, since the server found a token too weak.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub wanted_scopes: Vec<String>,
    /// Why the tokens are gone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refusal: Option<String>,
}

impl Extras {
    fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

impl Metadata {
    pub fn text(&self, key: &str) -> Option<&str> {
        self.other.get(key)?.as_str().filter(|text| !text.is_empty())
    }

    pub fn says(&self, key: &str) -> bool {
        self.other.get(key) == Some(&Value::Bool(true))
    }

    /// `None` if there is no such list.
    pub fn lists(&self, key: &str, item: &str) -> Option<bool> {
        Some(self.other.get(key)?.as_array()?.iter().any(|listed| listed == item))
    }
}

impl Record {
    pub fn access_token(&self) -> Option<&str> {
        self.tokens.as_ref().map(|tokens| tokens.access_token.as_str())
    }

    pub fn refresh_token(&self) -> Option<&str> {
        self.tokens.as_ref()?.refresh_token.as_deref().filter(|token| !token.is_empty())
    }

    /// The same across refreshes, and `None` when signed out.
    pub fn account(&self) -> Option<String> {
        self.tokens.as_ref()?;
        let client = || self.client_info.as_ref().map(|client| client.client_id.clone());
        Some(self.berth.account.clone().or_else(client).unwrap_or_default())
    }

    pub fn is_expired(&self) -> bool {
        self.ends_within(0.0)
    }

    pub fn is_due(&self) -> bool {
        let lifetime = self.tokens.as_ref().and_then(|tokens| tokens.expires_in);
        // A short-lived token would otherwise be due from the start.
        let margin = lifetime.map_or(f64::MAX, |seconds| seconds as f64 / 4.0).min(RENEWAL_MARGIN_SECONDS);
        self.refresh_token().is_some() && self.ends_within(margin)
    }

    fn ends_within(&self, seconds: f64) -> bool {
        self.expires_at.is_some_and(|end| end - seconds <= now_seconds())
    }

    pub fn set_tokens(&mut self, tokens: Option<Tokens>) {
        self.expires_at = tokens.as_ref().and_then(|tokens| Some(now_seconds() + tokens.expires_in? as f64));
        self.tokens = tokens;
        self.berth.refusal = None;
    }

    /// What a refresh leaves out stays as it was, except the lifetime.
    pub fn renew(&mut self, fresh: Tokens) {
        let old = self.tokens.take().unwrap_or_default();
        self.set_tokens(Some(Tokens {
            access_token: fresh.access_token,
            expires_in: fresh.expires_in,
            scope: fresh.scope.or(old.scope),
            refresh_token: fresh.refresh_token.or(old.refresh_token),
            ..old
        }));
    }

    pub fn secrets(&self) -> Secrets {
        let client_secret = self.client_info.as_ref().and_then(|client| client.client_secret.as_deref());
        [
            ("ACCESS_TOKEN", self.access_token()),
            ("REFRESH_TOKEN", self.refresh_token()),
            ("CLIENT_SECRET", client_secret),
        ]
        .into_iter()
        .filter_map(|(name, value)| Some((name, value?)))
        .collect()
    }
}

fn now_seconds() -> f64 {
    now_ms() as f64 / 1000.0
}

/// The scopes in all of `lists`, each once and in order. An item may hold several, parted by spaces.
pub fn scope_union<'a>(lists: impl IntoIterator<Item = &'a String>) -> Vec<String> {
    let mut seen = std::collections::HashSet::new();
    let scopes = lists.into_iter().flat_map(|list| list.split_whitespace());
    scopes.filter(|scope| seen.insert(*scope)).map(str::to_owned).collect()
}
