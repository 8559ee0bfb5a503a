//! Where a provider's requests go, and the key that goes with them.

use berth_config::Secrets;
use secrecy::{ExposeSecret, SecretString};
use url::{Host, Url};

use crate::wire::Wire;

pub(crate) struct Endpoint {
    pub provider: String,
    pub address: Url,
    pub wire: Wire,
    pub key: Option<SecretString>,
}

/// Also takes the address of an API's method, which is what documentation often shows.
pub(crate) fn parse_address(text: &str) -> Option<Url> {
    let mut url = Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    let path = url.path().trim_end_matches('/');
    let methods = ["/chat/completions", "/responses", "/messages"];
    let path = methods.iter().find_map(|method| path.strip_suffix(method)).unwrap_or(path).to_owned();
    url.set_path(&path);
    url.set_fragment(None);
    Some(url)
}

/// Without a password or a query, either of which may be a secret.
pub(crate) fn shown(address: &Url) -> String {
    format!("{}{}", address.origin().ascii_serialization(), address.path().trim_end_matches('/'))
}

pub(crate) fn is_loopback(address: &Url) -> bool {
    match address.host() {
        Some(Host::Ipv4(ip)) => ip.is_loopback(),
        Some(Host::Ipv6(ip)) => ip.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}

impl Endpoint {
    /// `path` is below the API's root, and is escaped here.
    pub fn url(&self, path: &str) -> Url {
        let root = self.address.path().trim_end_matches('/');
        let path = match self.wire {
            Wire::Anthropic => format!("{}/v1/{path}", root.strip_suffix("/v1").unwrap_or(root)),
            Wire::Ollama => format!("{}/api/{path}", root.strip_suffix("/v1").unwrap_or(root)),
            Wire::Gemini if root.is_empty() => format!("/v1beta/{path}"),
            _ => format!("{root}/{path}"),
        };
        let mut url = self.address.clone();
        url.set_path(&path);
        url
    }

    pub fn headers(&self) -> Vec<(&'static str, String)> {
        let key = self.key.as_ref().map(ExposeSecret::expose_secret).map(|key| match self.wire {
            Wire::Anthropic => ("x-api-key", key.to_owned()),
            Wire::Gemini => ("x-goog-api-key", key.to_owned()),
            _ => ("authorization", format!("Bearer {key}")),
        });
        let version = (self.wire == Wire::Anthropic).then(|| ("anthropic-version", "2023-06-01".to_owned()));
        key.into_iter().chain(version).collect()
    }

    pub fn secrets(&self) -> Secrets {
        key_secrets(&self.provider, self.key.as_ref())
            .merge(&berth_config::secrets_of_address(self.address.as_str()))
    }

    pub fn shown_address(&self) -> String {
        shown(&self.address)
    }

    pub fn is_loopback(&self) -> bool {
        is_loopback(&self.address)
    }
}

pub(crate) fn key_secrets(provider: &str, key: Option<&SecretString>) -> Secrets {
    key.map_or_else(Secrets::default, |key| {
        Secrets::default().with(format!("{provider} key"), key.expose_secret())
    })
}
