//! Model providers.

mod message;

pub use berth_protocol::ModelError;
pub use message::{Answer, Finish, Message, Part, Prompt, Streamed, ToolCall, ToolSpec};
