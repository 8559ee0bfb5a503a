//! A tool's result in the forms that a model accepts: one text, and images of a modest size.

use std::borrow::Cow;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use berth_config::Secrets;
use berth_mcp::{Content, ToolResult};
use berth_protocol::{OutputPart, ToolOutput};
use serde_json::Value;
use tokio_util::sync::CancellationToken;

/// How much of a result the window and the exports show.
pub(crate) const SHOWN_BYTES: usize = 64 << 10;
const LINE_BYTES: usize = 160;
const MAX_IMAGES: usize = 20;

#[derive(Default)]
pub(crate) struct Output {
    pub is_error: bool,
    pub text: String,
    /// Media type and base64.
    pub images: Vec<(String, String)>,
    /// Set when the text is nothing but this.
    pub json: Option<Value>,
    /// The whole result, if the tool has a view.
    pub for_view: Option<Value>,
}

impl Output {
    pub async fn of(result: ToolResult, cancel: &CancellationToken) -> Self {
        let ToolResult { is_error, content, mut structured, .. } = result;
        let mut output = Self { is_error, ..Self::default() };
        structured.take_if(|value| repeats(value, &content));
        if let Some(value) = &mut structured {
            blank_attachments(value, &content.iter().filter_map(attachment).collect::<Vec<_>>());
        }
        for block in content {
            output.add(block, cancel).await;
        }
        if let Some(value) = structured {
            let is_alone = output.text.is_empty();
            output.add_text(value.to_string());
            output.json = is_alone.then_some(value);
        }
        output
    }

    /// Masking comes before the cut, which could otherwise leave half a secret.
    pub fn view(&self, limit: usize, secrets: Option<&Secrets>) -> ToolOutput {
        let text = secrets.map_or(Cow::Borrowed(self.text.as_str()), |secrets| secrets.mask(&self.text));
        let (shown, omitted) = text.split_at(text.floor_char_boundary(limit));
        let first = match self.json.as_ref().filter(|_| omitted.is_empty()) {
            Some(value) => OutputPart::Json {
                value: secrets.map_or_else(|| value.clone(), |secrets| secrets.mask_json(value)),
            },
            None => OutputPart::Text { text: shown.to_owned(), omitted_bytes: omitted.len() as u64 },
        };
        let images =
            self.images.iter().cloned().map(|(media_type, data)| OutputPart::Image { media_type, data });
        ToolOutput {
            is_error: self.is_error,
            parts: (!text.is_empty()).then_some(first).into_iter().chain(images).collect(),
        }
    }

    async fn add(&mut self, block: Content, cancel: &CancellationToken) {
        match block {
            Content::Text(text) => self.add_text(text),
            Content::Image { data, .. } => self.add_image(data, cancel).await,
            Content::Audio { media_type, .. } => {
                self.add_text(format!("[Audio ({media_type}), which cannot be passed on.]"))
            }
            Content::Link { uri, name, description, media_type } => {
                let about: Vec<String> = [name, description, media_type].into_iter().flatten().collect();
                self.add_text(format!("[Link to {uri}] {}", about.join("; ")));
            }
            Content::Resource { uri, media_type, text, blob } => {
                let media_type = media_type.unwrap_or_default();
                self.add_text(format!("[Resource {uri}] {media_type}"));
                match (text, blob.unwrap_or_default()) {
                    (Some(text), _) => self.add_text(text),
                    (None, blob) if media_type.starts_with("image/") && !media_type.contains("svg") => {
                        self.add_image(blob, cancel).await;
                    }
                    (None, blob) => {
                        let text = decode(&blob).ok().and_then(|bytes| String::from_utf8(bytes).ok());
                        let text = text.filter(|text| !text.contains('\0'));
                        self.add_text(
                            text.unwrap_or_else(|| "[Binary data, which cannot be passed on.]".into()),
                        );
                    }
                }
            }
        }
    }

    fn add_text(&mut self, text: String) {
        if self.text.is_empty() {
            self.text = text;
        } else {
            self.text.extend(["\n", &text]);
        }
    }

    async fn add_image(&mut self, data: String, cancel: &CancellationToken) {
        if self.images.len() == MAX_IMAGES {
            return self.add_text(format!("[An image was left out: a result may have {MAX_IMAGES}.]"));
        }
        let fitting = tokio::task::spawn_blocking(move || {
            let bytes = decode(&data).map_err(|error| format!("The image is not base64: {error}"))?;
            let (media_type, bytes) = berth_toolbox::fit_image(&bytes).map_err(|error| error.to_string())?;
            Ok((media_type.to_owned(), BASE64_STANDARD.encode(bytes)))
        });
        match cancel
            .run_until_cancelled(fitting)
            .await
            .map(|fitted| fitted.unwrap_or_else(|crash| Err(crash.to_string())))
        {
            Some(Ok(image)) => self.images.push(image),
            Some(Err(fault)) => self.add_text(format!("[{fault}]")),
            None => self.add_text("[An image was left out, as the turn was stopped.]".into()),
        }
    }
}

