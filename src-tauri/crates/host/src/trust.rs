//! The user's decisions about what may run. Each is written down first, and takes effect by a reload.

use berth_config::Home;
use berth_protocol::{HostError, Problem, TrustAnswer};

use crate::{Host, Result, blocking};

impl Host {
    pub(crate) async fn answer_trust(&self, folder: String, answer: TrustAnswer) -> Result {
        let open = self.0.state.lock().projects.get(&Some(folder.clone())).cloned();
        let open = open.ok_or(HostError::ProjectClosed { folder })?;
        let recorded =
            self.with_inputs(&open, move |inputs| berth_config::answer_trust(inputs, &answer)).await;
        // Also after a failure, which may concern only one of the choices.
        self.reload_all().await;
        Ok(recorded?)
    }

    pub(crate) async fn review_trust(&self) {
        self.0.grants.review();
        self.reload(&self.shown().await.open).await;
    }

    pub(crate) async fn revoke(&self, name: String) -> Result {
        let (open, server) = (self.shown().await.open, name.clone());
        let revoked = self.with_inputs(&open, move |inputs| berth_config::revoke(inputs, &server)).await;
        self.reload_all().await;
        if revoked? { Ok(()) } else { Err(HostError::NothingToRevoke { name }.into()) }
    }

    pub(crate) async fn set_variable(&self, server: String, name: String, value: String) -> Result {
        let open = self.shown().await.open;
        self.with_inputs(&open, move |inputs| {
            berth_config::set_variable(inputs, &server, &name, &value.into())
        })
        .await?;
        self.reload_all().await;
        Ok(())
    }

    /// Changes one of the user's own files, which every project depends on.
    pub(crate) async fn edit_home<E: Into<Problem>>(
        &self,
        edit: impl FnOnce(&Home) -> std::result::Result<(), E> + Send + 'static,
    ) -> Result {
        let home = self.0.home.clone();
        blocking(move || edit(&home).map_err(Into::into)).await?;
        self.reload_all().await;
        Ok(())
    }
}
