//! One server's sign-in, as its transport sees it.

use std::path::PathBuf;
use std::sync::Arc;

use berth_config::{Launch, RemoteTarget, Target};
use berth_protocol::{SignInError, TokenStore};
use parking_lot::Mutex;
use secrecy::{ExposeSecret, SecretString};

use super::discovery::Challenge;
use super::record::{Record, scope_union};
use super::refresh::Renewal;
use super::store::{Locked, Store};
use super::token_endpoint::TokenEndpoint;
use super::web::{Web, tidy};
use super::{Result, Shared, client};

/// What all users of one record in this process share.
pub(super) struct Slot {
    pub store: Store,
    pub challenge: Mutex<Option<Challenge>>,
    pub renewal: Mutex<Option<Renewal>>,
}

impl Slot {
    pub fn new(shared: &Shared, name: &str) -> Self {
        Self { store: Store::new(shared, name), challenge: Mutex::default(), renewal: Mutex::default() }
    }
}

#[derive(Clone)]
pub struct Credentials {
    pub(super) shared: Arc<Shared>,
    pub(super) slot: Arc<Slot>,
    launch: Launch,
}

impl Credentials {
    pub(super) fn new(shared: Arc<Shared>, slot: Arc<Slot>, launch: Launch) -> Self {
        Self { shared, slot, launch }
    }

    /// The token to send, renewed if it is about to end. `None` if the user is not signed in.
    pub async fn bearer(&self) -> Result<Option<SecretString>> {
        let record = self.record().await?;
        let Some(token) = record.access_token() else {
            // Going on as nobody would hide that the sign-in has ended.
            return if record.berth.refusal.is_some() { Err(why_signed_out(&record)) } else { Ok(None) };
        };
        if !record.is_due() {
            return Ok(Some(token.into()));
        }
        match self.renew(token).await {
            Err(error) if !record.is_expired() && self.record().await?.access_token() == Some(token) => {
                tracing::warn!("an early renewal failed: {error}");
                Ok(Some(token.into()))
            }
            renewed => renewed.map(Some),
        }
    }

    /// After a 401 or 403 to a request that carried `rejected`: a token to retry once with, or why not.
    pub async fn challenged(
        &self,
        status: u16,
        www_authenticate: Option<&str>,
        rejected: Option<&SecretString>,
    ) -> Result<SecretString> {
        let challenge = Challenge::parse(www_authenticate.unwrap_or_default(), &self.target().url);
        if status != 401 && !challenge.lacks_scope {
            return Err(SignInError::SignInForbidden { status });
        }
        // What a token lacks goes in the record, and need not say where the metadata is.
        if !challenge.lacks_scope || rejected.is_none() {
            *self.slot.challenge.lock() = Some(challenge.clone());
        }

        let record = self.record().await?;
        let Some(token) = record.access_token() else { return Err(why_signed_out(&record)) };
        let replaced = rejected.map(ExposeSecret::expose_secret) != Some(token);
        if replaced && !record.is_expired() {
            Ok(token.into())
        } else if challenge.lacks_scope && !replaced {
            Err(self.want_scopes(&record, challenge.scopes).await?)
        } else {
            self.renew(token).await
        }
    }

    /// Differs between sign-ins but not between refreshes. It never touches the keychain.
    pub fn account(&self) -> Option<String> {
        self.slot.store.signed_in().map(|(account, _)| account)
    }

    /// Where the tokens are, if the user is signed in. It never touches the keychain.
    pub fn store(&self) -> Option<TokenStore> {
        self.slot.store.signed_in().map(|(_, store)| store)
    }

    /// One of these changes when any process signs in.
    pub fn files(&self) -> [PathBuf; 2] {
        self.slot.store.files()
    }

