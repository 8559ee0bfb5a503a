//! A request, in one form for every API.

use std::net::SocketAddr;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use axum::http::HeaderMap;
use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    Chat,
    Responses,
    Anthropic,
    Gemini,
    Ollama,
}

#[derive(Clone, Debug)]
pub struct Seen {
    /// How many requests reached the script before this one.
    pub number: usize,
    pub api: Api,
    pub model: String,
    pub system: String,
    pub tools: Vec<SeenTool>,
    pub tool_names: Vec<String>,
    /// Each tool result is a message of its own.
    pub messages: Vec<SeenMessage>,
    /// Those of the whole conversation, oldest first.
    pub tool_results: Vec<SeenResult>,
    pub headers: HeaderMap,
    pub body: Value,
    pub body_bytes: usize,
    /// The same for requests that share a connection.
    pub peer: SocketAddr,
    /// When the whole body had arrived, before it was parsed.
    pub received_at: Instant,
    pub(super) ended_at: Arc<OnceLock<Instant>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SeenTool {
    pub name: String,
    pub description: String,
    pub schema: Value,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    User,
    Assistant,
    Tool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct SeenMessage {
    pub role: Role,
    pub text: String,
    pub images: usize,
    pub calls: Vec<SeenCall>,
    /// The call that a tool message answers.
    pub call_id: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SeenCall {
    pub id: String,
    pub name: String,
    /// Null if they were not JSON.
    pub arguments: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SeenResult {
    pub call_id: String,
    /// The tool's name.
    pub name: String,
    pub text: String,
}

impl Seen {
    /// When the last byte of the reply was handed to the socket. `None` until then.
    pub fn ended_at(&self) -> Option<Instant> {
        self.ended_at.get().copied()
    }

    pub fn last_user_text(&self) -> &str {
        self.messages.iter().rfind(|message| message.role == Role::User).map_or("", |message| &message.text)
    }

    /// The results of the model's latest step. Empty at the start of a turn.
    pub fn new_results(&self) -> &[SeenResult] {
        let latest = self.messages.iter().rfind(|message| message.role == Role::Assistant);
        &self.tool_results[self.tool_results.len() - latest.map_or(0, |message| message.calls.len())..]
    }

    /// The last of [`Self::new_results`].
    pub fn last_result(&self) -> Option<&SeenResult> {
        self.new_results().last()
    }

    /// Whether the text is anywhere in the request.
    pub fn contains(&self, text: &str) -> bool {
        let quoted = Value::from(text).to_string();
        self.body.to_string().contains(&quoted[1..quoted.len() - 1])
    }

    pub fn images(&self) -> usize {
        self.messages.iter().map(|message| message.images).sum()
    }
}

/// What an API's module reads out of a body.
#[derive(Default)]
pub(super) struct Reading {
    pub system: String,
    pub tools: Vec<SeenTool>,
    pub messages: Vec<SeenMessage>,
}

impl SeenTool {
    pub(super) fn read(tool: &Value, schema_key: &str) -> Self {
        let (name, description) = (text(&tool["name"]).into(), text(&tool["description"]).into());
        Self { name, description, schema: tool[schema_key].clone() }
    }
}

impl SeenMessage {
    /// `content` is a string, or a list of parts in any API's spelling.
    pub(super) fn read(role: Role, content: &Value) -> Self {
        let texts: Vec<&str> = list(content).iter().filter_map(|part| part["text"].as_str()).collect();
        let is_image = |part: &&Value| {
            ["image_url", "source", "inline_data", "inlineData"].iter().any(|key| part.get(key).is_some())
        };
        Self {
            role,
            text: content.as_str().map_or_else(|| texts.join("\n"), str::to_owned),
            images: list(content).iter().filter(is_image).count(),
            ..Self::default()
        }
    }

    pub(super) fn result(call_id: &str, content: &Value) -> Self {
        Self { call_id: call_id.into(), ..Self::read(Role::Tool, content) }
    }
}

impl SeenCall {
    pub(super) fn read(id: &str, name: &Value, arguments: &Value) -> Self {
        let arguments = match arguments {
            Value::String(json) => serde_json::from_str(json).unwrap_or_default(),
            value => value.clone(),
        };
        Self { id: id.into(), name: text(name).into(), arguments }
    }
}

pub(super) fn results(messages: &[SeenMessage]) -> Vec<SeenResult> {
    let mut calls: &[SeenCall] = &[];
    let mut results = Vec::new();
    for message in messages {
        match message.role {
            Role::Assistant => calls = &message.calls,
            Role::Tool => results.push(SeenResult {
                call_id: message.call_id.clone(),
                name: calls
                    .iter()
                    .find(|call| call.id == message.call_id)
                    .map(|call| call.name.clone())
                    .unwrap_or_default(),
                text: message.text.clone(),
            }),
            Role::User => {}
        }
    }
    results
}

pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(super) fn list(value: &Value) -> &[Value] {
    value.as_array().map(Vec::as_slice).unwrap_or_default()
}
