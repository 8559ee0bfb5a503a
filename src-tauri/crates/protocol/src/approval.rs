//! Questions to the user about a call, and the rules that answer them in advance.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::{ConversationId, DiffLine, ItemId, Problem, ViewWish, Wish};

pub type QuestionId = u64;
pub type RuleId = i64;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Question {
    pub id: QuestionId,
    /// Empty for a question from a server that belongs to no one conversation.
    pub conversation: ConversationId,
    pub ask: Ask,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Ask {
    /// May this call run?
    Call(Box<CallCard>),
    /// This call's result holds a secret. May the model see it?
    SendSecret { item: ItemId, server: Option<String>, tool: String, secret_names: Vec<String> },
    /// A server wants something of the user.
    Server { server: String, wish: Wish },
    /// The view of this tool asks, outside any turn.
    View { server: String, tool: String, wish: ViewWish },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct CallCard {
    pub item: ItemId,
    /// Absent for a built-in tool.
    pub server: Option<String>,
    pub tool: String,
    pub title: String,
    /// Whole. `Request::CallArguments` gives the unmasked values for editing.
    pub arguments: Value,
    pub reason: Problem,
    pub read_only: bool,
    pub change: Option<FileChange>,
    /// What a rule made from this call could be limited to, narrowest first.
    pub conditions: Vec<Condition>,
    /// False when the call would ask again whatever the rules say.
    pub can_make_rule: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct FileChange {
    pub path: String,
    pub diff: Vec<DiffLine>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Answer {
    /// `arguments` replaces those of the call.
    Allow {
        arguments: Option<Value>,
        rule: Option<NewRule>,
    },
    Deny {
        note: Option<String>,
    },
}

/// An allow rule for the tool that a card asks about.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct NewRule {
    pub reach: Reach,
    pub condition: Option<Condition>,
    pub max_per_turn: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Reach {
    Chat,
    Project,
    Everywhere,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Condition {
    PathsUnder { folder: String },
    UrlsOn { host: String },
    CommandPrefix { prefix: String },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    Allow,
    Ask,
    Deny,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Rule {
    pub id: RuleId,
    pub effect: Effect,
    /// The server's id. Absent for the built-in tools.
    pub server: Option<String>,
    /// Absent for every tool of that server.
    pub tool: Option<String>,
    /// An allow rule holds only while the server has this fingerprint. The others follow the name.
    pub fingerprint: Option<String>,
    /// Absent for every project.
    pub project: Option<String>,
    /// Absent for every chat.
    pub conversation: Option<ConversationId>,
    pub condition: Option<Condition>,
    pub max_per_turn: Option<u32>,
}
