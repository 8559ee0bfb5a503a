//! What a turn did to the project's files, and taking it back.

use berth_protocol::{ChangesRequest, Reply};

use crate::{Host, Result};

impl Host {
    pub(crate) async fn changes_request(&self, request: ChangesRequest) -> Result<Reply> {
        match request {}
    }
}
