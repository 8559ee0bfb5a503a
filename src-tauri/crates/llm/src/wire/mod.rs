//! The APIs. Each module builds its requests and reads its replies into a [`Draft`].
//!
//! Anthropic's and Gemini's go through genai. On the others genai breaks rules in both directions, as each
//! module's header says and the `genai_gaps` scenarios show, so they are written and read here.

mod anthropic;
mod calls;
mod chat;
mod gemini;
mod ollama;
mod responses;

use berth_protocol::{Api, ReasoningEffort, Usage};
use genai::adapter::AdapterKind;
use genai::chat::{ChatOptions, ChatRequest, ChatStreamEvent, ContentPart};
use serde_json::{Map, Value, json};
use url::Url;

use crate::endpoint::Endpoint;
use crate::failure::Failure;
use crate::history::{Content, Entry, Exchange};
use crate::quirks::Quirks;
use crate::{Answer, Finish, ToolCall, ToolSpec};

/// Starts the id that Berth gives to a call that came without a usable one.
pub(crate) const OWN_ID_PREFIX: &str = "berth_";
/// Stands in for the thought signature of a call that another model made.
const NO_SIGNATURE: &str = "skip_thought_signature_validator";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Wire {
    Chat,
    Responses,
    Anthropic,
    Gemini,
    Ollama,
}

/// All that a request is made from.
pub(crate) struct Outgoing<'a> {
    pub endpoint: &'a Endpoint,
    pub model: &'a str,
    pub quirks: &'a Quirks,
    pub system: &'a str,
    pub tools: Option<&'a Value>,
    pub history: &'a [Entry<'a>],
    pub context_tokens: Option<u64>,
    /// Absent once the provider has objected to it.
    pub tuning: Option<Tuning>,
    pub unbound: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tuning {
    pub temperature: Option<f64>,
    pub effort: Option<ReasoningEffort>,
}

pub(crate) struct Request {
    pub url: Url,
    pub headers: Vec<(&'static str, String)>,
    /// Laid over the body that genai makes, or else the whole body. The tools are added as it is sent.
    pub body: Map<String, Value>,
    pub genai: Option<Genai>,
    pub reader: Box<dyn Reader>,
}

pub(crate) struct Genai {
    pub adapter: AdapterKind,
    pub model: String,
    pub chat: ChatRequest,
    pub options: ChatOptions,
}

/// An answer on its way.
#[derive(Debug, Default)]
pub(crate) struct Draft {
    pub answer: Answer,
    /// Absent until the provider has said that the answer is over.
    pub finish: Option<Finish>,
    /// About how many bytes are kept beside the text and the reasoning: calls, signatures and items to replay.
    pub held: usize,
}

pub(crate) trait Reader: Send {
    fn frame(&mut self, _frame: &Value, _draft: &mut Draft) -> Result<(), Failure> {
        Ok(())
    }

    /// What genai made of the frames so far.
    fn event(&mut self, _event: ChatStreamEvent, _draft: &mut Draft) -> Result<(), Failure> {
        Ok(())
    }

    fn end(&mut self, _draft: &mut Draft) {}
}

impl From<Api> for Wire {
    fn from(api: Api) -> Self {
        match api {
            Api::Chat => Self::Chat,
            Api::Responses => Self::Responses,
            Api::Anthropic => Self::Anthropic,
            Api::Gemini => Self::Gemini,
        }
    }
}

impl Wire {
    pub fn request(self, outgoing: &Outgoing) -> Request {
        let mut request = match self {
            Self::Chat => chat::request(outgoing),
            Self::Responses => responses::request(outgoing),
            Self::Anthropic => anthropic::request(outgoing),
            Self::Gemini => gemini::request(outgoing),
            Self::Ollama => ollama::request(outgoing),
        };
        request.headers.extend(outgoing.endpoint.headers());
        if self != Self::Gemini {
            request.body.insert("model".into(), outgoing.model.into());
        }
        request
    }

    /// Written here, because genai would take a tool named `web_search` for the provider's own.
    pub fn tools(self, tools: impl Iterator<Item = ToolSpec>) -> Value {
        let list = tools.map(|ToolSpec { name, description, schema }| match self {
            Self::Chat | Self::Ollama => json!({
                "type": "function",
                "function": { "name": name, "description": description, "parameters": schema },
            }),
            // Without `strict: false`, optional parameters may be made mandatory.
            Self::Responses => json!({
                "type": "function", "name": name, "description": description, "parameters": schema, "strict": false,
            }),
            Self::Anthropic => json!({ "name": name, "description": description, "input_schema": schema }),
            Self::Gemini => json!({ "name": name, "description": description, "parametersJsonSchema": schema }),
        });
        let list: Value = list.collect();
        if self == Self::Gemini { json!([{ "functionDeclarations": list }]) } else { list }
    }
}

impl Outgoing<'_> {
    fn temperature(&self) -> Option<f64> {
        self.tuning?.temperature
    }

    fn effort(&self) -> Option<ReasoningEffort> {
        self.tuning?.effort
    }

    fn system(&self) -> Option<&str> {
        Some(self.system).filter(|system| !system.is_empty())
    }

