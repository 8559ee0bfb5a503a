//! Gemini's `generateContent`, through genai.

use berth_protocol::ReasoningEffort;
use genai::adapter::AdapterKind;
use genai::chat::{self, ChatMessage, ChatOptions, ChatRequest, ChatStreamEvent, ContentPart, ToolResponse};
use serde_json::{Value, json};

use super::{Draft, NO_SIGNATURE, OWN_ID_PREFIX, Outgoing, Reader, Request, genai_parts, list, object, text};
use crate::failure::Failure;
use crate::history::{Entry, Exchange, Step};
use crate::{Finish, ToolCall};

/// genai makes up an id of this form for a call that has none, and keeps such ids off the wire.
const UNSENT_ID_PREFIX: &str = "call#";

pub(super) fn request(outgoing: &Outgoing) -> Request {
    let mut messages = Vec::new();
    for entry in outgoing.history {
        match entry {
            Entry::User(content) => messages.push(ChatMessage::user(genai_parts(content))),
            Entry::Step(step) => {
                messages.push(model_turn(step, outgoing.quirks.signs_calls));
                if !step.calls.is_empty() {
                    messages.push(ChatMessage::tool(step.calls.iter().map(result).collect::<Vec<_>>()));
                }
                messages.extend(step.result_images().map(|images| ChatMessage::user(genai_parts(&images))));
            }
        }
    }
    let model = outgoing.model.strip_prefix("models/").unwrap_or(outgoing.model);
    let mut url = outgoing.endpoint.url(&format!("models/{model}:streamGenerateContent"));
    url.query_pairs_mut().append_pair("alt", "sse");
    Request {
        url,
        headers: Vec::new(),
        body: object([("generationConfig", generation_config(outgoing))]),
        genai: Some(outgoing.genai(AdapterKind::Gemini, ChatRequest::new(messages), ChatOptions::default())),
        reader: Box::new(Events::default()),
    }
}

/// Written here, because genai would give a budget to the newest models, which take a level.
fn generation_config(outgoing: &Outgoing) -> Value {
    let Some(tuning) = outgoing.tuning else { return Value::Null };
    let (level, budget) = match tuning.effort {
        None => (None, None),
        Some(ReasoningEffort::Off) => (Some("LOW"), Some(0)),
        Some(ReasoningEffort::Low) => (Some("LOW"), Some(1024)),
        Some(ReasoningEffort::Medium) => (Some("MEDIUM"), Some(8192)),
        Some(ReasoningEffort::High | ReasoningEffort::Max) => (Some("HIGH"), Some(24576)),
    };
    let thinking = object([
        ("includeThoughts", (tuning.effort != Some(ReasoningEffort::Off)).into()),
        if outgoing.quirks.always_thinks {
            ("thinkingLevel", level.into())
        } else {
            ("thinkingBudget", budget.into())
        },
    ]);
    object([("temperature", tuning.temperature.into()), ("thinkingConfig", thinking.into())]).into()
}

fn model_turn(step: &Step, signs_calls: bool) -> ChatMessage {
    let mut parts = Vec::new();
    if !step.text.is_empty() {
        parts.extend(
            step.replay["text_signature"].as_str().map(|text| ContentPart::ThoughtSignature(text.into())),
        );
        parts.push(ContentPart::Text(step.text.to_owned()));
    }
    for (position, call) in step.calls.iter().enumerate() {
        let placeholder = (signs_calls && position == 0).then_some(NO_SIGNATURE);
        let signature = step.replay["call_signatures"][position].as_str().or(placeholder);
        parts.push(ContentPart::ToolCall(chat::ToolCall {
            call_id: call_id(call),
            thought_signatures: signature.map(|signature| vec![signature.to_owned()]),
            ..call.into()
        }));
    }
    ChatMessage::assistant(parts)
}

fn result(call: &Exchange) -> ContentPart {
    ToolResponse::new(call_id(call), call.result.text.as_ref()).with_fn_name(call.name.as_ref()).into()
}

fn call_id(call: &Exchange) -> String {
    if call.id.starts_with(OWN_ID_PREFIX) {
        format!("{UNSENT_ID_PREFIX}{}#0", call.name)
    } else {
        call.id.to_string()
    }
}

#[derive(Default)]
struct Events {
    signatures: Vec<String>,
    call_signatures: Vec<Value>,
}

impl Reader for Events {
    fn frame(&mut self, frame: &Value, draft: &mut Draft) -> Result<(), Failure> {
        for part in list(&frame["candidates"][0]["content"]["parts"]) {
            if part.get("functionCall").or(part.get("thoughtSignature")).is_some() {
                draft.hold(part);
            }
            // genai keeps only the last thought of a frame.
            if part["thought"] == true {
                draft.answer.reasoning += text(&part["text"]);
            }
        }
        if frame["promptFeedback"]["blockReason"].is_string() {
            draft.finish = Some(Finish::Refused);
        }
        Ok(())
    }

    fn event(&mut self, event: ChatStreamEvent, draft: &mut Draft) -> Result<(), Failure> {
        if !matches!(event, ChatStreamEvent::ReasoningChunk(_)) {
            draft.take(&event);
        }
        match event {
            ChatStreamEvent::ThoughtSignatureChunk(chunk) => self.signatures.push(chunk.content),
            ChatStreamEvent::ToolCallChunk(chunk) => {
                let mut call = ToolCall::from(&chunk.tool_call);
                if call.id.starts_with(UNSENT_ID_PREFIX) {
                    call.id.clear();
                }
                draft.answer.calls.push(call);
                self.call_signatures
                    .push(chunk.tool_call.thought_signatures.into_iter().flatten().next().into());
            }
            ChatStreamEvent::End(end) => {
                return end.captured_stop_reason.map_or(Ok(()), |reason| draft.finish_for(reason.raw()));
            }
            _ => {}
        }
        Ok(())
    }

    fn end(&mut self, draft: &mut Draft) {
        let Self { signatures, call_signatures } = std::mem::take(self);
        if let Some(signature) =
            signatures.iter().rfind(|signature| !call_signatures.contains(&json!(signature)))
        {
            draft.answer.replay["text_signature"] = signature.as_str().into();
        }
        draft.keep("call_signatures", call_signatures);
    }
}
