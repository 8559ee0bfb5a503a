//! What servers offer beside tools: resources and prompts.

use berth_protocol::{ExtrasRequest, Reply};

use crate::{Host, Result};

impl Host {
    pub(crate) async fn extras_request(&self, request: ExtrasRequest) -> Result<Reply> {
        match request {}
    }
}
