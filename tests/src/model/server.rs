//! Takes a request through the key, the rules and the script, and streams the reply.

use std::convert::Infallible;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::{ConnectInfo, DefaultBodyLimit, State};
use axum::http::{HeaderMap, Method, Uri};
use axum::response::Response;
use axum::serve::ListenerExt;
use futures::StreamExt;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::sync::watch;

use super::say::{Frames, Instead, Say};
use super::seen::{self, Api, Seen};
use super::{Options, anthropic, chat, gemini, responses, rules};

type Script = Box<dyn Fn(&Seen) -> Say + Send + Sync>;

pub(super) struct Shared {
    pub options: Options,
    pub requests: watch::Sender<Vec<Arc<Seen>>>,
    pub rejections: Mutex<Vec<String>>,
    script: Script,
}

impl Shared {
    pub fn new(options: Options, script: Script) -> Self {
        Self { options, script, requests: watch::Sender::default(), rejections: Mutex::default() }
    }

    fn reject(&self, api: Api, status: u16, reason: &str) -> Response {
        self.rejections.lock().push(reason.to_owned());
        respond(status, &[], "application/json", error_body(api, status, reason).into())
    }
}

pub(super) async fn serve(listener: TcpListener, shared: Arc<Shared>) {
    let listener =
        listener.tap_io(|stream| stream.set_nodelay(true).expect("a TCP socket takes TCP_NODELAY"));
    let router = Router::new().fallback(handle).layer(DefaultBodyLimit::disable()).with_state(shared);
    let service = router.into_make_service_with_connect_info::<SocketAddr>();
    axum::serve(listener, service).await.expect("the scripted model serves until it is dropped");
}

async fn handle(
    State(shared): State<Arc<Shared>>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    bytes: Bytes,
) -> Response {
    let received_at = Instant::now();
    let last_segment = uri.path().rsplit('/').next().unwrap_or_default();
    let gemini_model = last_segment.strip_suffix(":streamGenerateContent");
    let api = match (method.as_str(), last_segment) {
        ("POST", "completions") => Api::Chat,
        ("POST", "responses") => Api::Responses,
        ("POST", "messages") => Api::Anthropic,
        ("POST", _) if gemini_model.is_some() => Api::Gemini,
        ("POST", "chat") | ("GET", "tags") => Api::Ollama,
        ("GET", "models") if headers.contains_key("x-api-key") => Api::Anthropic,
        ("GET", "models") if headers.contains_key("x-goog-api-key") => Api::Gemini,
        ("GET", "models") => Api::Chat,
        _ => return shared.reject(Api::Chat, 404, &format!("nothing at {}", uri.path())),
    };
    let key = key(api, &headers);
    if shared.options.key.as_ref().is_some_and(|expected| expected != key) {
        // Some providers repeat the key like this, and Berth must not show it.
        return shared.reject(api, 401, &format!("Incorrect API key provided: {key}"));
    }
    if method == Method::GET {
        return respond(200, &[], "application/json", model_list(api, &shared.options).to_string().into());
    }
    let Ok(body) = serde_json::from_slice::<Value>(&bytes) else {
        return shared.reject(api, 400, "not JSON");
    };
    let reading = match api {
        Api::Chat | Api::Ollama => chat::read(&body),
        Api::Responses => responses::read(&body),
        Api::Anthropic => anthropic::read(&body),
        Api::Gemini => gemini::read(&body),
    };
    let seen = Seen {
        number: 0,
        api,
        model: gemini_model.unwrap_or(seen::text(&body["model"])).to_owned(),
        system: reading.system,
        tool_names: reading.tools.iter().map(|tool| tool.name.clone()).collect(),
        tools: reading.tools,
        tool_results: seen::results(&reading.messages),
        messages: reading.messages,
        headers,
        body,
        body_bytes: bytes.len(),
        peer,
        received_at,
        ended_at: Arc::default(),
    };
    match check(&seen, &shared.options) {
        Ok(()) => answer(&shared, seen).await,
        Err(reason) => shared.reject(api, 400, &reason),
    }
}

