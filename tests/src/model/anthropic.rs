//! Anthropic's Messages API, with thinking that is signed together with all that came before it.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::{Value, json};

use super::rules::{Verdict, is_plain, refuse};
use super::say::{Frames, halves};
use super::seen::{Reading, Role, Seen, SeenCall, SeenMessage, SeenTool, list, text};
use super::server::Reply;

fn blocks<'a>(message: &'a Value, kind: &'a str) -> impl Iterator<Item = &'a Value> {
    list(&message["content"]).iter().filter(move |block| block["type"] == kind)
}

fn read_message(message: &Value) -> Vec<SeenMessage> {
    if message["role"] == "assistant" {
        let calls = blocks(message, "tool_use")
            .map(|call| SeenCall::read(text(&call["id"]), &call["name"], &call["input"]));
        return vec![SeenMessage {
            calls: calls.collect(),
            ..SeenMessage::read(Role::Assistant, &message["content"])
        }];
    }
    let results = blocks(message, "tool_result")
        .map(|block| SeenMessage::result(text(&block["tool_use_id"]), &block["content"]));
    let rest = SeenMessage::read(Role::User, &message["content"]);
    results.chain((rest != SeenMessage::default()).then_some(rest)).collect()
}

pub(super) fn read(body: &Value) -> Reading {
    Reading {
        system: SeenMessage::read(Role::User, &body["system"]).text,
        tools: list(&body["tools"]).iter().map(|tool| SeenTool::read(tool, "input_schema")).collect(),
        messages: list(&body["messages"]).iter().flat_map(read_message).collect(),
    }
}

/// A digest of what precedes each message, and then of the whole request. Cache marks and thinking do not count.
fn prefixes(seen: &Seen) -> Vec<u64> {
    let mut hasher = DefaultHasher::new();
    (&seen.system, seen.body["tools"].to_string()).hash(&mut hasher);
    let mut digests = vec![hasher.finish()];
    for message in list(&seen.body["messages"]) {
        format!("{:?}", read_message(message)).hash(&mut hasher);
        digests.push(hasher.finish());
    }
    digests
}

fn seal(model: &str, thinking: &str) -> String {
    let mut hasher = DefaultHasher::new();
    (model, thinking).hash(&mut hasher);
    format!("{:x}.", hasher.finish())
}

pub(super) fn check(seen: &Seen) -> Verdict {
    let (body, messages) = (&seen.body, list(&seen.body["messages"]));
    refuse(!seen.headers.contains_key("anthropic-version"), "the anthropic-version header is required")?;
    refuse(!body["max_tokens"].is_u64(), "max_tokens is required")?;
    let is_claude = seen.model.starts_with("claude");
    refuse(is_claude && body.get("temperature").is_some(), "temperature is not supported")?;
    let thinking = &body["thinking"];
    refuse(
        is_claude
            && !thinking.is_null()
            && (thinking["type"] != "adaptive" || thinking.get("budget_tokens").is_some()),
        "thinking must be adaptive",
    )?;
    let is_users = |message: Option<&Value>| message.is_some_and(|message| message["role"] == "user");
    refuse(
        !is_users(messages.first()) || !is_users(messages.last()),
        "the first and last messages must be the user's",
    )?;
    let all_blocks =
        messages.iter().flat_map(|message| list(&message["content"])).chain(list(&body["system"]));
    let marks = all_blocks.chain(list(&body["tools"])).filter(|block| block.get("cache_control").is_some());
    refuse(marks.count() > 4, "at most 4 blocks may have cache_control")?;

    let has_beta =
        seen.headers.get("anthropic-beta").is_some_and(|beta| beta == "thinking-binding-controls-2026-08-01");
    refuse(thinking.get("block_binding").is_some() && !has_beta, "block_binding needs its beta header")?;
    let drops = thinking["block_binding"]["prefix_mismatch_behavior"] == "drop_block";
    for (position, (message, prefix)) in messages.iter().zip(prefixes(seen)).enumerate() {
        let content = list(&message["content"]);
        let is_blank = message["content"] == ""
            || blocks(message, "text").any(|block| text(&block["text"]).trim().is_empty());
        refuse(is_blank || message["content"] == json!([]), "content must not be empty")?;
        let leading_results = content.iter().take_while(|block| block["type"] == "tool_result").count();
        refuse(
            leading_results != blocks(message, "tool_result").count(),
            "tool_result blocks must come first",
        )?;
        if let Some(next) = messages.get(position + 1) {
            let is_short = blocks(next, "tool_result").count() < blocks(message, "tool_use").count();
            refuse(is_short, "unanswered tool calls: all results go in the very next message")?;
        }
        for call in blocks(message, "tool_use") {
            refuse(!is_plain(text(&call["id"])), "illegal tool_use id")?;
            let is_own = Reply::was_made_by(text(&call["id"]), seen);
            refuse(
                is_own && content[0]["type"] != "thinking",
                "the thinking block of a tool_use is missing",
            )?;
        }
        for block in blocks(message, "thinking") {
            let bound_to =
                text(&block["signature"]).strip_prefix(&seal(&seen.model, text(&block["thinking"])));
            refuse(bound_to.is_none(), "Invalid signature in thinking block")?;
            let is_moved = bound_to != Some(&prefix.to_string());
            refuse(is_moved && !drops, "Invalid signature: the block is bound to a different conversation.")?;
        }
    }
    Ok(())
}

pub(super) fn write(reply: &Reply) -> Frames {
    let Reply { say, seen, input_tokens, output_tokens } = reply;
    let start = |index: usize, block: Value| json!({ "type": "content_block_start", "index": index, "content_block": block });
    let delta =
        |index: usize, delta: Value| json!({ "type": "content_block_delta", "index": index, "delta": delta });
    let stop = |index: usize| json!({ "type": "content_block_stop", "index": index });
    let mut frames = Frames::default();
    let usage = json!({ "input_tokens": input_tokens, "output_tokens": 1 });
    frames.push(
        json!({ "type": "message_start", "message": { "role": "assistant", "content": [], "usage": usage } }),
    );
    frames.push(json!({ "type": "ping" }));

    frames.push(start(0, json!({ "type": "thinking", "thinking": "", "signature": "" })));
    frames.reasoning(say, |word| delta(0, json!({ "type": "thinking_delta", "thinking": word })));
    let signature =
        format!("{}{}", seal(&seen.model, &say.reasoning), prefixes(seen).pop().unwrap_or_default());
    frames.push(delta(0, json!({ "type": "signature_delta", "signature": signature })));
    frames.push(stop(0));
    if !say.text.is_empty() {
        frames.push(start(1, json!({ "type": "text", "text": "" })));
        frames.text(say, |word| delta(1, json!({ "type": "text_delta", "text": word })));
        frames.push(stop(1));
    }
    for (position, (name, arguments)) in say.calls.iter().enumerate() {
        let index = position + 1 + usize::from(!say.text.is_empty());
        frames.push(start(
            index,
            json!({ "type": "tool_use", "id": reply.call_id(position), "name": name, "input": {} }),
        ));
        for piece in halves(arguments) {
            frames.push(delta(index, json!({ "type": "input_json_delta", "partial_json": piece })));
        }
        frames.push(stop(index));
    }
    frames.begin_ending();
    let ending = json!({ "stop_reason": reply.reason("max_tokens", "tool_use", "end_turn") });
    frames.push(
        json!({ "type": "message_delta", "delta": ending, "usage": { "output_tokens": output_tokens } }),
    );
    frames.push(json!({ "type": "message_stop" }));
    frames
}
