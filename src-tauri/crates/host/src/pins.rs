//! What an approval covers beyond the entry's text.

use berth_protocol::{PinRequest, Reply};

use crate::{Host, Result};

impl Host {
    pub(crate) async fn pins_request(&self, request: PinRequest) -> Result<Reply> {
        match request {}
    }
}
