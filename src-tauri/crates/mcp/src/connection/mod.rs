//! One live conversation with a server.

mod dial;
mod input;
mod inquiry;
mod library;
mod request;
mod roots;
mod tasks;

use std::collections::HashSet;
use std::convert::Infallible;
use std::future::pending;
use std::sync::Arc;
use std::time::Duration;

use berth_protocol::{LogSource, ServerError};
use parking_lot::Mutex;
use rmcp::model::ErrorCode;
use rmcp::{Peer, RoleClient};
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

pub(crate) use dial::{Dialer, Route, Session};
pub use input::Services;
pub use inquiry::{Asker, Inquiry, Response};
pub use request::{CallError, CallOptions, Progress, TaskKeeper};

use crate::tools::{ToolList, ToolResult};
use crate::transport::Wire;

const MAX_PAGES: u32 = 1000;
const MAX_ITEMS: u32 = 20_000;
/// By [`footprint`].
const MAX_LIST_BYTES: usize = 64 << 20;
/// How long to wait for a tool list that the server never announced.
const UNANNOUNCED_LIST_WAIT: Duration = Duration::from_secs(5);
/// How long a call that changed the tools waits for the new list, so that the next step sees it.
const NEW_LIST_WAIT: Duration = Duration::from_secs(1);

pub(crate) struct Connection {
    pub wire: Arc<Wire>,
    pub revision: String,
    pub instructions: Option<String>,
    /// The count of `wire.tool_changes` that the catalog has caught up with.
    pub listed: watch::Sender<u64>,
    peer: Peer<RoleClient>,
    client: input::Client,
    runtime: tokio::runtime::Handle,
    is_modern: bool,
    announces_tools: bool,
    task_tools: Mutex<HashSet<String>>,
    /// A modern server tells of changes only to those who ask.
    needs_subscription: bool,
    call_timeout: Duration,
}

impl Connection {
    pub async fn list_tools(&self) -> Result<ToolList, ServerError> {
        let listing = self.list("tools/list", "tools");
        let (tools, accepted) = if self.announces_tools {
            listing.await?
        } else {
            // Some servers forget to announce their tools, and others have none.
            match timeout(UNANNOUNCED_LIST_WAIT, listing).await {
                Ok(Err(ServerError::ServerRejected { .. })) | Err(_) => Default::default(),
                Ok(listed) => listed?,
            }
        };
        self.note_task_tools(&tools);
        Ok(ToolList::read(&tools, &accepted, &self.wire.log.secrets().read()))
    }

    /// The entries of every page, and the tool names that the transport accepted.
    pub async fn list(&self, method: &str, key: &str) -> Result<(Vec<Value>, HashSet<String>), ServerError> {
        let (mut items, mut accepted) = (Vec::new(), HashSet::new());
        let mut cursor: Option<String> = None;
        let mut began_again = false;
        let (mut pages, mut bytes) = (0, 0);
        while pages < MAX_PAGES {
            pages += 1;
            let params = cursor.as_ref().map_or(json!({}), |cursor| json!({ "cursor": cursor }));
            let (mut page, names) = match self.send(method, params).await?.reply().await {
                // The list changed under the cursor.
                Err(ServerError::ServerRejected { .. }) if cursor.is_some() && !began_again => {
                    (items, bytes, cursor, began_again) = (Vec::new(), 0, None, true);
                    continue;
                }
                reply => reply?,
            };
            let next = page["nextCursor"].as_str().map(str::to_owned);
            // A server that ignores cursors sends the same page again.
            if next.is_some()
                && next == cursor
                && page[key].as_array().is_some_and(|all| items.ends_with(all))
            {
                return Ok((items, accepted));
            }
            bytes += footprint(&page[key]);
            match page.get_mut(key).map(Value::take) {
                Some(Value::Array(entries)) => items.extend(entries),
                Some(Value::Null) | None => {}
                Some(_) => return Err(ServerError::ServerAnswerUnreadable { detail: key.to_owned() }),
            }
            accepted.extend(names);
            if items.len() > MAX_ITEMS as usize || bytes > MAX_LIST_BYTES {
                break;
            }
            if next.is_none() {
                return Ok((items, accepted));
            }
            cursor = next;
        }
        Err(ServerError::ServerListTooLong { pages, items: items.len() as u32 })
    }

    pub async fn call(
        &self,
        tool: &str,
        arguments: Value,
        options: &CallOptions,
    ) -> Result<ToolResult, CallError> {
        let arguments = if arguments.is_null() { json!({}) } else { arguments };
        let mut params = Value::from_iter([("name", tool.into()), ("arguments", arguments)]);
        if self.task_tools.lock().contains(tool) {
            params["task"] = json!({});
        }
        let changes_before = *self.wire.tool_changes.borrow();
        let raw = match self.converse("tools/call", &params, options).await {
            // Refused unrun, because the arguments that belong in headers have changed.
            Err(CallError::Failed(ServerError::ServerRejected { rpc_code, .. }))
                if rpc_code == ErrorCode::HEADER_MISMATCH.0 =>
            {
                self.wire.tools_changed();
                self.catch_up(options).await;
                self.converse("tools/call", &params, options).await?
            }
            outcome => outcome?,
        };
        if *self.wire.tool_changes.borrow() != changes_before {
            self.catch_up(options).await;
        }
        Ok(ToolResult::read(raw))
    }

    async fn catch_up(&self, options: &CallOptions) {
        let wanted = *self.wire.tool_changes.borrow();
        let mut listed = self.listed.subscribe();
        tokio::select! {
            _ = listed.wait_for(|listed| *listed >= wanted) => {}
            () = sleep(NEW_LIST_WAIT) => {}
            () = options.cancel.cancelled() => {}
        }
    }

    /// Keeps a subscription to list changes open, where one is needed.
    pub async fn listen(&self) -> Infallible {
        if !self.needs_subscription {
            return pending().await;
        }
        let mut pause = Duration::from_secs(1);
        loop {
            let params = json!({ "notifications": { "toolsListChanged": true } });
            match async { self.send("subscriptions/listen", params).await?.reply().await }.await {
                Err(error @ ServerError::ServerRejected { .. }) => {
                    self.wire.log.write(LogSource::Host, &error.to_string());
                    return pending().await;
                }
                Err(ServerError::ServerUnreachable { .. }) => self.wire.lost.cancel(),
                _ => {}
            }
            sleep(pause).await;
            pause = (pause * 2).min(Duration::from_secs(60));
            // A change may have been missed in between.
            self.wire.tools_changed();
        }
    }
}

/// About how much memory a value takes.
fn footprint(value: &Value) -> usize {
    size_of::<Value>()
        + match value {
            Value::String(text) => text.len(),
            Value::Array(items) => items.iter().map(footprint).sum(),
            Value::Object(fields) => fields.iter().map(|(key, value)| key.len() + footprint(value)).sum(),
            _ => 0,
        }
}
