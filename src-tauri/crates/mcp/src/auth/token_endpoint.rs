//! The requests that a client makes in its own name.
//!
//! oauth2's requests are not used. They take GitHub's and Slack's errors under HTTP 200 for success, and they
//! drop a grant over a missing `token_type` when its refresh token has already been spent.

use std::time::Duration;

use berth_config::Secrets;
use berth_protocol::SignInError;
use oauth2::StandardDeviceAuthorizationResponse as DeviceCode;
use reqwest::{Method, RequestBuilder};
use serde_json::Value;
use url::form_urlencoded::byte_serialize;

use super::Result;
use super::record::{Client, Metadata, Tokens};
use super::web::{Answer, Web, tidy};

pub const DEVICE_GRANT: &str = "urn:ietf:params:oauth:grant-type:device_code";
pub const AUTH_METHODS: &str = "token_endpoint_auth_methods_supported";

/// Errors that mean "try later". The last five are Slack's.
const PASSING: [&str; 7] = [
    "server_error",
    "temporarily_unavailable",
    "fatal_error",
    "internal_error",
    "ratelimited",
    "request_timeout",
    "service_unavailable",
];
const SECRET_FIELDS: [&str; 6] =
    ["client_secret", "code", "code_verifier", "device_code", "refresh_token", "token"];
const SLOW_DOWN: Duration = Duration::from_secs(5);
const SHORTEST_POLL: Duration = Duration::from_secs(1);
const LONGEST_DEVICE_WAIT: Duration = Duration::from_secs(30 * 60);
const REVOCATION_TIMEOUT: Duration = Duration::from_secs(5);

pub struct TokenEndpoint<'a> {
    pub web: &'a Web,
    pub metadata: &'a Metadata,
    pub client: &'a Client,
    pub resource: Option<&'a str>,
}

pub enum Failure {
    /// The service understood, and said no.
    Refused {
        host: String,
        code: String,
        detail: String,
    },
    Other(SignInError),
}

impl From<SignInError> for Failure {
    fn from(error: SignInError) -> Self {
        Self::Other(error)
    }
}

impl From<Failure> for SignInError {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Refused { code, .. } if code == "access_denied" => Self::SignInDenied,
            Failure::Refused { code, .. } if code == "expired_token" => Self::SignInTimedOut,
            Failure::Refused { host, detail, .. } => Self::SignInRequestRefused { host, detail },
            Failure::Other(error) => error,
        }
    }
}

impl Failure {
    pub fn from_code(host: String, code: &str, description: Option<&str>, secrets: &Secrets) -> Self {
        let detail =
            description.map_or_else(|| code.to_owned(), |description| format!("{code}: {description}"));
        let detail = tidy(&secrets.mask(&detail));
        if PASSING.contains(&code) {
            return SignInError::SignInServiceFailing { host, detail }.into();
        }
        Self::Refused { host, code: code.to_owned(), detail }
    }

    /// Passes on an answer that is no error, by its body or by its status.
    pub fn check(answer: Answer, secrets: &Secrets) -> Result<Answer, Self> {
        match answer.body["error"].as_str().filter(|code| !code.is_empty()) {
            Some(code) => {
                Err(Self::from_code(answer.host, code, answer.body["error_description"].as_str(), secrets))
            }
            None if answer.status.is_success() => Ok(answer),
            // Not a gateway's page, so it is the service's own word, in a form of its own.
            None if answer.body.is_object() && matches!(answer.status.as_u16(), 400 | 401) => {
                Err(Self::from_code(answer.host, &format!("HTTP {}", answer.status), None, secrets))
            }
            None => Err(answer.unreadable().into()),
        }
    }
}

