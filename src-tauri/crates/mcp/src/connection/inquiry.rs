//! What a server may ask of the user, read from its request, and the reply that it gets.

use std::sync::Arc;

use futures::future::BoxFuture;
use rmcp::model::{ErrorCode, ErrorData};
use serde_json::{Map, Value, json};
use url::{Host, Url};

use crate::tools::ToolResult;

const MAX_FIELDS: usize = 100;
const MAX_MESSAGES: usize = 100;
const MAX_QUESTION_BYTES: usize = 256 << 10;
const MAX_SAMPLE_BYTES: usize = 4 << 20;
const DEFAULT_MAX_TOKENS: u32 = 1024;
/// What the specification's example gives for a request that the user rejects.
const REJECTED: ErrorCode = ErrorCode(-1);

#[derive(Clone, Debug, PartialEq)]
pub enum Inquiry {
    Form {
        message: String,
        schema: Value,
    },
    Link {
        message: String,
        /// https, or http on this computer.
        url: Url,
        /// The request is sent again on accepting, so the user must be done with the page first.
        waits: bool,
    },
    Sample {
        system: String,
        /// Each with whether it is the assistant's.
        messages: Vec<(bool, ToolResult)>,
        max_tokens: u32,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Response {
    /// Fields that are left out get their defaults.
    Accept(Map<String, Value>),
    Decline,
    Cancel,
    Sampled {
        model: String,
        text: String,
        is_cut: bool,
    },
    Failed(String),
}

/// Puts an inquiry to the user, given the id of its server. The future is dropped when it is withdrawn.
#[derive(Clone)]
pub struct Asker {
    /// Askers that are equal in this put their questions in the same place.
    pub place: String,
    pub ask: Arc<dyn Fn(String, Inquiry) -> BoxFuture<'static, Response> + Send + Sync>,
}

impl Inquiry {
    /// `request` is `{ method, params }`.
    pub(super) fn read(request: &Value, waits: bool) -> Result<Self, ErrorData> {
        let params = &request["params"];
        let text = |key: &str| params[key].as_str().unwrap_or_default().to_owned();
        let invalid = |why: String| Err(ErrorData::new(ErrorCode::INVALID_PARAMS, why, None));
        let method = request["method"].as_str().unwrap_or_default();
        let limit = if method == "sampling/createMessage" { MAX_SAMPLE_BYTES } else { MAX_QUESTION_BYTES };
        if params.to_string().len() > limit {
            return invalid(format!("The request is over {} KiB.", limit >> 10));
        }
        match (method, params["mode"].as_str().unwrap_or("form")) {
            ("elicitation/create", "form") => {
                let schema = &params["requestedSchema"];
                if schema["properties"].as_object().is_some_and(|fields| fields.len() > MAX_FIELDS) {
                    return invalid(format!("A form may have {MAX_FIELDS} fields."));
                }
                Ok(Self::Form { message: text("message"), schema: schema.clone() })
            }
            ("elicitation/create", "url") => match Url::parse(&text("url")).ok().filter(may_open) {
                Some(url) => Ok(Self::Link { message: text("message"), url, waits }),
                None => {
                    invalid("The address must be https, or http on this computer, with no user name.".into())
                }
            },
            ("elicitation/create", _) => invalid("The mode must be form or url.".into()),
            ("sampling/createMessage", _) => {
                let messages = params["messages"].as_array().map(Vec::as_slice).unwrap_or_default();
                if !(1..=MAX_MESSAGES).contains(&messages.len()) {
                    return invalid(format!("Sampling takes 1 to {MAX_MESSAGES} messages."));
                }
                if params["tools"].as_array().is_some_and(|tools| !tools.is_empty()) {
                    return invalid("Sampling takes no tools.".into());
                }
                let read = |message: &Value| {
                    (
                        message["role"] == "assistant",
                        ToolResult::read(json!({ "content": message["content"] })),
                    )
                };
                let max_tokens =
                    params["maxTokens"].as_u64().map(|count| count.try_into().unwrap_or(u32::MAX));
                Ok(Self::Sample {
                    system: text("systemPrompt"),
                    messages: messages.iter().map(read).collect(),
                    max_tokens: max_tokens.unwrap_or(DEFAULT_MAX_TOKENS),
                })
            }
            _ => Err(ErrorData::new(ErrorCode::METHOD_NOT_FOUND, method.to_owned(), None)),
        }
    }
}

/// Other schemes can start programs, and a user name can pass for the host.
fn may_open(url: &Url) -> bool {
    let is_local = match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    };
    (url.scheme() == "https" || (url.scheme() == "http" && is_local))
        && url.username().is_empty()
        && url.password().is_none()
}

impl Response {
    /// The result for the request that this answers.
    pub(super) fn write(self, request: &Value) -> Result<Value, ErrorData> {
        let params = &request["params"];
        Ok(match self {
            Self::Sampled { model, text, is_cut } => json!({
                "role": "assistant",
                "content": { "type": "text", "text": text },
                "model": model,
                "stopReason": if is_cut { "maxTokens" } else { "endTurn" },
            }),
            Self::Failed(why) => return Err(ErrorData::new(ErrorCode::INTERNAL_ERROR, why, None)),
            _ if request["method"] != "elicitation/create" => {
                return Err(ErrorData::new(REJECTED, "The user did not allow sampling.", None));
            }
            Self::Accept(_) if params["mode"] == "url" => json!({ "action": "accept" }),
            Self::Accept(mut content) => {
                for (name, field) in params["requestedSchema"]["properties"].as_object().into_iter().flatten()
                {
                    if let Some(default) = field.get("default").filter(|default| !default.is_null()) {
                        content.entry(name).or_insert_with(|| default.clone());
                    }
                }
                json!({ "action": "accept", "content": content })
            }
            Self::Decline => json!({ "action": "decline" }),
            Self::Cancel => json!({ "action": "cancel" }),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(method: &str, params: Value) -> Result<Inquiry, ErrorData> {
        Inquiry::read(&json!({ "method": method, "params": params }), false)
    }

    #[test]
    fn only_web_addresses_are_offered_for_opening() {
        for (url, is_offered) in [
            ("https://shop.example/pay?x=1", true),
            ("http://127.0.0.1:8000/", true),
            ("http://shop.example/", false),
            ("https://shop.example@other.example/", false),
            ("file:///notes.txt", false),
            ("not an address", false),
        ] {
            assert_eq!(
                read("elicitation/create", json!({ "mode": "url", "url": url })).is_ok(),
                is_offered,
                "{url}"
            );
        }
    }

    #[test]
    fn requests_past_the_limits_are_refused() {
        let fields: Map<_, _> = (0..=MAX_FIELDS).map(|number| (number.to_string(), json!({}))).collect();
        let message = json!({ "role": "user", "content": { "type": "text", "text": "Hi" } });
        for (method, params) in [
            ("elicitation/create", json!({ "requestedSchema": { "properties": fields } })),
            ("elicitation/create", json!({ "message": "x".repeat(MAX_QUESTION_BYTES) })),
            ("sampling/createMessage", json!({ "messages": [] })),
            ("sampling/createMessage", json!({ "messages": [message], "tools": [{}] })),
        ] {
            assert_eq!(read(method, params).unwrap_err().code, ErrorCode::INVALID_PARAMS);
        }
    }
}
