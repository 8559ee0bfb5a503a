use serde::Serialize;
use ts_rs::TS;

use super::{PinError, SignInError};

#[derive(Clone, Debug, PartialEq, Serialize, TS, thiserror::Error)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum ServerError {
    #[error(
        "The command {command} was not found. Install it or give its full path. Looked in: {}",
        searched.join(", ")
    )]
    CommandNotFound { command: String, searched: Vec<String> },
    #[error("The server's working folder {folder} does not exist. Create it or correct \"cwd\".")]
    ServerFolderMissing { folder: String },
    #[error("{command} could not be started. Check that it is a program that you may run. ({detail})")]
    ServerNotStarted { command: String, detail: String },
    #[error("The server exited with code {exit_code}.{}", last_words(stderr))]
    ServerExited { exit_code: i32, stderr: String },
    #[error("The server was ended by a signal.{}", last_words(stderr))]
    ServerKilled { stderr: String },
    #[error(
        "The server has not answered after {seconds} s. It is left running in case it is still installing: \
         keep waiting, restart it, or raise \"startup_timeout_sec\".{}",
        last_words(stderr)
    )]
    ServerStillStarting { seconds: u64, stderr: String },
    #[error(
        "The server stopped {count} times in a minute, so it rests for a minute. Read its log, then restart it."
    )]
    ServerKeepsStopping { count: u32 },

    #[error(
        "Could not connect to {host}. Check the address, the network and that the server is up. ({detail})"
    )]
    ServerUnreachable { host: String, detail: String },
    #[error(
        "No secure connection to {host} could be made. Check that it serves https, and that the system or \
         SSL_CERT_FILE trusts its certificate. ({detail})"
    )]
    ServerTls { host: String, detail: String },
    #[error("The connection to the server broke. Try again.")]
    ServerConnectionLost,
    #[error("The server did not answer within {seconds} s. Check that it is up, or raise its time limit.")]
    ServerTimedOut { seconds: u64 },
    #[error("The server answered HTTP {status}. Check the address, or try again later.{}", aside(detail))]
    ServerHttpStatus { status: u16, detail: String },
    #[error("The server refused access with HTTP {status}. Check the key in \"headers\".{}", aside(detail))]
    ServerRefusedAccess { status: u16, detail: String },
    #[error("The server points to {origin}, where Berth does not follow. If you trust it, use that address.")]
    ServerRedirected { origin: String },
    #[error("The address answers with {content_type}, not MCP. Check it: most end in /mcp or /sse.")]
    ServerNotMcp { content_type: String },
    #[error("The header {header} cannot be sent. Remove line breaks and other unusual characters from it.")]
    ServerHeaderInvalid { header: String },

    #[error("The MCP handshake failed. Check that this is an MCP server, and read its log. ({detail})")]
    ServerHandshake { detail: String },
    #[error("The server speaks only MCP revision {revision}, which Berth does not know. Update one of them.")]
    ServerRevisionUnknown { revision: String },
    #[error("The server refused the request: {detail} (code {rpc_code})")]
    ServerRejected { rpc_code: i32, detail: String },
    #[error("The server's answer could not be read. Its log has the answer. ({detail})")]
    ServerAnswerUnreadable { detail: String },
    #[error("The server's answer is over the limit of {mebibytes} MiB. Ask for less at a time.")]
    ServerAnswerTooLarge { mebibytes: u32 },
    #[error("The server's list does not end within {pages} pages and {items} entries. Have it offer fewer.")]
    ServerListTooLong { pages: u32, items: u32 },
    #[error("The server needs input ({method}) that Berth cannot give here.")]
    ServerNeedsInput { method: String },
    #[error("The server asked for more input {rounds} times without finishing.")]
    ServerKeepsAsking { rounds: u32 },
    #[error("The server did not get the input that it needs. {detail}")]
    ServerInputRefused { detail: String },
    #[error("The server's task failed.{}", aside(detail))]
    ServerTaskFailed { detail: String },
    #[error("The task was cancelled at the server.")]
    ServerTaskCancelled,

    #[error("The server {server} is not loaded. Check its name and status.")]
    ServerNotLoaded { server: String },
    #[error("The server {server} offers no tool named {tool}.")]
    ServerLacksTool { server: String, tool: String },
    #[error(
        "The server changed {tool} after this call was allowed, so it was not sent. It may be asked for again."
    )]
    ToolChangedMeanwhile { tool: String },
    #[error("Entry {position} of the server's tool list has no name and was left out.")]
    ToolUnnamed { position: u32 },
    #[error("The server lists {tool} more than once. The first is used.")]
    ToolRepeated { tool: String },
    #[error("{tool} is set aside because its input schema does not describe an object.")]
    ToolSchemaUnusable { tool: String },
    #[error("{tool} is set aside because its x-mcp-header annotations are invalid.")]
    ToolHeadersInvalid { tool: String },
    #[error("The server keeps {tool} for its own interface and does not offer it to models.")]
    ToolNotForModels { tool: String },
    #[error("{tool} has a hint that is not true or false, so it does not count as read-only.")]
    ToolHintInvalid { tool: String },

    /// Sent under the sign-in error's own code.
    #[error(transparent)]
    #[serde(untagged)]
    #[ts(skip)]
    SignIn(#[from] SignInError),
    /// Sent under the pin error's own code.
    #[error(transparent)]
    #[serde(untagged)]
    #[ts(skip)]
    Pin(#[from] PinError),
}

fn last_words(stderr: &str) -> String {
    if stderr.is_empty() { String::new() } else { format!(" Its last output:\n{stderr}") }
}

fn aside(detail: &str) -> String {
    if detail.is_empty() { String::new() } else { format!(" ({detail})") }
}
