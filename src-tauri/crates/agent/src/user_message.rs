//! What the user sends. For the model its first part is the words, and each attachment is one more part.

use berth_config::Secrets;
use berth_llm::{Message, Part};
use berth_platform::now_ms;
use berth_protocol::{AgentError, Attachment, AttachmentLabel, ComposeError, ItemBody, ItemId, Problem};
use berth_store::{Receipt, Store};

use crate::attachments::{MAX_ATTACHMENTS, to_part};
use crate::journal::encode;
use crate::masking::Mask;

#[derive(Clone, Default)]
pub struct UserMessage {
    pub text: String,
    /// Holds the first step until the servers whose tools have never been seen have started.
    pub wait_for_servers: bool,
    /// The message that this is a new version of.
    pub replaces: Option<ItemId>,
    attachments: Vec<(AttachmentLabel, Part)>,
    pub(crate) receipt: Option<Receipt>,
}

impl From<String> for UserMessage {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

impl UserMessage {
    /// This blocks while images are decoded.
    pub fn new(text: String, attachments: Vec<Attachment>, secrets: &Secrets) -> Result<Self, ComposeError> {
        if attachments.len() > MAX_ATTACHMENTS as usize {
            return Err(ComposeError::TooManyAttachments { limit: MAX_ATTACHMENTS });
        }
        let attachments =
            attachments.into_iter().map(|one| to_part(one, secrets)).collect::<Result<_, _>>()?;
        Ok(Self { text, attachments, ..Self::default() })
    }

    /// A stored message, unmasked, ready to be sent in place of itself.
    pub fn stored(store: &Store, conversation: &str, item: ItemId) -> Result<Self, Problem> {
        let (Some(ItemBody::User { attachments: labels, .. }), Some(Message::User { parts })) =
            (store.body(conversation, item)?, store.message(conversation, item)?)
        else {
            return Err(ComposeError::NoSuchMessage.into());
        };
        let mut parts = parts.into_iter();
        let Some(Part::Text { text }) = parts.next() else { return Err(ComposeError::NoSuchMessage.into()) };
        let attachments = labels.into_iter().zip(parts).collect();
        Ok(Self { text, attachments, replaces: Some(item), ..Self::default() })
    }

    /// Stores it, so that it is not lost if the process dies before its turn takes it up.
    pub fn accept(&mut self, store: &Store, conversation: &str, secrets: &Secrets) -> Result<(), AgentError> {
        // An edit begins a branch, and until it has, the message that it replaces is still there.
        if self.replaces.is_none() {
            let (body, message) = self.clone().into_forms();
            self.receipt =
                Some(store.accept(conversation, now_ms(), &body.masked(secrets), &encode(&message))?);
        }
        Ok(())
    }

    pub fn into_image(self, position: usize) -> Option<Attachment> {
        match self.attachments.into_iter().nth(position)? {
            (label, Part::Image { media_type, data }) => {
                Some(Attachment::Image { name: label.name, media_type, data })
            }
            _ => None,
        }
    }

    /// Its words, or failing those the names of its attachments. Empty if it has neither.
    pub fn gist(&self) -> String {
        if !self.text.trim().is_empty() {
            return self.text.clone();
        }
        self.attachments.iter().map(|(label, _)| label.name.as_str()).collect::<Vec<_>>().join(", ")
    }

    pub fn is_empty(&self) -> bool {
        self.text.trim().is_empty() && self.attachments.is_empty()
    }

    /// What the user sees, not yet masked, and what the model is sent.
    pub(crate) fn into_forms(self) -> (ItemBody, Message) {
        let (attachments, attached): (_, Vec<_>) = self.attachments.into_iter().unzip();
        let parts = [Part::text(self.text.clone())].into_iter().chain(attached).collect();
        (ItemBody::User { text: self.text, attachments }, Message::User { parts })
    }
}