impl TokenEndpoint<'_> {
    pub async fn tokens(&self, fields: &[(&str, &str)]) -> Result<Tokens, Failure> {
        let answer = self.post(&self.metadata.token_endpoint, fields, |request| request).await?;
        read_tokens(&answer.body).ok_or_else(|| answer.unreadable().into())
    }

    pub async fn device_code(&self, address: &str, scope: Option<&str>) -> Result<DeviceCode> {
        let fields: Vec<_> = scope.map(|scope| ("scope", scope)).into_iter().collect();
        let answer = self.post(address, &fields, |request| request).await?;
        serde_json::from_value(answer.body.clone()).map_err(|_| answer.unreadable())
    }

    /// Polls until the user has answered or the code has run out.
    pub async fn device_tokens(&self, device: &DeviceCode) -> Result<Tokens> {
        let fields = [("grant_type", DEVICE_GRANT), ("device_code", device.device_code().secret())];
        let poll = async {
            let mut interval = device.interval().clamp(SHORTEST_POLL, LONGEST_DEVICE_WAIT);
            loop {
                tokio::time::sleep(interval).await;
                match self.tokens(&fields).await {
                    Err(Failure::Refused { code, .. }) if code == "authorization_pending" => {}
                    Err(Failure::Refused { code, .. }) if code == "slow_down" => interval += SLOW_DOWN,
                    Err(Failure::Other(
                        SignInError::SignInServiceUnreachable { .. }
                        | SignInError::SignInServiceFailing { .. },
                    )) => interval += SLOW_DOWN,
                    outcome => return Ok(outcome?),
                }
            }
        };
        let patience = device.expires_in().min(LONGEST_DEVICE_WAIT);
        tokio::time::timeout(patience, poll).await.unwrap_or(Err(SignInError::SignInTimedOut))
    }

    pub async fn revoke(&self, kind: &str, token: &str) -> Result<()> {
        if let Some(address) = self.metadata.text("revocation_endpoint") {
            let fields = [("token", token), ("token_type_hint", kind)];
            self.post(address, &fields, |request| request.timeout(REVOCATION_TIMEOUT)).await?;
        }
        Ok(())
    }

    async fn post(
        &self,
        address: &str,
        fields: &[(&str, &str)],
        adjust: fn(RequestBuilder) -> RequestBuilder,
    ) -> Result<Answer, Failure> {
        let Client { client_id, client_secret, token_endpoint_auth_method, .. } = self.client;
        let method = token_endpoint_auth_method.as_deref().unwrap_or_else(|| secret_method(self.metadata));
        let secret = client_secret.as_deref().filter(|secret| !secret.is_empty() && method != "none");
        let basic = secret.filter(|_| method == "client_secret_basic");

        let mut form = fields.to_vec();
        form.extend(self.resource.map(|resource| ("resource", resource)));
        // Beside a Basic header the id is optional, and the Python SDK's server wants it there too.
        form.push(("client_id", client_id));
        form.extend(secret.filter(|_| basic.is_none()).map(|secret| ("client_secret", secret)));
        let fill = |mut request: RequestBuilder| {
            if let Some(secret) = basic {
                let encode = |text: &str| byte_serialize(text.as_bytes()).collect::<String>();
                request = request.basic_auth(encode(client_id), Some(encode(secret)));
            }
            adjust(request.form(&form))
        };
        let answer = self.web.ask(Method::POST, address, fill).await?;

        let sent = fields.iter().copied().chain(secret.map(|secret| ("client_secret", secret)));
        let secrets = sent.filter(|(name, _)| SECRET_FIELDS.contains(name)).collect();
        Failure::check(answer, &self.web.secrets.merge(&secrets))
    }
}

/// How to send a client secret when the registration does not say.
pub fn secret_method(metadata: &Metadata) -> &'static str {
    match metadata.lists(AUTH_METHODS, "client_secret_basic") {
        Some(false) => "client_secret_post",
        Some(true) | None => "client_secret_basic",
    }
}

/// A token that a header can carry.
pub fn is_token(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_graphic())
}

/// Only the access token is insisted on. Some services write the lifetime as text.
fn read_tokens(body: &Value) -> Option<Tokens> {
    let text = |key: &str| body[key].as_str().filter(|text| !text.is_empty()).map(str::to_owned);
    let lifetime = body["expires_in"].as_f64().or_else(|| text("expires_in")?.parse().ok());
    Some(Tokens {
        access_token: text("access_token").filter(|token| is_token(token))?,
        token_type: Some("Bearer".to_owned()),
        expires_in: lifetime.map(|seconds| seconds as u64).filter(|seconds| *seconds > 0),
        scope: text("scope"),
        refresh_token: text("refresh_token"),
        ..Tokens::default()
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_grant_is_read_as_services_really_write_it() {
        for (lifetime, expected) in [
            (json!(60), Some(60)),
            (json!("60"), Some(60)),
            (json!(59.9), Some(59)),
            (json!(0), None),
            (json!(-1), None),
        ] {
            let body =
                json!({ "access_token": "a", "expires_in": lifetime, "scope": ["x"], "refresh_token": "" });
            let tokens = read_tokens(&body).unwrap();
            assert_eq!((tokens.expires_in, tokens.refresh_token), (expected, None));
        }
        for token in [json!(null), json!(""), json!("a\r\nb: c")] {
            assert!(read_tokens(&json!({ "access_token": token })).is_none());
        }
    }
}
