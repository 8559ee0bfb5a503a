//! Streamable HTTP. rmcp keeps the session and resumes streams; the requests themselves are made here.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use berth_protocol::ServerError;
use futures::stream::{self, BoxStream, StreamExt};
use http::header::{ACCEPT, CONTENT_TYPE};
use http::{HeaderName, HeaderValue, Method};
use reqwest::{RequestBuilder, Response};
use rmcp::model::{ClientJsonRpcMessage, ErrorCode, RequestId, ServerJsonRpcMessage};
use rmcp::transport::common::client_side_sse::ExponentialBackoff;
use rmcp::transport::streamable_http_client::{
    SseError, StreamableHttpClient, StreamableHttpClientTransport, StreamableHttpClientTransportConfig,
    StreamableHttpError, StreamableHttpPostResponse,
};
use sse_stream::Sse;

use super::events::{Event, events};
use super::remote::{EVENT_STREAM, JSON, Remote, media_type, read_body};
use super::wire::{Wire, not_modern};

const SESSION: &str = "mcp-session-id";
/// rmcp reconnects as soon as a server asks, so one that says 0 and hangs up would be called without pause.
const MIN_RETRY_MS: u64 = 250;

type Headers = HashMap<HeaderName, HeaderValue>;
type Events = BoxStream<'static, Result<Sse, SseError>>;
type Error = StreamableHttpError<ServerError>;

#[derive(Clone)]
pub(crate) struct HttpClient {
    remote: Arc<Remote>,
    wire: Arc<Wire>,
}

pub(crate) fn open_http(remote: Arc<Remote>, wire: Arc<Wire>) -> StreamableHttpClientTransport<HttpClient> {
    let mut backoff = ExponentialBackoff::default();
    backoff.max_times = Some(6);
    // The address may hold a key, and rmcp has no use for it but to hand it back.
    let mut config = StreamableHttpClientTransportConfig::with_uri("")
        .max_concurrent_requests(64)
        .session_recovery_timeout(Duration::from_secs(30));
    config.retry_config = Arc::new(backoff);
    StreamableHttpClientTransport::with_client(HttpClient { remote, wire }, config)
}

impl HttpClient {
    fn request(&self, method: Method, session: Option<&str>, headers: Headers) -> RequestBuilder {
        let request = self.remote.request(method, self.remote.url.clone());
        let request = request.headers(headers.into_iter().collect());
        match session {
            Some(session) => request.header(SESSION, session),
            None => request,
        }
    }

    /// Hands rmcp the stream with each message adapted. A batch becomes several events.
    fn adapt_events(&self, response: Response, request: Option<RequestId>) -> Events {
        let wire = self.wire.clone();
        let adapted = events(response).flat_map(move |event| {
            let (mut frame, messages) = match event {
                Ok(Event::Whole(mut event)) => {
                    let data = event.data.take().filter(|_| event.event.is_none());
                    (event, data.map(|data| wire.decode(&data)).unwrap_or_default())
                }
                Ok(Event::TooLarge(id)) => {
                    (Sse::default(), wire.too_large(id.or_else(|| request.clone())).into_iter().collect())
                }
                Err(error) => return stream::iter(vec![Err(SseError::Body(Box::new(error)))]),
            };
            frame.event = None;
            frame.retry = frame.retry.map(|wait| wait.max(MIN_RETRY_MS));
            stream::iter([frame].into_iter().chain(messages.iter().map(as_event)).map(Ok).collect::<Vec<_>>())
        });
        adapted.boxed()
    }

    /// Makes sense of an answer that is not a success.
    async fn refusal(
        &self,
        response: Response,
        request: Option<(RequestId, &str)>,
        in_session: bool,
    ) -> Result<ServerJsonRpcMessage, Error> {
        let status = response.status().as_u16();
        let (error, body) = self.remote.refusal(response).await;
        // Servers copied from the SDK's example answer a forgotten session with 400. The request is then sent
        // again, so only their words count, and not any mention of a session by a tool that has run.
        let says = |words: &str| status == 400 && body.to_lowercase().contains(words);
        if in_session
            && (status == 404 || ["valid session", "session id", "session not found"].into_iter().any(says))
        {
            self.wire.tools_changed();
            return Err(Error::SessionExpired);
        }
        let (Some((id, method)), 400 | 402 | 404..=428 | 500 | 501) = (request, status) else {
            return Err(Error::Client(error));
        };
        match (method, self.wire.decode(&body).pop()) {
            // For `initialize` the status says more: it decides whether HTTP+SSE is worth a try.
            (_, Some(ServerJsonRpcMessage::Error(reply)))
                if method != "initialize" || reply.error.code == ErrorCode::UNSUPPORTED_PROTOCOL_VERSION =>
            {
                Ok(ServerJsonRpcMessage::error(reply.error, Some(id)))
            }
            ("server/discover", _) => Ok(ServerJsonRpcMessage::error(not_modern(), Some(id))),
            _ => Err(Error::Client(error)),
        }
    }
}

