//! Chat Completions, as OpenAI and most other vendors speak it.
//!
//! genai sends an empty `content` beside calls, which Kimi refuses, asks for `qwen4` in place of `qwen4-max`,
//! and drops a streamed call that has no `index`.

use berth_protocol::{ReasoningEffort, Usage};
use serde_json::{Map, Value, json};

use super::calls::Assembler;
use super::{
    Draft, NO_SIGNATURE, Outgoing, Reader, Request, arguments, count, effort_word, list, object, text,
};
use crate::failure::Failure;
use crate::history::{Content, Entry, Step};
use crate::quirks::{Quirks, Thinking};

pub(super) fn request(outgoing: &Outgoing) -> Request {
    let mut messages: Vec<Value> =
        outgoing.system().map(|system| json!({ "role": "system", "content": system })).into_iter().collect();
    for entry in outgoing.history {
        match entry {
            Entry::User(content) => messages.push(user(content)),
            Entry::Step(step) => {
                messages.push(assistant(step, outgoing.quirks));
                let results = step.calls.iter();
                messages.extend(results.map(
                    |call| json!({ "role": "tool", "tool_call_id": call.id, "content": call.result.text }),
                ));
                messages.extend(step.result_images().as_ref().map(user));
            }
        }
    }
    let mut body = object([
        ("messages", messages.into()),
        ("stream", true.into()),
        ("stream_options", json!({ "include_usage": true })),
        ("temperature", outgoing.temperature().into()),
        ("cache_control", outgoing.quirks.cache_on_request.then(|| json!({ "type": "ephemeral" })).into()),
    ]);
    body.extend(thinking(outgoing));
    Request {
        url: outgoing.endpoint.url("chat/completions"),
        headers: Vec::new(),
        body,
        genai: None,
        reader: Box::new(Frames::default()),
    }
}

fn thinking(outgoing: &Outgoing) -> Map<String, Value> {
    let effort = outgoing.effort();
    let is_on = effort != Some(ReasoningEffort::Off);
    let switch = if is_on { "enabled" } else { "disabled" };
    match (outgoing.quirks.thinking, effort) {
        _ if outgoing.quirks.tools_exclude_reasoning && outgoing.tools.is_some() => {
            object([("reasoning_effort", "none".into())])
        }
        (Thinking::Glm, _) => object([
            ("thinking", json!({ "type": switch, "clear_thinking": false })),
            ("tool_stream", outgoing.tools.map(|_| true).into()),
        ]),
        (Thinking::Fixed, _) | (_, None) => Map::new(),
        (Thinking::Effort, Some(effort)) => object([("reasoning_effort", effort_word(effort).into())]),
        (Thinking::OpenRouter, Some(effort)) => {
            object([("reasoning", json!({ "effort": effort_word(effort) }))])
        }
        (Thinking::Qwen, _) => object([("enable_thinking", is_on.into())]),
        (Thinking::DeepSeek, Some(effort)) => {
            let level = match effort {
                ReasoningEffort::Off => None,
                ReasoningEffort::Low => Some("low"),
                ReasoningEffort::Medium | ReasoningEffort::High => Some("high"),
                ReasoningEffort::Max => Some("max"),
            };
            object([("thinking", json!({ "type": switch })), ("reasoning_effort", level.into())])
        }
    }
}

fn user(content: &Content) -> Value {
    if content.images.is_empty() {
        return json!({ "role": "user", "content": content.text });
    }
    let images = content
        .images
        .iter()
        .map(|image| json!({ "type": "image_url", "image_url": { "url": image.url() } }));
    let parts = [json!({ "type": "text", "text": content.text })].into_iter().chain(images);
    object([("role", "user".into()), ("content", parts.collect())]).into()
}

