//! What a server's views may use, which includes tools that the model is not offered.

use berth_protocol::ServerError;
use serde_json::Value;

use super::{Pool, ask};
use crate::connection::{CallError, CallOptions, Connection};
use crate::tools::{self, Tool, ToolResult};

impl Pool {
    /// By its own name.
    pub fn tool_for_view(&self, id: &str, name: &str) -> Option<Tool> {
        let server = self.server(id).ok()?;
        let listing = server.inner.lock().listing.clone()?;
        tools::tool_for_view(server.launch(), &listing.tools, name)
    }

    pub async fn call_for_view(
        &self,
        id: &str,
        tool: &str,
        arguments: Value,
    ) -> Result<ToolResult, CallError> {
        let (server, options) = (self.server(id)?, CallOptions::default());
        let call = async |connection: &Connection| {
            let lacks = || ServerError::ServerLacksTool { server: id.to_owned(), tool: tool.to_owned() };
            self.tool_for_view(id, tool).ok_or_else(lacks)?;
            server.note_use();
            connection.call(tool, arguments, &options).await
        };
        ask(&server, &options, call).await
    }

    /// As the server lists them now, with the `_meta` that its library leaves out.
    pub async fn resources_for_view(&self, id: &str) -> Result<Vec<Value>, CallError> {
        let server = self.server(id)?;
        let list = async |connection: &Connection| {
            let listing = connection.list("resources/list", "resources");
            let listed = tokio::time::timeout(server.launch().tool_timeout(), listing).await;
            Ok(listed.map_err(|_| CallError::TimedOut)??.0)
        };
        ask(&server, &CallOptions::default(), list).await
    }
}
