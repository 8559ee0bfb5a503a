//! Refusals that a changed request gets past.
//!
//! What was changed is stored with the answer, so later requests of the conversation are right the first time.

use serde::{Deserialize, Serialize};

use crate::Message;
use crate::failure::Refusal;

/// The key in an answer's `replay`.
pub(crate) const KEY: &str = "recovery";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Recovery {
    /// Asks Anthropic to drop thinking that was signed for an earlier system prompt, tool list or history.
    pub unbound: bool,
    /// Leaves out signed parts, which another key or upstream cannot verify.
    pub without_replay: bool,
    pub without_images: bool,
}

impl Recovery {
    /// What it took to get this message from this model.
    pub fn before(message: &Message, model: &str) -> Self {
        match message {
            Message::Assistant(answer) if answer.model == model => {
                answer.replay.get(KEY).and_then(|stored| Self::deserialize(stored).ok()).unwrap_or_default()
            }
            _ => Self::default(),
        }
    }

    /// Makes the change that the refusal calls for. False if there is none left to make.
    pub fn adapt(&mut self, refusal: &Refusal, sent_images: bool) -> bool {
        let change = |flag: &mut bool| !std::mem::replace(flag, true);
        if refusal.status == 400 && refusal.mentions(&["bound to a different conversation"]) {
            return change(&mut self.unbound) || change(&mut self.without_replay);
        }
        if refusal.status == 400 && refusal.mentions(&["signature", "encrypted content", "encrypted_content"])
        {
            return change(&mut self.without_replay);
        }
        // Text-only models refuse in many wordings, not all of which name the image.
        let may_be_images = match refusal.status {
            413 => true,
            400 | 415 | 422 => !refusal.is_overflow(),
            404 | 500 => refusal.mentions(&["image", "multimodal"]),
            _ => false,
        };
        sent_images && may_be_images && change(&mut self.without_images)
    }
}
