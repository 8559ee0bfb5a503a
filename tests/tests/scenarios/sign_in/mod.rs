//! Signing in to remote servers, through `berth` and, for what only the window offers, through the engine.

mod browser_flow;
mod known_services;
mod mid_turn;
mod refresh;
mod storage;
mod third_party;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use berth_config::{Flags, Grants, Home, Inputs, Launch, Vault};
use berth_mcp::auth::{Auth, Credentials, SignIn};
use berth_platform::Environment;
use berth_protocol::{SignInMethod, SignInView, TokenStore};
use berth_tests::sandbox::{Finished, Sandbox, finish, wait_for};
use berth_tests::sign_in::{Browser, Service, USER};
use regex::Regex;
use serde_json::{Value, json};
use tokio::process::Child;

const SERVER: &str = "demo";

fn user_of(url: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.user_servers(json!({ SERVER: { "url": url } }));
    sandbox
}

async fn signed_in_user_of(service: &Service) -> Sandbox {
    let sandbox = user_of(&service.url());
    log_in(&sandbox).await.success();
    sandbox
}

/// A running `berth mcp login`.
struct Login {
    child: Child,
    output: PathBuf,
}

impl Login {
    fn start(sandbox: &Sandbox) -> Self {
        Self::start_with(sandbox, &[])
    }

    fn start_with(sandbox: &Sandbox, flags: &[&str]) -> Self {
        let output = sandbox.root().join("login.log");
        let log = File::create(&output).unwrap();
        let mut command = sandbox.berth(&["mcp", "login", SERVER, "--no-browser"]);
        command.args(flags).stdin(Stdio::piped()).stdout(log.try_clone().unwrap()).stderr(log);
        Self { child: command.spawn().unwrap(), output }
    }

    /// The first address that it prints.
    async fn address(&mut self) -> String {
        let address = Regex::new(r"(https?://\S+)\s").unwrap();
        wait_for("the sign-in's address", async || {
            let ended = self.child.try_wait().unwrap().is_some();
            let printed = fs::read_to_string(&self.output).unwrap();
            let found = address.captures(&printed).map(|found| found[1].to_owned());
            assert!(found.is_some() || !ended, "{printed}");
            found
        })
        .await
    }

    /// All that it printed is in `stderr`.
    async fn end(self) -> Finished {
        let finished = finish(self.child).await;
        Finished { stderr: fs::read_to_string(self.output).unwrap(), ..finished }
    }
}

pub async fn log_in(sandbox: &Sandbox) -> Finished {
    let mut login = Login::start(sandbox);
    Browser::default().visit(&login.address().await).await;
    login.end().await
}

async fn listed(sandbox: &Sandbox) -> Value {
    sandbox.run(&["mcp", "list", "--json"]).await.success().json()["servers"][0].take()
}

async fn call(sandbox: &Sandbox, tool: &str) -> Finished {
    sandbox.run(&["mcp", "call", SERVER, tool]).await
}

async fn assert_signed_in(sandbox: &Sandbox) {
    let called = call(sandbox, "whoami").await.success();
    assert!(called.stdout.contains(&format!("You are {USER}")), "{called}");
}

#[track_caller]
fn assert_fails_with(finished: Finished, words: &str) {
    let finished = finished.exits_with(1);
    assert!(finished.to_string().contains(words), "no {words:?} in\n{finished}");
}

pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

fn token_folder(sandbox: &Sandbox) -> PathBuf {
    sandbox.home().join(".state/mcp-tokens")
}

/// The record in dcode's folder, where it goes in a sandbox with no keychain.
fn record_file(sandbox: &Sandbox) -> Option<PathBuf> {
    files_under(&token_folder(sandbox)).into_iter().find(|path| path.extension() == Some("json".as_ref()))
}

fn record(sandbox: &Sandbox) -> Value {
    serde_json::from_str(&sandbox.read(record_file(sandbox).expect("a record"))).unwrap()
}

/// Does to the record what an hour's wait would.
fn age_record(sandbox: &Sandbox, seconds_left: i64) {
    let mut record = record(sandbox);
    record["expires_at"] = json!((berth_platform::now_ms() as i64 / 1000 + seconds_left) as f64);
    sandbox.write(record_file(sandbox).unwrap(), record.to_string());
}

fn environment_of(sandbox: &Sandbox) -> Environment {
    sandbox.environment().iter().map(|(name, value)| (name.as_str(), value.to_str().unwrap())).collect()
}

/// The engine of a window that stays open. It keeps to files, as the keychain here is the developer's.
struct Engine {
    auth: Auth,
    launch: Launch,
}

impl Engine {
    fn start(sandbox: &Sandbox) -> Self {
        let environment = &environment_of(sandbox);
        let home = &Home::locate(environment).unwrap();
        let (vault, flags, grants) =
            (&Vault::new(home, TokenStore::File), &Flags::default(), &Grants::default());
        let loaded = berth_config::load(&Inputs { home, project: None, environment, flags, grants, vault });
        Self { auth: Auth::new(home, vault.clone(), environment), launch: loaded.launches().remove(0) }
    }

    fn credentials(&self) -> Credentials {
        self.auth.credentials(&self.launch).unwrap()
    }

    /// Begins a sign-in, and waits for the first thing that it shows.
    async fn begin(&self, method: SignInMethod) -> (SignIn, SignInView) {
        let sign_in = self.auth.sign_in(&self.launch, method);
        let view = sign_in.view().wait_for(|view| *view != SignInView::Preparing).await.unwrap().clone();
        (sign_in, view)
    }
}

#[track_caller]
fn browser_address(view: SignInView) -> String {
    let SignInView::Browser { url, .. } = view else { panic!("{view:?}") };
    url
}
