//! The requests of a sign-in: guarded, limited in time and size, and with errors that hold no secret.

use std::error::Error;
use std::time::Duration;

use berth_config::{RemoteTarget, Secrets};
use berth_platform::Environment;
use berth_protocol::SignInError;
use reqwest::header::{ACCEPT, LOCATION};
use reqwest::{Method, RequestBuilder, Response, StatusCode};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;
use url::{Origin, Position, Url};

use super::Result;
use super::guard::Guard;

const TIMEOUT: Duration = Duration::from_secs(30);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_BODY_BYTES: usize = 1024 * 1024;
const MAX_REDIRECTS: usize = 5;
const MAX_QUOTED_CHARACTERS: usize = 300;

pub struct Web {
    pub guard: Guard,
    pub secrets: Secrets,
    client: reqwest::Client,
    origin: Origin,
    /// The entry's own headers, which a gateway in front of the server may want on every request.
    headers: Vec<(String, SecretString)>,
}

pub struct Answer {
    pub host: String,
    pub status: StatusCode,
    /// `Null` if the body is not JSON.
    pub body: Value,
    location: Option<Url>,
}

impl Web {
    pub fn new(target: &RemoteTarget, environment: &Environment, secrets: Secrets) -> Result<Self> {
        let guard = Guard::new(&target.url);
        let client = berth_net::client_builder(environment)
            .dns_resolver(guard.clone())
            .connect_timeout(CONNECT_TIMEOUT)
            .timeout(TIMEOUT)
            // A connection that went stale while the user was in the browser would cost the code.
            .pool_max_idle_per_host(0)
            .build()
            .map_err(|error| unreachable(&target.url, &error))?;
        Ok(Self { guard, secrets, client, origin: target.url.origin(), headers: target.headers.clone() })
    }

    /// Gives the response with its body unread.
    pub async fn open(
        &self,
        method: Method,
        address: &str,
        fill: impl FnOnce(RequestBuilder) -> RequestBuilder,
    ) -> Result<Response> {
        let url = self.guard.for_request(address).await?;
        let mut request = self.client.request(method, url.clone());
        if url.origin() == self.origin {
            let own = |name: &str| ["accept", "content-type"].contains(&name.to_lowercase().as_str());
            for (name, value) in self.headers.iter().filter(|(name, _)| !own(name)) {
                request = request.header(name, value.expose_secret());
            }
        }
        fill(request).send().await.map_err(|error| unreachable(&url, &error.without_url()))
    }

    /// A status that says to try later is an error, whatever the body says.
    pub async fn ask(
        &self,
        method: Method,
        address: &str,
        fill: impl FnOnce(RequestBuilder) -> RequestBuilder,
    ) -> Result<Answer> {
        let mut response =
            self.open(method, address, |request| fill(request.header(ACCEPT, "application/json"))).await?;
        let (url, status) = (response.url().clone(), response.status());
        let host = host_of(&url);
        if status.is_server_error() || matches!(status.as_u16(), 408 | 425 | 429) {
            return Err(SignInError::SignInServiceFailing { host, detail: format!("HTTP {status}") });
        }
        let location = response.headers().get(LOCATION).and_then(|to| url.join(to.to_str().ok()?).ok());
        let mut bytes = Vec::new();
        while let Some(chunk) =
            response.chunk().await.map_err(|error| unreachable(&url, &error.without_url()))?
        {
            bytes.extend_from_slice(&chunk);
            if bytes.len() > MAX_BODY_BYTES {
                return Err(SignInError::SignInAnswerUnreadable { host, detail: "> 1 MiB".to_owned() });
            }
        }
        Ok(Answer { host, status, body: serde_json::from_slice(&bytes).unwrap_or_default(), location })
    }

    /// A public JSON object, or `None` if there is none at that address. Each redirect passes the guard.
    pub async fn document(&self, mut url: Url) -> Result<Option<Value>> {
        for _ in 0..=MAX_REDIRECTS {
            let answer = self.ask(Method::GET, url.as_str(), |request| request).await?;
            match answer.location {
                Some(next) if answer.status.is_redirection() => url = next,
                _ => {
                    return Ok((answer.status.is_success() && answer.body.is_object()).then_some(answer.body));
                }
            }
        }
        Ok(None)
    }
}

impl Answer {
    pub fn unreadable(&self) -> SignInError {
        SignInError::SignInAnswerUnreadable {
            host: self.host.clone(),
            detail: format!("HTTP {}", self.status),
        }
    }
}

/// Only the host of an address is ever shown, since its path or query may hold a key.
pub fn host_of(url: &Url) -> String {
    url[Position::BeforeHost..Position::AfterPort].to_owned()
}

/// Makes a server's text fit to show on one line, also in a terminal.
pub fn tidy(text: &str) -> String {
    let characters = text.chars().map(|character| if character.is_control() { ' ' } else { character });
    characters.take(MAX_QUOTED_CHARACTERS).collect()
}

pub fn unreachable(url: &Url, error: &(dyn Error + 'static)) -> SignInError {
    let cause = std::iter::successors(Some(error), |error| (*error).source()).last().unwrap_or(error);
    match cause.downcast_ref::<SignInError>() {
        Some(refused_by_guard) => refused_by_guard.clone(),
        None => {
            SignInError::SignInServiceUnreachable { host: host_of(url), detail: tidy(&cause.to_string()) }
        }
    }
}
