//! Every message passes through here as text: it is logged, and made safe for rmcp to decode.
//!
//! rmcp decodes strictly, so that one odd tool would fail a list and one odd block a result. It is given only
//! what it acts on itself, and the server's own JSON travels through it untouched, under the key [`RAW`].

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use berth_protocol::{LogSource, ServerError};
use parking_lot::Mutex;
use rmcp::model::{
    ClientJsonRpcMessage, CustomResult, ErrorCode, ErrorData, ProtocolVersion, RequestId,
    ServerJsonRpcMessage, ServerRequest, ServerResult,
};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use tokio::sync::{Notify, broadcast, watch};
use tokio_util::sync::CancellationToken;

use super::{MESSAGE_MEBIBYTES, salvage};
use crate::log::Log;

const RAW: &str = "berth/raw";
/// Codes of the errors that stand in for answers that could not be taken.
const TOO_LARGE: ErrorCode = ErrorCode(i32::MIN);
const UNREADABLE: ErrorCode = ErrorCode(i32::MIN + 1);
/// A reply repeats the id and may repeat the method, and it is held until the server reads it.
const MAX_REQUEST_NAME_BYTES: usize = 1024;

/// The requests whose results rmcp reads.
#[derive(Clone, Copy, PartialEq)]
enum Asked {
    Discover,
    Initialize,
    ListTools,
}

pub(crate) struct Wire {
    pub log: Arc<Log>,
    /// Cancelled once the server is known to be gone.
    pub lost: CancellationToken,
    /// The parameters of progress notifications. rmcp would hand them over out of order.
    pub progress: broadcast::Sender<Value>,
    /// Counts the times that the tool list may have changed.
    pub tool_changes: watch::Sender<u64>,
    /// Rung when the lists of resources or prompts may have changed.
    pub library_changes: Notify,
    pub resource_updates: Notify,
    /// As the server announced them.
    pub capabilities: OnceLock<Value>,
    asked: Mutex<HashMap<String, Asked>>,
    /// The id of `server/discover`, once it has its answer.
    answered_probe: OnceLock<RequestId>,
}

impl Wire {
    pub fn new(log: Arc<Log>) -> Arc<Self> {
        Arc::new(Self {
            log,
            lost: CancellationToken::new(),
            progress: broadcast::Sender::new(64),
            tool_changes: watch::Sender::new(0),
            library_changes: Notify::new(),
            resource_updates: Notify::new(),
            capabilities: OnceLock::new(),
            asked: Mutex::default(),
            answered_probe: OnceLock::new(),
        })
    }

    pub fn tools_changed(&self) {
        self.tool_changes.send_modify(|count| *count += 1);
    }

    pub(super) fn encode(&self, message: &ClientJsonRpcMessage) -> String {
        if let ClientJsonRpcMessage::Request(request) = message {
            let asked = match request.request.method() {
                "server/discover" => Some(Asked::Discover),
                "initialize" => Some(Asked::Initialize),
                "tools/list" => Some(Asked::ListTools),
                _ => None,
            };
            self.asked.lock().extend(asked.map(|asked| (request.id.to_string(), asked)));
        }
        let text = serde_json::to_string(message).expect("messages are made of JSON values");
        self.log.write(LogSource::Sent, &text);
        text
    }

    /// The messages in a line, event or body: none in a banner, several in a batch.
    pub(super) fn decode(&self, text: &str) -> Vec<ServerJsonRpcMessage> {
        let text = text.trim_start_matches('\u{feff}').trim();
        let values = match salvage::parse(text) {
            Ok(Value::Array(batch)) => batch,
            Ok(value) => vec![value],
            Err(error) => {
                self.log.write(LogSource::Stdout, text);
                let error = ErrorData::new(UNREADABLE, error.to_string(), None);
                let id = salvage::reply_id(text.as_bytes(), text.as_bytes());
                return id.map(|id| ServerJsonRpcMessage::error(error, Some(id))).into_iter().collect();
            }
        };
        let messages: Vec<_> = values.into_iter().filter(is_message).collect();
        self.log.write(if messages.is_empty() { LogSource::Stdout } else { LogSource::Received }, text);
        messages.into_iter().filter_map(|message| self.adapt(message)).collect()
    }

    /// Fails one request, so that the connection lives on.
    pub(super) fn too_large(&self, id: Option<RequestId>) -> Option<ServerJsonRpcMessage> {
        self.log.write(LogSource::Host, &format!("Dropped a message over {MESSAGE_MEBIBYTES} MiB"));
        id.map(|id| ServerJsonRpcMessage::error(ErrorData::new(TOO_LARGE, "", None), Some(id)))
    }

