//! OpenAI's Responses API.

use serde_json::{Value, json};

use super::rules::{Verdict, check_openai_sampling, refuse};
use super::say::{Frames, halves};
use super::seen::{Reading, Role, Seen, SeenCall, SeenMessage, SeenTool, list, text};
use super::server::Reply;

pub(super) fn read(body: &Value) -> Reading {
    let mut messages: Vec<SeenMessage> = Vec::new();
    for item in list(&body["input"]) {
        match (text(&item["type"]), text(&item["role"])) {
            ("reasoning", _) => {}
            ("function_call_output", _) => {
                messages.push(SeenMessage::result(text(&item["call_id"]), &item["output"]))
            }
            ("function_call", _) => {
                let mut step = messages.pop_if(|last| last.role == Role::Assistant).unwrap_or_default();
                step.calls.push(SeenCall::read(text(&item["call_id"]), &item["name"], &item["arguments"]));
                messages.push(SeenMessage { role: Role::Assistant, ..step });
            }
            (_, "assistant") => messages.push(SeenMessage::read(Role::Assistant, &item["content"])),
            _ => messages.push(SeenMessage::read(Role::User, &item["content"])),
        }
    }
    let tools = list(&body["tools"]).iter().flat_map(read_tools).collect();
    Reading { system: text(&body["instructions"]).into(), tools, messages }
}

/// A script knows a tool in a namespace as `namespace.tool`.
fn read_tools(entry: &Value) -> Vec<SeenTool> {
    let read = |tool| SeenTool::read(tool, "parameters");
    if entry["type"] != "namespace" {
        return vec![read(entry)];
    }
    let qualify =
        |tool: SeenTool| SeenTool { name: format!("{}.{}", text(&entry["name"]), tool.name), ..tool };
    list(&entry["tools"]).iter().map(read).map(qualify).collect()
}

fn sealed(model: &str) -> String {
    format!("sealed-by-{model}")
}

pub(super) fn check(seen: &Seen) -> Verdict {
    let mut has_reasoned = false;
    for item in list(&seen.body["input"]) {
        match text(&item["type"]) {
            "reasoning" => {
                refuse(
                    item["encrypted_content"] != sealed(&seen.model),
                    "The encrypted content could not be verified.",
                )?;
                has_reasoned = true;
            }
            "function_call" if Reply::was_made_by(text(&item["call_id"]), seen) => {
                refuse(!has_reasoned, "A function_call was provided without its required reasoning item.")?;
            }
            "function_call_output" => has_reasoned = false,
            _ => {}
        }
    }
    check_openai_sampling(seen)
}

pub(super) fn write(reply: &Reply) -> Frames {
    let Reply { say, seen, input_tokens, output_tokens } = reply;
    let mut frames = Frames::default();
    let mut output = Vec::new();
    let mut add_item =
        |frames: &mut Frames, added: Value, deltas: &dyn Fn(&mut Frames, usize), done: Value| {
            let index = output.len();
            frames
                .push(json!({ "type": "response.output_item.added", "output_index": index, "item": added }));
            deltas(frames, index);
            frames.push(json!({ "type": "response.output_item.done", "output_index": index, "item": done }));
            output.push(done);
        };
    let delta = |kind: &str, index: usize, piece: &str| json!({ "type": format!("response.{kind}.delta"), "output_index": index, "delta": piece });
    frames
        .push(json!({ "type": "response.created", "response": { "id": "resp_1", "status": "in_progress" } }));
    let summary = json!([{ "type": "summary_text", "text": say.reasoning }]);
    add_item(
        &mut frames,
        json!({ "type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "partial" }),
        &|frames, index| frames.reasoning(say, |word| delta("reasoning_summary_text", index, word)),
        json!({ "type": "reasoning", "id": "rs_1", "summary": summary, "encrypted_content": sealed(&seen.model) }),
    );
    if !say.text.is_empty() {
        let phase = if say.calls.is_empty() { "final_answer" } else { "commentary" };
        let message = |content: Value| json!({ "type": "message", "id": "msg_1", "role": "assistant", "phase": phase, "content": content });
        add_item(
            &mut frames,
            message(json!([])),
            &|frames, index| frames.text(say, |word| delta("output_text", index, word)),
            message(json!([{ "type": "output_text", "text": say.text, "annotations": [] }])),
        );
    }
    for (position, (name, arguments)) in say.calls.iter().enumerate() {
        let call = |arguments: &str| {
            let mut call = json!({ "type": "function_call", "call_id": reply.call_id(position), "name": name, "arguments": arguments });
            if let Some((namespace, name)) = name.split_once('.') {
                (call["namespace"], call["name"]) = (namespace.into(), name.into());
            }
            call
        };
        let deltas = |frames: &mut Frames, index| {
            halves(arguments)
                .iter()
                .for_each(|piece| frames.push(delta("function_call_arguments", index, piece)));
        };
        add_item(&mut frames, call(""), &deltas, call(arguments));
    }
    frames.begin_ending();
    let status = reply.reason("incomplete", "completed", "completed");
    let response = json!({
        "id": "resp_1",
        "model": seen.model,
        "status": status,
        "incomplete_details": say.at_limit.then(|| json!({ "reason": "max_output_tokens" })),
        "output": output,
        "usage": { "input_tokens": input_tokens, "output_tokens": output_tokens, "total_tokens": input_tokens + output_tokens },
    });
    frames.push(json!({ "type": format!("response.{status}"), "response": response }));
    frames
}
