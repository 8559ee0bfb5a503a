//! Signing in to a server of the project on show. Only a `Launch` can, so only a trusted server can.

use std::sync::Arc;

use berth_config::Launch;
use berth_protocol::{HostError, SignInMethod, SignInView};
use tokio::sync::watch;

use crate::project::OpenProject;
use crate::{Host, Result};

impl Host {
    pub(crate) async fn sign_in(&self, name: &str, method: SignInMethod) -> Result {
        let ready = self.shown().await;
        let launch = ready.launch(name)?.clone();
        // An earlier attempt has to let go of its port first.
        ready.open.sign_ins.lock().remove(launch.id());
        let sign_in = self.surroundings().await.auth.sign_in(&launch, method);
        let (view, finished) = (sign_in.view(), sign_in.finished());
        ready.open.sign_ins.lock().insert(launch.id().to_owned(), sign_in);

        let host = self.clone();
        tokio::spawn(async move {
            let (outcome, ()) = tokio::join!(finished, host.follow(view));
            if outcome.is_ok() {
                host.finish_sign_in(&ready.open, &launch);
            }
        });
        Ok(())
    }

    pub(crate) async fn paste_redirect(&self, name: String, url: &str) -> Result {
        let ready = self.shown().await;
        let sign_ins = ready.open.sign_ins.lock();
        Ok(sign_ins.get(&ready.server(&name)?.info.id).ok_or(HostError::NoSignIn { name })?.paste(url)?)
    }

    pub(crate) async fn cancel_sign_in(&self, name: &str) -> Result {
        let ready = self.shown().await;
        ready.open.sign_ins.lock().remove(&ready.server(name)?.info.id);
        self.0.state.lock().publish_project();
        Ok(())
    }

    pub(crate) async fn sign_out(&self, name: &str) -> Result {
        let ready = self.shown().await;
        let launch = ready.launch(name)?;
        self.surroundings().await.auth.sign_out(launch).await?;
        self.reconnect_everywhere(launch);
        Ok(())
    }

    /// Shows each step, and opens the browser for one that has an address. Ends when the sign-in does.
    async fn follow(&self, mut view: watch::Receiver<SignInView>) {
        loop {
            let step = view.borrow_and_update().clone();
            self.0.state.lock().publish_project();
            if let SignInView::Browser { url, .. } | SignInView::Device { url, .. } = step {
                self.0.options.browser.open(&url);
            }
            if view.changed().await.is_err() {
                return;
            }
        }
    }

    fn finish_sign_in(&self, open: &Arc<OpenProject>, launch: &Launch) {
        self.reconnect_everywhere(launch);
        open.sign_ins.lock().remove(launch.id());
        self.0.state.lock().publish_project();
        self.0.options.browser.signed_in();
    }

    /// Projects that name the same server share its sign-in.
    fn reconnect_everywhere(&self, launch: &Launch) {
        let projects: Vec<_> = self.0.state.lock().projects.values().filter_map(OpenProject::ready).collect();
        for ready in projects {
            if ready.launch(launch.id()).is_ok_and(|theirs| same_address(theirs, launch)) {
                ready.pool.restart(launch.id());
            }
        }
    }
}

fn same_address(one: &Launch, other: &Launch) -> bool {
    use berth_config::Target::Remote;
    matches!((one.target(), other.target()), (Remote(one), Remote(other)) if one.url_text == other.url_text)
}
