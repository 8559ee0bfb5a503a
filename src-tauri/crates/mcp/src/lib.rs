//! The server pool, its transports and sign-in.
//!
//! From the outside in: `pool` decides which servers run, `connection` speaks to one of them, and `transport`
//! carries the messages. `tools` reads what a server lists and returns.

pub mod auth;
mod connection;
mod log;
mod packages;
mod pool;
#[cfg(test)]
mod testing;
mod tools;
mod transport;

pub use connection::{Asker, CallError, CallOptions, Inquiry, Progress, Response, Services, TaskKeeper};
pub use log::read_log;
pub use pool::{Pool, PoolMode, PoolOptions, PooledServer};
pub use tools::{Catalog, Content, Tool, ToolPin, ToolResult, VIEW_MEDIA_TYPE};

/// A short stable name for a list of texts.
fn digest(parts: &[&str]) -> String {
    use sha2::Digest;
    let mut hash = sha2::Sha256::new();
    for part in parts {
        hash.update((part.len() as u64).to_le_bytes());
        hash.update(part);
    }
    hex::encode(&hash.finalize()[..16])
}
