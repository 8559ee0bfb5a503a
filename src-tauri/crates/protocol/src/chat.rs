//! Conversations and the turns that run in them.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::{AttachmentLabel, FileChange, Problem, Usage};

pub type ConversationId = String;
/// Grows with each item of a conversation.
pub type ItemId = i64;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ConversationSummary {
    pub id: ConversationId,
    /// The project's folder.
    pub project: Option<String>,
    pub title: String,
    pub updated_ms: u64,
    pub pinned: bool,
}

/// The newest items of a conversation, or those before a given one, oldest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Page {
    pub items: Vec<Item>,
    pub has_earlier: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Item {
    pub id: ItemId,
    /// The trace id of its turn.
    pub turn: String,
    pub at_ms: u64,
    #[serde(flatten)]
    pub body: ItemBody,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ItemBody {
    User {
        text: String,
        #[serde(default)]
        attachments: Vec<AttachmentLabel>,
    },
    /// One step of the model. The calls that it asks for follow as items of their own.
    Assistant {
        text: String,
        reasoning: String,
        model: String,
        usage: Usage,
        duration_ms: u64,
    },
    Call(CallView),
    /// From here on the model sees this text in place of the earlier turns.
    Summary {
        text: String,
    },
    End {
        end: TurnEnd,
        usage: Usage,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct CallView {
    /// The server's id. Absent for a built-in tool, or a name that no tool has.
    pub server: Option<String>,
    pub tool: String,
    pub title: String,
    /// The arguments on one short line. `Request::CallDetail` gives the rest.
    pub summary: String,
    pub outcome: CallOutcome,
    pub allowed_by: Option<AllowedBy>,
    pub problem: Option<Problem>,
    pub duration_ms: Option<u64>,
    /// Its tool has a view, and there is a result to show in it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[ts(as = "Option<bool>", optional)]
    pub has_view: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum CallOutcome {
    /// Waiting, or running if the turn says so.
    Open,
    Ok,
    Failed,
    Denied,
    Cancelled,
    TimedOut,
    /// The server died during the call, which may or may not have taken effect.
    Unknown,
    /// Berth ended during the call.
    Interrupted,
    NeedsSignIn,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum AllowedBy {
    ReadOnly,
    User { edited: bool },
    Rule { id: i64 },
    Flag,
    Classifier { reason: String },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct CallDetail {
    pub arguments: Value,
    pub change: Option<FileChange>,
    pub output: Option<ToolOutput>,
    /// The result as the server sent it, kept if the tool has a view.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(skip)]
    pub for_view: Option<Value>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct ToolOutput {
    pub is_error: bool,
    pub parts: Vec<OutputPart>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum OutputPart {
    /// `omitted_bytes` more follow, which are not shown.
    Text {
        text: String,
        omitted_bytes: u64,
    },
    Json {
        value: Value,
    },
    /// `data` is base64.
    Image {
        media_type: String,
        data: String,
    },
}

/// A turn that is running.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct TurnView {
    pub conversation: ConversationId,
    pub project: Option<String>,
    pub step: u32,
    pub max_steps: u32,
    pub usage: Usage,
    /// What the turn is waiting for, when that needs saying: a retry, a summary, a server's start.
    pub waiting: Option<Problem>,
    pub running: Vec<RunningCall>,
    /// Messages typed during the turn, which join it at the next step.
    pub queued: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct RunningCall {
    pub item: ItemId,
    /// From 0 to 1.
    pub fraction: Option<f64>,
    /// The latest progress message, or the end of a command's output.
    pub message: Option<String>,
}

/// Text from the model that is not yet an item.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Draft {
    pub text: String,
    pub reasoning: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum TurnEnd {
    Answered,
    Stopped,
    /// The user may continue.
    Limit {
        problem: Problem,
    },
    Failed {
        problem: Problem,
    },
    /// Berth ended during the turn.
    Interrupted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ExportFormat {
    Markdown,
    Json,
}
