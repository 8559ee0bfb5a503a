//! Which links may be handed to the system.

use berth_protocol::HostError;
use url::Url;

/// Links come from models, servers and views, so other schemes, which can start programs, are refused.
pub fn checked_link(url: &str) -> Result<Url, HostError> {
    let link = Url::parse(url).ok().filter(|link| matches!(link.scheme(), "https" | "http" | "mailto"));
    link.ok_or_else(|| HostError::LinkRefused { url: url.to_owned() })
}
