//! The steps of a sign-in. Nothing is stored until the last of them has worked.

use std::sync::Arc;
use std::time::Duration;

use berth_protocol::{SignInError, SignInMethod, SignInOffers, SignInService, SignInView};
use oauth2::{CsrfToken, PkceCodeChallenge};
use secrecy::ExposeSecret;
use tokio::sync::{mpsc, watch};

use super::client::{self, Typed};
use super::credentials::Credentials;
use super::discovery::{self, Challenge, Discovered};
use super::record::{Client, Extras, Record, Tokens, VERSION, scope_union};
use super::redirect::{self, Listener, Redirect};
use super::services::{self, FIXED_PORT};
use super::token_endpoint::{self, TokenEndpoint};
use super::web::{Web, host_of, tidy};
use super::{Result, github_cli};

const BROWSER_PATIENCE: Duration = Duration::from_secs(5 * 60);
const OFFLINE_ACCESS: &str = "offline_access";
const DEVICE_ENDPOINT: &str = "device_authorization_endpoint";

pub struct Flow<'a> {
    credentials: Credentials,
    view: &'a watch::Sender<SignInView>,
    offers: SignInOffers,
    web: Web,
    service: SignInService,
    found: Discovered,
    before: Arc<Record>,
    scopes: Vec<String>,
    typed: Option<Typed>,
}

impl<'a> Flow<'a> {
    pub async fn prepare(
        credentials: Credentials,
        view: &'a watch::Sender<SignInView>,
        offers: &mut SignInOffers,
    ) -> Result<Self> {
        // A locked keychain stops the sign-in here, before the user has done any work.
        let before = or_empty(credentials.record().await)?;
        let (web, target, shared) = (credentials.web()?, credentials.target(), &credentials.shared);
        let service = services::service_of(&target.url);
        let remembered = credentials.slot.challenge.lock().clone();
        let challenge = match remembered {
            Some(challenge) => challenge,
            None => Challenge::provoke(&web, &target.url, None).await?.unwrap_or_default(),
        };
        let mut found = discovery::discover(&web, &target.url, &challenge).await?;
        found.resource.take_if(|_| target.oauth.omits_resource);

        let github = service == SignInService::Github;
        *offers = SignInOffers {
            device: found.metadata.text(DEVICE_ENDPOINT).is_some(),
            github_cli: github && github_cli::token(&shared.environment, shared.home.root()).await.is_some(),
            access_token: github,
        };

        let configured = scope_union(&target.oauth.scopes);
        let usual = [&configured, &challenge.scopes].into_iter().find(|scopes| !scopes.is_empty());
        let mut scopes =
            scope_union(usual.unwrap_or(&found.scopes).iter().chain(&before.berth.wanted_scopes));
        // Alone, it would take the place of the service's default scopes.
        if !scopes.is_empty() && found.metadata.lists("scopes_supported", OFFLINE_ACCESS) == Some(true) {
            scopes = scope_union(scopes.iter().chain([&OFFLINE_ACCESS.to_owned()]));
        }
        Ok(Self { credentials, view, offers: *offers, web, service, found, before, scopes, typed: None })
    }

    pub async fn run(
        mut self,
        method: SignInMethod,
        redirects: mpsc::Sender<Redirect>,
        arrivals: mpsc::Receiver<Redirect>,
    ) -> Result<()> {
        let issuer = self.found.metadata.issuer.clone();
        let device = self.service == SignInService::Github || matches!(method, SignInMethod::Device);
        self.typed = match method {
            SignInMethod::Usual | SignInMethod::Device => self.recall().await?,
            SignInMethod::Client { client_id, client_secret, team } => {
                let [client_id, client_secret, team] = [client_id, client_secret, team]
                    .map(|text| Some(text?.trim().to_owned()).filter(|text| !text.is_empty()));
                Some(match client_id {
                    Some(_) => Typed { issuer, client_id, client_secret, team },
                    None => Typed { issuer, team, ..self.recall().await?.unwrap_or_default() },
                })
            }
            SignInMethod::GithubCli if self.service == SignInService::Github => {
                let shared = &self.credentials.shared;
                let token = github_cli::token(&shared.environment, shared.home.root()).await;
                return self.with_token(&token.ok_or(SignInError::SignInGithubCliMissing)?).await;
            }
            SignInMethod::AccessToken { token } if self.offers.access_token => {
                return self.with_token(token.trim()).await;
            }
            SignInMethod::GithubCli | SignInMethod::AccessToken { .. } => {
                return Err(SignInError::SignInMethodUnavailable);
            }
        };
        if device { self.with_device().await } else { self.with_browser(&redirects, arrivals).await }
    }

    async fn recall(&self) -> Result<Option<Typed>> {
        let issuer = self.found.metadata.issuer.clone();
        self.credentials.blocking(move |credentials| client::recall(credentials, &issuer)).await
    }

