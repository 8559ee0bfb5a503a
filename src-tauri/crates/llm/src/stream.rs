//! Sends one request and follows its reply to the end, within limits on silence and size.

use std::time::Duration;

use futures::stream::BoxStream;
use futures::{StreamExt, TryStreamExt};
use genai::chat::ChatStreamEvent;
use genai::resolver::{AuthData, Endpoint};
use genai::{ModelIden, ServiceTarget};
use serde_json::Value;
use tokio::sync::mpsc;
use tokio::time::{Instant, timeout};
use tokio_util::codec::{FramedRead, LinesCodec, LinesCodecError};
use tokio_util::io::StreamReader;
use tracing::Dispatch;
use tracing::instrument::WithSubscriber;

use crate::failure::Failure;
use crate::http;
use crate::wire::{Draft, Genai, Request};
use crate::{Answer, Streamed};

/// The longest answers that models can write are about 2 MB of text, in about 120 MB of frames.
const MAX_ANSWER_MEGABYTES: u64 = 8;
const MAX_STREAM_MEGABYTES: u64 = 256;
/// DeepSeek may keep a request in its queue for ten minutes, sending only comments.
const MAX_KEEP_ALIVE: Duration = Duration::from_secs(15 * 60);

enum Incoming {
    /// Empty for a comment.
    Frame(String),
    Event(Box<ChatStreamEvent>),
}

type Source = BoxStream<'static, Result<Incoming, Failure>>;

pub(crate) async fn run(
    client: &reqwest::Client,
    request: Request,
    silence: Duration,
    on: &mut (dyn FnMut(Streamed) + Send),
) -> Result<Answer, Failure> {
    let Request { url, headers, body, genai, mut reader } = request;
    let mut source = match genai {
        Some(genai) => through_genai(client, genai, url.into(), headers, body.into()).await?,
        None => {
            let sent = timeout(silence, http::send(client.post(url).json(&body), headers));
            json_lines(sent.await.map_err(|_| Failure::Stalled(silence))??)
        }
    };
    let mut draft = Draft::default();
    let (mut received, mut last_data) = (0, Instant::now());
    let broke_off = loop {
        let incoming = match timeout(silence, source.next()).await {
            Ok(Some(Ok(incoming))) => incoming,
            Ok(Some(Err(failure))) => break failure,
            Ok(None) if received == 0 => break Failure::Unreadable("text/event-stream".into()),
            Ok(None) => break Failure::Cut,
            Err(_) => break Failure::Stalled(silence),
        };
        let (text_before, reasoning_before) = (draft.answer.text.len(), draft.answer.reasoning.len());
        match incoming {
            Incoming::Event(event) => reader.event(*event, &mut draft)?,
            Incoming::Frame(data) if data.is_empty() || data == "[DONE]" => {}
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
    // genai stops at the last frame, and a connection is closed if it is dropped before the body's end arrives.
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
    Ok(futures::stream::poll_fn({
        let mut held = None;
        move |context| loop {
            if let Ok(frame) = frames.try_recv() {
                return Some(Ok(Incoming::Frame(frame))).into();
            }
            match held.take() {
                // The frame itself has told whether this was an error.
                Some(Some(Err(genai::Error::ChatResponse { .. }))) => {}
                Some(event) => {
                    let event: Option<genai::Result<_>> = event;
                    return event
                        .map(|event| event.map(Box::new).map(Incoming::Event).map_err(failure_of))
                        .into();
                }
                None => {
                    // genai logs whole error bodies, which may repeat the key.
                    let next = std::pin::pin!(events.next().with_subscriber(Dispatch::none()));
                    match next.poll(context) {
                        std::task::Poll::Ready(event) => held = Some(event),
                        std::task::Poll::Pending if frames.is_empty() => return std::task::Poll::Pending,
                        std::task::Poll::Pending => {}
                    }
                }
            }
        }
    })
    .boxed())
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

fn json_lines(response: reqwest::Response) -> Source {
    let bytes = StreamReader::new(response.bytes_stream().map_err(std::io::Error::other));
    FramedRead::new(bytes, LinesCodec::new_with_max_length((MAX_ANSWER_MEGABYTES << 20) as usize))
        .map_ok(Incoming::Frame)
        .map_err(|error| match error {
            LinesCodecError::MaxLineLengthExceeded => Failure::Endless { megabytes: MAX_ANSWER_MEGABYTES },
            LinesCodecError::Io(_) => Failure::Cut,
        })
        .boxed()
}
