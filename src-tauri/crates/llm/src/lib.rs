//! Model providers. [`Models`] turns a name into a [`Model`], which turns a [`Prompt`] into an [`Answer`].
//!
//! On the way out, `history` repairs the conversation, `tools` cleans the tools, and a module of `wire` builds
//! the request. `stream` follows the reply. `failure` and `recovery` decide what comes after a refusal.
//! Vendors are rows in `presets` and `quirks`.

mod endpoint;
mod facts;
mod failure;
mod history;
mod http;
mod listing;
mod message;
mod model;
mod models;
mod presets;
mod provider;
mod quirks;
mod recovery;
mod schema;
mod stream;
mod through_genai;
mod tools;
mod wire;

pub use berth_protocol::ModelError;
pub use message::{Answer, Finish, Message, Part, Prompt, Streamed, ToolCall, ToolSpec};
pub use model::{Model, Patience};
pub use models::Models;
