//! What both HTTP transports share: the entry's headers, the token, and naming what went wrong.

use std::error::Error;
use std::io;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use berth_config::RemoteTarget;
use berth_platform::Environment;
use berth_protocol::{LogSource, ServerError, SignInError};
use http::header::{AUTHORIZATION, CONTENT_TYPE, LOCATION, WWW_AUTHENTICATE};
use http::{HeaderMap, HeaderName, HeaderValue, Method};
use reqwest::{Client, Request, RequestBuilder, Response};
use secrecy::{ExposeSecret, SecretString};
use url::Url;

use super::{MESSAGE_BYTES, MESSAGE_MEBIBYTES};
use crate::auth::Credentials;
use crate::log::Log;

pub(super) const JSON: &str = "application/json";
pub(super) const EVENT_STREAM: &str = "text/event-stream";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
const DETAIL_BYTES: usize = 300;
pub(super) const TOO_LARGE: ServerError = ServerError::ServerAnswerTooLarge { mebibytes: MESSAGE_MEBIBYTES };

/// One client for the pool, built when the first remote server connects.
pub(crate) struct SharedClient {
    environment: Environment,
    client: OnceLock<Result<Client, String>>,
}

impl SharedClient {
    pub fn new(environment: Environment) -> Self {
        Self { environment, client: OnceLock::new() }
    }

    fn get(&self) -> Result<Client, String> {
        let build = || berth_net::client_builder(&self.environment).connect_timeout(CONNECT_TIMEOUT).build();
        self.client.get_or_init(|| build().map_err(|error| innermost(&error))).clone()
    }
}

pub(crate) struct Remote {
    pub(super) url: Url,
    client: Client,
    headers: HeaderMap,
    credentials: Option<Credentials>,
    wants_oauth: bool,
    log: Arc<Log>,
}

impl Remote {
    pub fn new(
        target: &RemoteTarget,
        client: &SharedClient,
        credentials: Option<Credentials>,
        log: Arc<Log>,
    ) -> Result<Arc<Self>, ServerError> {
        let mut headers = HeaderMap::new();
        for (name, value) in &target.headers {
            let invalid = |_| ServerError::ServerHeaderInvalid { header: name.clone() };
            let name = HeaderName::try_from(name).map_err(http::Error::from).map_err(invalid)?;
            headers.insert(name, sensitive(value.expose_secret()).map_err(invalid)?);
        }
        let url = target.url.clone();
        let client =
            client.get().map_err(|detail| ServerError::ServerTls { host: host(&url, &log), detail })?;
        Ok(Arc::new(Self { url, client, headers, credentials, wants_oauth: target.wants_oauth, log }))
    }

    pub(super) fn request(&self, method: Method, url: Url) -> RequestBuilder {
        self.client.request(method, url)
    }

    /// Sends with the current token, and once more if a refusal yields a better one.
    pub(super) async fn send(&self, request: RequestBuilder) -> Result<Response, ServerError> {
        let mut request = request.build().map_err(|error| self.failure(error))?;
        // Entries often repeat `Accept` or `Content-Type`, which the protocol must be free to set.
        for (name, value) in &self.headers {
            request.headers_mut().entry(name).or_insert_with(|| value.clone());
        }
        let Some(credentials) = &self.credentials else { return self.execute(request, None).await };
        let token = credentials.bearer().await?;
        if token.is_none() && self.wants_oauth {
            return Err(SignInError::SignInNeeded.into());
        }
        let again = request.try_clone().expect("bodies are held in memory");
        let response = self.execute(request, token.as_ref()).await?;
        let status = response.status().as_u16();
        if !matches!(status, 401 | 403) {
            return Ok(response);
        }
        let challenges = response.headers().get_all(WWW_AUTHENTICATE);
        let challenge = challenges.iter().filter_map(|one| one.to_str().ok()).collect::<Vec<_>>().join(", ");
        let challenge = Some(challenge.as_str()).filter(|challenge| !challenge.is_empty());
        let token = match credentials.challenged(status, challenge, token.as_ref()).await {
            Ok(token) => token,
            // No token would help, and the body may say why: a firewall, or a wrong key in another header.
            Err(SignInError::SignInForbidden { .. }) => return Ok(response),
            Err(error) => return Err(error.into()),
        };
        let response = self.execute(again, Some(&token)).await?;
        if response.status() == 401 {
            return Err(SignInError::SignInExpired.into());
        }
        Ok(response)
    }

