//! OpenAI's Responses API.
//!
//! genai loses a message's `phase`, and keeps only the last of several calls from a server that sends no
//! `output_index`.

use berth_protocol::Usage;
use serde_json::{Value, json};

use super::{Draft, Outgoing, Reader, Request, arguments, count, effort_word, list, object, text};
use crate::failure::Failure;
use crate::history::{Content, Entry, Exchange, Step};
use crate::{Finish, ToolCall};

pub(super) fn request(outgoing: &Outgoing) -> Request {
    let mut input = Vec::new();
    for entry in outgoing.history {
        match entry {
            Entry::User(content) => {
                input.push(object([("role", "user".into()), ("content", parts(content))]).into())
            }
            Entry::Step(step) => add_step(step, &mut input),
        }
    }
    let reasoning = outgoing.tuning.map(|tuning| {
        object([("summary", "auto".into()), ("effort", tuning.effort.map(effort_word).into())])
    });
    let body = object([
        ("instructions", outgoing.system().into()),
        ("input", input.into()),
        ("stream", true.into()),
        // Otherwise the conversation is kept for at least 30 days.
        ("store", false.into()),
        ("include", json!(["reasoning.encrypted_content"])),
        ("reasoning", reasoning.into()),
        ("temperature", outgoing.temperature().into()),
    ]);
    Request {
        url: outgoing.endpoint.url("responses"),
        headers: Vec::new(),
        body,
        genai: None,
        reader: Box::new(Frames::default()),
    }
}

fn parts(content: &Content) -> Value {
    if content.images.is_empty() {
        return content.text.as_ref().into();
    }
    let images =
        content.images.iter().map(|image| json!({ "type": "input_image", "image_url": image.url() }));
    [json!({ "type": "input_text", "text": content.text })].into_iter().chain(images).collect()
}

fn add_step(step: &Step, input: &mut Vec<Value>) {
    let call_item = |call: &Exchange| json!({ "type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.arguments });
    let items = list(&step.replay["items"]);
    let mut calls = step.calls.iter();
    for item in items {
        match text(&item["type"]) {
            "function_call" => input.extend(calls.next().map(call_item)),
            _ => input.push(item.clone()),
        }
    }
    if !step.text.is_empty() && !items.iter().any(|item| item["type"] == "message") {
        input.push(json!({ "role": "assistant", "content": step.text }));
    }
    input.extend(calls.map(call_item));
    input.extend(step.calls.iter().map(|call| {
        let call_id = call.id.as_ref().into();
        object([
            ("type", "function_call_output".into()),
            ("call_id", call_id),
            ("output", parts(&call.result)),
        ])
        .into()
    }));
}

#[derive(Default)]
struct Frames {
    /// As they were when done: the encrypted reasoning in an item that was just added may be partial.
    items: Vec<Value>,
}

impl Reader for Frames {
    fn frame(&mut self, frame: &Value, draft: &mut Draft) -> Result<(), Failure> {
        let answer = &mut draft.answer;
        let response = &frame["response"];
        match text(&frame["type"]) {
            "response.output_text.delta" | "response.refusal.delta" => answer.text += text(&frame["delta"]),
            "response.reasoning_text.delta" | "response.reasoning_summary_text.delta" => {
                answer.reasoning += text(&frame["delta"]);
            }
            "response.reasoning_summary_part.added" if !answer.reasoning.is_empty() => {
                answer.reasoning += "\n\n"
            }
            "response.output_item.added" if frame["item"]["type"] == "message" && !answer.text.is_empty() => {
                answer.text += "\n\n";
            }
            "response.output_item.done" => {
                draft.hold(&frame["item"]);
                self.items.push(frame["item"].clone());
            }
            "response.failed" => return Err(Failure::in_stream(&response["error"])),
            kind @ ("response.completed" | "response.incomplete") => {
                if self.items.len() < list(&response["output"]).len() {
                    self.items = list(&response["output"]).to_vec();
                }
                let usage = &response["usage"];
                answer.usage = Usage {
                    input_tokens: count(&usage["input_tokens"]),
                    output_tokens: count(&usage["output_tokens"]),
                    cache_read_tokens: count(&usage["input_tokens_details"]["cached_tokens"]),
                    cache_write_tokens: count(&usage["input_tokens_details"]["cache_write_tokens"]),
                    cost_usd: usage["cost"].as_f64(),
                };
                draft.finish = Some(match (kind, text(&response["incomplete_details"]["reason"])) {
                    ("response.completed", _) => Finish::Complete,
                    (_, "content_filter") => Finish::Refused,
                    _ => Finish::Length,
                });
            }
            _ => {}
        }
        Ok(())
    }

    fn end(&mut self, draft: &mut Draft) {
        let mut kept = Vec::new();
        for item in std::mem::take(&mut self.items) {
            // An item's id stays out, since it would name something that the provider was told not to store.
            let fields: &[&str] = match text(&item["type"]) {
                "reasoning" if item["encrypted_content"].is_string() => {
                    &["type", "summary", "encrypted_content"]
                }
                "reasoning" if !list(&item["content"]).is_empty() => &["type", "summary", "content"],
                "message" => &["type", "role", "phase", "content"],
                "function_call" => {
                    let (id, name) = (text(&item["call_id"]).into(), text(&item["name"]).into());
                    draft.answer.calls.push(ToolCall { id, name, arguments: arguments(&item["arguments"]) });
                    &["type"]
                }
                _ => continue,
            };
            let present = fields.iter().filter(|field| !item[**field].is_null());
            kept.push(present.map(|field| (*field, item[*field].clone())).collect());
        }
        // Reasoning that nothing follows is refused.
        while kept.pop_if(|last: &mut Value| last["type"] == "reasoning").is_some() {}
        draft.keep("items", kept);
    }
}
