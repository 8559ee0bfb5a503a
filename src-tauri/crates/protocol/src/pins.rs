//! What is kept beside an approval: scripts, a package's version, tools, and the sandbox.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::DiffLine;

/// The user's switches for one server.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct ServerOptions {
    /// Launch the version that its package had just after approval.
    pub keep_version: bool,
    /// Sandbox it, even if its entry does not ask for that.
    pub sandbox: bool,
    /// The user is writing it, so changes to its scripts and tools ask nothing.
    pub editing: bool,
}

impl Default for ServerOptions {
    fn default() -> Self {
        Self { keep_version: true, sandbox: false, editing: false }
    }
}

/// A server's switches, and what each of them would act on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct PinsView {
    pub options: ServerOptions,
    /// The package whose version can be kept.
    pub package: Option<String>,
    /// The version that is kept, once it is known.
    pub version: Option<String>,
    /// The project's scripts that it runs, from the project's root.
    pub scripts: Vec<String>,
    /// What its entry asks for. The switch cannot turn this off.
    pub sandbox: Option<SandboxRules>,
    /// Whether it is a local program, on a system that has a sandbox.
    pub can_sandbox: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct SandboxRules {
    pub network: bool,
    /// Beyond the project and the system.
    pub read: Vec<String>,
    pub write: Vec<String>,
}

impl Default for SandboxRules {
    fn default() -> Self {
        Self { network: true, read: Vec::new(), write: Vec::new() }
    }
}

/// How a script or a tool differs from what the user last saw.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct PinChange {
    pub name: String,
    pub kind: PinChangeKind,
    /// Empty if either version is too large or is not text.
    pub diff: Vec<DiffLine>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum PinChangeKind {
    New,
    Changed,
    Removed,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct ToolReview {
    pub changes: Vec<PinChange>,
    /// Stands for the changes. The answer repeats it, so a later one is not accepted by the click.
    pub seal: String,
}

/// Each concerns a server of the project on show.
#[derive(Clone, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum PinRequest {
    /// Replies `ToolReview`.
    ToolChanges {
        server: String,
    },
    AcceptTools {
        server: String,
        seal: String,
    },
    /// Keeps the newest version from now on. If that is another, the server restarts and its tools are listed
    /// before the reply. Replies `Text`: the version.
    UpdatePackage {
        server: String,
    },
    SetServerOptions {
        server: String,
        options: ServerOptions,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(tag = "type", content = "value", rename_all = "snake_case")]
pub enum PinReply {
    ToolReview(ToolReview),
}
