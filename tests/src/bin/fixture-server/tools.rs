//! The tools.

use std::time::Duration;

use serde_json::{Map, Value, json};

use crate::protocol::{Out, Outcome, Server, error};

/// Name, whether it is read-only, arguments with their types, and description.
const STANDARD: [(&str, bool, &str, &str); 12] = [
    ("add_tool", false, "name:string", "Adds a tool that echoes, and announces the change"),
    ("ask", true, "", "On 2026-07-28, asks for a name with a form and returns the answer"),
    ("count", false, "", "Returns how many times this process has counted"),
    ("crash", false, "", "Exits with code 3 before answering"),
    ("echo", true, "text:string", "Returns the text"),
    ("env", true, "name:string", "Returns the value of an environment variable"),
    ("fail", true, "text:string rpc:boolean", "Returns the text as a tool error, or as a protocol error"),
    ("huge", true, "bytes:integer", "Returns this many bytes of text"),
    ("raw", true, "text:string", "Returns the text, unchecked, as the whole JSON result"),
    ("sleep", true, "ms:integer steps:integer", "Waits, reporting progress this many times"),
    ("wait", true, "path:string", "Waits until the file exists"),
    ("write", false, "path:string text:string", "Writes the text to a file"),
];

pub fn help() -> String {
    let line = |(name, read_only, arguments, about): &(&str, bool, &str, &str)| {
        format!("\n  {name}({arguments})  {about}{}", if *read_only { "" } else { " (not read-only)" })
    };
    format!("Standard tools:{}", STANDARD.iter().map(line).collect::<String>())
}

pub fn list(server: &Server) -> Vec<Value> {
    let describe = |name: &str, read_only: bool, arguments: &str, about: &str| {
        let properties: Map<_, _> = arguments
            .split(' ')
            .filter_map(|argument| argument.split_once(':'))
            .map(|(name, kind)| (name.to_owned(), json!({ "type": kind })))
            .collect();
        let hint = if server.options.string_hints { json!(read_only.to_string()) } else { json!(read_only) };
        json!({
            "name": name, "description": about, "annotations": { "readOnlyHint": hint },
            "inputSchema": { "type": "object", "properties": properties },
        })
    };
    let echo = |name: &str| describe(name, true, "text:string", "Returns the text");
    let mut tools: Vec<Value> = match (&server.options.tools_file, server.options.tools) {
        (Some(file), _) => {
            serde_json::from_slice(&std::fs::read(file).expect("read the tools")).expect("an array")
        }
        (_, Some(count)) => (0..count).map(|number| echo(&format!("tool_{number}"))).collect(),
        _ => STANDARD.iter().map(|tool| describe(tool.0, tool.1, tool.2, tool.3)).collect(),
    };
    tools.extend(server.added_tools.lock().iter().map(|name| echo(name)));
    tools
}

fn text(text: impl ToString) -> Value {
    json!({ "content": [{ "type": "text", "text": text.to_string() }] })
}

pub async fn call(server: &Server, params: &Value, out: &Out) -> Outcome {
    let string = |name: &str| params["arguments"][name].as_str().unwrap_or_default();
    let number = |name: &str| params["arguments"][name].as_u64().unwrap_or_default();
    eprint!(
        "{}",
        "[debug] a line of the kind that a chatty server prints\n".repeat(server.options.log_lines)
    );
    Ok(match params["name"].as_str().unwrap_or_default() {
        "add_tool" => {
            server.added_tools.lock().push(string("name").to_owned());
            server.tools_changed(out);
            text("added")
        }
        "ask" if params["requestState"] == "asked" => text(&params["inputResponses"]["who"]),
        "ask" => json!({
            "resultType": "input_required", "requestState": "asked",
            "inputRequests": { "who": { "method": "elicitation/create", "params": {
                "message": "Who?",
                "requestedSchema": { "type": "object", "properties": { "name": { "type": "string", "default": "Ada" } } },
            } } },
        }),
        "count" => {
            static COUNT: std::sync::atomic::AtomicU32 = std::sync::atomic::AtomicU32::new(1);
            text(COUNT.fetch_add(1, std::sync::atomic::Ordering::Relaxed))
        }
        "crash" => {
            eprintln!("the fixture crashed");
            std::process::exit(3)
        }
        "env" => text(std::env::var(string("name")).unwrap_or_default()),
        "fail" if params["arguments"]["rpc"] == true => return Err(error(-32000, string("text"))),
        "fail" => json!({ "isError": true, "content": text(string("text"))["content"] }),
        "huge" => text("x".repeat(number("bytes") as usize)),
        "sleep" => {
            let steps = number("steps");
            for step in 1..=steps.max(1) {
                tokio::time::sleep(Duration::from_millis(number("ms") / steps.max(1))).await;
                if steps > 0 {
                    let token = &params["_meta"]["progressToken"];
                    let message = format!("step {step}");
                    let progress = json!({ "progressToken": token, "progress": step, "total": steps, "message": message });
                    server.notify(out, "notifications/progress", progress);
                }
            }
            text("slept")
        }
        "wait" => {
            while !std::path::Path::new(string("path")).exists() {
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
            text("found")
        }
        "write" => {
            std::fs::write(string("path"), string("text"))
                .map_err(|cause| error(-32000, &cause.to_string()))?;
            text("written")
        }
        _ => text(string("text")),
    })
}
