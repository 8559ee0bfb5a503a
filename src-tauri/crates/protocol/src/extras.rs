//! What servers offer beside tools, and what they may ask in return.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::{QuestionId, ToolOutput};

#[derive(Clone, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ExtrasRequest {
    /// Those of one server, or of all, as last listed. It starts nothing. Gives `Libraries`.
    Libraries { server: Option<String> },
    /// Gives `Output`.
    ReadResource { server: String, uri: String },
    /// While a resource is followed, each change to it raises its server's `LibrarySummary::updates`.
    FollowResource { server: String, uri: String, follow: bool },
    /// Gives `Output`.
    GetPrompt { server: String, name: String, arguments: BTreeMap<String, String> },
    /// Values for one of the arguments, given all that has been typed. Gives `Names`.
    CompleteArgument { server: String, of: Fillable, argument: String, arguments: BTreeMap<String, String> },
    /// Opens the address of a `Wish::Link` in the system browser. The question stays open.
    OpenAskedLink { question: QuestionId },
    /// Closes a question without saying yes or no.
    DismissQuestion { question: QuestionId },
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(tag = "type", content = "value", rename_all = "snake_case")]
pub enum ExtrasReply {
    /// By server id.
    Libraries(BTreeMap<String, Library>),
}

/// Something that takes arguments.
#[derive(Clone, Debug, PartialEq, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Fillable {
    Prompt { name: String },
    Template { uri: String },
}

/// A server's resources and prompts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Library {
    pub resources: Vec<ResourceInfo>,
    pub prompts: Vec<PromptInfo>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct LibrarySummary {
    pub resources: u32,
    pub prompts: u32,
    /// Rises when the lists change.
    pub edition: u32,
    /// Rises when a resource that is followed changes.
    pub updates: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ResourceInfo {
    pub uri: String,
    /// Whether `uri` is an RFC 6570 template, to be filled in first.
    pub is_template: bool,
    pub title: String,
    pub description: String,
    pub media_type: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct PromptInfo {
    pub name: String,
    pub title: String,
    pub description: String,
    pub arguments: Vec<PromptArgument>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct PromptArgument {
    pub name: String,
    pub description: String,
    pub required: bool,
}

/// What a server asks of the user. `Answer::Allow` accepts, with a form's values as its arguments.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Wish {
    Form {
        message: String,
        schema: Value,
    },
    Link {
        message: String,
        url: String,
        /// In ASCII, so that a look-alike shows as Punycode.
        host: String,
        /// The request is sent again on accepting, so the user must be done with the page first.
        waits: bool,
    },
    /// To put these messages, and nothing else, to the user's model.
    Sample {
        model: String,
        max_tokens: u32,
        system: String,
        messages: Vec<SampleMessage>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct SampleMessage {
    pub is_assistant: bool,
    pub content: ToolOutput,
}
