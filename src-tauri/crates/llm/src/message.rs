//! A conversation as it is stored, in one form for every provider.

use berth_protocol::{ModelError, Usage};
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "role", rename_all = "snake_case")]
pub enum Message {
    User { parts: Vec<Part> },
    Assistant(Answer),
    ToolResult { call_id: String, parts: Vec<Part>, is_error: bool },
}

impl Message {
    pub fn user(text: impl Into<String>) -> Self {
        Self::User { parts: vec![Part::text(text)] }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Part {
    Text {
        text: String,
    },
    Image {
        media_type: String,
        /// Base64, as every provider wants it.
        data: String,
    },
}

impl Part {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text { text: text.into() }
    }
}

/// What the model said in one step.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Answer {
    pub text: String,
    pub reasoning: String,
    pub calls: Vec<ToolCall>,
    /// `provider:model`.
    pub model: String,
    /// Signed parts that only this model can take back. Store them unchanged.
    pub replay: Value,
    pub finish: Finish,
    pub usage: Usage,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolCall {
    /// Never empty, and unique in its conversation.
    pub id: String,
    pub name: String,
    /// As the model wrote them, so they may not be JSON. `{}` when it wrote none.
    pub arguments: String,
}

/// Why an answer ended. Its calls may be run only after [`Finish::Complete`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Finish {
    #[default]
    Complete,
    /// It reached the limit on output or context.
    Length,
    /// The model declined, or the provider's filter stopped it.
    Refused,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    /// The tool's own schema. It is cleaned for each provider on the way out.
    pub schema: Value,
}

#[derive(Clone, Copy, Debug)]
pub struct Prompt<'a> {
    pub system: &'a str,
    pub tools: &'a [ToolSpec],
    pub messages: &'a [Message],
}

/// What happens while an answer is on its way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Streamed<'a> {
    Text(&'a str),
    Reasoning(&'a str),
    /// The request is made again after `delay_ms`. What was streamed before this is void.
    Retrying {
        attempt: u32,
        delay_ms: u64,
        cause: &'a ModelError,
    },
}
