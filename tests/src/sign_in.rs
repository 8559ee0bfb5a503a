//! Servers that want a sign-in, and a user who gives it.

use std::collections::BTreeMap;

use regex::Regex;
use reqwest::header::{COOKIE, LOCATION, SET_COOKIE};
use reqwest::redirect::Policy;
use reqwest::{Certificate, ClientBuilder, Proxy};
use serde_json::{Value, json};
use url::Url;

use crate::peers::{self, HttpPeer};
use crate::sandbox::{PATIENCE, Sandbox};

/// The login that [`Browser`] types, and so the user whom the tool `whoami` names.
pub const USER: &str = "ada";

/// An authorization server, with an MCP server behind it at `/mcp`. Each is a script in `tests/peers/`.
pub struct Service {
    pub peer: HttpPeer,
}

impl Service {
    /// Our own, with switches.
    pub async fn mock() -> Self {
        Self { peer: peers::script("oauth-mock.js").serve().await }
    }

    /// oidc-provider, with login and consent pages that a real browser can work too.
    pub async fn oidc_provider() -> Self {
        Self { peer: peers::script("oauth-oidc-provider.js").serve().await }
    }

    pub async fn fastmcp(port: u16) -> Self {
        Self { peer: peers::script("oauth_fastmcp.py").serve_on(port).await }
    }

    pub fn url(&self) -> String {
        self.peer.url("/mcp")
    }

    /// Sets switches of the mock, and gives what the service has seen so far.
    pub async fn set(&self, switches: Value) -> Value {
        let client = client().build().expect("build a client");
        let response = client.post(self.peer.url("/control")).json(&switches).send().await;
        response.expect("reach the service").json().await.expect("read what the service has seen")
    }

    pub async fn seen(&self) -> Value {
        self.set(json!({})).await
    }

    /// Has the mock answer for Slack and GitHub, through the proxy and certificate variables that any user
    /// may set. Gives a browser that is set up likewise.
    pub async fn stand_in_for_hosts(&self, sandbox: &mut Sandbox) -> Browser {
        let seen = self.seen().await;
        let authority = seen["authority"].as_str().expect("the mock's certificate authority");
        sandbox.set_env("SSL_CERT_FILE", sandbox.write(sandbox.root().join("authority.pem"), authority));
        sandbox.set_env("HTTPS_PROXY", self.peer.url(""));
        let root = Certificate::from_pem(authority.as_bytes()).expect("read the certificate");
        Browser::with(
            client().proxy(Proxy::https(self.peer.url("")).expect("a proxy")).tls_certs_only([root]),
        )
    }
}

fn client() -> ClientBuilder {
    reqwest::Client::builder().no_proxy().redirect(Policy::none()).timeout(PATIENCE)
}

/// Keeps cookies, follows redirects, and submits each form that it meets.
pub struct Browser {
    client: reqwest::Client,
    cookies: BTreeMap<String, String>,
    device_code: String,
}

pub struct Page {
    pub url: Url,
    pub status: u16,
    pub text: String,
}

impl Default for Browser {
    fn default() -> Self {
        Self::with(client().tls_certs_only([]))
    }
}

impl Browser {
    fn with(client: ClientBuilder) -> Self {
        let client = client.build().expect("build a client");
        Self { client, cookies: BTreeMap::new(), device_code: String::new() }
    }

    /// Goes on to the last page.
    pub async fn visit(&mut self, address: &str) -> Page {
        self.walk(address, |_| false).await
    }

    /// The address at which Berth would be called, as a user on another computer would copy it.
    pub async fn redirect_from(&mut self, address: &str) -> String {
        self.walk(address, |next| next.path() == "/callback").await.url.into()
    }

    pub async fn enter_device_code(&mut self, address: &str, code: &str) -> Page {
        self.device_code = code.to_owned();
        self.visit(address).await
    }

    async fn walk(&mut self, address: &str, stop_before: fn(&Url) -> bool) -> Page {
        let mut request = self.client.get(address);
        for _ in 0..20 {
            let cookies: Vec<_> =
                self.cookies.iter().map(|(name, value)| format!("{name}={value}")).collect();
            let response = request.header(COOKIE, cookies.join("; ")).send().await.expect("load a page");
            for cookie in response.headers().get_all(SET_COOKIE) {
                let pair = cookie.to_str().ok().and_then(|cookie| cookie.split(';').next()?.split_once('='));
                self.cookies.extend(pair.map(|(name, value)| (name.to_owned(), value.to_owned())));
            }
            let (url, status) = (response.url().clone(), response.status().as_u16());
            let next = response.headers().get(LOCATION).and_then(|to| url.join(to.to_str().ok()?).ok());
            let text = response.text().await.expect("read a page");
            request = match (next, self.fill_form(&text)) {
                (Some(url), _) if stop_before(&url) => return Page { url, status, text },
                (Some(url), _) => self.client.get(url),
                (None, Some((action, fields))) => {
                    self.client.post(url.join(&action).expect("an action")).form(&fields)
                }
                (None, None) => return Page { url, status, text },
            };
        }
        panic!("the pages from {address} do not end");
    }

    fn fill_form(&self, page: &str) -> Option<(String, Vec<(String, String)>)> {
        let pattern = |text: &str| Regex::new(text).expect("a valid pattern");
        let attribute =
            |tag: &str, name| Some(pattern(&format!(r#"\s{name}="(.*?)""#)).captures(tag)?[1].to_owned());
        let form = pattern(r"(?s)<form.*?</form>").find(page)?.as_str();
        let input = pattern("<input[^>]*>");
        let fields = input.find_iter(form).filter_map(|input| {
            let name = attribute(input.as_str(), "name")?;
            let typed = if name == "user_code" { &self.device_code } else { USER };
            Some((name, attribute(input.as_str(), "value").unwrap_or_else(|| typed.to_owned())))
        });
        Some((attribute(form, "action")?, fields.collect()))
    }
}
