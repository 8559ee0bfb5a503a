//! Adding, changing and importing servers.

use berth_protocol::{EditingRequest, Reply};

use crate::{Host, Result};

impl Host {
    pub(crate) async fn editing_request(&self, request: EditingRequest) -> Result<Reply> {
        match request {}
    }
}
