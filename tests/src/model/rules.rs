//! What every provider refuses.

use std::collections::HashSet;

use serde_json::Value;

use super::seen::{Api, Role, Seen, SeenTool, list, text};

/// The reason for a 400.
pub(super) type Verdict = Result<(), String>;

pub(super) fn require(holds: bool, reason: impl FnOnce() -> String) -> Verdict {
    if holds { Ok(()) } else { Err(reason()) }
}

pub(super) fn refuse(is_fault: bool, reason: &str) -> Verdict {
    require(!is_fault, || reason.to_owned())
}

pub(super) fn check(seen: &Seen) -> Verdict {
    let limit = if seen.api == Api::Gemini { 512 } else { 128 };
    require(seen.tools.len() <= limit, || format!("too many tools: at most {limit}"))?;
    let mut names = HashSet::new();
    for tool in &seen.tools {
        check_name(&tool.name)?;
        require(names.insert(&tool.name), || format!("tool names must be unique: {}", tool.name))?;
        check_schema(tool).map_err(|fault| format!("invalid schema for {}: {fault}", tool.name))?;
    }
    refuse(seen.messages.is_empty(), "there must be at least one message")?;
    refuse(seen.images() > 0 && is_text_only(&seen.model), "this model does not support image input")?;
    check_pairs(seen)
}

fn is_text_only(model: &str) -> bool {
    model == "deepseek-v4-pro" || model.ends_with("text")
}

pub(super) fn is_plain(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
}

fn check_name(name: &str) -> Verdict {
    let starts_well = name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_');
    require(starts_well && is_plain(name) && name.len() <= 64, || format!("illegal tool name: {name}"))
}

fn check_schema(tool: &SeenTool) -> Verdict {
    refuse(tool.schema["type"] != "object", "the root must have type object")?;
    for keyword in ["anyOf", "oneOf", "allOf", "enum", "not"] {
        require(tool.schema.get(keyword).is_none(), || format!("{keyword} at the top level"))?;
    }
    each_schema(&tool.schema, &|node| {
        refuse(!node.is_object(), "a schema must be an object")?;
        refuse(node["type"] == "array" && node.get("items").is_none(), "an array needs items")?;
        refuse(text(&node["pattern"]).contains("(?"), "look-around in a pattern")?;
        let Some(reference) = node["$ref"].as_str() else { return Ok(()) };
        refuse(node.as_object().is_some_and(|node| node.len() > 1), "$ref has siblings")?;
        refuse(tool.schema.pointer(reference.trim_start_matches('#')).is_none(), "dangling $ref")
    })
}

pub(super) fn each_schema(node: &Value, check: &dyn Fn(&Value) -> Verdict) -> Verdict {
    check(node)?;
    let properties = node["properties"].as_object().into_iter().flat_map(|properties| properties.values());
    properties
        .chain(list(&node["anyOf"]))
        .chain(node.get("items"))
        .try_for_each(|child| each_schema(child, check))
}

fn check_pairs(seen: &Seen) -> Verdict {
    let mut open: Vec<&str> = Vec::new();
    let mut ids = HashSet::new();
    let all_answered =
        |open: &[&str]| require(open.is_empty(), || format!("unanswered tool calls: {open:?}"));
    for message in &seen.messages {
        if message.role == Role::Tool {
            let position = open.iter().position(|id| *id == message.call_id);
            open.remove(
                position.ok_or_else(|| format!("a result answers no open call: {}", message.call_id))?,
            );
            continue;
        }
        all_answered(&open)?;
        for call in &message.calls {
            check_name(&call.name)?;
            require(!call.id.is_empty() && ids.insert(&call.id), || {
                format!("call ids must be unique: {}", call.id)
            })?;
            require(call.arguments.is_object(), || {
                format!("arguments of {} are not a JSON object", call.id)
            })?;
            open.push(&call.id);
        }
    }
    all_answered(&open)
}

/// OpenAI's reasoning models, on either of its APIs.
pub(super) fn check_openai_sampling(seen: &Seen) -> Verdict {
    if !seen.model.starts_with("gpt-5") && !seen.model.starts_with("gpt-6") {
        return Ok(());
    }
    refuse(seen.body.get("max_tokens").is_some(), "max_tokens is not supported with this model")?;
    refuse(seen.body.get("temperature").is_some_and(|value| value != 1.0), "temperature is not supported")
}
