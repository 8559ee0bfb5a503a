//! Sends one request and follows its reply to the end, within limits on silence and size.

use std::task::{Context, Poll};
use std::time::Duration;

use futures::stream::BoxStream;
use futures::{StreamExt, TryStreamExt};
use genai::chat::ChatStreamEvent;
use genai::resolver::{AuthData, Endpoint};
use genai::{ModelIden, ServiceTarget};
use serde::Serialize;
use serde_json::{Map, Value};
use tokio::sync::mpsc;
use tokio::time::{Instant, timeout};
use tokio_util::codec::{FramedRead, LinesCodec, LinesCodecError};
use tokio_util::io::StreamReader;
use tracing::Dispatch;

use crate::failure::Failure;
use crate::http;
use crate::wire::{Draft, Genai, Request};
use crate::{Answer, Streamed};

/// The longest answers that models can write are about 2 MB of text, in about 120 MB of frames.
const MAX_ANSWER_MEGABYTES: u64 = 8;
const MAX_STREAM_MEGABYTES: u64 = 256;
/// DeepSeek may keep a request in its queue for ten minutes, sending only comments.
const MAX_KEEP_ALIVE: Duration = Duration::from_secs(15 * 60);
/// For the usage that follows the finishing frame, from a server that then leaves the stream open.
const AFTER_FINISH: Duration = Duration::from_secs(5);

/// The tools are borrowed, since copying them would be most of a step's cost.
#[derive(Serialize)]
struct Body<'a> {
    #[serde(flatten)]
    fields: Map<String, Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tools: Option<&'a Value>,
}

enum Incoming {
    /// Empty for a comment.
    Frame(String),
    Event(Box<ChatStreamEvent>),
}

type Source = BoxStream<'static, Result<Incoming, Failure>>;

pub(crate) async fn run(
    client: &reqwest::Client,
    request: Request,
    tools: Option<&Value>,
    silence: Duration,
    on: &mut (dyn FnMut(Streamed) + Send),
) -> Result<Answer, Failure> {
    let Request { url, headers, mut body, genai, mut reader } = request;
    let mut source = if let Some(genai) = genai {
        body.extend(tools.map(|tools| ("tools".to_owned(), tools.clone())));
        through_genai(client, genai, url.into(), headers, body.into()).await?
    } else {
        let request = client.post(url).json(&Body { fields: body, tools });
        json_lines(
            timeout(silence, http::send(request, headers)).await.map_err(|_| Failure::Stalled(silence))??,
        )
    };
    let mut draft = Draft::default();
    let (mut received, mut last_data) = (0, Instant::now());
    let broke_off = loop {
        let limit = if draft.finish.is_some() { AFTER_FINISH } else { silence };
        let incoming = match timeout(limit, source.next()).await {
            Ok(Some(Ok(incoming))) => incoming,
            Ok(Some(Err(failure))) => break failure,
            Ok(None) if received == 0 => break Failure::Unreadable("text/event-stream".into()),
            Ok(None) => break Failure::Cut,
            Err(_) => break Failure::Stalled(silence),
        };
        let (text_before, reasoning_before) = (draft.answer.text.len(), draft.answer.reasoning.len());
        match incoming {
            Incoming::Event(event) => reader.event(*event, &mut draft)?,
            Incoming::Frame(data) if data.is_empty() => {}
            Incoming::Frame(data) if data == "[DONE]" => break Failure::Cut,
            Incoming::Frame(data) => {
                (received, last_data) = (received + data.len(), Instant::now());
                reader.frame(&parse(&data)?, &mut draft)?;
            }
        }
        let Answer { text, reasoning, .. } = &draft.answer;
        if reasoning.len() > reasoning_before {
            on(Streamed::Reasoning(&reasoning[reasoning_before..]));
        }
        if text.len() > text_before {
            on(Streamed::Text(&text[text_before..]));
        }
        for (bytes, megabytes) in
            [(text.len() + reasoning.len(), MAX_ANSWER_MEGABYTES), (received, MAX_STREAM_MEGABYTES)]
        {
            if bytes as u64 > megabytes << 20 {
                return Err(Failure::Endless { megabytes });
            }
        }
        if last_data.elapsed() > MAX_KEEP_ALIVE.max(silence) {
            break Failure::Stalled(last_data.elapsed());
        }
    };
    draft.answer.finish = draft.finish.ok_or(broke_off)?;
    reader.end(&mut draft);
    // The body's end may come after the last frame. Dropped before then, the connection could not be reused.
    tokio::spawn(async move {
        tokio::time::sleep(Duration::from_secs(1)).await;
        drop(source);
    });
    Ok(draft.answer)
}

