//! Passes the model's words on while they stream.

use berth_llm::{Answer, Streamed};
use berth_protocol::{AgentError, Draft, Event};

use crate::history::History;
use crate::journal::Journal;
use crate::masking::{Hold, StreamMask};

pub(crate) struct Drafter<'a> {
    journal: &'a Journal,
    text: StreamMask,
    reasoning: StreamMask,
    /// What has been emitted, so it is masked.
    shown: Draft,
    retrying: bool,
}

impl<'a> Drafter<'a> {
    pub fn new(journal: &'a Journal, history: &mut History) -> Self {
        // A model that has been sent a secret may repeat it, spaces and line breaks included.
        let hold = if history.holds_secret(&journal.secrets()) { Hold::Everything } else { Hold::Token };
        let mask = || StreamMask::new(journal.secrets(), hold);
        Self { journal, text: mask(), reasoning: mask(), shown: Draft::default(), retrying: false }
    }

    pub fn hear(&mut self, streamed: Streamed) {
        let mut delta = Draft::default();
        match streamed {
            Streamed::Text(text) => delta.text = self.text.push(text),
            Streamed::Reasoning(text) => delta.reasoning = self.reasoning.push(text),
            Streamed::Retrying { attempt, delay_ms, cause } => {
                self.discard();
                self.retrying = true;
                let (seconds, cause) = (delay_ms.div_ceil(1000), Box::new(cause.clone().into()));
                return self.journal.set_waiting(Some(AgentError::AskingAgain { attempt, seconds, cause }));
            }
        }
        self.emit(delta);
    }

    /// Emits what was held back in case it began a secret.
    pub fn flush(&mut self) {
        let delta = Draft { text: self.text.finish(), reasoning: self.reasoning.finish() };
        self.emit(delta);
    }

    pub fn discard(&mut self) {
        if self.shown != Draft::default() {
            self.journal.front.emit(Event::DraftDropped { conversation: self.journal.conversation.clone() });
        }
        self.text.finish();
        self.reasoning.finish();
        self.shown = Draft::default();
    }

    pub fn into_partial(self, model: &str) -> Option<Answer> {
        let Draft { text, reasoning } = self.shown;
        (!text.trim().is_empty()).then(|| Answer {
            text,
            reasoning,
            model: model.to_owned(),
            ..Answer::default()
        })
    }

    fn emit(&mut self, delta: Draft) {
        if std::mem::take(&mut self.retrying) {
            self.journal.set_waiting(None);
        }
        if delta != Draft::default() {
            self.shown.text += &delta.text;
            self.shown.reasoning += &delta.reasoning;
            self.journal.front.emit(Event::Delta { conversation: self.journal.conversation.clone(), delta });
        }
    }
}
