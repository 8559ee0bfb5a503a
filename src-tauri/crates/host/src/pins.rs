//! Changed tools, kept versions and a server's switches.

use berth_protocol::{PinReply, PinRequest, Reply};

use crate::{Host, Result, blocking};

impl Host {
    pub(crate) async fn pins_request(&self, request: PinRequest) -> Result<Reply> {
        let ready = self.shown().await;
        let pool = ready.pool.clone();
        let id_of = |name: &str| ready.launch(name).map(|launch| launch.id().to_owned());
        let outcome = match request {
            PinRequest::ToolChanges { server } => {
                let id = id_of(&server)?;
                let review = blocking(move || pool.tool_review(&id)).await?;
                return Ok(Reply::Pin(PinReply::ToolReview(review)));
            }
            PinRequest::AcceptTools { server, seal } => {
                let id = id_of(&server)?;
                blocking(move || pool.accept_tools(&id, &seal)).await.map(|()| Reply::Done)
            }
            PinRequest::UpdatePackage { server } => {
                pool.update_package(&id_of(&server)?).await.map(Reply::Text).map_err(Into::into)
            }
            PinRequest::SetServerOptions { server, options } => {
                let set = self.with_inputs(&ready.open, move |inputs| {
                    berth_config::set_options(inputs, &server, options)
                });
                set.await.map(|()| Reply::Done).map_err(Into::into)
            }
        };
        // Also after a failure: an update is kept even if the new version does not start.
        self.reload_all().await;
        outcome
    }
}
