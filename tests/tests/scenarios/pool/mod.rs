//! The server pool, through its own interface, against real processes and sockets.

mod calls;
mod idle;
mod launch;
mod remote;
mod third_party;
mod tools;

use std::path::PathBuf;

use berth_config::{Flags, Grants, Home, Inputs, Launch, Vault};
use berth_mcp::auth::Auth;
use berth_mcp::{CallError, CallOptions, Content, Pool, PoolMode, PoolOptions, PooledServer};
use berth_platform::Environment;
use berth_protocol::{LogLine, ServerStatus, TokenStore};
use berth_tests::peers::{HttpPeer, Peer};
use berth_tests::sandbox::{Sandbox, wait_until};
use futures::FutureExt;
use serde_json::{Value, json};

const FIXTURE: &str = env!("CARGO_BIN_EXE_fixture-server");
const MODERN: &str = "2026-07-28";
const KEY: &str = "sk-pool-7d41c09e5b2a";

/// A user whose own config holds the servers under test.
#[derive(Default)]
struct User {
    sandbox: Sandbox,
}

impl User {
    fn file(&self, name: &str) -> PathBuf {
        self.sandbox.root().join(name)
    }

    fn lines(&self, name: &str) -> Vec<String> {
        std::fs::read_to_string(self.file(name)).unwrap_or_default().lines().map(str::to_owned).collect()
    }

    /// The fixture server, recording its starts and what it receives under `name`.
    fn fixture(&self, name: &str, arguments: &[&str]) -> Peer {
        let file = |kind| self.file(&format!("{name}.{kind}")).display().to_string();
        Peer::new(FIXTURE.into())
            .args(["--starts", &file("starts"), "--record", &file("record")])
            .args(arguments)
    }

    fn stdio(&self, name: &str, arguments: &[&str]) -> Value {
        self.fixture(name, arguments).entry()
    }

    fn listener(&self, name: &str, transport: &str, arguments: &[&str]) -> Peer {
        self.fixture(name, arguments).args(["--transport", transport, "--port", "{port}"])
    }

    /// An entry for any transport, with the service behind it.
    async fn entry(&self, name: &str, transport: &str, arguments: &[&str]) -> (Value, Option<HttpPeer>) {
        if transport == "stdio" {
            return (self.stdio(name, arguments), None);
        }
        let service = self.listener(name, transport, arguments).serve().await;
        (json!({ "url": service.url(if transport == "sse" { "/sse" } else { "/mcp" }) }), Some(service))
    }

    fn starts(&self, name: &str) -> usize {
        self.lines(&format!("{name}.starts")).len()
    }

    fn received(&self, name: &str, text: &str) -> usize {
        self.lines(&format!("{name}.record")).iter().filter(|line| line.contains(text)).count()
    }

    fn environment(&self) -> Environment {
        let variables = self.sandbox.environment().iter();
        variables.map(|(name, value)| (name.as_str(), value.to_str().unwrap())).collect()
    }

    fn home(&self) -> Home {
        Home::locate(&self.environment()).unwrap()
    }

    fn launches(&self, servers: &Value) -> Vec<Launch> {
        self.sandbox.user_servers(servers.clone());
        let (home, environment) = (&self.home(), &self.environment());
        let (flags, grants, vault) =
            (&Flags::default(), &Grants::default(), &Vault::new(home, TokenStore::File));
        let loaded = berth_config::load(&Inputs { home, project: None, environment, flags, grants, vault });
        assert_eq!(loaded.launches().len(), servers.as_object().unwrap().len(), "{loaded:?}");
        loaded.launches()
    }

    fn options(&self, mode: PoolMode) -> PoolOptions {
        let (home, environment) = (self.home(), self.environment());
        let auth = Auth::new(&home, Vault::new(&home, TokenStore::File), &environment);
        PoolOptions {
            home,
            environment,
            project_key: "project".into(),
            auth,
            mode,
            services: Default::default(),
        }
    }

    fn open(&self, mode: PoolMode, servers: &Value) -> Pool {
        let pool = Pool::new(self.options(mode));
        pool.reconcile(self.launches(servers));
        pool
    }

    /// A pool that has tried to connect one server, `s`.
    async fn connect(&self, entry: Value) -> Pool {
        let pool = self.open(PoolMode::Fresh, &json!({ "s": entry }));
        pool.settled().await;
        pool
    }

    fn log(&self, id: &str) -> Vec<LogLine> {
        berth_mcp::read_log(&self.home(), "project", id)
    }
}

fn with(mut entry: Value, key: &str, value: impl Into<Value>) -> Value {
    entry[key] = value.into();
    entry
}

fn server(pool: &Pool, id: &str) -> PooledServer {
    pool.servers().into_iter().find(|server| server.launch.id() == id).unwrap()
}

fn error_code(pool: &Pool, id: &str) -> String {
    server(pool, id).error.expect("an error").code
}

fn names(pool: &Pool) -> Vec<String> {
    pool.catalog().tools().iter().map(|tool| tool.exposed_name.clone()).collect()
}

async fn reaches(pool: &Pool, id: &str, status: ServerStatus) {
    wait_until(&format!("{id} to be {status:?}"), || server(pool, id).status == status).await;
}

/// The first block of a call's result, which must be text.
async fn call(pool: &Pool, id: &str, tool: &str, arguments: Value) -> Result<String, CallError> {
    // Boxing checks that the future can move between threads.
    match pool.call(id, tool, arguments, CallOptions::default()).boxed().await?.content.remove(0) {
        Content::Text(text) => Ok(text),
        other => panic!("{other:?} is not text"),
    }
}

async fn assert_echoes(pool: &Pool, id: &str) {
    assert_eq!(call(pool, id, "echo", json!({ "text": "你好" })).await.as_deref(), Ok("你好"));
}
