//! The views that tools bring with them (MCP Apps).

use berth_protocol::{AppRequest, Reply};

use crate::{Host, Result};

impl Host {
    pub(crate) async fn apps_request(&self, request: AppRequest) -> Result<Reply> {
        match request {}
    }
}
