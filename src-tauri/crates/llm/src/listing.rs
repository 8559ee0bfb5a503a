//! Asks a provider which models it has.

use std::time::Duration;

use serde_json::Value;

use crate::endpoint::Endpoint;
use crate::failure::Failure;
use crate::http;
use crate::wire::Wire;

/// Lists mix in models that cannot hold a conversation, and mostly do not mark them.
const NOT_FOR_CHAT: &[&str] =
    &["embed", "whisper", "tts", "dall-e", "moderation", "rerank", "transcribe", "realtime"];
const CONTEXT_FIELDS: &[&str] =
    &["/max_input_tokens", "/inputTokenLimit", "/context_length", "/meta/n_ctx", "/max_model_len"];

pub(crate) struct Listed {
    pub name: String,
    pub context_tokens: Option<u64>,
}

pub(crate) async fn fetch(
    client: &reqwest::Client,
    endpoint: &Endpoint,
    limit: Duration,
) -> Result<Vec<Listed>, Failure> {
    let mut url = endpoint.url(if endpoint.wire == Wire::Ollama { "tags" } else { "models" });
    match endpoint.wire {
        Wire::Anthropic => url.query_pairs_mut().append_pair("limit", "1000").finish(),
        Wire::Gemini => url.query_pairs_mut().append_pair("pageSize", "1000").finish(),
        _ => &url,
    };
    let read = async { http::body(http::send(client.get(url), endpoint.headers()).await?).await };
    let body = tokio::time::timeout(limit, read).await.map_err(|_| Failure::Stalled(limit))??;
    let body: Value =
        serde_json::from_slice(&body).map_err(|error| Failure::Unreadable(error.to_string()))?;
    let entries = [&body["data"], &body["models"]].into_iter().find_map(Value::as_array);
    Ok(entries.ok_or_else(|| Failure::Unreadable("data: []".into()))?.iter().filter_map(listed).collect())
}

fn listed(entry: &Value) -> Option<Listed> {
    let name = match entry["id"].as_str() {
        Some(id) => id,
        None => entry["name"].as_str()?.trim_start_matches("models/"),
    };
    let methods = entry["supportedGenerationMethods"].as_array();
    let chats = methods.is_none_or(|methods| methods.iter().any(|method| method == "generateContent"))
        && !NOT_FOR_CHAT.iter().any(|word| name.contains(word));
    let context_tokens =
        CONTEXT_FIELDS.iter().find_map(|field| entry.pointer(field)?.as_u64()).filter(|size| *size > 0);
    chats.then(|| Listed { name: name.to_owned(), context_tokens })
}
