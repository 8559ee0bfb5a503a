//! Streamable HTTP at `/mcp`, or HTTP+SSE at `/sse`.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use axum::Router;
use axum::extract::{DefaultBodyLimit, Json, Path, Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::sse::{Event, Sse};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::serve::ListenerExt;
use futures::{Stream, StreamExt, stream};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::mpsc::{self, UnboundedReceiver};

use crate::protocol::{Out, Server, error};
use crate::{OnProbe, Transport, append};

const SESSION: &str = "mcp-session-id";

struct Service {
    server: Arc<Server>,
    opened: AtomicU32,
    /// The number of tool calls in each Streamable HTTP session.
    calls: Mutex<HashMap<String, usize>>,
    /// The stream of each HTTP+SSE session.
    streams: Mutex<HashMap<String, Out>>,
}

impl Service {
    /// Differs from those of an earlier process on the same port.
    fn new_session(&self) -> String {
        format!("{}-{}", std::process::id(), self.opened.fetch_add(1, Ordering::Relaxed))
    }
}

pub async fn serve(server: Arc<Server>) -> anyhow::Result<()> {
    let listener = tokio::net::TcpListener::bind(("127.0.0.1", server.options.port)).await?;
    let (routes, path) = match server.options.transport {
        Transport::Sse => {
            (Router::new().route("/sse", get(open)).route("/post/{session}", post(accept)), "/sse")
        }
        _ => (Router::new().route("/mcp", post(exchange)), "/mcp"),
    };
    println!("http://{}{path}", listener.local_addr()?);
    let service = Arc::new(Service {
        server,
        opened: AtomicU32::new(0),
        calls: Mutex::default(),
        streams: Mutex::default(),
    });
    let app = routes
        .layer(middleware::from_fn_with_state(service.clone(), guard))
        .layer(DefaultBodyLimit::disable());
    let listener = listener.tap_io(|socket| socket.set_nodelay(true).expect("turn off the send delay"));
    Ok(axum::serve(listener, app.with_state(service)).await?)
}

fn status(code: u16) -> StatusCode {
    StatusCode::from_u16(code).expect("a valid status")
}

async fn guard(State(service): State<Arc<Service>>, request: Request, next: Next) -> Response {
    let options = &service.server.options;
    let sent = request.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
    if let Some(code) = options.status {
        (status(code), "the fixture refuses").into_response()
    } else if let Some(address) = &options.redirect {
        Redirect::temporary(address).into_response()
    } else if options.authorization.as_deref().is_some_and(|wanted| sent != Some(wanted)) {
        (StatusCode::UNAUTHORIZED, format!("not accepted: {}", sent.unwrap_or_default())).into_response()
    } else {
        next.run(request).await
    }
}

fn events(mut outgoing: UnboundedReceiver<String>) -> impl Stream<Item = Result<Event, Infallible>> {
    stream::poll_fn(move |context| outgoing.poll_recv(context))
        .map(|message| Ok(Event::default().data(message)))
}

async fn exchange(
    State(service): State<Arc<Service>>,
    headers: HeaderMap,
    Json(message): Json<Value>,
) -> Response {
    let server = &service.server;
    let refuse = |code, error: Value| {
        (status(code), Json(json!({ "jsonrpc": "2.0", "id": null, "error": error }))).into_response()
    };
    let mut new_session = None;
    if server.is_modern() {
        if message["method"] != "initialize"
            && headers.get("mcp-method").and_then(|value| value.to_str().ok()) != message["method"].as_str()
        {
            return refuse(400, error(-32020, "Mcp-Method does not match"));
        }
    } else if message["method"] == "initialize" {
        service.calls.lock().insert(new_session.insert(service.new_session()).clone(), 0);
    } else if message["method"] != "server/discover" || server.options.on_probe == OnProbe::Reject {
        let Some(session) = headers.get(SESSION).and_then(|value| value.to_str().ok()) else {
            append(server.options.record.as_ref(), &message);
            return refuse(400, error(-32000, "Not initialized"));
        };
        match service
            .calls
            .lock()
            .get_mut(session)
            .filter(|calls| Some(**calls) != server.options.session_calls)
        {
            Some(calls) => *calls += usize::from(message["method"] == "tools/call"),
            None => return refuse(server.options.expired_status, error(-32001, "No valid session")),
        }
    }

    let is_request = message.get("id").is_some() && message.get("method").is_some();
    let as_json = server.options.json && message["method"] != "subscriptions/listen";
    let (out, mut outgoing) = mpsc::unbounded_channel();
    server.receive(message, out);
    let session = new_session.map(|id| [(SESSION, id)]);
    if !is_request {
        StatusCode::ACCEPTED.into_response()
    } else if as_json {
        let mut last = String::new();
        while let Some(message) = outgoing.recv().await {
            last = message;
        }
        (session, [(header::CONTENT_TYPE, "application/json")], last).into_response()
    } else {
        (session, Sse::new(events(outgoing))).into_response()
    }
}

async fn open(State(service): State<Arc<Service>>) -> Response {
    let (out, outgoing) = mpsc::unbounded_channel();
    let session = service.new_session();
    let endpoint = Event::default().event("endpoint").data(format!("/post/{session}"));
    service.streams.lock().insert(session, out);
    Sse::new(stream::iter([Ok(endpoint)]).chain(events(outgoing))).into_response()
}

async fn accept(
    State(service): State<Arc<Service>>,
    Path(session): Path<String>,
    Json(message): Json<Value>,
) -> StatusCode {
    let Some(out) = service.streams.lock().get(&session).cloned() else { return StatusCode::NOT_FOUND };
    service.server.receive(message, out);
    StatusCode::ACCEPTED
}