fn parse(data: &str) -> Result<Value, Failure> {
    let frame: Value = serde_json::from_str(data).map_err(|error| Failure::Unreadable(error.to_string()))?;
    match &frame["error"] {
        Value::Null if frame["type"] == "error" => Err(Failure::in_stream(&frame)),
        Value::Null => Ok(frame),
        error => Err(Failure::in_stream(error)),
    }
}

/// Gives each raw frame ahead of the events that genai makes of it.
async fn through_genai(
    client: &reqwest::Client,
    Genai { adapter, model, chat, options }: Genai,
    url: String,
    headers: Vec<(&'static str, String)>,
    body: Value,
) -> Result<Source, Failure> {
    let (sender, mut frames) = mpsc::unbounded_channel();
    let options = options.with_extra_body(body).with_raw_frame_fn(move |_, frame| {
        // The receiver is dropped only together with the stream that calls this.
        sender.send(frame.data.to_owned()).ok();
    });
    let target = ServiceTarget {
        endpoint: Endpoint::from_owned(url.as_str()),
        auth: AuthData::RequestOverride { url, headers: headers.into() },
        model: ModelIden::new(adapter, model),
    };
    let client = genai::Client::builder().with_reqwest(client.clone()).build().map_err(failure_of)?;
    let mut events = client.exec_chat_stream(target, chat, Some(&options)).await.map_err(failure_of)?.stream;
    let mut held: Option<Option<genai::Result<ChatStreamEvent>>> = None;
    let next = move |context: &mut Context| loop {
        if let Ok(frame) = frames.try_recv() {
            return Poll::Ready(Some(Ok(Incoming::Frame(frame))));
        }
        match held.take() {
            // The frame itself has told whether this was an error.
            Some(Some(Err(genai::Error::ChatResponse { .. }))) | None => {}
            Some(Some(Err(error))) => return Poll::Ready(Some(Err(failure_of(error)))),
            Some(Some(Ok(event))) => return Poll::Ready(Some(Ok(Incoming::Event(Box::new(event))))),
            Some(None) => return Poll::Ready(None),
        }
        // genai logs whole error bodies, which may repeat the key.
        match tracing::dispatcher::with_default(&Dispatch::none(), || events.poll_next_unpin(context)) {
            Poll::Ready(event) => held = Some(event),
            Poll::Pending if frames.is_empty() => return Poll::Pending,
            Poll::Pending => {}
        }
    };
    Ok(futures::stream::poll_fn(next).boxed())
}

fn failure_of(error: genai::Error) -> Failure {
    match error {
        genai::Error::HttpError { status, headers, body, .. } => {
            Failure::refused(status.as_u16(), *headers, body)
        }
        genai::Error::WebStream { error, .. } => match error.downcast::<genai::Error>() {
            Ok(inner) => failure_of(*inner),
            Err(error) => error.downcast_ref().map_or(Failure::Cut, Failure::of_request),
        },
        error => Failure::Unreadable(error.to_string()),
    }
}

/// Server-sent events and Ollama's lines alike have one JSON value to a line.
fn json_lines(response: reqwest::Response) -> Source {
    let bytes = StreamReader::new(response.bytes_stream().map_err(std::io::Error::other));
    FramedRead::new(bytes, LinesCodec::new_with_max_length((MAX_ANSWER_MEGABYTES << 20) as usize))
        .map_ok(|line| match line.strip_prefix("data:") {
            Some(data) => data.trim().to_owned(),
            None if line.starts_with('{') => line,
            None => String::new(),
        })
        .map_ok(Incoming::Frame)
        .map_err(|error| match error {
            LinesCodecError::MaxLineLengthExceeded => Failure::Endless { megabytes: MAX_ANSWER_MEGABYTES },
            LinesCodecError::Io(_) => Failure::Cut,
        })
        .boxed()
}
