//! The command line. Scripts rely on these names.

use std::path::PathBuf;

use berth_host::McpFlags;
use clap::{Args, Parser, Subcommand};

use crate::history::HistoryCommand;
use crate::mcp::pins::Switches;

use crate::mcp::edit::{AddArguments, ImportArguments};

/// An MCP host: chat with a model that uses your project's MCP servers.
#[derive(Parser)]
#[command(name = "berth", version, after_help = EXIT_STATUS)]
pub struct Arguments {
    /// The project's folder. With no -n and no command, the desktop app opens on it
    #[arg(value_name = "DIR", default_value = ".")]
    pub folder: PathBuf,
    #[command(flatten)]
    pub turn: TurnArguments,
    #[command(flatten, next_help_heading = "MCP servers")]
    pub flags: McpFlags,
    #[command(subcommand)]
    pub command: Option<Command>,
}

const EXIT_STATUS: &str = "Exit status: 0 answered, 1 failed, 2 bad usage or a bad --mcp-config, \
                           124 a limit was reached, 130 interrupted.";

#[derive(Args)]
#[command(next_help_heading = "One turn, without the window")]
#[group(requires = "prompt")]
pub struct TurnArguments {
    /// Run one turn: the answer on stdout, progress on stderr. Piped input is appended
    #[arg(short = 'n', long = "non-interactive", allow_hyphen_values = true)]
    pub prompt: Option<String>,
    /// The model [default: the one chosen in the window or config.toml]
    #[arg(short = 'M', long, value_name = "PROVIDER:MODEL")]
    pub model: Option<String>,
    /// Go on with a conversation [default: this project's latest]
    #[arg(short, long, value_name = "ID")]
    pub resume: Option<Option<String>>,
    /// Print no progress
    #[arg(short, long)]
    pub quiet: bool,
    /// Print events on stdout, one JSON object a line, in place of the answer
    #[arg(long)]
    pub json: bool,
    /// The most model steps in the turn
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub max_turns: Option<u32>,
    /// The longest that the run may take
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..))]
    pub timeout: Option<u32>,
    /// Let tools with a matching name run unasked (repeatable)
    #[arg(long, value_name = "GLOB")]
    pub allow_tool: Vec<String>,
    /// Refuse tools with a matching name (repeatable)
    #[arg(long, value_name = "GLOB")]
    pub deny_tool: Vec<String>,
    /// How long to wait for servers whose tools are not yet known
    #[arg(long, value_name = "SECONDS", default_value_t = 30)]
    pub mcp_wait: u32,
}

#[derive(Subcommand)]
pub enum Command {
    /// Add, inspect, approve, sign in to and call MCP servers
    #[command(subcommand)]
    Mcp(McpCommand),
    /// List, search and export conversations
    #[command(subcommand)]
    History(HistoryCommand),
    /// Undo the last turn's changes to this project's files
    Undo(crate::undo::UndoArguments),
    /// Print the script that completes these commands in a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Subcommand)]
pub enum McpCommand {
    /// Connect to every permitted server and report on each
    List {
        #[arg(long)]
        json: bool,
        /// Only read the files
        #[arg(long)]
        offline: bool,
    },
    /// Add a server. Keys and tokens are kept as secrets, not in the file
    Add(AddArguments),
    /// Delete servers from the files that define them, with their secrets and approvals
    Remove {
        #[arg(value_name = "NAME", required = true)]
        names: Vec<String>,
    },
    /// Copy your servers from Claude Desktop, Claude Code, Cursor, VS Code and Codex
    Import(ImportArguments),
    /// Call one tool. This is your own act, so nothing asks for approval
    Call {
        server: String,
        tool: String,
        /// The arguments, as a JSON object
        #[arg(value_name = "JSON", default_value = "{}", value_parser = json_object)]
        arguments: serde_json::Value,
    },
    /// Search the tools as the model does
    Search {
        query: String,
        #[arg(long, value_name = "N", default_value_t = 5)]
        limit: u32,
        #[arg(long)]
        json: bool,
    },
    /// Show what a project's servers (or its AGENTS.md) would do, or what changed in them, and approve that
    Approve {
        #[arg(value_name = "NAME", required = true)]
        names: Vec<String>,
        /// Do not ask
        #[arg(short, long)]
        yes: bool,
        #[command(flatten)]
        switches: Switches,
    },
    /// Move a project's server to its package's newest version, and review the tools that changed
    Update {
        name: String,
        /// Accept the changed tools without asking
        #[arg(short, long)]
        yes: bool,
    },
    /// Remove the saved approvals of a project's servers
    Revoke {
        #[arg(value_name = "NAME", required = true)]
        names: Vec<String>,
    },
    /// Sign in to a remote server
    Login(LoginArguments),
    /// Sign out of a remote server and delete its tokens
    Logout { name: String },
    /// Print a server's stderr and protocol traffic, with secrets masked
    Logs { name: String },
}

#[derive(Args)]
pub struct LoginArguments {
    pub name: String,
    /// Print the address, and wait for the redirect or for it to be pasted
    #[arg(long)]
    pub no_browser: bool,
    /// Sign in with a code entered on another device
    #[arg(long, group = "method")]
    pub device: bool,
    /// Use the token of the GitHub CLI
    #[arg(long, group = "method")]
    pub github_cli: bool,
    /// Read an access token from stdin
    #[arg(long, group = "method")]
    pub with_token: bool,
    /// Use a client that you registered. A secret is read from BERTH_CLIENT_SECRET
    #[arg(long, value_name = "ID", group = "method")]
    pub client_id: Option<String>,
    /// The Slack workspace to sign in to
    #[arg(long, value_name = "ID", conflicts_with_all = ["device", "github_cli", "with_token"])]
    pub team: Option<String>,
}

fn json_object(text: &str) -> serde_json::Result<serde_json::Value> {
    serde_json::from_str(text).map(serde_json::Value::Object)
}
