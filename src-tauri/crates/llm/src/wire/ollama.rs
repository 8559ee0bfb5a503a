//! Ollama's own API.
//!
//! Through its Chat Completions API or through genai, the context size cannot be set. It is then often 4,096
//! tokens, and Ollama drops the messages that do not fit without saying so.

use berth_protocol::{ReasoningEffort, Usage};
use serde_json::{Value, json};

use super::{Draft, Outgoing, Reader, Request, arguments, count, list, object, text};
use crate::ToolCall;
use crate::failure::Failure;
use crate::history::{Content, Entry};

pub(super) fn request(outgoing: &Outgoing) -> Request {
    let mut messages =
        Vec::from_iter(outgoing.system().map(|system| json!({ "role": "system", "content": system })));
    for entry in outgoing.history {
        match entry {
            Entry::User(content) => messages.push(user(content)),
            Entry::Step(step) => {
                let calls = step.calls.iter().map(|call| {
                    json!({ "id": call.id, "function": { "name": call.name, "arguments": call.arguments_json() } })
                });
                messages.push(json!({
                    "role": "assistant",
                    "content": step.text,
                    "thinking": step.reasoning,
                    "tool_calls": calls.collect::<Value>(),
                }));
                messages.extend(step.calls.iter().map(|call| {
                    json!({ "role": "tool", "tool_name": call.name, "tool_call_id": call.id, "content": call.result.text })
                }));
                messages.extend(step.result_images().as_ref().map(user));
            }
        }
    }
    let options =
        object([("num_ctx", outgoing.context_tokens.into()), ("temperature", outgoing.temperature().into())]);
    let body = object([
        ("messages", messages.into()),
        ("stream", true.into()),
        ("truncate", false.into()),
        ("shift", false.into()),
        ("think", outgoing.effort().map(|effort| effort != ReasoningEffort::Off).into()),
        ("options", options.into()),
    ]);
    Request {
        url: outgoing.endpoint.url("chat"),
        headers: Vec::new(),
        body,
        genai: None,
        reader: Box::new(Lines),
    }
}

fn user(content: &Content) -> Value {
    let images: Value = content.images.iter().map(|image| image.data).collect();
    object([("role", "user".into()), ("content", content.text.as_ref().into()), ("images", images)]).into()
}

struct Lines;

impl Reader for Lines {
    fn frame(&mut self, frame: &Value, draft: &mut Draft) -> Result<(), Failure> {
        let (message, answer) = (&frame["message"], &mut draft.answer);
        answer.text += text(&message["content"]);
        answer.reasoning += text(&message["thinking"]);
        answer.calls.extend(list(&message["tool_calls"]).iter().map(|call| ToolCall {
            id: text(&call["id"]).to_owned(),
            name: text(&call["function"]["name"]).to_owned(),
            arguments: arguments(&call["function"]["arguments"]),
        }));
        list(&message["tool_calls"]).iter().for_each(|call| draft.hold(call));
        if frame["done"] != true {
            return Ok(());
        }
        let (input_tokens, output_tokens) = (count(&frame["prompt_eval_count"]), count(&frame["eval_count"]));
        draft.answer.usage = Usage { input_tokens, output_tokens, ..Usage::default() };
        draft.finish_for(text(&frame["done_reason"]))
    }
}