fn assistant(step: &Step, quirks: &Quirks) -> Value {
    let calls = step.calls.iter().enumerate().map(|(position, call)| {
        let extra = match &step.replay["extra_content"][position] {
            Value::Null if quirks.signs_calls && position == 0 => {
                json!({ "google": { "thought_signature": NO_SIGNATURE } })
            }
            extra => extra.clone(),
        };
        object([
            ("id", call.id.as_ref().into()),
            ("type", "function".into()),
            ("function", json!({ "name": call.name, "arguments": call.arguments })),
            ("extra_content", extra),
        ])
    });
    // A server that never sent this field may refuse it.
    let returns_reasoning = quirks.wants_reasoning_back || step.replay["reasoning_content"] == true;
    object([
        ("role", "assistant".into()),
        ("content", (!step.text.is_empty()).then_some(step.text).into()),
        ("reasoning_content", returns_reasoning.then_some(step.reasoning).into()),
        ("reasoning_details", step.replay["reasoning_details"].clone()),
        ("tool_calls", (!step.calls.is_empty()).then(|| calls.collect::<Value>()).into()),
    ])
    .into()
}

#[derive(Default)]
struct Frames {
    assembler: Assembler,
    /// OpenRouter's signed reasoning.
    details: Vec<Value>,
}

impl Reader for Frames {
    fn frame(&mut self, frame: &Value, draft: &mut Draft) -> Result<(), Failure> {
        let choice = &frame["choices"][0];
        if !choice["error"].is_null() {
            return Err(Failure::in_stream(&choice["error"]));
        }
        // A server that cannot stream sends its whole message as one frame.
        let delta = choice.get("delta").unwrap_or(&choice["message"]);
        let answer = &mut draft.answer;
        answer.text += text(&delta["content"]);
        answer.text += text(&delta["refusal"]);
        // Mistral sends content as a list of parts.
        for part in list(&delta["content"]) {
            answer.text += text(&part["text"]);
            answer.reasoning.extend(list(&part["thinking"]).iter().map(|thought| text(&thought["text"])));
        }
        match text(&delta["reasoning_content"]) {
            "" => answer.reasoning += text(&delta["reasoning"]),
            reasoning => {
                answer.reasoning += reasoning;
                answer.replay["reasoning_content"] = true.into();
            }
        }
        for detail in list(&delta["reasoning_details"]) {
            self.add_detail(detail, draft);
        }
        for fragment in list(&delta["tool_calls"]) {
            let calls = self.assembler.calls.len();
            self.assembler.add(fragment);
            if self.assembler.calls.len() > calls {
                draft.hold(fragment);
            } else {
                draft.held += arguments(&fragment["function"]["arguments"]).len();
            }
        }
        if let Some(usage) =
            [&frame["usage"], &choice["usage"]].into_iter().find(|usage| count(&usage["prompt_tokens"]) > 0)
        {
            draft.answer.usage = read_usage(usage);
        }
        match text(&choice["finish_reason"]) {
            "" => Ok(()),
            reason => draft.finish_for(reason),
        }
    }

    fn end(&mut self, draft: &mut Draft) {
        let Self { assembler, details } = std::mem::take(self);
        draft.answer.calls = assembler.calls;
        draft.keep("extra_content", assembler.extras);
        draft.keep("reasoning_details", details);
    }
}

impl Frames {
    fn add_detail(&mut self, detail: &Value, draft: &mut Draft) {
        let Some(fields) = detail.as_object() else { return };
        let goes_on = |last: &&mut Value| {
            last["index"] == detail["index"] && last["type"] == detail["type"] && detail["data"].is_null()
        };
        let Some(last) = self.details.last_mut().filter(goes_on) else {
            draft.hold(detail);
            return self.details.push(detail.clone());
        };
        draft.held += text(&detail["text"]).len() + text(&detail["summary"]).len();
        for (key, value) in fields.iter().filter(|(_, value)| !value.is_null() && *value != "") {
            match (key.as_str(), &mut last[key]) {
                ("text" | "summary", Value::String(so_far)) => *so_far += text(value),
                (_, field) => *field = value.clone(),
            }
        }
    }
}

fn read_usage(usage: &Value) -> Usage {
    let details = &usage["prompt_tokens_details"];
    let cached = [&details["cached_tokens"], &usage["prompt_cache_hit_tokens"], &usage["cached_tokens"]];
    Usage {
        input_tokens: count(&usage["prompt_tokens"]),
        output_tokens: count(&usage["completion_tokens"]),
        cache_read_tokens: cached.into_iter().map(count).max().unwrap_or_default(),
        cache_write_tokens: count(&details["cache_write_tokens"]),
        cost_usd: usage["cost"].as_f64(),
    }
}
