//! The ways to misbehave, whatever carries the messages.

use std::fmt::Display;
use std::io::{self, Write};

use serde_json::{Value, json};

pub struct Out {
    pub sink: Box<dyn Write + Send>,
    /// What goes around a message.
    pub before: &'static str,
    pub after: &'static str,
}

impl Out {
    fn send(&mut self, message: impl Display) -> io::Result<()> {
        self.sink.write_all(format!("{}{message}{}", self.before, self.after).as_bytes())?;
        self.sink.flush()
    }

    fn flood(&mut self, message: impl Display) -> io::Result<()> {
        let many = format!("{}{message}{}", self.before, self.after).repeat(1000);
        loop {
            self.sink.write_all(many.as_bytes())?;
        }
    }

    /// A reply whose structured content is `piece` over and over. The id comes last, as TypeScript's SDK has it.
    fn long_reply(&mut self, id: &Value, [open, piece, close]: [&str; 3], times: usize) -> io::Result<()> {
        write!(self.sink, r#"{}{{"result":{{"structuredContent":{open}"#, self.before)?;
        let many = piece.repeat(1000);
        (0..times / 1000).try_for_each(|_| self.sink.write_all(many.as_bytes()))?;
        write!(self.sink, r#"{close}}},"jsonrpc":"2.0","id":{id}}}{}"#, self.after)?;
        self.sink.flush()
    }
}

pub fn hang() -> ! {
    loop {
        std::thread::park();
    }
}

pub fn answer(vice: &str, request: &Value, out: &mut Out) -> io::Result<()> {
    let (id, Some(method)) = (&request["id"], request["method"].as_str()) else { return Ok(()) };
    let (key, outcome) = match (method, vice) {
        _ if id.is_null() => return Ok(()),
        (_, "mute") => hang(),
        ("initialize", _) => {
            let capabilities = json!({ "tools": {}, "resources": {}, "prompts": {} });
            ("result", json!({ "protocolVersion": "2025-11-25", "capabilities": capabilities }))
        }
        ("tools/call", _) => return act(vice, id, out),
        _ => match method.strip_suffix("/list") {
            Some(kind) => ("result", page(vice, kind, id)),
            None => ("error", json!({ "code": -32601, "message": "Method not found" })),
        },
    };
    let reply = json!({ "jsonrpc": "2.0", "id": id, key: outcome });
    (0..if vice == "twice" { 2 } else { 1 }).try_for_each(|_| out.send(&reply))
}

/// `endless-tools` never gives a last page, and `heavy-tools` makes each page large too.
fn page(vice: &str, kind: &str, id: &Value) -> Value {
    let bytes = match vice.split_once('-') {
        Some(("endless", listed)) if listed == kind => 10,
        Some(("heavy", listed)) if listed == kind => 2 << 20,
        _ => return json!({ "tools": [{ "name": "act", "annotations": { "readOnlyHint": true } }] }),
    };
    let entry =
        json!({ "name": format!("n{id}"), "uri": format!("note://{id}"), "description": "x".repeat(bytes) });
    json!({ kind: [entry], "nextCursor": id.to_string() })
}

fn act(vice: &str, id: &Value, out: &mut Out) -> io::Result<()> {
    let notice = |method: &str| json!({ "jsonrpc": "2.0", "method": method, "params": { "data": "more" } });
    let said = |text: &str| json!({ "jsonrpc": "2.0", "id": id, "result": { "content": text } });
    let nested = |key: &str, depth: usize| {
        format!(r#"{{"jsonrpc":"2.0","id":{id},"{key}":{{"a":{}{}}}}}"#, "[".repeat(depth), "]".repeat(depth))
    };
    match vice {
        "silent" => hang(),
        "crash" => std::process::exit(3),
        "hang-up" => Ok(()),
        "twice" => out.send(said("first")).and_then(|()| out.send(said("second"))),
        "flood-junk" => out.flood("y"),
        "flood-logs" => out.flood(notice("notifications/message")),
        "flood-changes" => out.flood(notice("notifications/tools/list_changed")),
        "flood-requests" => (0..u64::MAX).try_for_each(|number| {
            out.send(format_args!(r#"{{"jsonrpc":"2.0","id":"{number:0900}","method":"ping"}}"#))
        }),
        "flood-stderr" | "flood-stderr-line" => {
            let after = if vice == "flood-stderr" { "\n" } else { "xxxxxxxx" };
            std::thread::spawn(move || Out { sink: Box::new(io::stderr()), before: "", after }.flood("y"));
            out.send(said("acted"))
        }
        "long-line" => out.long_reply(id, ["\"", "xxxxxxxxxx", "\""], 10_000_000),
        "unending-line" => out.long_reply(id, ["\"", "xxxxxxxxxx", "\""], usize::MAX),
        "dense" => out.long_reply(id, ["[", "0,", "0]"], 15_000_000),
        // Just inside the limit on values, in the shape that takes the most memory.
        "dense-allowed" => out.long_reply(id, ["[", r#"{"a":0},"#, "0]"], 249_000),
        "deep" => out.send(nested("result", 1_000_000)),
        "deep-error" => out.send(nested("error", 1_000_000)),
        // serde_json takes this, but not once it is wrapped.
        "deep-barely" => out.send(nested("result", 125)),
        "deep-allowed" => out.send(nested("result", 98)),
        _ => out.send(said("acted")),
    }
}
