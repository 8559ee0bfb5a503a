//! The messages of both eras, whatever carries them.

use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::mpsc::UnboundedSender;

use crate::{OnProbe, Options, append, tools};

const MODERN: &str = "2026-07-28";

/// Where the messages for one request, or one connection, go.
pub type Out = UnboundedSender<String>;
pub type Outcome = Result<Value, Value>;

pub struct Server {
    pub options: Options,
    pub added_tools: Mutex<Vec<String>>,
    /// The open `subscriptions/listen` requests.
    listeners: Mutex<Vec<(Value, Out)>>,
}

pub fn error(code: i32, message: &str) -> Value {
    json!({ "code": code, "message": message })
}

impl Server {
    pub fn new(options: Options) -> Arc<Self> {
        Arc::new(Self { options, added_tools: Mutex::default(), listeners: Mutex::default() })
    }

    pub fn is_modern(&self) -> bool {
        self.options.revision == MODERN
    }

    /// Records a message at once, and answers it in the background.
    pub fn receive(self: &Arc<Self>, message: Value, out: Out) {
        append(self.options.record.as_ref(), &message);
        if message.get("id").is_some() && message.get("method").is_some() {
            tokio::spawn(self.clone().answer(message, out));
        }
    }

    async fn answer(self: Arc<Self>, request: Value, out: Out) {
        let (id, params) = (&request["id"], &request["params"]);
        let revision = &self.options.revision;
        let capabilities = json!({ "tools": { "listChanged": true } });
        let instructions = self.options.instructions.as_deref().unwrap_or_default();
        let about = json!({ "name": "fixture", "version": "1" });
        let outcome = match (request["method"].as_str().unwrap_or_default(), self.is_modern()) {
            (_, true) if params["_meta"]["io.modelcontextprotocol/protocolVersion"] != MODERN => Err(
                json!({ "code": -32022, "message": "Unsupported version", "data": { "supported": [MODERN] } }),
            ),
            ("server/discover", true) => Ok(json!({
                "supportedVersions": [MODERN], "capabilities": capabilities, "ttlMs": 0, "cacheScope": "private",
                "instructions": instructions, "_meta": { "io.modelcontextprotocol/serverInfo": about },
            })),
            ("server/discover", false) => match self.options.on_probe {
                OnProbe::Reject => Err(error(-32601, "Method not found")),
                OnProbe::Exit => std::process::exit(1),
                OnProbe::Ignore => return out.closed().await,
                OnProbe::Accept => Ok(json!({})),
            },
            ("initialize", false) => Ok(json!({
                "protocolVersion": revision, "capabilities": capabilities, "serverInfo": about,
                "instructions": instructions,
            })),
            ("subscriptions/listen", true) => {
                let mut accepted = subscription(id);
                accepted["notifications"] = json!({ "toolsListChanged": true });
                self.notify(&out, "notifications/subscriptions/acknowledged", accepted);
                return self.listeners.lock().push((id.clone(), out));
            }
            ("ping", false) => Ok(json!({})),
            ("tools/list", _) => self.page(params["cursor"].as_str()),
            ("tools/call", _) if params["name"] == "raw" && params["arguments"]["text"].is_string() => {
                let result = params["arguments"]["text"].as_str().unwrap_or_default();
                return self.send(&out, format!(r#"{{"result":{result},"jsonrpc":"2.0","id":{id}}}"#));
            }
            ("tools/call", _) => tokio::select! {
                outcome = tools::call(&self, params, &out) => outcome,
                () = out.closed() => return append(self.options.record.as_ref(), json!({ "closed": id })),
            },
            _ => Err(error(-32601, "Method not found")),
        };
        let reply = match outcome {
            Ok(mut result) => {
                if self.is_modern() && result.get("resultType").is_none() {
                    result["resultType"] = "complete".into();
                }
                json!({ "jsonrpc": "2.0", "id": id, "result": result })
            }
            Err(error) => json!({ "jsonrpc": "2.0", "id": id, "error": error }),
        };
        self.send(&out, reply.to_string());
    }

    /// The first cursor is the empty string, which is valid and easy to mistake for the end.
    fn page(&self, cursor: Option<&str>) -> Outcome {
        let all = tools::list(self);
        let size = self.options.page_size.unwrap_or(all.len());
        let number = cursor.map_or(0, |cursor| cursor.len() + 1);
        let mut page = json!({ "tools": all.iter().skip(number * size).take(size).collect::<Vec<_>>() });
        if (number + 1) * size < all.len() {
            page["nextCursor"] = "x".repeat(number).into();
        }
        Ok(page)
    }

    pub fn tools_changed(&self, out: &Out) {
        const METHOD: &str = "notifications/tools/list_changed";
        if !self.is_modern() {
            self.notify(out, METHOD, json!({}));
        }
        for (id, listener) in self.listeners.lock().iter() {
            self.notify(listener, METHOD, subscription(id));
        }
    }

    pub fn notify(&self, out: &Out, method: &str, params: Value) {
        self.send(out, json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string());
    }

    fn send(&self, out: &Out, message: String) {
        // The client may have hung up.
        out.send(if self.options.batch { format!("[{message}]") } else { message }).ok();
    }
}

fn subscription(id: &Value) -> Value {
    json!({ "_meta": { "io.modelcontextprotocol/subscriptionId": id } })
}
