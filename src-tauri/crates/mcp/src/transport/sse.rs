//! The HTTP+SSE transport of 2024-11-05: one event stream, whose first event says where to post.
//!
//! The session ends with the stream, so nothing is resumed here. The pool connects again, with a new handshake.

use std::sync::Arc;

use berth_protocol::{LogSource, ServerError};
use futures::{FutureExt, Stream, StreamExt};
use http::Method;
use http::header::{ACCEPT, CONTENT_TYPE};
use rmcp::model::ServerJsonRpcMessage;
use sse_stream::Sse;
use tokio::sync::mpsc;
use url::Url;

use super::events::{Event, events};
use super::remote::{EVENT_STREAM, JSON, Remote, TOO_LARGE, media_type};
use super::{Duplex, INCOMING_MESSAGES, Wire};

pub(crate) async fn open_sse(remote: Arc<Remote>, wire: Arc<Wire>) -> Result<Duplex, ServerError> {
    let response =
        remote.send(remote.request(Method::GET, remote.url.clone()).header(ACCEPT, EVENT_STREAM)).await?;
    if !response.status().is_success() {
        return Err(remote.refusal(response).await.0);
    }
    let content_type = media_type(&response);
    if content_type != EVENT_STREAM {
        return Err(ServerError::ServerNotMcp { content_type });
    }
    let base = response.url().clone();
    let mut events = events(response);
    let endpoint = loop {
        let Event::Whole(event) = events.next().await.ok_or(ServerError::ServerConnectionLost)?? else {
            return Err(TOO_LARGE);
        };
        if event.event.as_deref() == Some("endpoint") {
            break endpoint(&base, &event.data.unwrap_or_default())?;
        }
    };

    let (received, incoming) = mpsc::channel(INCOMING_MESSAGES);
    tokio::spawn(read(events, wire.clone(), received));
    let send = move |text| post(remote.clone(), endpoint.clone(), text).boxed();
    Ok(Duplex { wire, send: Box::new(send), incoming })
}

/// The posts carry the user's credentials, so they must stay on the origin that the user named.
fn endpoint(base: &Url, named: &str) -> Result<Url, ServerError> {
    let url = base
        .join(named.trim())
        .map_err(|error| ServerError::ServerHandshake { detail: error.to_string() })?;
    if url.origin() == base.origin() {
        Ok(url)
    } else {
        Err(ServerError::ServerRedirected { origin: url.origin().ascii_serialization() })
    }
}

async fn post(remote: Arc<Remote>, endpoint: Url, text: String) -> Result<(), ServerError> {
    let response =
        remote.send(remote.request(Method::POST, endpoint).header(CONTENT_TYPE, JSON).body(text)).await?;
    if response.status().is_success() { Ok(()) } else { Err(remote.refusal(response).await.0) }
}

async fn read(
    mut events: impl Stream<Item = Result<Event, ServerError>> + Unpin,
    wire: Arc<Wire>,
    received: mpsc::Sender<ServerJsonRpcMessage>,
) {
    let _lost = wire.lost.clone().drop_guard();
    loop {
        let event = tokio::select! {
            event = events.next() => event,
            () = received.closed() => return,
        };
        let messages = match event {
            Some(Ok(Event::Whole(Sse { data: Some(data), event: None, .. }))) => wire.decode(&data),
            Some(Ok(Event::Whole(_))) => continue,
            Some(Ok(Event::TooLarge(id))) => wire.too_large(id).into_iter().collect(),
            Some(Err(error)) => return wire.log.write(LogSource::Host, &error.to_string()),
            None => return,
        };
        for message in messages {
            if received.send(message).await.is_err() {
                return;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_endpoint_stays_on_the_origin() {
        let base = Url::parse("https://a.example/v1/sse").unwrap();
        assert_eq!(endpoint(&base, "post?s=1\n").unwrap().as_str(), "https://a.example/v1/post?s=1");
        for other in ["//b.example/post", "http://a.example/post", "https://a.example:444/", "\\\\b.example"]
        {
            assert!(matches!(endpoint(&base, other), Err(ServerError::ServerRedirected { .. })), "{other}");
        }
    }
}
