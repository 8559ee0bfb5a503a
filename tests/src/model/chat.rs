//! Chat Completions, and Ollama's own API, whose requests are nearly the same.

use serde_json::{Value, json};

use super::rules::{Verdict, check_openai_sampling, each_schema, refuse};
use super::say::{Frames, halves};
use super::seen::{Reading, Role, Seen, SeenCall, SeenMessage, SeenTool, list, text};
use super::server::Reply;

pub(super) fn read(body: &Value) -> Reading {
    let tools =
        list(&body["tools"]).iter().map(|tool| SeenTool::read(&tool["function"], "parameters")).collect();
    let mut reading = Reading { tools, ..Reading::default() };
    for message in list(&body["messages"]) {
        let content = &message["content"];
        match text(&message["role"]) {
            "system" | "developer" => reading.system += &SeenMessage::read(Role::User, content).text,
            "tool" => reading.messages.push(SeenMessage::result(text(&message["tool_call_id"]), content)),
            "assistant" => {
                let calls = list(&message["tool_calls"]).iter().map(|call| {
                    SeenCall::read(
                        text(&call["id"]),
                        &call["function"]["name"],
                        &call["function"]["arguments"],
                    )
                });
                reading.messages.push(SeenMessage {
                    calls: calls.collect(),
                    ..SeenMessage::read(Role::Assistant, content)
                });
            }
            _ => {
                let mut user = SeenMessage::read(Role::User, content);
                user.images += list(&message["images"]).len();
                reading.messages.push(user);
            }
        }
    }
    reading
}

pub(super) fn check(seen: &Seen) -> Verdict {
    let (body, has_tools) = (&seen.body, !seen.tools.is_empty());
    let is = |family: &str| seen.model.starts_with(family);
    let any_assistant = |fault: fn(&Value) -> bool| {
        list(&body["messages"]).iter().any(|message| message["role"] == "assistant" && fault(message))
    };
    refuse(body["tools"] == json!([]), "tools must not be empty")?;
    refuse(
        seen.messages.iter().any(|message| message.role == Role::Tool && message.images > 0),
        "image in a tool message",
    )?;
    refuse(
        any_assistant(|message| message["content"].is_null() && list(&message["tool_calls"]).is_empty()),
        "an assistant message needs content or tool_calls",
    )?;
    if (is("deepseek") || is("kimi")) && has_tools && body["thinking"]["type"] != "disabled" {
        let lacks_reasoning = any_assistant(|message| !message["reasoning_content"].is_string());
        refuse(
            lacks_reasoning,
            "The reasoning_content in the thinking mode must be passed back to the API.",
        )?;
        refuse(
            body["tool_choice"] == "required" || body["tool_choice"].is_object(),
            "tool_choice cannot be forced",
        )?;
    }
    if is("gpt-") {
        refuse(
            any_assistant(|message| message.get("reasoning_content").is_some()),
            "unknown field reasoning_content",
        )?;
        let thinks = (is("gpt-5.6") || is("gpt-6")) && body["reasoning_effort"] != "none";
        refuse(
            has_tools && thinks,
            "Function tools with reasoning_effort are not supported in /v1/chat/completions.",
        )?;
        check_openai_sampling(seen)?;
    }
    if is("kimi") {
        refuse(any_assistant(|message| message["content"] == ""), "text content is empty")?;
        refuse(body.get("temperature").is_some(), "invalid temperature")?;
        let is_typed = |node: &Value| {
            refuse(node.get("type").is_some() == node.get("anyOf").is_some(), "need type or anyOf")
        };
        seen.tools.iter().try_for_each(|tool| each_schema(&tool.schema, &is_typed))?;
    }
    refuse(
        is("qwen") && seen.tool_names.iter().any(|name| name == "search"),
        "a tool may not be named search",
    )
}

pub(super) fn write(reply: &Reply) -> Frames {
    let Reply { say, seen, input_tokens, output_tokens } = reply;
    let chunk = |delta: Value| json!({ "choices": [{ "index": 0, "delta": delta, "finish_reason": null }] });
    let mut frames = Frames::default();
    frames.push(chunk(json!({ "role": "assistant", "content": null })));
    if !seen.model.starts_with("gpt-") {
        frames.reasoning(say, |word| chunk(json!({ "reasoning_content": word, "content": null })));
    }
    frames.text(say, |word| chunk(json!({ "content": word })));
    for (index, (name, arguments)) in say.calls.iter().enumerate() {
        let [first, second] = halves(arguments);
        let (id, function) = (reply.call_id(index), json!({ "name": name, "arguments": first }));
        frames.push(chunk(
            json!({ "tool_calls": [{ "index": index, "id": id, "type": "function", "function": function }] }),
        ));
        frames
            .push(chunk(json!({ "tool_calls": [{ "index": index, "function": { "arguments": second } }] })));
    }
    frames.begin_ending();
    let reason = reply.reason("length", "tool_calls", "stop");
    frames.push(json!({ "choices": [{ "index": 0, "delta": {}, "finish_reason": reason }] }));
    if seen.body["stream_options"]["include_usage"] == true {
        frames.push(json!({ "choices": [], "usage": { "prompt_tokens": input_tokens, "completion_tokens": output_tokens } }));
    }
    frames.list.push("data: [DONE]\n\n".into());
    frames
}

pub(super) fn write_ollama(reply: &Reply) -> Frames {
    let line = |message: Value| json!({ "message": message, "done": false });
    let mut frames = Frames { as_lines: true, ..Frames::default() };
    frames.reasoning(reply.say, |word| line(json!({ "content": "", "thinking": word })));
    frames.text(reply.say, |word| line(json!({ "content": word })));
    for (name, arguments) in reply.parsed_calls() {
        frames
            .push(line(json!({ "tool_calls": [{ "function": { "name": name, "arguments": arguments } }] })));
    }
    frames.begin_ending();
    frames.push(json!({
        "done": true,
        "done_reason": reply.reason("length", "stop", "stop"),
        "prompt_eval_count": reply.input_tokens,
        "eval_count": reply.output_tokens,
    }));
    frames
}