    async fn with_token(mut self, token: &str) -> Result<()> {
        let server = &self.credentials.target().url;
        if !token_endpoint::is_token(token)
            || Challenge::provoke(&self.web, server, Some(token)).await?.is_some()
        {
            return Err(SignInError::SignInTokenRejected);
        }
        self.scopes.clear();
        let token_type = Some("Bearer".to_owned());
        self.save(None, Tokens { access_token: token.to_owned(), token_type, ..Tokens::default() }).await
    }

    async fn with_device(&self) -> Result<()> {
        let address =
            self.found.metadata.text(DEVICE_ENDPOINT).ok_or(SignInError::SignInMethodUnavailable)?;
        let mut client = match self.brought_client() {
            Some(client) => client,
            None => self.register(self.fixed_port(), true).await?,
        };
        // dcode reads no client without one.
        client.redirect_uris = Some(vec![redirect::redirect_url(self.fixed_port())]);
        let endpoint = self.endpoint(&client);
        let device = endpoint.device_code(address, self.scope().as_deref()).await?;
        let url = self.web.guard.for_browser(device.verification_uri()).await?;
        let code = tidy(device.user_code().secret());
        self.view.send_replace(SignInView::Device { url: url.into(), code, offers: self.offers });
        let tokens = endpoint.device_tokens(&device).await?;
        self.save(Some(client), tokens).await
    }

    async fn with_browser(
        &self,
        redirects: &mpsc::Sender<Redirect>,
        mut arrivals: mpsc::Receiver<Redirect>,
    ) -> Result<()> {
        let metadata = &self.found.metadata;
        let mut url = self.web.guard.for_browser(&metadata.authorization_endpoint).await?;
        self.web.guard.for_request(&metadata.token_endpoint).await?;
        if !self.found.guessed && metadata.lists("code_challenge_methods_supported", "S256") != Some(true) {
            return Err(SignInError::SignInPkceMissing { host: host_of(&url) });
        }
        let (mut client, port, listener) = self.client_and_listener(redirects).await?;
        let redirect_url = redirect::redirect_url(port);
        client.redirect_uris = Some(vec![redirect_url.clone()]);

        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let (state, scope) = (CsrfToken::new_random().into_secret(), self.scope());
        let team = self.typed.as_ref().filter(|_| self.service == SignInService::Slack);
        let parameters = [
            ("response_type", Some("code")),
            ("client_id", Some(&client.client_id)),
            ("redirect_uri", Some(&redirect_url)),
            ("state", Some(&state)),
            ("code_challenge", Some(challenge.as_str())),
            ("code_challenge_method", Some("S256")),
            ("scope", scope.as_deref()),
            ("resource", self.found.resource.as_deref()),
            // OpenID Connect gives no refresh token without it.
            ("prompt", self.scopes.iter().any(|scope| scope == OFFLINE_ACCESS).then_some("consent")),
            ("team", team.and_then(|typed| typed.team.as_deref())),
        ];
        url.query_pairs_mut()
            .extend_pairs(parameters.into_iter().filter_map(|(key, value)| Some((key, value?))));
        let taken_port = listener.is_none().then_some(port);
        self.view.send_replace(SignInView::Browser { url: url.to_string(), taken_port, offers: self.offers });

        let arrived = tokio::time::timeout(BROWSER_PATIENCE, arrivals.recv()).await;
        drop(arrivals);
        let mut redirect = arrived.ok().flatten().ok_or(SignInError::SignInTimedOut)?;
        let outcome = async {
            let fields = [
                ("grant_type", "authorization_code"),
                ("code", redirect.code(&state, metadata, &url, &self.web.secrets)?),
                ("code_verifier", verifier.secret()),
                ("redirect_uri", &redirect_url),
            ];
            let tokens = self.endpoint(&client).tokens(&fields).await?;
            self.save(Some(client), tokens).await
        };
        let outcome = outcome.await;
        if redirect.page.take().filter(|_| outcome.is_ok()).is_some_and(|page| page.send(()).is_err()) {
            tracing::debug!("the browser left before the finished page");
        }
        if let Some(listener) = listener {
            listener.close().await;
        }
        outcome
    }

