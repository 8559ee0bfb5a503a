//! Renewing a token. A refresh token may work only once, and using it twice can end the whole sign-in.
//!
//! - Callers in this process that hold the same stale token share one attempt and its outcome.
//! - The attempt takes the record's file lock and reads the record again, so it finds another's work.
//! - It has a thread and a runtime of its own, so neither a cancelled caller nor the end of the main
//!   runtime can come between spending the old token and saving the new one.

use berth_protocol::SignInError;
use futures::FutureExt;
use futures::future::{BoxFuture, Shared};
use secrecy::SecretString;
use tokio_util::sync::CancellationToken;

use super::credentials::{Credentials, why_signed_out};
use super::record::{Record, Tokens};
use super::store::Locked;
use super::token_endpoint::{Failure, TokenEndpoint};
use super::web::Web;
use super::{Result, discovery};

/// The answers after which a refresh token will never work. The last four are GitHub's and Slack's.
const DEAD_GRANT: [&str; 6] = [
    "invalid_grant",
    "invalid_client",
    "bad_refresh_token",
    "invalid_refresh_token",
    "token_expired",
    "token_revoked",
];

pub struct Renewal {
    stale: String,
    outcome: Shared<BoxFuture<'static, Result<SecretString>>>,
    /// Set by the attempt itself, since nobody may be left to poll `outcome`.
    ended: CancellationToken,
}

impl Credentials {
    /// A token that replaces `stale`.
    pub(super) async fn renew(&self, stale: &str) -> Result<SecretString> {
        let outcome = {
            let mut renewal = self.slot.renewal.lock();
            match &*renewal {
                Some(running) if running.stale == stale && !running.ended.is_cancelled() => {
                    running.outcome.clone()
                }
                _ => renewal.insert(self.start_renewal(stale)).outcome.clone(),
            }
        };
        outcome.await
    }

    fn start_renewal(&self, stale: &str) -> Renewal {
        let ended = CancellationToken::new();
        let (token, on_end) = (stale.to_owned(), ended.clone().drop_guard());
        let outcome = self.change(move |credentials, locked| {
            let _on_end = on_end;
            credentials.renew_locked(locked, &token)
        });
        Renewal { stale: stale.to_owned(), outcome: outcome.boxed().shared(), ended }
    }

    fn renew_locked(&self, locked: &Locked, stale: &str) -> Result<SecretString> {
        let mut record = locked.read()?;
        match record.access_token() {
            None => return Err(why_signed_out(&record)),
            Some(token) if token != stale && !record.is_expired() => return Ok(token.into()),
            Some(_) if self.shared.closing.is_cancelled() => return Err(SignInError::SignInCancelled),
            Some(_) => {}
        }
        // On a full disk the old token would be spent and the new one lost, so the disk is tried first.
        locked.write(&record)?;
        let web = self.web()?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| super::web::unreachable(&self.target().url, &error))?;
        let answer = runtime.block_on(self.refresh(&web, &record));
        // Dropping it would wait for a name lookup that has been given up on.
        runtime.shutdown_background();

        match answer {
            Ok(fresh) => {
                let token = fresh.access_token.as_str().into();
                record.renew(fresh);
                locked.write_or_hold(record)?;
                Ok(token)
            }
            Err(Failure::Refused { code, detail, .. }) => {
                // A secret in the server's entry may be mistyped, and mending it mends the sign-in.
                let own_secret = code == "invalid_client" && self.target().oauth.client_secret.is_some();
                if DEAD_GRANT.contains(&code.as_str()) && !own_secret {
                    record.set_tokens(None);
                    record.berth.refusal = Some(detail.clone());
                    locked.write_or_hold(record)?;
                }
                Err(SignInError::SignInRenewalRefused { detail })
            }
            Err(Failure::Other(error)) => Err(error),
        }
    }

    async fn refresh(&self, web: &Web, record: &Record) -> Result<Tokens, Failure> {
        let (Some(tokens), Some(refresh_token), Some(client)) =
            (&record.tokens, record.refresh_token(), &record.client_info)
        else {
            return Err(SignInError::SignInExpired.into());
        };
        let (metadata, resource) = match &record.oauth_metadata {
            Some(metadata) if record.berth.account.is_some() => {
                (metadata.clone(), record.berth.resource.clone())
            }
            // dcode does not keep the resource, and its older records have no endpoints either.
            saved => {
                let challenge = self.slot.challenge.lock().clone().unwrap_or_default();
                match (saved, discovery::discover(web, &self.target().url, &challenge).await) {
                    (Some(saved), found) => (saved.clone(), found.ok().and_then(|found| found.resource)),
                    (None, found) => found.map(|found| (found.metadata, found.resource))?,
                }
            }
        };
        let issuer = tokens.bound_issuer.as_ref().or(client.issuer.as_ref());
        if issuer.is_some_and(|issuer| !discovery::same_issuer(issuer, &metadata.issuer))
            || tokens.bound_client_id.as_ref().is_some_and(|id| *id != client.client_id)
        {
            return Err(SignInError::SignInExpired.into());
        }
        let client = &client.clone().with_configured_secret(&self.target().oauth);
        let endpoint = TokenEndpoint { web, metadata: &metadata, client, resource: resource.as_deref() };
        endpoint.tokens(&[("grant_type", "refresh_token"), ("refresh_token", refresh_token)]).await
    }
}
