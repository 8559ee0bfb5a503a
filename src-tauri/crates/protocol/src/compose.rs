//! Writing a message: drafts, attachments and branches.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{ConversationId, ItemId};

#[derive(Clone, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ComposeRequest {
    /// `SendMessage` with all that the composer adds. Replies `Text`: the conversation's id.
    Submit {
        conversation: Option<ConversationId>,
        text: String,
        attachments: Vec<Attachment>,
        /// Holds the first step until the servers whose tools are unknown have started.
        wait_for_servers: bool,
    },
    /// Sends a user's message again on a new branch, with its attachments, and with other words if given.
    Resend { conversation: ConversationId, item: ItemId, text: Option<String> },
    /// The unmasked words of a user's message, to be edited. Replies `Text`.
    SentText { conversation: ConversationId, item: ItemId },
    /// An image attached to a user's message. Replies `Attachment`.
    SentImage { conversation: ConversationId, item: ItemId, position: u32 },

    /// Checks a pasted or picked file, whose `data` is base64. Replies `Attachment`.
    AttachData { name: String, data: String },
    /// Reads a file inside the project on show. Replies `Attachment`.
    AttachProjectFile { path: String },
    /// Paths in the project on show, best first. Replies `Names`.
    FindFiles { query: String },

    /// Replies `Unsent`.
    LoadUnsent { place: ChatPlace },
    /// With `attachments` absent the saved ones stay, so that typing does not send them again.
    SaveUnsent { place: ChatPlace, text: String, attachments: Option<Vec<Attachment>> },
    /// How many tokens the current model can take. Replies `ContextLimit`.
    ContextLimit,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(tag = "type", content = "value", rename_all = "snake_case")]
pub enum ComposeReply {
    Attachment(Attachment),
    Unsent(Unsent),
    ContextLimit(Option<u64>),
}

/// Something that goes to the model with a message. It is not masked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Attachment {
    Text {
        name: String,
        text: String,
    },
    /// `data` is base64.
    Image {
        name: String,
        media_type: String,
        data: String,
    },
}

/// What a conversation shows of an attachment that was sent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct AttachmentLabel {
    pub name: String,
    pub is_image: bool,
}

/// A conversation, or a project's new chat.
#[derive(Clone, Debug, PartialEq, Deserialize, TS)]
pub struct ChatPlace {
    pub project: Option<String>,
    pub conversation: Option<ConversationId>,
}

/// What waits in the composer. It is not masked.
#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
pub struct Unsent {
    pub text: String,
    pub attachments: Vec<Attachment>,
}
