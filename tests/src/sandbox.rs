//! A temporary user, with a home, a git project and a clean environment, who runs the built `berth`.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::{Duration, Instant};
use std::{env, fmt, fs};

use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::process::{Child, Command};

pub use crate::process::*;

/// How long anything may take. Only a failing test waits this long, so it allows for a very busy machine.
pub const PATIENCE: Duration = Duration::from_secs(90);

/// The model that [`Sandbox::use_model`] makes the default.
pub const MODEL: &str = "scripted:scripted";

/// Dropping it ends the processes that came from it and removes its files.
pub struct Sandbox {
    // Held for its removal on drop. `root` is the same folder with links resolved, as Berth reports it.
    _folder: TempDir,
    root: PathBuf,
    environment: BTreeMap<String, OsString>,
}

impl Default for Sandbox {
    fn default() -> Self {
        Self::new()
    }
}

impl Sandbox {
    pub fn new() -> Self {
        let folder = tempfile::Builder::new().prefix("berth-").tempdir().expect("create a temporary folder");
        let root = dunce::canonicalize(folder.path()).expect("resolve the temporary folder");
        let mut sandbox = Self { _folder: folder, root, environment: BTreeMap::new() };
        for folder in [sandbox.home(), sandbox.bin(), sandbox.root.join("tmp")] {
            fs::create_dir_all(folder).expect("create the sandbox's folders");
        }

        let inherited = env::var_os("PATH").unwrap_or_default();
        let path = env::join_paths([sandbox.bin()].into_iter().chain(env::split_paths(&inherited)));
        sandbox.set_env("PATH", path.expect("join PATH"));
        sandbox.set_env("HOME", sandbox.user_home());
        sandbox.set_env("USERPROFILE", sandbox.user_home());
        sandbox.set_env("DEEPAGENTS_HOME", sandbox.home());
        sandbox.set_env("TMPDIR", sandbox.root.join("tmp"));
        sandbox.set_env("LANG", "C.UTF-8");
        // With no address at all, D-Bus clients fall back on the developer's own bus, and so their keychain.
        sandbox.set_env("DBUS_SESSION_BUS_ADDRESS", format!("unix:path={}/no-bus", sandbox.root.display()));
        if let Some(windows) = env::var_os("SystemRoot") {
            sandbox.set_env("SystemRoot", windows);
        }
        sandbox.add_project("project");
        sandbox
    }

    /// Holds everything else. Files put directly in it are outside both the home and the project.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// `HOME`.
    pub fn user_home(&self) -> PathBuf {
        self.root.join("home")
    }

    /// `DEEPAGENTS_HOME`.
    pub fn home(&self) -> PathBuf {
        self.user_home().join(".deepagents")
    }

    /// The git repository in which commands start.
    pub fn project(&self) -> PathBuf {
        self.root.join("project")
    }

    /// The first folder on `PATH`.
    pub fn bin(&self) -> PathBuf {
        self.root.join("bin")
    }

    /// Creates another git repository beside the first.
    pub fn add_project(&self, name: &str) -> PathBuf {
        let mut git = std::process::Command::new("git");
        git.env_clear().envs(&self.environment).current_dir(&self.root);
        let status = git.args(["init", "--quiet", "--initial-branch=main", name]).status().expect("run git");
        assert!(status.success(), "git init ended with {status}");
        self.root.join(name)
    }

    pub fn environment(&self) -> &BTreeMap<String, OsString> {
        &self.environment
    }

    pub fn set_env(&mut self, name: &str, value: impl AsRef<OsStr>) {
        self.environment.insert(name.to_owned(), value.as_ref().to_owned());
    }

    pub fn remove_env(&mut self, name: &str) {
        self.environment.remove(name);
    }