fn as_event(message: &ServerJsonRpcMessage) -> Sse {
    Sse::default().data(serde_json::to_string(message).expect("messages are made of JSON values"))
}

impl StreamableHttpClient for HttpClient {
    type Error = ServerError;

    async fn post_message(
        &self,
        _: Arc<str>,
        message: ClientJsonRpcMessage,
        session: Option<Arc<str>>,
        _: Option<String>,
        headers: Headers,
    ) -> Result<StreamableHttpPostResponse, Error> {
        let post = self
            .request(Method::POST, session.as_deref(), headers)
            .header(ACCEPT, format!("{JSON}, {EVENT_STREAM}"))
            .header(CONTENT_TYPE, JSON)
            .body(self.wire.encode(&message));
        let response = self.remote.send(post).await.map_err(Error::Client)?;
        let request = match &message {
            ClientJsonRpcMessage::Request(request) => Some((request.id.clone(), request.request.method())),
            _ => None,
        };
        if !response.status().is_success() {
            let reply = self.refusal(response, request, session.is_some()).await?;
            return Ok(StreamableHttpPostResponse::Json(reply, None));
        }
        let Some((id, method)) = request else { return Ok(StreamableHttpPostResponse::Accepted) };
        let new_session = response.headers().get(SESSION).and_then(|id| id.to_str().ok()).map(str::to_owned);
        let content_type = media_type(&response);
        if content_type == EVENT_STREAM {
            return Ok(StreamableHttpPostResponse::Sse(self.adapt_events(response, Some(id)), new_session));
        }
        if response.status() == 202 && session.is_some() {
            return Ok(StreamableHttpPostResponse::Accepted);
        }
        let mut messages = self.wire.decode(&read_body(response).await.map_err(Error::Client)?);
        let reply = match messages.pop() {
            Some(last) if !messages.is_empty() => {
                let batch: Vec<_> = messages.iter().chain([&last]).map(as_event).map(Ok).collect();
                return Ok(StreamableHttpPostResponse::Sse(stream::iter(batch).boxed(), new_session));
            }
            Some(ServerJsonRpcMessage::Error(reply)) => ServerJsonRpcMessage::error(reply.error, Some(id)),
            Some(reply) => reply,
            None if method == "server/discover" => ServerJsonRpcMessage::error(not_modern(), Some(id)),
            None => return Err(Error::Client(ServerError::ServerNotMcp { content_type })),
        };
        Ok(StreamableHttpPostResponse::Json(reply, new_session))
    }

    async fn get_stream(
        &self,
        _: Arc<str>,
        session: Option<Arc<str>>,
        last_event: Option<String>,
        _: Option<String>,
        headers: Headers,
    ) -> Result<Events, Error> {
        let mut get = self.request(Method::GET, session.as_deref(), headers).header(ACCEPT, EVENT_STREAM);
        if let Some(id) = last_event {
            get = get.header("last-event-id", id);
        }
        let response = self.remote.send(get).await.map_err(|error| {
            if matches!(error, ServerError::ServerUnreachable { .. }) {
                self.wire.lost.cancel();
            }
            Error::Client(error)
        })?;
        match response.status().as_u16() {
            200 if media_type(&response) == EVENT_STREAM => Ok(self.adapt_events(response, None)),
            429 | 500.. => Err(Error::Client(self.remote.refusal(response).await.0)),
            // A 404 here may only mean that there is no GET route. The next POST tells a dead session apart.
            _ => Err(Error::ServerDoesNotSupportSse),
        }
    }

    async fn delete_session(
        &self,
        _: Arc<str>,
        session: Arc<str>,
        _: Option<String>,
        headers: Headers,
    ) -> Result<(), Error> {
        let delete = self.request(Method::DELETE, Some(&session), headers);
        self.remote.send(delete).await.map(drop).map_err(Error::Client)
    }
}
