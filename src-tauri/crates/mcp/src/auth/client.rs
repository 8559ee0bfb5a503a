//! Who Berth says it is: a client that the user brought, or one that it registers.

use berth_config::OAuthConfig;
use berth_protocol::SignInError;
use reqwest::Method;
use secrecy::ExposeSecret;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Result;
use super::credentials::Credentials;
use super::record::{Client, Metadata};
use super::token_endpoint::{AUTH_METHODS, DEVICE_GRANT, Failure, secret_method};
use super::web::Web;

/// What the user typed when asked for a client. It outlasts a sign-out, so that they are asked once.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Typed {
    pub issuer: String,
    pub client_id: Option<String>,
    pub client_secret: Option<String>,
    pub team: Option<String>,
}

fn vault_name(credentials: &Credentials) -> String {
    format!("sign-in-client:{}", credentials.slot.store.name)
}

/// A client is never shown to another issuer than the one it was typed for.
pub fn recall(credentials: &Credentials, issuer: &str) -> Result<Option<Typed>> {
    let saved = credentials.shared.vault.get(&vault_name(credentials));
    let saved = match saved.map_err(|error| credentials.slot.store.vault_failed(error)) {
        Err(SignInError::SignInRecordDamaged { .. }) => None,
        saved => saved?,
    };
    let typed = saved.and_then(|json| serde_json::from_str::<Typed>(json.expose_secret()).ok());
    Ok(typed.filter(|typed| typed.issuer == issuer))
}

pub fn remember(credentials: &Credentials, typed: &Typed) -> Result<()> {
    let saved = credentials.shared.vault.set(&vault_name(credentials), &json!(typed).to_string().into());
    saved.map(drop).map_err(|error| credentials.slot.store.vault_failed(error))
}

pub fn forget(credentials: &Credentials) -> Result<()> {
    let removed = credentials.shared.vault.remove(&vault_name(credentials));
    removed.map_err(|error| credentials.slot.store.vault_failed(error))
}

impl Client {
    /// A client that was registered outside Berth.
    pub fn brought(client_id: &str, client_secret: Option<String>, metadata: &Metadata) -> Self {
        let method = if client_secret.is_some() { secret_method(metadata) } else { "none" };
        Self {
            client_id: client_id.to_owned(),
            client_secret,
            token_endpoint_auth_method: Some(method.to_owned()),
            ..Self::default()
        }
    }

    /// The secret in the server's entry is the newest, if the entry is about this client.
    pub fn with_configured_secret(mut self, config: &OAuthConfig) -> Self {
        if let Some(secret) = &config.client_secret
            && config.client_id.as_ref() == Some(&self.client_id)
        {
            self.client_secret = Some(secret.expose_secret().to_owned());
            self.token_endpoint_auth_method.take_if(|method| method == "none");
        }
        self
    }
}

/// Dynamic registration, RFC 7591. `None` if the service takes none from Berth.
pub async fn register(
    web: &Web,
    metadata: &Metadata,
    redirect_url: &str,
    mut scope: Option<&str>,
    device: bool,
) -> Result<Option<Client>> {
    let Some(address) = metadata.text("registration_endpoint") else { return Ok(None) };
    let mut grants = vec!["authorization_code"];
    grants.extend(
        (metadata.lists("grant_types_supported", "refresh_token") != Some(false)).then_some("refresh_token"),
    );
    grants.extend(device.then_some(DEVICE_GRANT));
    let public = metadata.lists(AUTH_METHODS, "none") != Some(false);
    loop {
        let mut body = json!({
            "client_name": "Berth",
            "application_type": "native",
            "redirect_uris": [redirect_url],
            "response_types": ["code"],
            "grant_types": grants,
            "token_endpoint_auth_method": if public { "none" } else { secret_method(metadata) },
        });
        if let Some(scope) = scope {
            body["scope"] = scope.into();
        }
        let answer = web.ask(Method::POST, address, |request| request.json(&body)).await?;
        match answer.status.as_u16() {
            // Some services grant only registered scopes, and others refuse to register a resource's.
            400 if scope.take().is_some() => continue,
            401 | 403 | 404 | 405 => return Ok(None),
            _ => {}
        }
        let answer = Failure::check(answer, &web.secrets)?;
        return serde_json::from_value(answer.body.clone()).map(Some).map_err(|_| answer.unreadable());
    }
}
