//! The addresses that a view declares, and the content security policy that holds it to them.

use std::collections::BTreeSet;
use std::fmt;

use berth_protocol::AppError;
use serde_json::Value;
use url::Url;

const MAX_ADDRESSES: u32 = 64;
const MAX_ADDRESS_BYTES: usize = 300;

/// Only what this has parsed is written into a policy, so a declaration cannot add a directive or a keyword.
#[derive(Debug)]
struct Address {
    url: Url,
    /// It stands for the host's subdomains.
    wildcard: bool,
}

impl Address {
    fn parse(text: &str) -> Option<Self> {
        let is_plain = |letter: u8| letter.is_ascii_alphanumeric() || b"-._/:@".contains(&letter);
        let (scheme, rest) = text.split_once("://").unwrap_or(("https", text));
        let (wildcard, rest) = rest.strip_prefix("*.").map_or((false, rest), |rest| (true, rest));
        if !matches!(scheme, "https" | "http" | "wss" | "ws")
            || text.len() > MAX_ADDRESS_BYTES
            || !rest.bytes().all(is_plain)
        {
            return None;
        }
        let url = Url::parse(&format!("{scheme}://{rest}")).ok()?;
        let host = url.host_str()?;
        // Windows serves Berth's own pages and commands from names under `localhost`.
        let names_one_site = !host.ends_with('.')
            && !host.ends_with(".localhost")
            && (host.contains('.') || host == "localhost" && !wildcard);
        (names_one_site && url.username().is_empty() && url.password().is_none())
            .then_some(Self { url, wildcard })
    }

    fn has_origin_of(&self, url: &Url) -> bool {
        let (own, other) = (self.url.host_str().unwrap_or_default(), url.host_str().unwrap_or_default());
        let same_host = if self.wildcard { other.ends_with(&format!(".{own}")) } else { other == own };
        same_host && (url.scheme(), url.port()) == (self.url.scheme(), self.url.port())
    }
}

impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let text = self.url.as_str();
        let text = if self.url.path() == "/" { text.trim_end_matches('/') } else { text };
        out.write_str(&text.replacen("://", if self.wildcard { "://*." } else { "://" }, 1))
    }
}

pub struct Policy {
    connect: Vec<Address>,
    resource: Vec<Address>,
    frame: Vec<Address>,
    base: Vec<Address>,
    pub(super) refused: Vec<String>,
}

impl Policy {
    /// `declared` is a resource's `_meta.ui.csp`.
    pub(super) fn read(declared: &Value) -> Result<Self, AppError> {
        let lists = ["connectDomains", "resourceDomains", "frameDomains", "baseUriDomains"]
            .map(|key| declared[key].as_array().map(Vec::as_slice).unwrap_or_default());
        if lists.iter().map(|list| list.len()).sum::<usize>() > MAX_ADDRESSES as usize {
            return Err(AppError::ViewAddressesTooMany { limit: MAX_ADDRESSES });
        }
        let mut refused = Vec::new();
        let [connect, resource, frame, base] = lists.map(|list| {
            let parse = |text: &str| {
                let address = Address::parse(text);
                if address.is_none() {
                    refused.push(text[..text.floor_char_boundary(MAX_ADDRESS_BYTES)].to_owned());
                }
                address
            };
            list.iter().filter_map(Value::as_str).filter_map(parse).collect()
        });
        Ok(Self { connect, resource, frame, base, refused })
    }

    /// Every address that the view may reach, each once.
    pub fn addresses(&self) -> Vec<String> {
        let all = [&self.connect, &self.resource, &self.frame, &self.base].into_iter().flatten();
        all.map(Address::to_string).collect::<BTreeSet<_>>().into_iter().collect()
    }

    pub fn may_frame(&self, url: &Url) -> bool {
        self.frame.iter().any(|address| address.has_origin_of(url))
    }

    /// The value of the view's `Content-Security-Policy` header.
    pub fn header(&self) -> String {
        let [connect, resource, frame, base] =
            [&self.connect, &self.resource, &self.frame, &self.base].map(|list| {
                let sources: Vec<_> = list.iter().map(Address::to_string).collect();
                sources.join(" ")
            });
        let [frame, base] =
            [frame, base].map(|list| if list.is_empty() { "'none'".to_owned() } else { list });
        let files = format!("data: blob: {resource}");
        format!(
            "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval' {files}; style-src 'unsafe-inline' {files}; \
             img-src {files}; font-src {files}; media-src {files}; worker-src blob:; \
             connect-src data: blob: {connect}; frame-src {frame}; base-uri {base}; form-action 'none'"
        )
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};
    use serde_json::json;

    use super::*;

    #[test]
    fn an_address_names_one_site_or_is_refused() {
        for (declared, allowed) in [
            ("https://API.example.com/", Some("https://api.example.com")),
            ("cdn.example.com", Some("https://cdn.example.com")),
            ("https://*.example.com:8443", Some("https://*.example.com:8443")),
            ("https://example.com/npm/@scope/", Some("https://example.com/npm/@scope/")),
            ("ws://localhost:3000", Some("ws://localhost:3000")),
            ("http://127.0.0.1:8080", Some("http://127.0.0.1:8080")),
            ("*", None),
            ("https:", None),
            ("https://*", None),
            ("https://*.com", None),
            ("http://*.localhost", None),
            ("http://ipc.localhost", None),
            ("http://ipc.localhost.", None),
            ("ipc://localhost", None),
            ("'self'", None),
            ("https://example.com@other.example", None),
            ("https://example.com; frame-src *", None),
        ] {
            let policy = Policy::read(&json!({ "connectDomains": [declared] })).unwrap();
            assert_eq!(policy.addresses().first().map(String::as_str), allowed, "{declared}");
            assert_eq!(policy.refused.len(), usize::from(allowed.is_none()), "{declared}");
        }
        assert!(Policy::read(&json!({ "frameDomains": vec!["example.com"; 65] })).is_err());
    }

    #[test]
    fn only_a_declared_origin_may_be_framed() {
        let declared =
            json!({ "frameDomains": ["https://*.example.com"], "connectDomains": ["other.example"] });
        let policy = Policy::read(&declared).unwrap();
        let may_frame = |url: &str| policy.may_frame(&url.parse().unwrap());
        assert!(may_frame("https://www.example.com/page"));
        for url in [
            "https://notexample.com",
            "http://a.example.com",
            "https://a.example.com:1",
            "https://other.example",
        ] {
            assert!(!may_frame(url), "{url}");
        }
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

        #[test]
        fn a_declaration_adds_at_most_one_source(text in "(https://|\\*\\.|a|b\\.c|localhost|:1|[./*;,'@% \n]){0,8}") {
            let header = |list: Value| Policy::read(&json!({ "connectDomains": list })).unwrap().header();
            let (bare, declared) = (header(json!([])), header(json!([text])));
            let (before, after) = bare.split_at(bare.find("; frame-src").unwrap());
            let added = declared.strip_prefix(before).and_then(|rest| rest.strip_suffix(after)).unwrap();
            prop_assert!(added.is_empty() || added.starts_with("https://") && !added.contains([' ', ';', ',', '\'', '\n']));
        }
    }
}
