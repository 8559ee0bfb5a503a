//! What the host hands to a turn.

use std::path::PathBuf;
use std::sync::Arc;

use berth_config::{Home, NamePattern, Secrets};
use berth_llm::Model;
use berth_mcp::Pool;
use berth_platform::Environment;
use berth_protocol::{Answer, Ask, ConversationSummary, Event, ServerView, Settings};
use berth_store::{Claim, Store};
use futures::future::BoxFuture;
use serde_json::Value;
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use crate::TurnControl;

pub struct TurnSetup {
    pub store: Store,
    pub conversation: ConversationSummary,
    /// From `Store::claim`, for that conversation. It is released when the turn ends.
    pub claim: Claim,
    pub home: Home,
    pub environment: Environment,
    /// The built-in tools are offered only when a folder is open.
    pub folder: Option<PathBuf>,
    pub model: Model,
    /// Judges calls in Auto mode. Without one, those calls ask.
    pub classifier: Option<Model>,
    pub pool: Pool,
    /// The servers that are not in the pool.
    pub unavailable: Vec<ServerView>,
    /// The MCP config files in use, `--mcp-config` included. Writing to one always asks.
    pub config_files: Vec<PathBuf>,
    /// The project's accepted `AGENTS.md`.
    pub instructions: Option<String>,
    /// The turn adds those of the pool and of its models.
    pub secrets: Secrets,
    pub settings: Settings,
    pub attendance: Attendance,
    pub front: Arc<dyn Front>,
    pub control: TurnControl,
}

#[derive(Clone)]
pub enum Attendance {
    Attended,
    /// Nobody can be asked. The patterns match the names that the model sees.
    Headless {
        allow: Vec<NamePattern>,
        deny: Vec<NamePattern>,
    },
}

/// The way to the user.
pub trait Front: Send + Sync {
    /// Gets `Item`, `Delta`, `DraftDropped`, `Turn` and `Rules`.
    fn emit(&self, event: Event);

    /// The items that were emitted so far may no longer be on the conversation's current branch.
    fn branch_changed(&self) {}

    /// Dropping the sender means no. The turn drops the receiver when it no longer needs the answer.
    fn ask(&self, ask: Ask, real_arguments: Value) -> oneshot::Receiver<Answer>;

    /// Awaited before each allowed call that is not read-only, so that its changes can be undone.
    fn before_change(&self, trace_id: &str, halt: &CancellationToken) -> BoxFuture<'static, ()>;
}
