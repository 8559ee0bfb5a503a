//! OAuth for remote servers: signing in, staying signed in, and signing out.
//!
//! rmcp's `AuthorizationManager` is not used. Given a client with the user's proxy it turns intranet servers
//! away, it keeps the discovered `resource` to itself, and its refresh is not safe between processes.

mod client;
mod credentials;
mod discovery;
mod flow;
mod github_cli;
mod guard;
mod record;
mod redirect;
mod refresh;
mod saved;
mod services;
mod sign_in;
mod store;
mod token_endpoint;
mod web;

use std::collections::HashMap;
use std::sync::Arc;

use berth_config::{Home, Launch, Secrets, Target, Vault};
use berth_platform::Environment;
use berth_protocol::{SignInError, SignInMethod};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

pub use credentials::Credentials;
use credentials::Slot;
pub use sign_in::SignIn;

type Result<T, E = SignInError> = std::result::Result<T, E>;

/// There is one for the process, so that projects that share a server share its sign-in.
#[derive(Clone)]
pub struct Auth(Arc<Shared>);

struct Shared {
    home: Home,
    vault: Vault,
    environment: Environment,
    /// By record name.
    slots: Mutex<HashMap<String, Arc<Slot>>>,
    /// Tokens that have been replaced stay in it, since a late answer may still echo them.
    secrets: Arc<Mutex<Secrets>>,
    /// Changes to records, which run to their end whoever stops waiting.
    changes: TaskTracker,
    closing: CancellationToken,
}

impl Auth {
    pub fn new(home: &Home, vault: Vault, environment: &Environment) -> Self {
        Self(Arc::new(Shared {
            home: home.clone(),
            vault,
            environment: environment.clone(),
            slots: Mutex::default(),
            secrets: Arc::default(),
            changes: TaskTracker::new(),
            closing: CancellationToken::new(),
        }))
    }

    /// `None` for a stdio server, and for one that has an `Authorization` header of its own.
    pub fn credentials(&self, launch: &Launch) -> Option<Credentials> {
        let Target::Remote(target) = launch.target() else { return None };
        if target.headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("authorization")) {
            return None;
        }
        let mut slots = self.0.slots.lock();
        let slot = slots
            .entry(store::record_name(launch.id(), &target.url_text))
            .or_insert_with_key(|name| Arc::new(Slot::new(&self.0, name)));
        Some(Credentials::new(self.0.clone(), slot.clone(), launch.clone()))
    }

    /// The tokens and client secrets that this process has held, for masking.
    pub fn secrets(&self) -> Secrets {
        self.0.secrets.lock().clone()
    }

    /// Begins a sign-in on the current runtime.
    pub fn sign_in(&self, launch: &Launch, method: SignInMethod) -> SignIn {
        SignIn::start(self.credentials(launch), method)
    }

    /// Deletes the record, and revokes its tokens where the service allows that.
    pub async fn sign_out(&self, launch: &Launch) -> Result<()> {
        self.credentials(launch).ok_or(SignInError::SignInUnsupported)?.sign_out().await
    }

    /// Waits for a refresh that is under way. Exiting before its answer is saved would lose the sign-in,
    /// because the old refresh token is already spent.
    pub async fn shutdown(&self) {
        self.0.closing.cancel();
        self.0.changes.close();
        self.0.changes.wait().await;
    }
}