    /// The scopes go in the record, because the next sign-in may be another process's.
    async fn want_scopes(&self, record: &Record, needed: Vec<String>) -> Result<SignInError> {
        if needed.is_empty() {
            return Ok(SignInError::SignInForbidden { status: 403 });
        }
        let scopes = tidy(&needed.join(" "));
        if needed.iter().all(|scope| record.berth.asked_scopes.contains(scope)) {
            return Ok(SignInError::SignInScopeRefused { scopes });
        }
        self.change(move |_, locked| {
            let mut record = locked.read()?;
            let Some(tokens) = &record.tokens else { return Ok(()) };
            let extras = &record.berth;
            // dcode does not keep what it asked for.
            let granted = tokens.scope.iter().filter(|_| extras.asked_scopes.is_empty());
            let before = extras.asked_scopes.iter().chain(granted).chain(&extras.wanted_scopes);
            record.berth.wanted_scopes = scope_union(before.chain(&needed));
            locked.write(&record)
        })
        .await?;
        Ok(SignInError::SignInScopeNeeded { scopes })
    }

    pub(super) async fn sign_out(&self) -> Result<()> {
        let record = self.change(|credentials, locked| {
            let record = locked.read();
            locked.delete()?;
            if record.as_ref().is_ok_and(|record| record.tokens.is_none() && record.berth.refusal.is_none()) {
                client::forget(credentials)?;
            }
            Ok(record)
        });
        let revoked = match record.await? {
            Ok(record) => self.revoke(&record).await,
            Err(error) => Err(error),
        };
        if let Err(error) = revoked {
            tracing::warn!("signed out, but the tokens were not revoked: {error}");
        }
        Ok(())
    }

    async fn revoke(&self, record: &Record) -> Result<()> {
        let (Some(metadata), Some(client)) = (&record.oauth_metadata, &record.client_info) else {
            return Ok(());
        };
        let endpoint = TokenEndpoint { web: &self.web()?, metadata, client, resource: None };
        let tokens = [("refresh_token", record.refresh_token()), ("access_token", record.access_token())];
        let requests = tokens.into_iter().filter_map(|(kind, token)| Some(endpoint.revoke(kind, token?)));
        futures::future::join_all(requests).await.into_iter().collect()
    }

    pub(super) fn target(&self) -> &RemoteTarget {
        match self.launch.target() {
            Target::Remote(target) => target,
            Target::Stdio(_) => unreachable!("only a remote server has credentials"),
        }
    }

    /// The tokens and client secrets that this process has held.
    pub(crate) fn secrets(&self) -> berth_config::Secrets {
        self.shared.secrets.lock().clone()
    }

    pub(super) fn web(&self) -> Result<Web> {
        Web::new(self.target(), &self.shared.environment, self.secrets().merge(self.launch.secrets()))
    }

    pub(super) async fn record(&self) -> Result<Arc<Record>> {
        match self.slot.store.read_at_once()? {
            Some(record) => Ok(record),
            None => self.blocking(|credentials| credentials.slot.store.read()).await,
        }
    }

    /// For the keychain, which may wait for the user.
    pub(super) async fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let credentials = self.clone();
        joined(tokio::task::spawn_blocking(move || work(&credentials)).await)
    }

    /// Starts `work` under the lock, on a thread that runs to its end even if the future is dropped.
    pub(super) fn change<T, W>(&self, work: W) -> impl Future<Output = Result<T>> + use<T, W>
    where
        T: Send + 'static,
        W: FnOnce(&Self, &Locked) -> Result<T> + Send + 'static,
    {
        let credentials = self.clone();
        let task = self.shared.changes.spawn_blocking(move || {
            work(&credentials, &credentials.slot.store.lock(&credentials.shared.closing)?)
        });
        async { joined(task.await) }
    }
}

pub(super) fn why_signed_out(record: &Record) -> SignInError {
    match &record.berth.refusal {
        Some(detail) => SignInError::SignInRenewalRefused { detail: detail.clone() },
        None => SignInError::SignInNeeded,
    }
}

fn joined<T>(outcome: Result<Result<T>, tokio::task::JoinError>) -> Result<T> {
    outcome.unwrap_or_else(|error| match error.try_into_panic() {
        Ok(panic) => std::panic::resume_unwind(panic),
        Err(_) => Err(SignInError::SignInCancelled),
    })
}
