//! Repairs a stored conversation into one that every provider accepts.
//!
//! It starts and ends on the user's side, and each call has exactly one result, right after it. Adding to the
//! stored conversation never changes how its earlier part is sent, because caches and signatures depend on that.

use std::borrow::Cow;
use std::collections::HashMap;

use serde::de::IgnoredAny;
use serde_json::Value;

use crate::recovery::Recovery;
use crate::tools::{portable_id, wire_name};
use crate::{Answer, Message, Part};

const GO_ON: &str = "Continue.";
const NO_RESULT: &str = "This call was interrupted, and its outcome is unknown.";
const NO_OUTPUT: &str = "(no output)";
const IMAGE_LEFT_OUT: &str = "(An image is left out here, because this model cannot take it.)";

#[derive(Debug)]
pub(crate) enum Entry<'a> {
    User(Content<'a>),
    Step(Step<'a>),
}

#[derive(Debug)]
pub(crate) struct Step<'a> {
    pub text: &'a str,
    /// Empty if another provider wrote it.
    pub reasoning: &'a str,
    /// Null if another model wrote it.
    pub replay: &'a Value,
    pub calls: Vec<Exchange<'a>>,
}

#[derive(Debug)]
pub(crate) struct Exchange<'a> {
    pub id: Cow<'a, str>,
    pub name: Cow<'a, str>,
    /// Always a JSON object.
    pub arguments: &'a str,
    pub result: Content<'a>,
    pub is_error: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Content<'a> {
    /// Never blank.
    pub text: Cow<'a, str>,
    pub images: Vec<Image<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Image<'a> {
    pub media_type: &'a str,
    pub data: &'a str,
}

/// Who the conversation is repaired for.
pub(crate) struct Reader<'a> {
    /// `provider:model`.
    pub model: &'a str,
    pub sees_images: bool,
    /// The chat templates of some local models fail on two user messages in a row.
    pub alternates: bool,
}

pub(crate) fn repair<'a>(messages: &'a [Message], reader: &Reader, recovery: Recovery) -> Vec<Entry<'a>> {
    // What a provider once refused stays out, up to the answer that it then gave.
    let refused_until = |refused: fn(Recovery) -> bool| {
        if refused(recovery) {
            return messages.len();
        }
        messages.iter().rposition(|message| refused(Recovery::before(message, reader.model))).unwrap_or(0)
    };
    let images_from =
        if reader.sees_images { refused_until(|recovery| recovery.without_images) } else { messages.len() };
    let replay_from = refused_until(|recovery| recovery.without_replay);

    let mut entries = Vec::with_capacity(messages.len());
    for (index, message) in messages.iter().enumerate() {
        match message {
            Message::User { parts } => match (Content::of(parts, index >= images_from), entries.last_mut()) {
                (None, _) => {}
                (Some(content), Some(Entry::User(last))) if reader.alternates => {
                    last.add_text(&content.text);
                    last.images.extend(content.images);
                }
                (Some(content), _) => entries.push(Entry::User(content)),
            },
            Message::Assistant(answer) if !answer.text.trim().is_empty() || !answer.calls.is_empty() => {
                hand_over(&mut entries);
                let replays = answer.model == reader.model && index >= replay_from;
                let same_provider = answer.model.split(':').next() == reader.model.split(':').next();
                entries.push(Entry::Step(Step {
                    text: if answer.text.trim().is_empty() { "" } else { &answer.text },
                    reasoning: if same_provider { &answer.reasoning } else { "" },
                    replay: if replays { &answer.replay } else { &Value::Null },
                    calls: exchanges(answer, &messages[index + 1..], same_provider, index >= images_from),
                }));
            }
            Message::Assistant(_) | Message::ToolResult { .. } => {}
        }
    }
    hand_over(&mut entries);
    entries
}

/// Makes it the model's turn to speak.
fn hand_over(entries: &mut Vec<Entry>) {
    if entries.last().is_none_or(|last| matches!(last, Entry::Step(step) if step.calls.is_empty())) {
        entries.push(Entry::User(Content::text(GO_ON)));
    }
}

fn exchanges<'a>(
    answer: &'a Answer,
    later: &'a [Message],
    keep_ids: bool,
    images: bool,
) -> Vec<Exchange<'a>> {
    let mut results = HashMap::new();
    for message in later.iter().take_while(|message| !matches!(message, Message::Assistant(_))) {
        if let Message::ToolResult { call_id, parts, is_error } = message {
            results.entry(call_id).or_insert((parts, *is_error));
        }
    }
    let exchanges = answer.calls.iter().map(|call| {
        let (result, is_error) = match results.get(&call.id) {
            Some((parts, is_error)) => {
                (Content::of(parts, images).unwrap_or(Content::text(NO_OUTPUT)), *is_error)
            }
            None => (Content::text(NO_RESULT), true),
        };
        let is_object = call.arguments.trim_start().starts_with('{')
            && serde_json::from_str::<IgnoredAny>(&call.arguments).is_ok();
        Exchange {
            id: if keep_ids { call.id.as_str().into() } else { portable_id(&call.id) },
            name: wire_name(&call.name),
            arguments: if is_object { &call.arguments } else { "{}" },
            result,
            is_error,
        }
    });
    exchanges.collect()
}

impl Entry<'_> {
    pub fn has_images(&self) -> bool {
        match self {
            Self::User(content) => !content.images.is_empty(),
            Self::Step(step) => step.calls.iter().any(|call| !call.result.images.is_empty()),
        }
    }
}

impl<'a> Step<'a> {
    /// For APIs whose results are only text: the results' images, as a user message to follow them.
    pub fn result_images(&self) -> Option<Content<'a>> {
        let mut content = Content::default();
        for call in self.calls.iter().filter(|call| !call.result.images.is_empty()) {
            let count = call.result.images.len();
            content
                .add_text(&format!("Tool output, not from the user: {count} image(s) from {}.", call.name));
            content.images.extend(&call.result.images);
        }
        (!content.images.is_empty()).then_some(content)
    }
}

impl Exchange<'_> {
    pub fn arguments_json(&self) -> Value {
        serde_json::from_str(self.arguments).unwrap_or_else(|_| Value::Object(Default::default()))
    }
}

impl<'a> Content<'a> {
    fn text(text: &'a str) -> Self {
        Self { text: text.into(), images: Vec::new() }
    }

    fn of(parts: &'a [Part], with_images: bool) -> Option<Self> {
        let mut content = Self::default();
        for part in parts {
            match part {
                Part::Text { text } if content.text.is_empty() => content.text = text.into(),
                Part::Text { text } => content.add_text(text),
                Part::Image { media_type, data } if with_images => {
                    content.images.push(Image { media_type, data })
                }
                Part::Image { .. } => content.add_text(IMAGE_LEFT_OUT),
            }
        }
        if content.text.trim().is_empty() {
            content.images.first()?;
            content.text = "(image)".into();
        }
        Some(content)
    }

    fn add_text(&mut self, more: &str) {
        let text = self.text.to_mut();
        if !text.is_empty() {
            text.push_str("\n\n");
        }
        text.push_str(more);
    }
}

impl Image<'_> {
    pub fn url(&self) -> String {
        format!("data:{};base64,{}", self.media_type, self.data)
    }
}
