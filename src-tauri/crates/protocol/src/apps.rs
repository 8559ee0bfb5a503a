//! The views that tools bring with them (MCP Apps).

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::{CallCard, Language, Theme};

/// All that a view's window can ask. It never sends a `Request`.
#[derive(Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ViewRequest {
    /// Replies with a `ViewStart`.
    Start,
    /// Replies with the `ViewState`, once it is not the one seen.
    Watch {
        seen: Option<ViewState>,
    },
    /// Replies with the MCP result.
    Relay {
        id: u32,
        request: RelayedRequest,
    },
    Cancel {
        id: u32,
    },
    /// Brings the main window forward, with a question that waits.
    ShowQuestion,
    Close,
}

/// What the view's own code asks for.
#[derive(Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum RelayedRequest {
    CallTool { name: String, arguments: Value },
    ReadResource { uri: String },
    ListResources,
    OpenLink { url: String },
    SendMessage { text: String },
}

#[derive(Serialize, TS)]
pub struct ViewStart {
    /// The server's id.
    pub server: String,
    pub title: String,
    /// Berth's own.
    pub version: String,
    /// Those that it may reach.
    pub addresses: Vec<String>,
    /// What it declared that is not an address that can be allowed.
    pub refused: Vec<String>,
    pub arguments: Value,
    pub result: Value,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
pub struct ViewState {
    pub theme: Theme,
    pub language: Language,
    /// A question is open in the main window, which the view's window may be lying over.
    pub waiting: bool,
    pub closing: bool,
}

/// What a view needs the user's word for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ViewWish {
    Call { card: Box<CallCard> },
    Link { url: String },
    Message { text: String },
}
