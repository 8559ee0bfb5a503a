//! Writing a message: drafts, attachments and branches.

use berth_protocol::{ComposeRequest, Reply};

use crate::{Host, Result};

impl Host {
    pub(crate) async fn compose_request(&self, request: ComposeRequest) -> Result<Reply> {
        match request {}
    }
}
