//! What a front end tells the host at launch.

use std::path::PathBuf;
use std::sync::Arc;

use berth_config::Flags;
use berth_platform::Environment;

pub struct Options {
    /// The process's own.
    pub environment: Environment,
    pub front_end: FrontEnd,
    pub browser: Arc<dyn Browser>,
}

pub enum FrontEnd {
    /// A person answers questions, and edits to files apply live.
    Window {
        ask_login_shell: bool,
    },
    Headless(Headless),
}

#[derive(Default)]
pub struct Headless {
    pub startup: Startup,
    /// `provider:model`, in place of the default.
    pub model: Option<String>,
    pub max_steps: Option<u32>,
    pub allow_tools: Vec<String>,
    pub deny_tools: Vec<String>,
}

/// Which servers start when the project opens. The rest start when called.
#[derive(Clone, Copy, Default)]
pub enum Startup {
    None,
    /// Those whose tools have never been seen.
    #[default]
    Unknown,
    All,
}

/// The system browser, for signing in and for a view's links.
pub trait Browser: Send + Sync {
    /// `url` has been checked: for signing in to be https or http on this computer, and for a view by the user.
    fn open(&self, url: &str);

    /// The user is done there, and may be brought back.
    fn signed_in(&self);
}

#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
pub struct McpFlags {
    /// Also load the servers in this file, which win over all others and need no approval
    #[arg(long, global = true, value_name = "PATH", conflicts_with = "no_mcp")]
    pub mcp_config: Option<PathBuf>,
    /// Load no servers
    #[arg(long, global = true)]
    pub no_mcp: bool,
    /// Run this project's servers unasked, for this run only
    #[arg(long, global = true)]
    pub trust_project_mcp: bool,
}

impl From<McpFlags> for Flags {
    fn from(McpFlags { mcp_config, no_mcp, trust_project_mcp }: McpFlags) -> Self {
        Self { mcp_config, no_mcp, trust_project_mcp }
    }
}
