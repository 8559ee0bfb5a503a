//! Gemini's `generateContent`. Its calls have no ids, and only the first of a step is signed.

use serde_json::{Value, json};

use super::rules::{Verdict, refuse};
use super::say::Frames;
use super::seen::{Reading, Role, Seen, SeenCall, SeenMessage, SeenTool, list};
use super::server::Reply;

fn parts<'a>(content: &'a Value, key: &'a str) -> impl Iterator<Item = &'a Value> {
    list(&content["parts"]).iter().filter_map(move |part| part.get(key))
}

pub(super) fn read(body: &Value) -> Reading {
    // Without an id, a result belongs to the call of that name and position in the turn before.
    let id = |part: &Value, turn: usize, position: usize| {
        part["id"].as_str().map_or_else(|| format!("{}#{turn}#{position}", part["name"]), str::to_owned)
    };
    let mut messages = Vec::new();
    for (turn, content) in list(&body["contents"]).iter().enumerate() {
        if content["role"] == "model" {
            let calls = parts(content, "functionCall").enumerate().map(|(position, call)| {
                SeenCall::read(&id(call, turn + 1, position), &call["name"], &call["args"])
            });
            messages.push(SeenMessage {
                calls: calls.collect(),
                ..SeenMessage::read(Role::Assistant, &content["parts"])
            });
            continue;
        }
        for (position, result) in parts(content, "functionResponse").enumerate() {
            let output = ["output", "error", "content"].iter().find_map(|key| result["response"].get(key));
            messages.push(SeenMessage::result(&id(result, turn, position), output.unwrap_or(&Value::Null)));
        }
        let rest = SeenMessage::read(Role::User, &content["parts"]);
        messages.extend((rest != SeenMessage::default()).then_some(rest));
    }
    let declarations = list(&body["tools"]).iter().flat_map(|tool| list(&tool["functionDeclarations"]));
    Reading {
        system: SeenMessage::read(Role::User, &body["systemInstruction"]["parts"]).text,
        tools: declarations.map(|tool| SeenTool::read(tool, "parametersJsonSchema")).collect(),
        messages,
    }
}

fn signature(model: &str) -> String {
    format!("signed-by-{model}")
}

pub(super) fn check(seen: &Seen) -> Verdict {
    refuse(seen.tools.iter().any(|tool| tool.schema.get("$schema").is_some()), "Unknown name $schema")?;
    for content in list(&seen.body["contents"]) {
        refuse(list(&content["parts"]).is_empty(), "parts must not be empty")?;
        refuse(
            parts(content, "functionResponse").any(|result| !result["response"].is_object()),
            "response must be an object",
        )?;
        let first_call = list(&content["parts"]).iter().find(|part| part.get("functionCall").is_some());
        refuse(
            first_call.is_some_and(|part| part.get("thoughtSignature").is_none()),
            "Function call is missing a thought_signature.",
        )?;
        let is_valid =
            |found: &Value| *found == signature(&seen.model) || found == "skip_thought_signature_validator";
        refuse(!parts(content, "thoughtSignature").all(is_valid), "Corrupted thought signature.")?;
    }
    Ok(())
}

pub(super) fn write(reply: &Reply) -> Frames {
    let Reply { say, seen, input_tokens, output_tokens } = reply;
    let chunk = |part: Value| json!({ "candidates": [{ "content": { "role": "model", "parts": [part] } }] });
    let mut frames = Frames::default();
    frames.reasoning(say, |word| chunk(json!({ "text": word, "thought": true })));
    frames.text(say, |word| chunk(json!({ "text": word })));
    let mut signature = Some(signature(&seen.model));
    let mut signed = |mut part: Value| {
        if let Some(signature) = signature.take() {
            part["thoughtSignature"] = signature.into();
        }
        chunk(part)
    };
    for (name, arguments) in reply.parsed_calls() {
        frames.push(signed(json!({ "functionCall": { "name": name, "args": arguments } })));
    }
    frames.begin_ending();
    let mut last = signed(json!({ "text": "" }));
    last["candidates"][0]["finishReason"] = reply.reason("MAX_TOKENS", "STOP", "STOP").into();
    last["usageMetadata"] =
        json!({ "promptTokenCount": input_tokens, "candidatesTokenCount": output_tokens });
    frames.push(last);
    frames
}
