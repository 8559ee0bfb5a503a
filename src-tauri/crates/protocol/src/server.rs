//! Projects, their servers and their tools.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::{
    FileProblem, LibrarySummary, ModelImport, PinsView, Problem, SignInView, TokenStore, TrustPrompt,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ProjectInfo {
    /// The folder that was opened, with links resolved. It identifies the project in requests and events.
    pub folder: String,
    pub name: String,
    /// The folder with the user's home written as `~`.
    pub short_path: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct ProjectView {
    /// Absent when no folder is open. The user's own servers are loaded all the same.
    pub info: Option<ProjectInfo>,
    /// True until the configuration has been read for the first time.
    pub loading: bool,
    pub servers: Vec<ServerView>,
    pub problems: Vec<FileProblem>,
    /// What the trust dialog asks. The dialog is open while this is present.
    pub trust: Option<TrustPrompt>,
    pub model_import: Option<ModelImport>,
}

/// What the configuration says about a server.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ServerInfo {
    pub name: String,
    pub id: String,
    pub scope: Scope,
    pub source: String,
    pub line: Option<u32>,
    /// Absent for an entry too broken to tell.
    pub transport: Option<Transport>,
    pub fingerprint: String,
    /// The command line or address as written, on one line.
    pub target: String,
    /// The entry as written, as indented JSON.
    pub definition: String,
    /// Whether a saved approval or "Allow once" covers it, so that Revoke has something to remove.
    pub approved: bool,
    /// Absent unless it may run, and its pins count.
    pub pins: Option<PinsView>,
    pub warnings: Vec<Problem>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ServerView {
    #[serde(flatten)]
    pub info: ServerInfo,
    pub status: ServerStatus,
    pub error: Option<Problem>,
    /// While it starts: the last line that it wrote to stderr.
    pub progress: Option<String>,
    /// The protocol revision in use, once known.
    pub revision: Option<String>,
    /// How many of its tools the model is offered. `Request::Tools` gives the tools themselves.
    pub tool_count: u32,
    pub library: LibrarySummary,
    /// Where its tokens are, if the user is signed in.
    pub signed_in: Option<TokenStore>,
    pub sign_in: Option<SignInView>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    User,
    Project,
    /// From `--mcp-config`.
    Explicit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Transport {
    Stdio,
    Http,
    Sse,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ServerStatus {
    Ok,
    Unauthenticated,
    Error,
    Untrusted,
    Denied,
    Disabled,
    /// Its tools are known, and it starts on its first call.
    Idle,
    Connecting,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ToolView {
    pub name: String,
    /// The name that the model sees.
    pub exposed_name: String,
    pub title: Option<String>,
    pub description: String,
    pub read_only: bool,
    pub input_schema: Value,
    /// Why the model is not offered it, such as a filter.
    pub hidden: Option<Problem>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ToolHit {
    pub server: String,
    pub name: String,
    pub exposed_name: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct LogLine {
    pub at_ms: u64,
    pub source: LogSource,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum LogSource {
    Stderr,
    /// Output that is not a protocol message.
    Stdout,
    Sent,
    Received,
    /// A log message that it sent through the protocol.
    Server,
    /// Berth's own remark, such as a start or an exit.
    Host,
}
