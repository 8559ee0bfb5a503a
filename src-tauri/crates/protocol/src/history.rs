//! Finding and arranging past conversations.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{ConversationId, ConversationSummary, ItemId};

#[derive(Clone, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum HistoryRequest {
    RenameConversation {
        conversation: ConversationId,
        title: String,
    },
    PinConversation {
        conversation: ConversationId,
        pinned: bool,
    },
    /// Stops its turn and hides it. It can be restored for a minute, and is then erased.
    DeleteConversation {
        conversation: ConversationId,
    },
    RestoreConversation {
        conversation: ConversationId,
    },
    /// Erases a deleted conversation without waiting.
    EraseConversation {
        conversation: ConversationId,
    },
    /// Lengthens the list of conversations.
    OlderConversations,
    /// Searches every project. Replies `Found`.
    SearchHistory {
        text: String,
    },
    /// Shows a conversation of any project, with its items back to this one.
    GoToConversation {
        conversation: ConversationId,
        item: Option<ItemId>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(tag = "type", content = "value", rename_all = "snake_case")]
pub enum HistoryReply {
    Found(Vec<SearchHit>),
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct SearchHit {
    pub conversation: ConversationSummary,
    /// Absent when it is the title that matches.
    pub item: Option<ItemId>,
    pub at_ms: u64,
    /// One line of the text around the match.
    pub excerpt: Vec<ExcerptPart>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct ExcerptPart {
    pub text: String,
    pub matched: bool,
}
