//! What MCP Apps adds to a tool and to its result.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::result::{Content, ToolResult};

pub const VIEW_MEDIA_TYPE: &str = "text/html;profile=mcp-app";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ViewFacts {
    /// The `ui://` resource that shows the tool's result.
    pub uri: Option<String>,
    /// Whether the server's views may call the tool.
    pub callable: bool,
}

impl ViewFacts {
    pub fn read(tool: &Value) -> Self {
        let meta = &tool["_meta"];
        // The flat key is that of the first releases.
        let uri = meta["ui"]["resourceUri"].as_str().or(meta["ui/resourceUri"].as_str());
        let audience = &meta["ui"]["visibility"];
        Self {
            uri: uri.filter(|uri| uri.starts_with("ui://")).map(str::to_owned),
            callable: audience.is_null()
                || audience.as_array().is_some_and(|all| all.contains(&json!("app"))),
        }
    }
}

impl ToolResult {
    /// In the protocol's own form, which a view expects however oddly the server sent it.
    pub fn to_json(&self) -> Value {
        let content: Vec<_> = self.content.iter().map(Content::to_json).collect();
        present(json!({
            "content": content,
            "structuredContent": self.structured,
            "isError": self.is_error,
            "_meta": self.meta,
        }))
    }
}

impl Content {
    fn to_json(&self) -> Value {
        present(match self {
            Self::Text(text) => json!({ "type": "text", "text": text }),
            Self::Image { media_type, data } => {
                json!({ "type": "image", "mimeType": media_type, "data": data })
            }
            Self::Audio { media_type, data } => {
                json!({ "type": "audio", "mimeType": media_type, "data": data })
            }
            Self::Resource { uri, media_type, text, blob } => {
                let resource = json!({ "uri": uri, "mimeType": media_type, "text": text, "blob": blob });
                json!({ "type": "resource", "resource": present(resource) })
            }
            Self::Link { uri, name, description, media_type } => json!({
                "type": "resource_link",
                "uri": uri,
                "name": name.as_ref().unwrap_or(uri),
                "description": description,
                "mimeType": media_type,
            }),
        })
    }
}

/// The SDKs refuse `null` where a field is optional.
fn present(mut object: Value) -> Value {
    if let Value::Object(fields) = &mut object {
        fields.retain(|_, field| !field.is_null());
    }
    object
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_well_formed_result_reaches_the_view_unchanged() {
        let raw = json!({
            "content": [
                { "type": "text", "text": "one" },
                { "type": "image", "mimeType": "image/png", "data": "AA==" },
                { "type": "resource", "resource": { "uri": "a://b", "text": "two" } },
                { "type": "resource_link", "uri": "a://c", "name": "c" },
            ],
            "structuredContent": { "kept": null },
            "isError": false,
            "_meta": { "only": "for the view" },
        });
        assert_eq!(ToolResult::read(raw.clone()).to_json(), raw);
    }

    #[test]
    fn only_a_ui_resource_is_a_view_and_an_odd_audience_admits_none() {
        for (meta, uri, callable) in [
            (json!(null), None, true),
            (json!({ "ui": { "resourceUri": "ui://a", "visibility": ["app"] } }), Some("ui://a"), true),
            (json!({ "ui/resourceUri": "ui://a", "ui": { "visibility": ["model"] } }), Some("ui://a"), false),
            (json!({ "ui": { "resourceUri": "file:///a", "visibility": "app" } }), None, false),
        ] {
            let expected = ViewFacts { uri: uri.map(str::to_owned), callable };
            assert_eq!(ViewFacts::read(&json!({ "_meta": meta })), expected);
        }
    }
}
