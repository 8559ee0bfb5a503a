//! Reads server-sent events as a browser does, each within the size limit.
//!
//! The `sse-stream` crate gives up on a stream at an unknown or repeated field, a line with no colon or a byte
//! that is not UTF-8, and has no limit. rmcp's guard against that is private.

use std::collections::VecDeque;
use std::mem::take;

use berth_protocol::ServerError;
use futures::stream::{self, BoxStream, StreamExt};
use reqwest::Response;
use rmcp::model::RequestId;
use sse_stream::Sse;

use super::MESSAGE_BYTES;
use super::pace::{Pace, as_lines};
use super::salvage::{END_BYTES, reply_id};

#[derive(Debug, PartialEq)]
pub(super) enum Event {
    /// A plain message has no name.
    Whole(Sse),
    /// Given as soon as the limit is passed, and again at the event's end if that shows which request it answers.
    TooLarge(Option<RequestId>),
}

pub(super) fn events(response: Response) -> BoxStream<'static, Result<Event, ServerError>> {
    let state = (response, Decoder::new(MESSAGE_BYTES), Pace::new());
    let events = stream::try_unfold(state, |(mut response, mut decoder, mut pace)| async move {
        loop {
            if let Some(event) = decoder.ready.pop_front() {
                pace.count(1).await;
                return Ok(Some((event, (response, decoder, pace))));
            }
            pace.count(take(&mut decoder.idle_lines)).await;
            match response.chunk().await {
                Ok(Some(chunk)) => decoder.push(&chunk),
                Ok(None) => return Ok(None),
                Err(_) => return Err(ServerError::ServerConnectionLost),
            }
        }
    });
    events.boxed()
}

#[derive(Default)]
struct Decoder {
    limit: usize,
    ready: VecDeque<Event>,
    /// Comments and all else that gave no event, for the pace.
    idle_lines: u32,
    line: Vec<u8>,
    event: Sse,
    /// The two ends of an event that is over the limit.
    skipped: Option<(Vec<u8>, Vec<u8>)>,
    after_return: bool,
    has_begun: bool,
}

impl Decoder {
    fn new(limit: usize) -> Self {
        Self { limit, ..Self::default() }
    }

    fn push(&mut self, chunk: &[u8]) {
        for part in chunk.split_inclusive(|byte| matches!(byte, b'\r' | b'\n')) {
            if take(&mut self.after_return) && part == b"\n" {
                continue;
            }
            if let [text @ .., ending @ (b'\r' | b'\n')] = part {
                self.extend_line(text);
                self.after_return = *ending == b'\r';
                self.end_line();
            } else {
                self.extend_line(part);
            }
        }
    }

    fn extend_line(&mut self, text: &[u8]) {
        self.line.extend_from_slice(text);
        let data = self.event.data.as_deref();
        if self.skipped.is_none() && self.line.len() + data.map_or(0, str::len) > self.limit {
            let start = data.map_or(self.line.strip_prefix(b"data:").unwrap_or_default(), str::as_bytes);
            self.skipped = Some((start[..start.len().min(END_BYTES)].to_vec(), Vec::new()));
            self.event = Sse::default();
            self.ready.push_back(Event::TooLarge(None));
        }
        if self.skipped.is_some() {
            self.idle_lines += as_lines(text.len());
            self.line = self.line.split_off(self.line.len().saturating_sub(END_BYTES));
        }
    }

    fn end_line(&mut self) {
        let line = take(&mut self.line);
        let is_first = !std::mem::replace(&mut self.has_begun, true);
        let line = line.strip_prefix("\u{feff}".as_bytes()).filter(|_| is_first).unwrap_or(&line);
        if line.is_empty() {
            return self.end_event();
        }
        if let Some((_, end)) = &mut self.skipped {
            self.idle_lines += 1;
            if line.trim_ascii_end().ends_with(b"}") {
                line.clone_into(end);
            }
            return;
        }
        let line = String::from_utf8_lossy(line);
        let (name, value) = line.split_once(':').unwrap_or((&line, ""));
        let value = value.strip_prefix(' ').unwrap_or(value);
        match (name, &mut self.event.data) {
            ("data", Some(data)) => data.extend(["\n", value]),
            ("data", data) => *data = Some(value.to_owned()),
            ("event", _) => self.event.event = (!matches!(value, "" | "message")).then(|| value.to_owned()),
            ("id", _) if !value.contains('\0') => self.event.id = Some(value.to_owned()),
            ("retry", _) if !value.starts_with('+') => {
                self.event.retry = value.parse().ok().or(self.event.retry)
            }
            _ => self.idle_lines += 1,
        }
    }

