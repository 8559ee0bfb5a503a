//! The handle that a front end holds on a sign-in that is under way.

use berth_protocol::{SignInError, SignInMethod, SignInOffers, SignInView};
use tokio::sync::{mpsc, watch};
use tokio_util::task::AbortOnDropHandle;

use super::Result;
use super::credentials::Credentials;
use super::flow::Flow;
use super::redirect::Redirect;
use super::services::service_of;

/// Dropping it cancels the sign-in. It opens no browser, and each address in its view is safe to open.
pub struct SignIn {
    view: watch::Receiver<SignInView>,
    outcome: watch::Receiver<Option<Result<()>>>,
    redirects: mpsc::Sender<Redirect>,
    _task: AbortOnDropHandle<()>,
}

impl SignIn {
    pub(super) fn start(credentials: Option<Credentials>, method: SignInMethod) -> Self {
        let (show, view) = watch::channel(SignInView::Preparing);
        let (finish, outcome) = watch::channel(None);
        let (redirects, arrivals) = mpsc::channel(1);
        let sender = redirects.clone();
        let task = tokio::spawn(async move {
            let service = credentials.as_ref().map(|credentials| service_of(&credentials.target().url));
            let mut offers = SignInOffers::default();
            let outcome = async {
                let credentials = credentials.ok_or(SignInError::SignInUnsupported)?;
                Flow::prepare(credentials, &show, &mut offers).await?.run(method, sender, arrivals).await
            };
            let outcome = outcome.await;
            if let Err(error) = &outcome {
                show.send_replace(match (error.clone(), service) {
                    (SignInError::SignInClientNeeded { redirect_url }, Some(service)) => {
                        SignInView::NeedsClient { service, redirect_url, offers }
                    }
                    (error, _) => SignInView::Failed { problem: error.into(), offers },
                });
            }
            finish.send_replace(Some(outcome));
        });
        Self { view, outcome, redirects, _task: AbortOnDropHandle::new(task) }
    }

    /// After a failure it stays at `Failed` or `NeedsClient`.
    pub fn view(&self) -> watch::Receiver<SignInView> {
        self.view.clone()
    }

    /// Takes the address that the browser ended at. After an error here the sign-in goes on waiting.
    pub fn paste(&self, url: &str) -> Result<()> {
        let waiting = matches!(*self.view.borrow(), SignInView::Browser { .. });
        let redirect = Redirect::parse(url).filter(|_| waiting).ok_or(SignInError::SignInPasteUnusable)?;
        if self.redirects.try_send(redirect).is_err() {
            tracing::debug!("an address was pasted after the browser had answered");
        }
        Ok(())
    }

    /// The future does not borrow the handle, and gives `SignInCancelled` if that is dropped first.
    pub fn finished(&self) -> impl Future<Output = Result<()>> + use<> {
        let mut outcome = self.outcome.clone();
        async move {
            let ended = outcome.wait_for(Option::is_some).await.ok().and_then(|ended| ended.clone());
            ended.unwrap_or(Err(SignInError::SignInCancelled))
        }
    }
}
