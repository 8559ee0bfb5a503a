//! Third-party programs to run Berth against, in the versions that `tests/peers/` pins.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio::process::{Child, Command};

use crate::sandbox::{Sandbox, poll, wait_for};

/// Turns off telemetry, update checks and downloads.
const QUIET: [(&str, &str); 7] = [
    ("CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS", "1"),
    ("CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS", "1"),
    ("DO_NOT_TRACK", "1"),
    ("FASTMCP_CHECK_FOR_UPDATES", "off"),
    ("FASTMCP_SHOW_SERVER_BANNER", "false"),
    ("FASTMCP_TELEMETRY_MODE", "off"),
    ("GZIP_ALLOWED_DOMAINS", "127.0.0.1"),
];

/// How to start a peer: as a server entry for Berth, as a command, or as an HTTP service.
#[derive(Debug, Clone)]
pub struct Peer {
    program: PathBuf,
    arguments: Vec<String>,
    environment: BTreeMap<String, String>,
}

/// `server-filesystem` on stdio, with access to one folder. It opens no socket, so it may run anywhere.
pub fn filesystem(folder: &Path) -> Peer {
    Peer::new(node()).arg(npm_program("mcp-server-filesystem").display()).arg(folder.display())
}

/// `server-everything` on `stdio`, `streamableHttp` (at `/mcp`) or `sse` (at `/sse`).
pub fn everything(transport: &str) -> Peer {
    node_peer(&npm_program("mcp-server-everything")).arg(transport)
}

/// `mcp-server-git` on stdio.
pub fn git(repository: &Path) -> Peer {
    python().args(["-m", "mcp_server_git", "--repository"]).arg(repository.display())
}

/// `chrome-devtools-mcp` on stdio, with the system's Chromium.
pub fn chrome_devtools() -> Peer {
    node_peer(&npm_program("chrome-devtools-mcp"))
        .args(["--no-usage-statistics", "--no-performance-crux", "--headless", "--isolated"])
        .args(["--executablePath".to_owned(), chromium().display().to_string()])
        .args(chromium_flags().iter().map(|flag| format!("--chromeArg={flag}")))
}

/// The MCP conformance suite's command.
pub fn conformance() -> Peer {
    node_peer(&npm_program("conformance"))
}

/// aimock, serving a file of fixtures. [`Peer::serve`] starts it.
pub fn aimock(fixtures: &Path) -> Peer {
    node_peer(&node_modules().join("@copilotkit/aimock/dist/cli.js"))
        .args(["-h", "127.0.0.1", "-p", "{port}", "-f"])
        .arg(fixtures.display())
}

/// One of our scripts in `tests/peers/`, in Python or JavaScript. It can import the pinned packages.
pub fn script(name: &str) -> Peer {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("peers").join(name);
    if name.ends_with(".py") {
        return python().arg(source.display());
    }
    // Node looks for packages in the folders above a script, so it is given the script by way of a link
    // to this checkout's folder that lies beside them.
    let checkout = env!("CARGO_MANIFEST_DIR").replace('/', "-");
    let link = installed().join(format!("scripts{checkout}"));
    #[cfg(unix)]
    if let Err(error) = std::os::unix::fs::symlink(source.parent().expect("a folder"), &link) {
        assert_eq!(error.kind(), std::io::ErrorKind::AlreadyExists, "link the scripts: {error}");
    }
    require_isolation();
    Peer::new(node()).args(["--preserve-symlinks", "--preserve-symlinks-main"]).arg(link.join(name).display())
}

/// Node 22 or later.
pub fn node() -> PathBuf {
    installed().join("node/bin/node")
}

pub fn node_modules() -> PathBuf {
    installed().join("node_modules")
}

pub fn chromium() -> PathBuf {
    let found =
        ["chromium", "chromium-browser", "google-chrome"].iter().find_map(|name| which::which(name).ok());
    found.expect("Chromium is on PATH")
}

/// What Chromium needs in order to stay off the network, and to start at all as root.
pub fn chromium_flags() -> Vec<&'static str> {
    let mut flags = vec![
        "--disable-gpu",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
    ];
    #[cfg(unix)]
    if nix::unistd::geteuid().is_root() {
        flags.push("--no-sandbox");
    }
    flags
}

/// A port on which nothing listens, and which this function will not give out again.
pub fn free_port() -> u16 {
    // Below the range that the system picks from, or another test's socket could take the port before
    // the peer does.
    static PORTS: parking_lot::Mutex<std::ops::Range<u16>> = parking_lot::Mutex::new(20_000..32_000);
    PORTS.lock().find(|port| TcpListener::bind((Ipv4Addr::LOCALHOST, *port)).is_ok()).expect("a free port")
}