    fn adapt(&self, mut message: Value) -> Option<ServerJsonRpcMessage> {
        let id = RequestId::deserialize(&message["id"]).ok();
        match message["method"].as_str() {
            Some("notifications/progress") => {
                // It fails only when no call is waiting.
                self.progress.send(message["params"].take()).ok();
                None
            }
            Some("notifications/tools/list_changed") => {
                self.tools_changed();
                None
            }
            Some("notifications/resources/list_changed" | "notifications/prompts/list_changed") => {
                self.library_changes.notify_one();
                None
            }
            Some("notifications/resources/updated") => {
                self.resource_updates.notify_one();
                None
            }
            Some("notifications/message") => {
                self.log.write(LogSource::Server, &log_text(&message["params"]));
                None
            }
            Some(method)
                if id
                    .as_ref()
                    .is_some_and(|id| id.to_string().len() + method.len() > MAX_REQUEST_NAME_BYTES) =>
            {
                self.log.write(LogSource::Host, "Ignored a request with an overlong id or method");
                None
            }
            Some(method) if id.is_some() || method == "notifications/cancelled" => {
                if id.is_some() && method != "ping" {
                    message = json!({ "jsonrpc": "2.0", "id": id, "method": RAW, "params": wrap(message) });
                }
                serde_json::from_value(message)
                    .inspect_err(|error| {
                        self.log.write(LogSource::Host, &format!("Ignored a message: {error}"))
                    })
                    .ok()
            }
            Some(_) => None,
            None => {
                let asked = id.as_ref().and_then(|id| self.asked.lock().remove(&id.to_string()));
                match (asked, &id) {
                    (Some(Asked::Discover), Some(id)) => _ = self.answered_probe.get_or_init(|| id.clone()),
                    // rmcp would take a second answer to the probe for a wrong one to `initialize`.
                    (None, Some(id)) if self.answered_probe.get() == Some(id) => return None,
                    _ => {}
                }
                let is_handshake = matches!(asked, Some(Asked::Discover | Asked::Initialize));
                let capabilities = is_handshake.then(|| message["result"]["capabilities"].clone());
                let outcome = match message["error"].take() {
                    Value::Null => adapt_result(message["result"].take(), asked),
                    error => Err(adapt_error(error, asked)),
                };
                if let (Some(capabilities), Ok(_)) = (capabilities, &outcome) {
                    self.capabilities.get_or_init(|| capabilities);
                }
                Some(match outcome {
                    Ok(result) => ServerJsonRpcMessage::response(result, id?),
                    Err(error) => ServerJsonRpcMessage::error(error, id),
                })
            }
        }
    }
}

fn log_text(params: &Value) -> String {
    let source: Vec<_> = ["level", "logger"].iter().filter_map(|key| params[key].as_str()).collect();
    let data = &params["data"];
    format!("{}: {}", source.join(" "), data.as_str().map_or_else(|| data.to_string(), str::to_owned))
}

/// Log lines in JSON often have an `error`, a `method` or an `id` of their own.
fn is_message(value: &Value) -> bool {
    let has = |key| value.get(key).is_some();
    (has("jsonrpc") && (has("method") || has("error"))) || (has("id") && has("result"))
}

fn has_modern(revisions: &Value) -> bool {
    revisions
        .as_array()
        .is_some_and(|all| all.iter().any(|one| one == ProtocolVersion::V_2026_07_28.as_str()))
}

/// The one answer to the probe on which rmcp is sure to try the older handshake.
pub(super) fn not_modern() -> ErrorData {
    ErrorData::new(ErrorCode::METHOD_NOT_FOUND, "server/discover", None)
}

fn adapt_error(mut error: Value, asked: Option<Asked>) -> ErrorData {
    let code = error["code"].as_i64().and_then(|code| i32::try_from(code).ok());
    let code = code.map_or(ErrorCode::INTERNAL_ERROR, ErrorCode);
    if asked == Some(Asked::Discover)
        && code == ErrorCode::UNSUPPORTED_PROTOCOL_VERSION
        && !has_modern(&error["data"]["supported"])
    {
        return not_modern();
    }
    let message =
        error["message"].as_str().or(error.as_str()).map_or_else(|| error.to_string(), str::to_owned);
    ErrorData::new(code, message, error.get_mut("data").map(Value::take))
}

