//! Reads a view from its server.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use berth_agent::ViewLine;
use berth_mcp::VIEW_MEDIA_TYPE;
use berth_protocol::AppError;
use serde_json::Value;

use super::Policy;
use crate::Result;

const MAX_VIEW_MIB: u32 = 16;

/// Its HTML, and what it may reach.
pub async fn read(line: &ViewLine, uri: &str) -> Result<(Vec<u8>, Policy)> {
    let not_html = || AppError::ViewNotHtml { uri: uri.to_owned() };
    let reply = line.read_resource(uri).await?;
    let content = entries(&reply["contents"]).find(|content| is_view(content)).ok_or_else(not_html)?;
    let html = match (content["text"].as_str(), content["blob"].as_str()) {
        (Some(text), _) => text.into(),
        (None, blob) => blob.and_then(|blob| BASE64_STANDARD.decode(blob).ok()).ok_or_else(not_html)?,
    };
    if html.len() > (MAX_VIEW_MIB as usize) << 20 {
        return Err(AppError::ViewTooLarge { limit_mib: MAX_VIEW_MIB }.into());
    }

    let mut about = content["_meta"]["ui"].clone();
    // It may be said in the list instead, though a server need not list its views, or anything.
    if about.is_null()
        && let Ok(list) = line.list_resources().await
        && let Some(listed) = entries(&list["resources"]).find(|listed| listed["uri"] == uri)
    {
        about = listed["_meta"]["ui"].clone();
    }
    Ok((html, Policy::read(&about["csp"])?))
}

fn entries(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn is_view(content: &Value) -> bool {
    let media_type = content["mimeType"].as_str().unwrap_or_default();
    media_type.replace([' ', '"'], "").eq_ignore_ascii_case(VIEW_MEDIA_TYPE)
}
