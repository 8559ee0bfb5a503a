//! What a script answers.

use std::time::Duration;

use serde_json::Value;
use tokio::sync::watch;

#[derive(Clone, Debug, Default)]
pub struct Say {
    pub(super) text: String,
    pub(super) reasoning: String,
    /// Names, and arguments as JSON text.
    pub(super) calls: Vec<(String, String)>,
    pub(super) at_limit: bool,
    pub(super) is_cut: bool,
    pub(super) usage: Option<(usize, usize)>,
    pub(super) delay: Duration,
    pub(super) pause: Option<Pause>,
    pub(super) headers: Vec<(String, String)>,
    pub(super) instead: Option<Instead>,
}

#[derive(Clone, Debug)]
pub(super) enum Instead {
    Error { status: u16, message: String },
    Overflow,
    Raw { status: u16, body: String },
    Endless,
    Forever { status: u16, start: String, again: String },
}

impl Say {
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn call(name: impl Into<String>, arguments: Value) -> Self {
        Self::calls([(name, arguments)])
    }

    /// Several in one step.
    pub fn calls(calls: impl IntoIterator<Item = (impl Into<String>, Value)>) -> Self {
        let calls = calls.into_iter().map(|(name, arguments)| (name.into(), arguments.to_string())).collect();
        Self { calls, ..Self::default() }
    }

    /// A call whose arguments need not be JSON.
    pub fn raw_call(name: impl Into<String>, arguments: impl Into<String>) -> Self {
        Self { calls: vec![(name.into(), arguments.into())], ..Self::default() }
    }

    /// An HTTP error in the API's form. Berth retries 429 and 5xx; [`Self::retry_after`] spares the wait.
    pub fn error(status: u16, message: impl Into<String>) -> Self {
        Self::instead(Instead::Error { status, message: message.into() })
    }

    /// The API's own way of saying that the conversation is too long.
    pub fn overflow() -> Self {
        Self::instead(Instead::Overflow)
    }

    /// Exactly this reply.
    pub fn raw(status: u16, body: impl Into<String>) -> Self {
        Self::instead(Instead::Raw { status, body: body.into() })
    }

    /// A stream of exactly these events.
    pub fn frames(frames: impl IntoIterator<Item = Value>) -> Self {
        Self::raw(200, frames.into_iter().map(|frame| event(&frame)).collect::<String>())
    }

    /// Text that never ends.
    pub fn endless() -> Self {
        Self { text: "more".repeat(16 * 1024), ..Self::instead(Instead::Endless) }
    }

    /// Exactly this start, and then `again` without end.
    pub fn forever(status: u16, start: impl Into<String>, again: impl Into<String>) -> Self {
        Self::instead(Instead::Forever { status, start: start.into(), again: again.into() })
    }

    fn instead(instead: Instead) -> Self {
        Self { instead: Some(instead), ..Self::default() }
    }

    pub fn with_text(self, text: impl Into<String>) -> Self {
        Self { text: text.into(), ..self }
    }

    pub fn with_reasoning(self, reasoning: impl Into<String>) -> Self {
        Self { reasoning: reasoning.into(), ..self }
    }

    /// In place of a token for every four bytes.
    pub fn with_usage(self, input_tokens: usize, output_tokens: usize) -> Self {
        Self { usage: Some((input_tokens, output_tokens)), ..self }
    }

    pub fn with_header(mut self, name: &str, value: impl Into<String>) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    pub fn retry_after(self, seconds: u64) -> Self {
        self.with_header("retry-after", seconds.to_string())
    }

    /// Ends by saying that the limit on output was reached.
    pub fn at_limit(self) -> Self {
        Self { at_limit: true, ..self }
    }

    /// Ends with no finishing event.
    pub fn cut(self) -> Self {
        Self { is_cut: true, ..self }
    }

    /// Waits before replying at all.
    pub fn after(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }

    /// Stops after the first word of its text, or at the start if it has none, until the pause is released.
    pub fn paused(self, pause: &Pause) -> Self {
        Self { pause: Some(pause.clone()), ..self }
    }
}

/// Holds a stream while a test looks at it. One that is never released is a stalled stream.
#[derive(Clone, Debug, Default)]
pub struct Pause {
    reached: watch::Sender<bool>,
    released: watch::Sender<bool>,
}

impl Pause {
    pub fn new() -> Self {
        Self::default()
    }

    /// Waits until a stream has stopped here.
    pub async fn reached(&self) {
        wait(&self.reached).await;
    }

    pub fn release(&self) {
        self.released.send_replace(true);
    }

    pub(super) async fn hold(&self) {
        self.reached.send_replace(true);
        wait(&self.released).await;
    }
}

async fn wait(flag: &watch::Sender<bool>) {
    flag.subscribe().wait_for(|is_set| *is_set).await.expect("the sender is borrowed");
}

/// A reply as an API's module writes it.
#[derive(Default)]
pub(super) struct Frames {
    pub list: Vec<String>,
    /// How many frames come before a pause, and before the finishing ones.
    pub pause_at: Option<usize>,
    pub ending_at: usize,
    /// One JSON value a line, in place of server-sent events.
    pub as_lines: bool,
}

impl Frames {
    pub fn push(&mut self, frame: Value) {
        self.list.push(if self.as_lines { format!("{frame}\n") } else { event(&frame) });
    }

    pub fn reasoning(&mut self, say: &Say, frame: impl Fn(&str) -> Value) {
        say.reasoning.split_inclusive(' ').for_each(|word| self.push(frame(word)));
    }

    pub fn text(&mut self, say: &Say, frame: impl Fn(&str) -> Value) {
        for word in say.text.split_inclusive(' ') {
            self.push(frame(word));
            self.pause_at.get_or_insert(self.list.len());
        }
    }

    pub fn begin_ending(&mut self) {
        self.ending_at = self.list.len();
    }
}

fn event(frame: &Value) -> String {
    match frame["type"].as_str() {
        Some(name) => format!("event: {name}\ndata: {frame}\n\n"),
        None => format!("data: {frame}\n\n"),
    }
}

/// Arguments arrive in pieces, as they do from a real model.
pub(super) fn halves(arguments: &str) -> [&str; 2] {
    arguments.split_at(arguments.floor_char_boundary(arguments.len() / 2)).into()
}
