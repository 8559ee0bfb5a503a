//! Runs a built-in tool in the opened folder.

use std::path::{Path, PathBuf};
use std::time::Duration;

use berth_platform::Environment;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use crate::paths::Folder;
use crate::{Builtin, ToolError, edit, grep, read, shell};

pub type OnOutput = Box<dyn Fn(&str) + Send + Sync>;

pub struct RunOptions {
    pub cancel: CancellationToken,
    pub timeout: Duration,
    /// Hears the output of `shell` as it comes.
    pub on_output: Option<OnOutput>,
}

#[derive(Clone)]
pub struct Workspace {
    folder: PathBuf,
    environment: Environment,
}

type FileTool = fn(&Folder, &Value, &CancellationToken) -> Result<String, ToolError>;

impl Workspace {
    pub fn new(folder: impl Into<PathBuf>, environment: &Environment) -> Self {
        Self { folder: folder.into(), environment: environment.clone() }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Dropping the future stops the work too.
    pub async fn run(
        &self,
        tool: Builtin,
        arguments: &Value,
        options: RunOptions,
    ) -> Result<String, ToolError> {
        if options.cancel.is_cancelled() {
            return Err(ToolError::Cancelled);
        }
        let work: FileTool = match tool {
            Builtin::Shell => return shell::run(&self.folder, &self.environment, arguments, options).await,
            Builtin::ReadFile => |folder, arguments, _| read::read_file(folder, arguments),
            Builtin::ListDir => read::list_dir,
            Builtin::Glob => read::glob,
            Builtin::Grep => grep::grep,
            Builtin::WriteFile => |folder, arguments, stop| edit::plan_write(folder, arguments)?.apply(stop),
            Builtin::EditFile => |folder, arguments, stop| edit::plan_edit(folder, arguments)?.apply(stop),
        };
        let stop = options.cancel.child_token();
        let _stop_on_drop = stop.clone().drop_guard();
        let (folder, arguments) = (self.folder.clone(), arguments.clone());
        let task = tokio::task::spawn_blocking(move || work(&Folder::open(&folder)?, &arguments, &stop));
        // A write is seen through, so that "cancelled" is never said of a file that did change.
        if !tool.read_only() {
            return task.await?;
        }
        tokio::select! {
            biased;
            () = options.cancel.cancelled() => Err(ToolError::Cancelled),
            result = task => result?,
            () = tokio::time::sleep(options.timeout) => {
                Err(ToolError::TimedOut { limit: options.timeout, output: String::new() })
            }
        }
    }
}
