//! Has genai send a request and read its reply.

use std::sync::LazyLock;
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use futures::StreamExt;
use genai::chat::ChatStreamEvent;
use genai::resolver::{AuthData, Endpoint};
use genai::{ModelIden, ServiceTarget};
use serde_json::Value;
use tokio::runtime::{Builder, Runtime};
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;
use tracing::Dispatch;

use crate::failure::Failure;
use crate::stream::{Incoming, Source};
use crate::wire::Genai;

/// A read is at most 400 KB. A real event takes one, or on a slow network a hundred or two.
const MAX_READS: u32 = 400;
const MAX_WORK: Duration = Duration::from_secs(1);
/// One or two reads can seem long because the computer was busy or asleep.
const FEW_READS: u32 = 8;

/// What genai has spent since the last frame.
///
/// It collects an event or an error body of any size, copies all of an unfinished event at each read, and does not
/// tell how many bytes it holds. Its reads and its time are all that can be seen from outside.
#[derive(Default)]
struct Effort {
    reads: u32,
    work: Duration,
}

impl Effort {
    fn is_excessive(&self) -> bool {
        self.reads > MAX_READS || (self.reads > FEW_READS && self.work > MAX_WORK)
    }
}

/// Gives each raw frame ahead of the events that genai makes of it.
pub(crate) async fn through_genai(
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
    let (mut effort, mut is_delta) = (Effort::default(), false);
    let next = move |context: &mut Context| loop {
        if let Ok(frame) = frames.try_recv() {
            (effort, is_delta) = (Effort::default(), frame.contains("\"content_block_delta\""));
            return Poll::Ready(Some(Ok(Incoming::Frame(frame))));
        }
        match held.take() {
            // The frame itself has told whether this was an error.
            Some(Some(Err(genai::Error::ChatResponse { .. }))) | None => {}
            // genai takes any delta that it does not know for text, such as a citation or a hosted tool's input.
            Some(Some(Err(genai::Error::JsonValueExt(_)))) if is_delta => {}
            Some(Some(Err(error))) => return Poll::Ready(Some(Err(failure_of(error)))),
            Some(Some(Ok(event))) => return Poll::Ready(Some(Ok(Incoming::Event(Box::new(event))))),
            Some(None) => return Poll::Ready(None),
        }
        if effort.is_excessive() {
            return Poll::Ready(Some(Err(Failure::Unreadable("an event or error that does not end".into()))));
        }
        let began = Instant::now();
        // genai logs whole error bodies, which may repeat the key.
        let polled = tracing::dispatcher::with_default(&Dispatch::none(), || events.poll_next_unpin(context));
        effort = Effort { reads: effort.reads + 1, work: effort.work + began.elapsed() };
        match polled {
            Poll::Ready(event) => held = Some(event),
            Poll::Pending if frames.is_empty() => return Poll::Pending,
            Poll::Pending => {}
        }
    };
    // `select_all` polls a stream only when that stream was woken, so that a poll stands for a read.
    Ok(on_one_thread(futures::stream::select_all([futures::stream::poll_fn(next).boxed()]).boxed()))
}

/// genai reads on for as long as data is ready. If another thread served the connection, data could always be
/// ready, and a poll would never return to have its [`Effort`] counted. A connection is served where it was opened.
fn on_one_thread(source: Source) -> Source {
    static READER: LazyLock<Runtime> = LazyLock::new(|| {
        Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()
            .expect("the system starts a thread")
    });
    let (sender, mut receiver) = futures::channel::mpsc::channel(0);
    let reading = AbortOnDropHandle::new(READER.spawn(source.map(Ok).forward(sender)));
    futures::stream::poll_fn(move |context| {
        let _until_dropped = &reading;
        receiver.poll_next_unpin(context)
    })
    .boxed()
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