/// Panics unless this process has no route to anywhere but itself.
pub fn require_isolation() {
    let read = |table| fs::read_to_string(table).ok();
    let no_ipv4 = read("/proc/net/route").is_some_and(|routes| routes.lines().count() <= 1);
    let no_ipv6 =
        read("/proc/net/ipv6_route").is_none_or(|routes| routes.lines().all(|r| r.ends_with(" lo")));
    assert!(
        no_ipv4 && no_ipv6,
        "Third-party servers run only in a network namespace that has nothing but loopback. \
         Start the scenarios on Linux, with `cargo test -p berth-tests`."
    );
}

fn installed() -> PathBuf {
    let folder = std::env::var_os("BERTH_TEST_PEERS");
    folder.expect("BERTH_TEST_PEERS names the folder that tests/peers/install.sh prints").into()
}

fn npm_program(name: &str) -> PathBuf {
    node_modules().join(".bin").join(name)
}

fn node_peer(script: &Path) -> Peer {
    require_isolation();
    Peer::new(node()).arg(script.display())
}

fn python() -> Peer {
    require_isolation();
    Peer::new(installed().join("venv/bin/python"))
}

impl Peer {
    /// Any program, such as our own fixture server.
    pub fn new(program: PathBuf) -> Self {
        let environment = QUIET.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect();
        Self { program, arguments: Vec::new(), environment }
    }

    pub fn arg(self, argument: impl ToString) -> Self {
        self.args([argument])
    }

    pub fn args(mut self, arguments: impl IntoIterator<Item = impl ToString>) -> Self {
        self.arguments.extend(arguments.into_iter().map(|argument| argument.to_string()));
        self
    }

    pub fn env(mut self, name: &str, value: impl ToString) -> Self {
        self.environment.insert(name.to_owned(), value.to_string());
        self
    }

    /// A stdio entry for `.mcp.json`.
    pub fn entry(&self) -> Value {
        json!({ "command": self.program, "args": self.arguments, "env": self.environment })
    }

    /// A command that runs the peer in a sandbox.
    pub fn command(&self, sandbox: &Sandbox) -> Command {
        let mut command = sandbox.command(&self.program);
        command.args(&self.arguments).envs(&self.environment);
        command
    }

    /// Starts the peer on a free port, and waits until it listens. It is told the port by the variable
    /// `PORT`, and in place of `{port}` in its arguments.
    pub async fn serve(&self) -> HttpPeer {
        self.serve_on(free_port()).await
    }

    /// As [`Self::serve`], for a peer whose address must be known beforehand or outlast a restart.
    pub async fn serve_on(&self, port: u16) -> HttpPeer {
        // A peer that was just killed listens until it is gone, and would be taken for this one.
        let is_free = async || TcpStream::connect((Ipv4Addr::LOCALHOST, port)).await.err();
        wait_for("the port to be free", is_free).await;
        let mut peer = self.clone().env("PORT", port);
        for argument in &mut peer.arguments {
            *argument = argument.replace("{port}", &port.to_string());
        }
        let sandbox = Sandbox::new();
        let log = File::create(sandbox.root().join("output.log")).expect("create the peer's log");
        let mut command = peer.command(&sandbox);
        command.stdout(log.try_clone().expect("share the peer's log")).stderr(log);
        let child = command.spawn().unwrap_or_else(|error| panic!("start {peer:?}: {error}"));

        let mut running = HttpPeer { port, child, sandbox };
        let listens = poll(async || match running.child.try_wait().expect("check on the peer") {
            Some(_) => Some(false),
            None => TcpStream::connect((Ipv4Addr::LOCALHOST, port)).await.ok().map(|_| true),
        });
        assert!(listens.await == Some(true), "{peer:?} did not start to listen:\n{}", running.output());
        running
    }
}

/// A running peer. It has a sandbox of its own, so dropping it ends every process that it started, and none
/// of them counts among those of the test's sandbox.
pub struct HttpPeer {
    port: u16,
    child: Child,
    sandbox: Sandbox,
}

impl HttpPeer {
    pub fn port(&self) -> u16 {
        self.port
    }

    /// Its address, with a path such as `/mcp`.
    pub fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }

    /// All that it has printed so far.
    pub fn output(&self) -> String {
        self.sandbox.read(self.sandbox.root().join("output.log"))
    }
}