    /// Writes a file and its folders. A relative path is taken from the project.
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.project().join(path);
        fs::create_dir_all(path.parent().expect("a file has a folder"))
            .and_then(|()| fs::write(&path, content))
            .unwrap_or_else(|error| panic!("write {}: {error}", path.display()));
        path
    }

    /// Reads a file. A relative path is taken from the project.
    pub fn read(&self, path: impl AsRef<Path>) -> String {
        let path = self.project().join(path);
        fs::read_to_string(&path).unwrap_or_else(|error| panic!("read {}: {error}", path.display()))
    }

    /// Puts a shell script on `PATH`, ahead of any real program of that name.
    #[cfg(unix)]
    pub fn add_program(&self, name: &str, script: &str) -> PathBuf {
        use std::os::unix::fs::PermissionsExt;
        let path = self.write(self.bin().join(name), format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).expect("make the script executable");
        path
    }

    /// Writes the project's `.mcp.json` from a map of names to entries. These servers need approval.
    pub fn project_servers(&self, servers: Value) -> PathBuf {
        self.write(".mcp.json", format!("{:#}\n", json!({ "mcpServers": servers })))
    }

    /// Writes the user's own `.mcp.json` from a map of names to entries.
    pub fn user_servers(&self, servers: Value) -> PathBuf {
        self.write(self.home().join(".mcp.json"), format!("{:#}\n", json!({ "mcpServers": servers })))
    }

    /// Writes `config.toml` so that the default model is the Chat Completions service at `base_url`.
    pub fn use_model(&mut self, base_url: impl fmt::Display) {
        self.use_model_with_api(base_url, "chat");
    }

    /// As [`Self::use_model`], for `chat`, `responses`, `anthropic` or `gemini`.
    pub fn use_model_with_api(&mut self, base_url: impl fmt::Display, api: &str) {
        let config = format!(
            "[models]\ndefault = \"{MODEL}\"\n\n[models.providers.scripted]\nbase_url = \"{base_url}\"\n\
             api = \"{api}\"\napi_key_env = \"SCRIPTED_API_KEY\"\nmodels = [\"scripted\"]\n"
        );
        self.write(self.home().join("config.toml"), config);
        self.set_env("SCRIPTED_API_KEY", crate::model::KEY);
    }

    /// A command that starts in the project, with this environment alone, no input and its output piped.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(&self.environment).current_dir(self.project()).kill_on_drop(true);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// `berth` with these arguments, for a test that changes the command before it starts.
    pub fn berth(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(built("berth"));
        command.args(arguments);
        command
    }

    /// Starts `berth`. [`finish`] waits for it.
    pub fn spawn(&self, arguments: &[&str]) -> Child {
        self.berth(arguments).spawn().expect("start berth")
    }

    /// Runs `berth` to its end.
    pub async fn run(&self, arguments: &[&str]) -> Finished {
        finish(self.spawn(arguments)).await
    }

    /// The live processes that came from this sandbox, however deep and whoever their parent now is. They
    /// are known by its folder in their environment. Linux only.
    pub fn processes(&self) -> Vec<Process> {
        let marker = format!("{}/", self.root.display());
        let is_ours = |process: &Process| process.read("environ").is_some_and(|all| all.contains(&marker));
        Process::all().into_iter().filter(is_ours).collect()
    }

    /// Waits until no process from this sandbox is left.
    pub async fn wait_for_no_processes(&self) {
        let gone = poll(async || self.processes().is_empty().then_some(())).await;
        assert!(gone.is_some(), "still running: {:#?}", self.processes());
    }
}

#[cfg(target_os = "linux")]
impl Drop for Sandbox {
    fn drop(&mut self) {
        for process in self.processes() {
            kill(process.id);
        }
    }
}

/// What a command left behind.
#[derive(Debug)]
pub struct Finished {
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    #[track_caller]
    pub fn success(self) -> Self {
        self.exits_with(0)
    }

    #[track_caller]
    pub fn exits_with(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{self}");
        self
    }

    /// Its standard output, as one JSON value.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("not JSON: {error}\n{self}"))
    }
}

impl fmt::Display for Finished {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "--- stdout\n{}\n--- stderr\n{}", self.stdout, self.stderr)
    }
}

/// Waits for a command to end, and collects its output.
pub async fn finish(child: Child) -> Finished {
    let output = tokio::time::timeout(PATIENCE, child.wait_with_output()).await;
    let output = output.expect("the command ends in time").expect("read the command's output");
    Finished {
        code: output.status.code(),
        stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
        stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
    }
}

/// A program of this workspace, from the same build folder as the running one.
pub fn built(name: &str) -> PathBuf {
    let running = env::current_exe().expect("find the running program");
    let folder =
        running.ancestors().skip(1).find(|folder| !folder.ends_with("deps")).expect("a build folder");
    let program = folder.join(format!("{name}{}", env::consts::EXE_SUFFIX));
    assert!(program.exists(), "{} is not built. Run `cargo build --workspace` first.", program.display());
    program
}

/// Asks until there is an answer, or until [`PATIENCE`] runs out.
pub async fn poll<T>(mut ask: impl AsyncFnMut() -> Option<T>) -> Option<T> {
    let deadline = Instant::now() + PATIENCE;
    loop {
        let answer = ask().await;
        if answer.is_some() || Instant::now() > deadline {
            return answer;
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
}

/// Waits for a value. `what` completes "gave up waiting for …".
pub async fn wait_for<T>(what: &str, ask: impl AsyncFnMut() -> Option<T>) -> T {
    poll(ask).await.unwrap_or_else(|| panic!("gave up waiting for {what}"))
}

/// Waits for a condition. `what` completes "gave up waiting for …".
pub async fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    wait_for(what, async || holds().then_some(())).await;
}
