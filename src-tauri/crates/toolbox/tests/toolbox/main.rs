//! The toolbox through its public interface, on real files and real processes.

mod changes;
#[cfg(unix)]
mod containment;
mod previews;
mod reading;
mod results;
mod search;
#[cfg(unix)]
mod shell;

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use berth_platform::Environment;
use berth_toolbox::{Builtin, RunOptions, ToolError, Workspace};
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::runtime::Runtime;
use tokio_util::sync::CancellationToken;

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

fn options() -> RunOptions {
    RunOptions { cancel: CancellationToken::new(), timeout: Duration::from_secs(120), on_output: None }
}

/// An opened folder, inside a temporary one that stands for the rest of the disk.
struct Project {
    folder: PathBuf,
    workspace: Workspace,
    runtime: Runtime,
    _disk: TempDir,
}

impl Project {
    fn with(files: &[(&str, &str)]) -> Self {
        let disk = tempfile::tempdir().unwrap();
        // Deep enough that no `..` in a test leaves the temporary folder.
        let folder = dunce::canonicalize(disk.path()).unwrap().join("1/2/3/4/5/project");
        fs::create_dir_all(&folder).unwrap();
        let mut environment = Environment::from_process();
        environment.set("DEEPSEEK_API_KEY", "not-for-children");
        let workspace = Workspace::new(&folder, &environment);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let project = Self { folder, workspace, runtime, _disk: disk };
        for (path, text) in files {
            project.write(path, text);
        }
        project
    }

    fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        let path = self.folder.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.folder.join(path)).unwrap()
    }

    #[cfg(unix)]
    fn link(&self, path: &str, target: impl AsRef<std::path::Path>) {
        std::os::unix::fs::symlink(target, self.folder.join(path)).unwrap();
    }

    fn run_with(&self, tool: Builtin, arguments: Value, options: RunOptions) -> Result<String, ToolError> {
        self.runtime.block_on(self.workspace.run(tool, &arguments, options))
    }

    fn run(&self, tool: Builtin, arguments: Value) -> Result<String, ToolError> {
        self.run_with(tool, arguments, options())
    }

    #[track_caller]
    fn ok(&self, tool: Builtin, arguments: Value) -> String {
        self.run(tool, arguments).unwrap()
    }

    #[track_caller]
    fn fails(&self, tool: Builtin, arguments: Value, words: &str) {
        let message = self.run(tool, arguments).unwrap_err().to_string();
        assert!(message.contains(words), "{tool:?}: {message}");
    }
}

/// Arguments that every tool accepts, each taking what it knows.
fn any_call(path: &str) -> Value {
    json!({
        "path": path, "pattern": ".*", "content": "new", "old_text": "old", "new_text": "new",
        "command": "echo new > a.txt",
    })
}

#[test]
fn the_definitions_are_short() {
    let definitions = Builtin::ALL.map(|tool| {
        let function =
            json!({ "name": tool.name(), "description": tool.description(), "parameters": tool.schema() });
        json!({ "type": "function", "function": function })
    });
    let bytes = json!(definitions).to_string().len();
    assert!(bytes < 2_500, "{bytes}");
}

#[test]
fn each_tool_needs_just_what_its_schema_requires() {
    for tool in Builtin::ALL {
        let project = Project::with(&[("a.txt", "old")]);
        let required: Vec<String> = serde_json::from_value(tool.schema()["required"].clone()).unwrap();
        let without = |left_out: &str| -> Value {
            let kept = required.iter().filter(|name| *name != left_out);
            Value::Object(kept.map(|name| (name.clone(), any_call("a.txt")[name].clone())).collect())
        };
        for name in &required {
            project.fails(tool, without(name), &format!("missing field `{name}`"));
        }
        project.ok(tool, without(""));
        assert_eq!(project.read("a.txt") == "old", tool.read_only(), "{tool:?}");
    }
}

#[test]
fn a_cancelled_call_does_nothing() {
    let project = Project::with(&[("a.txt", "old")]);
    for tool in Builtin::ALL {
        let options = options();
        options.cancel.cancel();
        assert!(matches!(project.run_with(tool, any_call("a.txt"), options), Err(ToolError::Cancelled)));
    }
    assert_eq!(project.read("a.txt"), "old");
}