fn key(api: Api, headers: &HeaderMap) -> &str {
    let (name, prefix) = match api {
        Api::Anthropic => ("x-api-key", ""),
        Api::Gemini => ("x-goog-api-key", ""),
        _ => ("authorization", "Bearer "),
    };
    headers.get(name).and_then(|value| value.to_str().ok()?.strip_prefix(prefix)).unwrap_or_default()
}

fn check(seen: &Seen, options: &Options) -> rules::Verdict {
    if !options.is_strict {
        return Ok(());
    }
    rules::check(seen)?;
    match seen.api {
        Api::Chat => chat::check(seen)?,
        Api::Responses => responses::check(seen)?,
        Api::Anthropic => anthropic::check(seen)?,
        Api::Gemini => gemini::check(seen)?,
        // Unless it is told not to, Ollama drops what does not fit and says nothing.
        Api::Ollama if seen.body["truncate"] != false => return Ok(()),
        Api::Ollama => {}
    }
    rules::refuse(options.context_tokens.is_some_and(|limit| seen.body_bytes / 4 > limit), overflow(seen.api))
}

async fn answer(shared: &Shared, seen: Seen) -> Response {
    let mut seen = Arc::new(seen);
    shared.requests.send_modify(|requests| {
        Arc::make_mut(&mut seen).number = requests.len();
        requests.push(seen.clone());
    });
    let say = (shared.script)(&seen);
    if !say.delay.is_zero() {
        tokio::time::sleep(say.delay).await;
    }
    let said =
        say.text.len() + say.reasoning.len() + say.calls.iter().map(|call| call.1.len()).sum::<usize>();
    let (input_tokens, output_tokens) = say.usage.unwrap_or((seen.body_bytes / 4, said.div_ceil(4)));
    let reply = Reply { say: &say, seen: &seen, input_tokens, output_tokens };
    let whole = |status: u16, body: String| {
        seen.ended_at.get_or_init(Instant::now);
        (status, Body::from(body))
    };
    let (status, body) = match &say.instead {
        Some(Instead::Error { status, message }) => whole(*status, error_body(seen.api, *status, message)),
        Some(Instead::Overflow) => whole(400, error_body(seen.api, 400, overflow(seen.api))),
        Some(Instead::Raw { status, body }) => whole(*status, body.clone()),
        Some(Instead::Endless) => (200, reply.endless()),
        Some(Instead::Forever { status, start, again }) => (*status, forever(vec![start.clone()], again)),
        None => (200, reply.stream(shared.options.word_delay)),
    };
    respond(status, &say.headers, if status == 200 { "text/event-stream" } else { "application/json" }, body)
}

fn forever(start: Vec<String>, again: &str) -> Body {
    let again = futures::stream::repeat(again.to_owned());
    Body::from_stream(futures::stream::iter(start).chain(again).map(Ok::<_, Infallible>))
}

fn respond(status: u16, headers: &[(String, String)], content_type: &str, body: Body) -> Response {
    let response = Response::builder().status(status).header("content-type", content_type);
    let response = headers.iter().fold(response, |response, (name, value)| response.header(name, value));
    response.body(body).expect("the script gave a valid status and headers")
}

fn overflow(api: Api) -> &'static str {
    match api {
        Api::Chat => "This model's maximum context length is smaller than the request.",
        Api::Responses => "Your input exceeds the context window of this model.",
        Api::Anthropic => "prompt is too long",
        Api::Gemini => "The input token count exceeds the maximum number of tokens allowed.",
        Api::Ollama => "the prompt is longer than the context length",
    }
}

fn error_body(api: Api, status: u16, message: &str) -> String {
    let kind = if status < 500 { "invalid_request_error" } else { "api_error" };
    let body = match api {
        Api::Chat | Api::Responses => json!({ "error": { "message": message, "type": kind, "code": null } }),
        Api::Anthropic => json!({ "type": "error", "error": { "type": kind, "message": message } }),
        Api::Gemini => json!({ "error": { "code": status, "message": message } }),
        Api::Ollama => json!({ "error": message }),
    };
    body.to_string()
}

