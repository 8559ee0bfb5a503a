//! Reads a tool's result block by block. What is not understood is passed on as text, never dropped.

use serde_json::Value;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ToolResult {
    pub is_error: bool,
    pub content: Vec<Content>,
    pub structured: Option<Value>,
    /// For the tool's view, and never for the model.
    pub meta: Option<Value>,
}

/// `data` and `blob` are base64, as the server sent them.
#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    Text(String),
    Image { media_type: String, data: String },
    Audio { media_type: String, data: String },
    Resource { uri: String, media_type: Option<String>, text: Option<String>, blob: Option<String> },
    Link { uri: String, name: Option<String>, description: Option<String>, media_type: Option<String> },
}

impl ToolResult {
    pub(crate) fn read(raw: Value) -> Self {
        let mut fields = match raw {
            Value::Object(fields) => fields,
            Value::Null => return Self::default(),
            other => return Self { content: vec![Content::read(other)], ..Self::default() },
        };
        let mut take = |key| fields.shift_remove(key).filter(|value| !value.is_null());
        let is_error = take("isError").is_some_and(|flag| flag == true || flag == "true");
        let structured = take("structuredContent");
        let meta = take("_meta").filter(Value::is_object);
        let content = match take("content") {
            Some(Value::Array(blocks)) => blocks,
            Some(single) => vec![single],
            // Early servers put the result under a key of their own, such as `toolResult`.
            None => {
                fields.retain(|key, _| key != "resultType");
                if fields.is_empty() { Vec::new() } else { vec![Value::Object(fields)] }
            }
        };
        Self { is_error, content: content.into_iter().map(Content::read).collect(), structured, meta }
    }
}

impl Content {
    fn read(block: Value) -> Self {
        match block {
            Value::String(text) => Self::Text(text),
            mut block => Self::known(&mut block).unwrap_or_else(|| Self::Text(block.to_string())),
        }
    }

    /// Leaves the block whole when it gives `None`: each arm takes the field that it cannot do without first.
    fn known(block: &mut Value) -> Option<Self> {
        let media_type =
            |block: &mut Value| take(block, "mimeType").unwrap_or("application/octet-stream".into());
        Some(match block["type"].as_str()? {
            "text" => Self::Text(take(block, "text")?),
            "image" => Self::Image { data: take(block, "data")?, media_type: media_type(block) },
            "audio" => Self::Audio { data: take(block, "data")?, media_type: media_type(block) },
            "resource" => {
                let resource = block.get_mut("resource")?;
                let (text, blob) = (take(resource, "text"), take(resource, "blob"));
                text.as_ref().or(blob.as_ref())?;
                let uri = take(resource, "uri").unwrap_or_default();
                Self::Resource { uri, media_type: take(resource, "mimeType"), text, blob }
            }
            "resource_link" => Self::Link {
                uri: take(block, "uri")?,
                name: take(block, "name"),
                description: take(block, "description"),
                media_type: take(block, "mimeType"),
            },
            _ => return None,
        })
    }
}

fn take(block: &mut Value, key: &str) -> Option<String> {
    match block.get_mut(key)? {
        Value::String(text) => Some(std::mem::take(text)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;
    use crate::testing::{any_json, seeded};

    #[test]
    fn odd_results_keep_what_they_hold() {
        for (raw, text) in [
            (json!("bare"), "bare"),
            (json!({ "content": "bare" }), "bare"),
            (json!({ "content": { "type": "text", "text": "one" } }), "one"),
            (json!({ "content": [{ "type": "text", "text": 5 }] }), r#"{"type":"text","text":5}"#),
            (json!({ "toolResult": 7, "_meta": {} }), r#"{"toolResult":7}"#),
        ] {
            assert_eq!(ToolResult::read(raw).content, [Content::Text(text.into())]);
        }
        let empty =
            ToolResult::read(json!({ "resultType": "complete", "isError": true, "structuredContent": [1] }));
        assert_eq!(
            empty,
            ToolResult { is_error: true, structured: Some(json!([1])), ..ToolResult::default() }
        );
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn no_block_is_lost_or_harms_another(odd in any_json()) {
            let result = ToolResult::read(json!({ "content": [odd, { "type": "text", "text": "good" }] }));
            prop_assert_eq!(&result.content[1..], [Content::Text("good".into())]);
        }
    }
}
