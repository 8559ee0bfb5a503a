//! The messages that the model is sent, and how much of its context they fill.

use berth_config::Secrets;
use berth_llm::{Message, Part};
use berth_protocol::{AgentError, ItemId};
use berth_store::Store;

use crate::journal::Stored;

/// What Berth's own remarks to the model begin with.
pub(crate) const NOTE_MARK: &str = "[Note from Berth] ";
const IMAGE_TOKENS: u64 = 1_600;

#[derive(Default)]
pub(crate) struct History {
    messages: Vec<Message>,
    items: Vec<ItemId>,
    estimated: u64,
    /// The provider's last count of the whole prompt, and our estimate of what came after it.
    counted: u64,
    /// How many messages from the start are known to hold no secret.
    clean: usize,
}

impl History {
    pub fn load(store: &Store, conversation: &str) -> Result<Self, AgentError> {
        let mut history = Self::default();
        store.history(conversation)?.into_iter().for_each(|stored| history.push(stored));
        Ok(history)
    }

    pub fn messages(&self) -> &[Message] {
        &self.messages
    }

    pub fn item(&self, position: usize) -> ItemId {
        self.items[position]
    }

    pub fn push(&mut self, stored: Stored) {
        let tokens = message_tokens(&stored.message);
        self.estimated += tokens;
        self.counted += tokens;
        if let Message::Assistant(answer) = &stored.message
            && answer.usage.input_tokens > 0
        {
            self.counted = answer.usage.input_tokens + answer.usage.output_tokens;
        }
        self.items.push(stored.item);
        self.messages.push(stored.message);
    }

    pub fn holds_secret(&mut self, secrets: &Secrets) -> bool {
        let is_secret = |part: &Part| matches!(part, Part::Text { text } if !secrets.find(text).is_empty());
        let is_clean = |message: &&Message| match message {
            Message::User { parts } | Message::ToolResult { parts, .. } => !parts.iter().any(is_secret),
            Message::Assistant(answer) => secrets.find(&answer.text).is_empty(),
        };
        self.clean += self.messages[self.clean..].iter().take_while(is_clean).count();
        self.clean < self.messages.len()
    }

    /// Our estimate for the messages alone.
    pub fn estimated_tokens(&self) -> u64 {
        self.estimated
    }

    /// The size of the next prompt. Some providers count only what they did not drop, so the larger figure holds.
    pub fn prompt_tokens(&self, fixed_tokens: u64) -> u64 {
        self.counted.max(self.estimated + fixed_tokens)
    }

    /// Puts a summary in place of the first `count` messages.
    pub fn replace_start(&mut self, count: usize, summary: Stored) {
        self.items.splice(..count, [summary.item]);
        self.messages.splice(..count, [summary.message]);
        self.estimated = self.messages.iter().map(message_tokens).sum();
        (self.counted, self.clean) = (self.estimated, 0);
    }
}

/// What the message says, if it is a remark of Berth's own. Those take the user's role.
pub(crate) fn note_in(message: &Message) -> Option<&str> {
    let Message::User { parts } = message else { return None };
    let [Part::Text { text }] = parts.as_slice() else { return None };
    text.strip_prefix(NOTE_MARK)
}

/// About four ASCII characters make a token, and each other character about one.
pub(crate) fn text_tokens(text: &str) -> u64 {
    let characters = text.chars().count();
    let wide = ((text.len() - characters) / 2).min(characters);
    (wide + (characters - wide).div_ceil(4)) as u64
}

pub(crate) fn message_tokens(message: &Message) -> u64 {
    let part_tokens = |part: &Part| match part {
        Part::Text { text } => text_tokens(text),
        Part::Image { .. } => IMAGE_TOKENS,
    };
    4 + match message {
        Message::User { parts } | Message::ToolResult { parts, .. } => parts.iter().map(part_tokens).sum(),
        Message::Assistant(answer) => {
            let calls: u64 =
                answer.calls.iter().map(|call| text_tokens(&call.name) + text_tokens(&call.arguments)).sum();
            text_tokens(&answer.text) + text_tokens(&answer.reasoning) + calls
        }
    }
}