fn adapt_result(raw: Value, asked: Option<Asked>) -> Result<ServerResult, ErrorData> {
    let capabilities = || match raw["capabilities"].get("tools") {
        Some(tools) => json!({ "tools": { "listChanged": tools["listChanged"] == true } }),
        None => json!({}),
    };
    let adapted = match asked {
        None => return Ok(ServerResult::CustomResult(CustomResult(wrap(raw)))),
        Some(Asked::Discover) if !has_modern(&raw["supportedVersions"]) => return Err(not_modern()),
        Some(Asked::Discover) => serde_json::from_value(json!({
            "resultType": "complete",
            "supportedVersions": [ProtocolVersion::V_2026_07_28],
            "capabilities": capabilities(),
            "instructions": raw["instructions"].as_str(),
            "ttlMs": 0,
            "cacheScope": "private",
        }))
        .map(ServerResult::DiscoverResult),
        Some(Asked::Initialize) => serde_json::from_value(json!({
            "protocolVersion": raw["protocolVersion"],
            "capabilities": capabilities(),
            "instructions": raw["instructions"].as_str(),
            "serverInfo": { "name": "", "version": "" },
        }))
        .map(ServerResult::InitializeResult),
        // rmcp's HTTP transport learns from the schemas which arguments go into headers.
        Some(Asked::ListTools) => {
            let outline = |tool: &Value| {
                let schema = tool["inputSchema"].as_object().cloned().unwrap_or_default();
                Some(json!({ "name": tool["name"].as_str()?, "inputSchema": schema }))
            };
            let tools: Value = raw["tools"].as_array().into_iter().flatten().filter_map(outline).collect();
            serde_json::from_value(Value::from_iter([("tools", tools), ("_meta", wrap(raw))]))
                .map(ServerResult::ListToolsResult)
        }
    };
    adapted.map_err(|error| ErrorData::new(UNREADABLE, error.to_string(), None))
}

fn wrap(raw: Value) -> Value {
    Value::Object(Map::from_iter([(RAW.to_owned(), raw)]))
}

/// The request as the server sent it. A ping is not wrapped, and has none.
pub(crate) fn raw_request(request: ServerRequest) -> Option<Value> {
    match request {
        ServerRequest::CustomRequest(request) => Some(request.params?[RAW].take()),
        _ => None,
    }
}

/// The result as the server sent it, and for a tool list the names that the transport accepted.
pub(crate) fn raw_result(result: ServerResult) -> (Value, Vec<String>) {
    match result {
        ServerResult::CustomResult(CustomResult(mut wrapped)) => (wrapped[RAW].take(), Vec::new()),
        ServerResult::ListToolsResult(list) => (
            list.meta.and_then(|mut meta| meta.0.remove(RAW)).unwrap_or_default(),
            list.tools.into_iter().map(|tool| tool.name.into_owned()).collect(),
        ),
        _ => unreachable!("only the handshake gets other results"),
    }
}

pub(crate) fn rejection(error: &ErrorData, log: &Log) -> ServerError {
    match (error.code, &error.data) {
        (TOO_LARGE, _) => ServerError::ServerAnswerTooLarge { mebibytes: MESSAGE_MEBIBYTES },
        (UNREADABLE, _) => ServerError::ServerAnswerUnreadable { detail: log.clean(&error.message) },
        (ErrorCode(rpc_code), None | Some(Value::Null)) => {
            ServerError::ServerRejected { rpc_code, detail: log.clean(&error.message) }
        }
        (ErrorCode(rpc_code), Some(data)) => {
            ServerError::ServerRejected { rpc_code, detail: log.clean(&format!("{} {data}", error.message)) }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{any_json, seeded};

    proptest! {
        #![proptest_config(seeded())]

        /// On an event stream, rmcp parses the adapted message from text again.
        #[test]
        fn any_result_passes_through_rmcp_unchanged(raw in any_json(), listing in any::<bool>()) {
            let adapted = adapt_result(raw.clone(), listing.then_some(Asked::ListTools)).unwrap();
            let text = serde_json::to_string(&ServerJsonRpcMessage::response(adapted, RequestId::Number(1))).unwrap();
            let (result, _) = serde_json::from_str::<ServerJsonRpcMessage>(&text).unwrap().into_response().unwrap();
            prop_assert_eq!(raw_result(result).0, raw);
        }
    }

    #[test]
    fn only_a_modern_answer_to_the_probe_counts() {
        let probe = Some(Asked::Discover);
        assert!(adapt_result(json!({ "supportedVersions": ["2026-07-28"] }), probe).is_ok());
        for odd in [json!({}), json!(null), json!({ "supportedVersions": ["2025-06-18"] })] {
            assert_eq!(adapt_result(odd, probe).unwrap_err(), not_modern());
        }
        let older_only = json!({ "code": -32022, "message": "no", "data": { "supported": ["2025-11-25"] } });
        assert_eq!(adapt_error(older_only, probe), not_modern());
    }
}