fn model_list(api: Api, options: &Options) -> Value {
    let size = options.context_tokens;
    let entries = options.models.iter().map(|name| match api {
        Api::Chat | Api::Responses => json!({ "id": name, "object": "model", "context_length": size }),
        Api::Anthropic => json!({ "id": name, "type": "model", "max_input_tokens": size }),
        Api::Gemini => json!({ "name": format!("models/{name}"), "inputTokenLimit": size }),
        Api::Ollama => json!({ "name": name, "model": name }),
    });
    let key = if matches!(api, Api::Gemini | Api::Ollama) { "models" } else { "data" };
    json!({ key: entries.collect::<Value>() })
}

/// What an API's module writes its frames from.
pub(super) struct Reply<'a> {
    pub say: &'a Say,
    pub seen: &'a Seen,
    pub input_tokens: usize,
    pub output_tokens: usize,
}

impl Reply<'_> {
    /// It names its maker, so that the rules can tell this model's calls from another's. The port keeps it unique
    /// in a conversation that a later scripted model goes on with.
    pub fn call_id(&self, position: usize) -> String {
        format!("{}{}_{}_{position}", id_prefix(self.seen), self.seen.peer.port(), self.seen.number)
    }

    pub fn was_made_by(call_id: &str, seen: &Seen) -> bool {
        call_id.starts_with(&id_prefix(seen))
    }

    pub fn reason(
        &self,
        at_limit: &'static str,
        with_calls: &'static str,
        plain: &'static str,
    ) -> &'static str {
        match (self.say.at_limit, self.say.calls.is_empty()) {
            (true, _) => at_limit,
            (false, false) => with_calls,
            (false, true) => plain,
        }
    }

    /// For the APIs that send arguments as JSON. Those that do not parse go as a string.
    pub fn parsed_calls(&self) -> impl Iterator<Item = (&String, Value)> {
        self.say
            .calls
            .iter()
            .map(|(name, text)| (name, serde_json::from_str(text).unwrap_or_else(|_| json!(text))))
    }

    fn frames(&self) -> Frames {
        match self.seen.api {
            Api::Chat => chat::write(self),
            Api::Responses => responses::write(self),
            Api::Anthropic => anthropic::write(self),
            Api::Gemini => gemini::write(self),
            Api::Ollama => chat::write_ollama(self),
        }
    }

    fn endless(&self) -> Body {
        let Frames { mut list, pause_at, .. } = self.frames();
        list.truncate(pause_at.unwrap_or_default());
        let again = list.last().cloned().expect("the text has a word");
        forever(list, &again)
    }

    fn stream(&self, word_delay: Duration) -> Body {
        let Frames { mut list, pause_at, ending_at, .. } = self.frames();
        if self.say.is_cut {
            list.truncate(ending_at);
        }
        let (pause, ended_at) = (self.say.pause.clone(), self.seen.ended_at.clone());
        if pause.is_none() && word_delay.is_zero() {
            list = vec![list.concat()];
        }
        let last = list.len().saturating_sub(1);
        Body::from_stream(futures::stream::iter(list).enumerate().then(move |(position, frame)| {
            let pause = pause.clone().filter(|_| position == pause_at.unwrap_or_default());
            let ended_at = ended_at.clone();
            async move {
                if let Some(pause) = pause {
                    pause.hold().await;
                }
                if !word_delay.is_zero() {
                    tokio::time::sleep(word_delay).await;
                }
                if position == last {
                    ended_at.get_or_init(Instant::now);
                }
                Ok::<_, Infallible>(frame)
            }
        }))
    }
}

fn id_prefix(seen: &Seen) -> String {
    let mut hasher = DefaultHasher::new();
    (seen.api as u8, &seen.model).hash(&mut hasher);
    format!("call_{:08x}_", hasher.finish() as u32)
}