/// Servers also send base64 in lines, without padding, or as a `data:` address.
pub(crate) fn decode(data: &str) -> Result<Vec<u8>, base64::DecodeError> {
    let data = data.split_once(";base64,").map_or(data, |(_, data)| data);
    let bare: Vec<u8> = data.bytes().filter(|byte| !byte.is_ascii_whitespace() && *byte != b'=').collect();
    base64::prelude::BASE64_STANDARD_NO_PAD.decode(bare)
}

/// Servers are told to send structured content as text too, and SDKs wrap a plain result in one field.
fn repeats(structured: &Value, content: &[Content]) -> bool {
    let texts: Vec<&String> = content
        .iter()
        .filter_map(|block| if let Content::Text(text) = block { Some(text) } else { None })
        .collect();
    // A text with more values cannot be the same, and parsing it could take fifty times its size.
    let marks = |text: &str| text.bytes().filter(|byte| b",[{".contains(byte)).count();
    let most = marks(&structured.to_string());
    let is = |value: &Value, text: &str| {
        *value == text
            || (marks(text) <= most && serde_json::from_str::<Value>(text).is_ok_and(|read| read == *value))
    };
    let wrapped =
        structured.as_object().filter(|fields| fields.len() == 1).and_then(|fields| fields.values().next());
    let is_list = |items: &Vec<Value>| {
        !items.is_empty()
            && items.len() == texts.len()
            && items.iter().zip(&texts).all(|(item, text)| is(item, text))
    };
    wrapped.and_then(Value::as_array).is_some_and(is_list)
        || texts.iter().any(|text| wrapped.is_some_and(|value| is(value, text)) || is(structured, text))
}

fn attachment(block: &Content) -> Option<&str> {
    match block {
        Content::Image { data, .. }
        | Content::Audio { data, .. }
        | Content::Resource { blob: Some(data), .. } => Some(data),
        _ => None,
    }
}

/// Some servers repeat an image in their structured content, and base64 must not reach the model as text.
fn blank_attachments(value: &mut Value, attachments: &[&str]) {
    match value {
        Value::String(text) if !text.is_empty() && attachments.contains(&text.as_str()) => {
            *text = "(attached)".into()
        }
        Value::Array(items) => items.iter_mut().for_each(|item| blank_attachments(item, attachments)),
        Value::Object(fields) => fields.values_mut().for_each(|field| blank_attachments(field, attachments)),
        _ => {}
    }
}

pub(crate) fn clip(text: &str, bytes: usize) -> Cow<'_, str> {
    if text.len() <= bytes {
        text.into()
    } else {
        format!("{}…", &text[..text.floor_char_boundary(bytes)]).into()
    }
}

/// The start of a text, with no line break or control character.
pub(crate) fn one_line(text: &str) -> String {
    let start = clip(text.trim_start(), LINE_BYTES);
    let words = start.split(|letter: char| letter.is_whitespace() || letter.is_control());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const PIXEL: &str =
        "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

    async fn read(content: Vec<Content>, structured: Option<Value>) -> Output {
        Output::of(ToolResult { content, structured, ..ToolResult::default() }, &CancellationToken::new())
            .await
    }

    #[tokio::test]
    async fn structured_content_is_sent_once() {
        for (texts, structured, sent) in [
            (vec![], json!({ "a": 1 }), r#"{"a":1}"#),
            (vec![r#"{ "a": 1 }"#], json!({ "a": 1 }), r#"{ "a": 1 }"#),
            (vec!["hello"], json!({ "result": "hello" }), "hello"),
            (vec!["1", "2"], json!({ "result": [1, 2] }), "1\n2"),
            (vec!["Found one."], json!({ "id": 7 }), "Found one.\n{\"id\":7}"),
        ] {
            let content = texts.into_iter().map(|text| Content::Text(text.into())).collect();
            assert_eq!(read(content, Some(structured)).await.text, sent);
        }
    }

    #[tokio::test]
    async fn base64_never_becomes_text() {
        let image = |data: &str| Content::Image { media_type: "image/png".into(), data: data.into() };
        let blob = |media_type: &str, blob: &str| Content::Resource {
            uri: "demo://a".into(),
            media_type: Some(media_type.into()),
            text: None,
            blob: Some(blob.into()),
        };
        let content = vec![
            image(PIXEL),
            image("bm8gaW1hZ2U="),
            blob("image/png", PIXEL),
            blob("application/zip", PIXEL),
            blob("text/plain", "aGVsbG8"),
        ];
        let output = read(content, Some(json!({ "content": [{ "data": PIXEL }] }))).await;
        assert_eq!(output.images.len(), 2);
        assert!(!output.text.contains("iVBOR"), "{}", output.text);
        for said in ["cannot be shown", "Binary data", "hello", "(attached)"] {
            assert!(output.text.contains(said), "{said}: {}", output.text);
        }
    }
}