    /// There is no listener if a port that cannot change is taken. The user then pastes the address.
    async fn client_and_listener(
        &self,
        redirects: &mpsc::Sender<Redirect>,
    ) -> Result<(Client, u16, Option<Listener>)> {
        let listen = async |port| {
            let listener = Listener::start(port, redirects).await;
            listener
                .inspect_err(|error| tracing::warn!("cannot listen on port {port} for a sign-in: {error}"))
        };
        if let Some(client) = self.brought_client() {
            return Ok((client, self.fixed_port(), listen(self.fixed_port()).await.ok()));
        }
        if let Some(port) = self.credentials.target().oauth.callback_port {
            return Ok((self.register(port, false).await?, port, listen(port).await.ok()));
        }
        if let Some((client, port)) = self.living_registration().await
            && let Ok(listener) = listen(port).await
        {
            return Ok((client, port, Some(listener)));
        }
        let listener = listen(0)
            .await
            .map_err(|error| SignInError::SignInListenerFailed { detail: error.to_string() })?;
        Ok((self.register(listener.port, false).await?, listener.port, Some(listener)))
    }

    fn brought_client(&self) -> Option<Client> {
        let (config, metadata) = (&self.credentials.target().oauth, &self.found.metadata);
        let typed = self.typed.clone().unwrap_or_default();
        let document = config.client_metadata_url.clone();
        let (id, secret) = if let Some(id) = &config.client_id {
            (id.clone(), config.client_secret.as_ref().map(|secret| secret.expose_secret().to_owned()))
        } else if let Some(id) = typed.client_id {
            (id, typed.client_secret)
        } else if let Some(url) = document.filter(|_| metadata.says("client_id_metadata_document_supported"))
        {
            (url, None)
        } else {
            (services::built_in_client_id(self.service)?.to_owned(), None)
        };
        Some(Client::brought(&id, secret, metadata))
    }

    /// A service that has forgotten a client says so only in the browser, where Berth never hears of it.
    /// So the saved registration is used again only if a refresh has just shown that it is known.
    async fn living_registration(&self) -> Option<(Client, u16)> {
        let (client, metadata) = (self.before.client_info.as_ref()?, &self.found.metadata);
        let port = client.redirect_uris.as_ref()?.iter().find_map(|address| redirect::port_of(address))?;
        let registered = scope_union(&client.scope);
        let fits = client.issuer.as_ref() == Some(&metadata.issuer)
            && metadata.text("registration_endpoint").is_some()
            && (registered.is_empty() || self.scopes.iter().all(|scope| registered.contains(scope)));
        (fits && self.credentials.renew(self.before.access_token()?).await.is_ok())
            .then(|| (client.clone(), port))
    }

    async fn register(&self, port: u16, device: bool) -> Result<Client> {
        let (redirect_url, scope) = (redirect::redirect_url(port), self.scope());
        match client::register(&self.web, &self.found.metadata, &redirect_url, scope.as_deref(), device)
            .await?
        {
            Some(client) => Ok(client),
            None if self.found.guessed => Err(SignInError::SignInUnsupported),
            None => Err(SignInError::SignInClientNeeded {
                redirect_url: redirect::redirect_url(self.fixed_port()),
            }),
        }
    }

    fn fixed_port(&self) -> u16 {
        self.credentials.target().oauth.callback_port.unwrap_or(FIXED_PORT)
    }

    fn scope(&self) -> Option<String> {
        (!self.scopes.is_empty()).then(|| self.scopes.join(" "))
    }

    fn endpoint<'b>(&'b self, client: &'b Client) -> TokenEndpoint<'b> {
        let Discovered { metadata, resource, .. } = &self.found;
        TokenEndpoint { web: &self.web, metadata, client, resource: resource.as_deref() }
    }

    async fn save(&self, client: Option<Client>, tokens: Tokens) -> Result<()> {
        let (metadata, typed) = (self.found.metadata.clone(), self.typed.clone());
        let issuer = Some(metadata.issuer.clone());
        let bound_client_id = client.as_ref().map(|client| client.client_id.clone());
        let mut record = Record {
            version: VERSION,
            client_info: client.map(|client| Client { issuer: issuer.clone(), ..client }),
            oauth_metadata: Some(metadata),
            berth: Extras {
                account: Some(CsrfToken::new_random().into_secret()),
                resource: self.found.resource.clone(),
                asked_scopes: self.scopes.clone(),
                wanted_scopes: self.before.berth.wanted_scopes.clone(),
                refusal: None,
            },
            ..Record::default()
        };
        record.set_tokens(Some(Tokens { bound_issuer: issuer, bound_client_id, ..tokens }));
        let saved = self.credentials.change(move |credentials, locked| {
            record.other = or_empty(locked.read())?.other;
            locked.write(&record)?;
            if let Some(Err(error)) = typed.map(|typed| client::remember(credentials, &typed)) {
                tracing::warn!("signed in, but the client id was not remembered: {error}");
            }
            Ok(())
        });
        saved.await
    }
}

/// A sign-in replaces a record that is damaged, but not one that is only out of reach.
fn or_empty<T: Default>(record: Result<T>) -> Result<T> {
    match record {
        Err(SignInError::SignInRecordDamaged { .. }) => Ok(T::default()),
        record => record,
    }
}