    fn genai(&self, adapter: AdapterKind, chat: ChatRequest, options: ChatOptions) -> Genai {
        let options = ChatOptions {
            temperature: self.temperature(),
            capture_usage: Some(true),
            capture_tool_calls: Some(true),
            ..options
        };
        // genai reads the end of a name such as `qwen4-max` as a reasoning effort.
        let misread = genai::chat::ReasoningEffort::from_model_name(self.model).0.is_some();
        let model = format!("{}{}", self.model, if misread { "-model" } else { "" });
        Genai {
            adapter,
            model,
            chat: ChatRequest { system: self.system().map(str::to_owned), ..chat },
            options,
        }
    }
}

impl Draft {
    /// Takes text, reasoning and usage as genai read them.
    fn take(&mut self, event: &ChatStreamEvent) {
        match event {
            ChatStreamEvent::Chunk(chunk) => self.answer.text += &chunk.content,
            ChatStreamEvent::ReasoningChunk(chunk) => self.answer.reasoning += &chunk.content,
            ChatStreamEvent::End(end) => {
                let Some(usage) = &end.captured_usage else { return };
                let count =
                    |tokens: Option<i32>| tokens.and_then(|tokens| tokens.try_into().ok()).unwrap_or(0);
                let details = usage.prompt_tokens_details.as_ref();
                self.answer.usage = Usage {
                    input_tokens: count(usage.prompt_tokens),
                    output_tokens: count(usage.completion_tokens),
                    cache_read_tokens: count(details.and_then(|details| details.cached_tokens)),
                    cache_write_tokens: count(details.and_then(|details| details.cache_creation_tokens)),
                    cost_usd: None,
                };
            }
            _ => {}
        }
    }

    /// Whether an answer has calls is told by the calls, never by this reason.
    fn finish_for(&mut self, reason: &str) -> Result<(), Failure> {
        self.finish = Some(match reason.to_lowercase().as_str() {
            "length"
            | "max_tokens"
            | "max_output_tokens"
            | "max_messages"
            | "reasoning_deadline_exceeded"
            | "model_context_window_exceeded" => Finish::Length,
            "content_filter" | "refusal" | "sensitive" | "safety" | "recitation" | "blocklist" | "spii"
            | "prohibited_content" | "image_safety" | "language" => Finish::Refused,
            "error"
            | "network_error"
            | "aborted"
            | "insufficient_system_resource"
            | "schema_enforcement_failed"
            | "malformed_function_call"
            | "unexpected_tool_call"
            | "too_many_tool_calls"
            | "other" => {
                return Err(Failure::in_stream(&json!({ "message": reason })));
            }
            "missing_thought_signature" => {
                return Err(Failure::in_stream(&json!({ "message": reason, "code": 400 })));
            }
            _ => Finish::Complete,
        });
        Ok(())
    }

    /// Counts a call or an item towards the answer's size. The smallest still costs its tables and strings.
    fn hold(&mut self, item: &Value) {
        self.held += item.to_string().len() + 1024;
    }

    fn keep(&mut self, key: &str, list: Vec<Value>) {
        if list.iter().any(|item| !item.is_null()) {
            self.answer.replay[key] = list.into();
        }
    }
}

/// Unlike `json!`, this moves its values and does not copy them.
fn object<const N: usize>(fields: [(&str, Value); N]) -> Map<String, Value> {
    fields
        .into_iter()
        .filter(|(_, value)| !value.is_null())
        .map(|(key, value)| (key.to_owned(), value))
        .collect()
}

/// A missing or null field reads as empty.
fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map(Vec::as_slice).unwrap_or_default()
}

/// Capped, so that no sum of counts overflows.
fn count(value: &Value) -> u64 {
    value.as_u64().unwrap_or_default().min(u32::MAX.into())
}

/// Arguments come as JSON text from some providers and as JSON from others.
fn arguments(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        value => value.to_string(),
    }
}

fn effort_word(effort: ReasoningEffort) -> &'static str {
    match effort {
        ReasoningEffort::Off => "none",
        ReasoningEffort::Low => "low",
        ReasoningEffort::Medium => "medium",
        ReasoningEffort::High => "high",
        ReasoningEffort::Max => "xhigh",
    }
}

fn genai_parts(content: &Content) -> Vec<ContentPart> {
    let images = content
        .images
        .iter()
        .map(|image| ContentPart::from_binary_base64(image.media_type, image.data, None));
    [ContentPart::Text(content.text.to_string())].into_iter().chain(images).collect()
}

impl From<&genai::chat::ToolCall> for ToolCall {
    fn from(call: &genai::chat::ToolCall) -> Self {
        Self {
            id: call.call_id.clone(),
            name: call.fn_name.clone(),
            arguments: arguments(&call.fn_arguments),
        }
    }
}

impl From<&Exchange<'_>> for genai::chat::ToolCall {
    fn from(call: &Exchange) -> Self {
        Self {
            call_id: call.id.to_string(),
            fn_name: call.name.to_string(),
            fn_arguments: call.arguments_json(),
            thought_signatures: None,
        }
    }
}
