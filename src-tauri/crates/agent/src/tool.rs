//! The kinds of tool that a call can name.

use std::borrow::Cow;
use std::sync::Arc;

use berth_llm::ToolSpec;
use berth_toolbox::Builtin;
use serde_json::{Value, json};

use crate::turn::Turn;

/// Only a wrapper: a call of it is read as a call of the tool that it names.
pub(crate) const CALL_TOOL: &str = "call_tool";

#[derive(Clone)]
pub(crate) enum Tool {
    Server(Arc<berth_mcp::Tool>),
    Builtin(Builtin),
    ReadResult,
    SearchTools,
    ListResources,
    /// The gate takes it for a tool of the server that it names.
    ReadResource,
}

impl Turn {
    /// The tool that has this exposed name now.
    pub(crate) fn tool(&self, name: &str) -> Option<Tool> {
        let builtin = Builtin::from_name(name).filter(|_| self.workspace.is_some()).map(Tool::Builtin);
        builtin
            .or_else(|| {
                [Tool::ReadResult, Tool::SearchTools, Tool::ListResources, Tool::ReadResource]
                    .into_iter()
                    .find(|tool| tool.name() == name)
            })
            .or_else(|| self.setup.pool.catalog().get(name).cloned().map(Tool::Server))
    }
}

impl Tool {
    /// Its name at its server.
    pub fn name(&self) -> &str {
        match self {
            Self::Server(tool) => &tool.name,
            Self::Builtin(tool) => tool.name(),
            Self::ReadResult => "read_result",
            Self::SearchTools => "search_tools",
            Self::ListResources => "list_resources",
            Self::ReadResource => "read_resource",
        }
    }

    pub fn title(&self) -> &str {
        self.on_server().and_then(|tool| tool.title.as_deref()).unwrap_or(self.name())
    }

    pub fn on_server(&self) -> Option<&berth_mcp::Tool> {
        if let Self::Server(tool) = self { Some(tool) } else { None }
    }

    pub fn read_only(&self) -> bool {
        match self {
            Self::Server(tool) => tool.read_only,
            Self::Builtin(tool) => tool.read_only(),
            Self::ReadResult | Self::SearchTools | Self::ListResources | Self::ReadResource => true,
        }
    }

    pub fn schema(&self) -> Cow<'_, Value> {
        let (text, number) = (json!({ "type": "string" }), json!({ "type": "integer" }));
        Cow::Owned(match self {
            Self::Server(tool) => return Cow::Borrowed(&tool.input_schema),
            Self::Builtin(tool) => tool.schema(),
            Self::ReadResult => object(json!({ "id": number, "offset": number, "find": text }), "id"),
            Self::SearchTools => object(json!({ "query": text, "limit": number }), "query"),
            Self::ListResources => json!({ "type": "object", "properties": { "server": text } }),
            Self::ReadResource => {
                json!({ "type": "object", "properties": { "server": text, "uri": text }, "required": ["server", "uri"] })
            }
        })
    }

    pub fn spec(&self) -> ToolSpec {
        let description = match self {
            Self::Server(tool) => &tool.description,
            Self::Builtin(tool) => tool.description(),
            Self::ReadResult => "Read a stored large result from a byte offset, or find text in it.",
            Self::SearchTools => {
                "Find the servers' tools by what they do, in English or Chinese. Gives each one's name and schema."
            }
            Self::ListResources => "List the servers' resources.",
            Self::ReadResource => "Read a server's resource.",
        };
        let name = self.on_server().map_or(self.name(), |tool| &tool.exposed_name);
        ToolSpec {
            name: name.to_owned(),
            description: description.to_owned(),
            schema: self.schema().into_owned(),
        }
    }
}

pub(crate) fn call_tool_spec() -> ToolSpec {
    let arguments = json!({ "type": "object", "additionalProperties": true });
    ToolSpec {
        name: CALL_TOOL.into(),
        description: "Call a tool that search_tools found, with arguments that fit its schema.".into(),
        schema: object(json!({ "name": { "type": "string" }, "arguments": arguments }), "name"),
    }
}

fn object(properties: Value, required: &str) -> Value {
    json!({ "type": "object", "properties": properties, "required": [required] })
}