    async fn execute(
        &self,
        mut request: Request,
        token: Option<&SecretString>,
    ) -> Result<Response, ServerError> {
        if let Some(token) = token {
            self.mask(token);
            let bearer = sensitive(&format!("Bearer {}", token.expose_secret()))
                .map_err(|_| ServerError::ServerHeaderInvalid { header: AUTHORIZATION.to_string() })?;
            request.headers_mut().insert(AUTHORIZATION, bearer);
        }
        let method = request.method().clone();
        let response = self.client.execute(request).await.map_err(|error| self.failure(error))?;
        if !response.status().is_success() {
            self.log.write(LogSource::Host, &format!("{method}: HTTP {}", response.status()));
        }
        Ok(response)
    }

    fn mask(&self, token: &SecretString) {
        // A server that issues its own tokens can echo the refresh token too.
        let held = self.credentials.as_ref().map(Credentials::secrets).unwrap_or_default();
        let mut secrets = self.log.secrets().write();
        *secrets = secrets.merge(&held).with("access_token", token.expose_secret());
    }

    fn failure(&self, error: reqwest::Error) -> ServerError {
        let error = error.without_url();
        let (host, detail) = (host(&self.url, &self.log), self.log.clean(&innermost(&error)));
        if !error.is_connect() && !error.is_builder() {
            self.log.write(LogSource::Host, &detail);
            ServerError::ServerConnectionLost
        } else if is_tls(&error) {
            ServerError::ServerTls { host, detail }
        } else {
            ServerError::ServerUnreachable { host, detail }
        }
    }

    /// What an answer other than success means, and its body.
    pub(super) async fn refusal(&self, response: Response) -> (ServerError, String) {
        let status = response.status().as_u16();
        let location = response.headers().get(LOCATION).and_then(|to| self.url.join(to.to_str().ok()?).ok());
        if let Some(mut to) = location.filter(|_| response.status().is_redirection()) {
            to.set_query(None);
            return (ServerError::ServerRedirected { origin: self.log.clean(to.as_str()) }, String::new());
        }
        let is_page = media_type(&response) == "text/html";
        // The status is the news. A body that cannot be read only costs the detail.
        let body = read_body(response).await.unwrap_or_default();
        let mut detail = if is_page { String::new() } else { self.log.clean(&body) };
        detail.truncate(detail.floor_char_boundary(DETAIL_BYTES));
        match status {
            401 | 403 => (ServerError::ServerRefusedAccess { status, detail }, body),
            _ => (ServerError::ServerHttpStatus { status, detail }, body),
        }
    }
}

fn sensitive(value: &str) -> Result<HeaderValue, http::Error> {
    let mut value = HeaderValue::from_bytes(value.trim().as_bytes())?;
    value.set_sensitive(true);
    Ok(value)
}

fn host(url: &Url, log: &Log) -> String {
    log.clean(&url[url::Position::BeforeHost..url::Position::AfterPort])
}

fn causes<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    // An I/O error's `source` skips the error that it wraps.
    std::iter::successors(Some(error), |&error| match error.downcast_ref::<io::Error>() {
        Some(error) => error.get_ref().map(|inner| inner as &(dyn Error + 'static)),
        None => error.source(),
    })
}

fn innermost(error: &reqwest::Error) -> String {
    causes(error).last().unwrap_or(error).to_string()
}

fn is_tls(error: &reqwest::Error) -> bool {
    causes(error).any(|cause| cause.is::<rustls::Error>())
}

pub(super) fn media_type(response: &Response) -> String {
    let header = response.headers().get(CONTENT_TYPE).and_then(|header| header.to_str().ok());
    let essence = header.and_then(|header| header.split(';').next());
    essence.unwrap_or("application/octet-stream").trim().to_ascii_lowercase()
}

pub(super) async fn read_body(mut response: Response) -> Result<String, ServerError> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(|_| ServerError::ServerConnectionLost)? {
        if body.len() + chunk.len() > MESSAGE_BYTES {
            return Err(TOO_LARGE);
        }
        body.extend_from_slice(&chunk);
    }
    Ok(String::from_utf8_lossy(&body).into_owned())
}
