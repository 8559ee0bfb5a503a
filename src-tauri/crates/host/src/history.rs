//! Finding and arranging past conversations.

use berth_protocol::{HistoryRequest, Reply};

use crate::{Host, Result};

impl Host {
    pub(crate) async fn history_request(&self, request: HistoryRequest) -> Result<Reply> {
        match request {}
    }
}
