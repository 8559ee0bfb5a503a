//! Anthropic's Messages API, through genai. Results go as blocks of our own, since its have no images or `is_error`.

use berth_protocol::ReasoningEffort;
use genai::adapter::AdapterKind;
use genai::chat::{self, CacheControl, ChatMessage, ChatOptions, ChatRequest, ChatStreamEvent, ContentPart};
use serde_json::{Value, json};

use super::{Draft, Outgoing, Reader, Request, genai_parts, list, object, text};
use crate::failure::Failure;
use crate::history::{Entry, Exchange, Step};

const BINDING_CONTROLS: &str = "thinking-binding-controls-2026-08-01";

pub(super) fn request(outgoing: &Outgoing) -> Request {
    let mut messages = Vec::new();
    let mut last_asked = None;
    for entry in outgoing.history {
        match entry {
            Entry::User(content) => messages.push(ChatMessage::user(genai_parts(content))),
            Entry::Step(step) => {
                last_asked = messages.len().checked_sub(1);
                messages.push(assistant(step));
                if !step.calls.is_empty() {
                    messages.push(ChatMessage::tool(step.calls.iter().map(result).collect::<Vec<_>>()));
                }
            }
        }
    }
    // The end of the previous request is marked too, because the cache looks back only 20 blocks from a mark.
    for position in [last_asked, messages.len().checked_sub(1)].into_iter().flatten() {
        messages[position].options = Some(CacheControl::Ephemeral.into());
    }

    let effort = outgoing.effort().map(|effort| match effort {
        ReasoningEffort::Off => chat::ReasoningEffort::Zero,
        ReasoningEffort::Low => chat::ReasoningEffort::Low,
        ReasoningEffort::Medium => chat::ReasoningEffort::Medium,
        ReasoningEffort::High => chat::ReasoningEffort::High,
        ReasoningEffort::Max => chat::ReasoningEffort::Max,
    });
    let options = ChatOptions { reasoning_effort: effort, ..ChatOptions::default() }
        .with_capture_reasoning_content(true);
    let mut genai = outgoing.genai(AdapterKind::Anthropic, ChatRequest::new(messages), options);
    // Only as a message can the system prompt be marked, which lets conversations share it in the cache.
    if let Some(system) = genai.chat.system.take() {
        genai.chat.messages.push(ChatMessage::system(system).with_options(CacheControl::Ephemeral));
    }

    let is_shown = outgoing.quirks.always_thinks && outgoing.tuning.is_some();
    let thinking = (is_shown || outgoing.unbound).then(|| {
        object([
            ("type", "adaptive".into()),
            ("display", is_shown.then_some("summarized").into()),
            (
                "block_binding",
                outgoing.unbound.then(|| json!({ "prefix_mismatch_behavior": "drop_block" })).into(),
            ),
        ])
    });
    Request {
        url: outgoing.endpoint.url("messages"),
        headers: outgoing
            .unbound
            .then(|| ("anthropic-beta", BINDING_CONTROLS.to_owned()))
            .into_iter()
            .collect(),
        body: object([("thinking", thinking.into())]),
        genai: Some(genai),
        reader: Box::new(Events),
    }
}

fn assistant(step: &Step) -> ChatMessage {
    let thinking =
        list(&step.replay["thinking"]).iter().map(|block| ContentPart::from_custom(block.clone(), None));
    let text = (!step.text.is_empty()).then(|| ContentPart::Text(step.text.to_owned()));
    let calls = step.calls.iter().map(|call| ContentPart::ToolCall(call.into()));
    ChatMessage::assistant(thinking.chain(text).chain(calls).collect::<Vec<_>>())
}

fn result(call: &Exchange) -> ContentPart {
    let images = call.result.images.iter().map(|image| {
        json!({ "type": "image", "source": { "type": "base64", "media_type": image.media_type, "data": image.data } })
    });
    let block = object([
        ("type", "tool_result".into()),
        ("tool_use_id", call.id.as_ref().into()),
        (
            "content",
            [json!({ "type": "text", "text": call.result.text })].into_iter().chain(images).collect(),
        ),
        ("is_error", call.is_error.then_some(true).into()),
    ]);
    ContentPart::from_custom(block.into(), None)
}

struct Events;

impl Reader for Events {
    fn frame(&mut self, frame: &Value, draft: &mut Draft) -> Result<(), Failure> {
        if let Some(block) = frame.get("content_block") {
            draft.hold(block);
        }
        draft.held += text(&frame["delta"]["partial_json"]).len() + text(&frame["delta"]["signature"]).len();
        Ok(())
    }

    fn event(&mut self, event: ChatStreamEvent, draft: &mut Draft) -> Result<(), Failure> {
        draft.take(&event);
        let ChatStreamEvent::End(end) = event else { return Ok(()) };
        let mut thinking: Vec<Value> = Vec::new();
        for part in end.captured_content.into_iter().flatten() {
            match (part, thinking.last_mut()) {
                (ContentPart::ThoughtSignature(signature), _) => {
                    thinking.push(json!({ "type": "thinking", "thinking": "", "signature": signature }));
                }
                (ContentPart::ReasoningContent(text), Some(signed)) => signed["thinking"] = text.into(),
                (ContentPart::Custom(redacted), _) => thinking.push(redacted.data),
                (ContentPart::ToolCall(call), _) => draft.answer.calls.push((&call).into()),
                _ => {}
            }
        }
        draft.keep("thinking", thinking);
        draft.finish_for(end.captured_stop_reason.as_ref().map_or("end_turn", |reason| reason.raw()))
    }
}
