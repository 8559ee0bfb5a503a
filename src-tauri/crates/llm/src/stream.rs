//! Sends one request and follows its reply to the end, within limits on silence and size.

use std::time::Duration;

use futures::stream::BoxStream;
use futures::{StreamExt, TryStreamExt};
use genai::chat::ChatStreamEvent;
use serde::Serialize;
use serde_json::{Map, Value};
use tokio::time::{Instant, timeout};
use tokio_util::codec::{FramedRead, LinesCodec, LinesCodecError};
use tokio_util::io::StreamReader;

use crate::failure::Failure;
use crate::http;
use crate::through_genai::through_genai;
use crate::wire::{Draft, Request};
use crate::{Answer, Streamed};

/// The longest answers that models can write are about 2 MB of text, in about 120 MB of frames.
const MAX_ANSWER_MEGABYTES: u64 = 8;
const MAX_STREAM_MEGABYTES: u64 = 256;
/// So that a flood of empty lines or tiny frames also comes to the limit.
const MIN_FRAME_BYTES: usize = 64;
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

pub(crate) enum Incoming {
    /// Empty for a comment.
    Frame(String),
    Event(Box<ChatStreamEvent>),
}

pub(crate) type Source = BoxStream<'static, Result<Incoming, Failure>>;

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
    let (mut received, mut has_data, mut last_data) = (0, false, Instant::now());
    let mut finished_at: Option<Instant> = None;
    let broke_off = loop {
        // A stream that is always ready would otherwise leave no turn for Stop.
        tokio::task::coop::consume_budget().await;
        finished_at = finished_at.or_else(|| draft.finish.map(|_| Instant::now()));
        let limit = finished_at.map_or(silence, |at| AFTER_FINISH.saturating_sub(at.elapsed()));
        let incoming = match timeout(limit, source.next()).await {
            Ok(Some(Ok(incoming))) => incoming,
            Ok(Some(Err(failure))) => break failure,
            Ok(None) if !has_data => break Failure::Unreadable("text/event-stream".into()),
            Ok(None) => break Failure::Cut,
            Err(_) => break Failure::Stalled(silence),
        };
        let (text_before, reasoning_before) = (draft.answer.text.len(), draft.answer.reasoning.len());
        if let Incoming::Frame(data) = &incoming {
            received += data.len().max(MIN_FRAME_BYTES);
        }
        match incoming {
            Incoming::Event(event) => reader.event(*event, &mut draft)?,
            Incoming::Frame(data) if data.is_empty() => {}
            Incoming::Frame(data) if data == "[DONE]" => break Failure::Cut,
            Incoming::Frame(data) => {
                let frame = parse(&data)?;
                // Anthropic's keep-alives are frames, and not comments.
                if frame["type"] != "ping" {
                    last_data = Instant::now();
                }
                has_data = true;
                reader.frame(&frame, &mut draft)?;
            }
        }
        let Answer { text, reasoning, .. } = &draft.answer;
        if reasoning.len() > reasoning_before {
            on(Streamed::Reasoning(&reasoning[reasoning_before..]));
        }
        if text.len() > text_before {
            on(Streamed::Text(&text[text_before..]));
        }
        if finished_at.is_some() && (limit.is_zero() || received as u64 > MAX_STREAM_MEGABYTES << 20) {
            break Failure::Cut;
        }
        for (bytes, megabytes) in [
            (text.len() + reasoning.len() + draft.held, MAX_ANSWER_MEGABYTES),
            (received, MAX_STREAM_MEGABYTES),
        ] {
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
