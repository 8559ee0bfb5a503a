//! An MCP server for tests, with a switch for each way in which real servers misbehave.
//!
//! It is written on plain JSON and not on rmcp, so that it can say what a library would refuse to.

mod http;
mod protocol;
mod stdio;
mod tools;

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Parser, ValueEnum};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Transport {
    Stdio,
    /// Streamable HTTP, at /mcp
    Http,
    /// HTTP+SSE, at /sse
    Sse,
}

/// What a server older than 2026-07-28 does with `server/discover`.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum OnProbe {
    Reject,
    Exit,
    Ignore,
    /// Answer with an empty result
    Accept,
}

/// An MCP server for tests. Over HTTP it listens on 127.0.0.1 and prints its address.
#[derive(Parser)]
#[command(after_help = tools::help())]
struct Options {
    #[arg(long, value_enum, default_value = "stdio")]
    transport: Transport,
    /// 0 picks a free port
    #[arg(long, default_value_t = 0)]
    port: u16,
    /// The one revision that it speaks, 2024-11-05 to 2026-07-28
    #[arg(long, default_value = "2025-11-25")]
    revision: String,
    /// List the read-only tools tool_0 to tool_<N-1>, which echo, in place of the standard ones
    #[arg(long, value_name = "N")]
    tools: Option<usize>,
    /// List the JSON array in this file, verbatim, in place of the standard tools. Unknown tools echo
    #[arg(long, value_name = "FILE")]
    tools_file: Option<PathBuf>,
    /// Write the hints as strings, such as "true"
    #[arg(long)]
    string_hints: bool,
    /// List this many tools a page
    #[arg(long, value_name = "N")]
    page_size: Option<usize>,
    #[arg(long)]
    instructions: Option<String>,

    /// Append the process id to this file at each start
    #[arg(long, value_name = "FILE")]
    starts: Option<PathBuf>,
    /// Append each message received to this file, one a line
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Print this to stderr at the start
    #[arg(long, value_name = "TEXT")]
    stderr: Option<String>,
    /// Print this many lines to stderr at each call
    #[arg(long, value_name = "N", default_value_t = 0)]
    log_lines: usize,
    /// Wait before reading anything
    #[arg(long, value_name = "MS", default_value_t = 0)]
    start_delay_ms: u64,
    /// Read nothing until this file exists
    #[arg(long, value_name = "FILE")]
    wait_for: Option<PathBuf>,
    /// Exit at the start with this code
    #[arg(long, value_name = "CODE")]
    exit: Option<i32>,
    #[arg(long, value_enum, default_value = "reject")]
    on_probe: OnProbe,

    /// stdio: put banners, JSON logs, invalid UTF-8, byte-order marks and CRLF around the messages
    #[arg(long)]
    junk: bool,
    /// Send each message as a batch of one
    #[arg(long)]
    batch: bool,
    /// stdio: stay when the input closes
    #[arg(long)]
    ignore_eof: bool,

    /// http: answer with JSON bodies, not event streams
    #[arg(long)]
    json: bool,
    /// http: forget a session after this many tool calls
    #[arg(long, value_name = "N")]
    session_calls: Option<usize>,
    /// http: the status for a session that it does not know
    #[arg(long, default_value_t = 404)]
    expired_status: u16,
    /// Answer a bare 401 unless the request has this Authorization header
    #[arg(long, value_name = "VALUE")]
    authorization: Option<String>,
    /// Answer every request with this status
    #[arg(long)]
    status: Option<u16>,
    /// Answer every request with a 307 to this address
    #[arg(long, value_name = "URL")]
    redirect: Option<String>,
}

fn append(file: Option<&PathBuf>, line: impl std::fmt::Display) {
    if let Some(path) = file {
        let mut file = File::options().create(true).append(true).open(path).expect("open the record");
        file.write_all(format!("{line}\n").as_bytes()).expect("write the record");
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    let options = Options::parse();
    append(options.starts.as_ref(), std::process::id());
    if let Some(text) = &options.stderr {
        eprintln!("{text}");
    }
    if let Some(code) = options.exit {
        std::process::exit(code);
    }
    std::thread::sleep(Duration::from_millis(options.start_delay_ms));
    while options.wait_for.as_ref().is_some_and(|file| !file.exists()) {
        std::thread::sleep(Duration::from_millis(10));
    }
    let server = protocol::Server::new(options);
    match server.options.transport {
        Transport::Stdio => stdio::serve(server).await,
        Transport::Http | Transport::Sse => http::serve(server).await,
    }
}