    fn end_event(&mut self) {
        match self.skipped.take() {
            Some((start, end)) => {
                self.ready.extend(reply_id(&start, &end).map(|id| Event::TooLarge(Some(id))))
            }
            None if self.event == Sse::default() => self.idle_lines += 1,
            None => self.ready.push_back(Event::Whole(take(&mut self.event))),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::convert::Infallible;

    use berth_fuzz::{mutated, seeded};
    use proptest::prelude::*;

    use super::*;
    use crate::log::Log;
    use crate::transport::Wire;

    const STREAMS: &[&str] = &[
        "event: endpoint\ndata: /post?session=1\n\n: ping\n\n",
        "\u{feff}event: message\r\nid: 7\r\nretry: 500\r\ndata: {\"jsonrpc\":\"2.0\",\"id\":1,\r\ndata: \"result\":{\"text\":\"酒店\"}}\r\n\r\n",
        "data: [{\"jsonrpc\":\"2.0\",\"id\":\"a\",\"method\":\"ping\"},{\"jsonrpc\":\"2.0\",\"id\":2,\"error\":{\"code\":-1}}]\r\r",
        "data: {\"jsonrpc\":\"2.0\",\"method\":\"notifications/progress\",\"params\":{\"progressToken\":1}}\n\n",
        "data: {\"jsonrpc\":\"2.0\",\"method\":\"notifications/message\",\"params\":{\"data\":\"\\ud83d\"}}\n\n",
    ];

    fn read<'a>(limit: usize, chunks: impl IntoIterator<Item = &'a [u8]>) -> Vec<Event> {
        let mut decoder = Decoder::new(limit);
        chunks.into_iter().for_each(|chunk| decoder.push(chunk));
        decoder.ready.into()
    }

    /// `None` if the library gives up on the stream.
    fn read_strictly(bytes: &[u8]) -> Option<Vec<Event>> {
        let chunks = stream::iter([Ok::<_, Infallible>(bytes::Bytes::copy_from_slice(bytes))]);
        let mut events = Vec::new();
        for event in
            futures::executor::block_on_stream(Box::pin(sse_stream::SseStream::from_bytes_stream(chunks)))
        {
            let mut event = event.ok()?;
            event.event.take_if(|name| matches!(name.as_str(), "" | "message"));
            events.extend((event != Sse::default()).then_some(Event::Whole(event)));
        }
        Some(events)
    }

    #[test]
    fn what_a_browser_passes_over_ends_no_stream() {
        let bytes = b"keep-alive\nx-trace: 1\nretry: soon\nevent: a\nevent:\ndata: caf\xe9\n\n";
        assert_eq!(read(100, [&bytes[..]]), [Event::Whole(Sse::default().data("caf\u{fffd}"))]);
    }

    #[test]
    fn an_event_over_the_limit_costs_no_other() {
        let text = format!(
            "{}data: {{\"result\":\"{}\",\"id\":4}}\nid: 9\n\ndata: next\n\n",
            ": comments do not count\n".repeat(50),
            "x".repeat(1000)
        );
        let ends = [Event::TooLarge(None), Event::TooLarge(Some(RequestId::Number(4)))];
        let events = read(300, text.as_bytes().chunks(7));
        assert_eq!(events[..2], ends);
        assert_eq!(events[2..], [Event::Whole(Sse::default().data("next"))]);
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn fuzz_event_streams(bytes in mutated(STREAMS), size in 1..40_usize, limit in 20..200_usize) {
            let events = read(usize::MAX, [&bytes[..]]);
            prop_assert_eq!(&events, &read(usize::MAX, bytes.chunks(size)));
            if let Some(strict) = read_strictly(&bytes) {
                // The library also takes a number with a sign or spaces around it.
                let data = |events: &[Event]| -> Vec<_> {
                    let whole = events.iter().filter_map(|event| if let Event::Whole(sse) = event { Some(sse) } else { None });
                    whole.filter(|sse| sse.data.is_some()).map(|sse| Sse { retry: None, ..sse.clone() }).collect()
                };
                prop_assert_eq!(data(&events), data(&strict));
            }

            let limited = read(limit, [&bytes[..], &b"\n\ndata: last\n\n"[..]].into_iter().flat_map(|part| part.chunks(size)));
            prop_assert_eq!(limited.last(), Some(&Event::Whole(Sse::default().data("last"))));

            // rmcp reads each adapted message from text again, and silently drops one that it cannot.
            let wire = Wire::new(Log::new(Default::default(), Default::default()).into());
            for event in events {
                let Event::Whole(Sse { data: Some(data), .. }) = event else { continue };
                for message in wire.decode(&data) {
                    let text = serde_json::to_string(&message).unwrap();
                    prop_assert!(serde_json::from_str::<rmcp::model::ServerJsonRpcMessage>(&text).is_ok(), "{}", text);
                }
            }
        }
    }
}
