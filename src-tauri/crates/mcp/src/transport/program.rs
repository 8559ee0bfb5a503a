//! Starts a program with its three pipes, in a sandbox if it has one.

use std::path::{Path, PathBuf};
use std::process::Stdio;

use berth_config::{StdioTarget, Target, share_registry_settings};
use berth_platform::{ProcessTree, Sandbox, SandboxError, find_program};
use berth_protocol::{LogSource, PinError, ServerError};
use tokio::process::Command;

use crate::log::Log;
use crate::packages::not_stored;

pub(crate) fn start(target: &StdioTarget, log: &Log) -> Result<ProcessTree, ServerError> {
    let program = locate(target, log)?;
    let not_started = |error: std::io::Error| ServerError::ServerNotStarted {
        command: log.clean(&target.command),
        detail: error.to_string(),
    };
    let (tree, how) = match &target.sandbox {
        None => {
            let mut command = Command::new(&program);
            command.args(&target.args).current_dir(&target.cwd).env_clear().envs(target.environment.iter());
            (ProcessTree::spawn(piped(command)).map_err(not_started)?, "")
        }
        Some(sandbox) => {
            match sandbox.spawn(piped(inside(sandbox, &program, target)?)).map_err(not_started)? {
                (tree, true) => (tree, ", in a sandbox"),
                (tree, false) => {
                    (tree, ", in a sandbox that this kernel leaves open to abstract sockets such as X11's")
                }
            }
        }
    };
    log.write(LogSource::Host, &format!("Started {} in {}{how}", program.display(), target.cwd.display()));
    Ok(tree)
}

/// Tells a sandbox that could not be set up from a server that failed inside one.
pub(crate) fn blame_sandbox(target: &Target, error: ServerError) -> ServerError {
    let is_sandboxed = matches!(target, Target::Stdio(stdio) if stdio.sandbox.is_some());
    match error {
        ServerError::ServerExited { stderr, .. } if is_sandboxed && Sandbox::is_complaint(&stderr) => {
            PinError::SandboxFailed { detail: stderr }.into()
        }
        other => other,
    }
}

fn locate(target: &StdioTarget, log: &Log) -> Result<PathBuf, ServerError> {
    let shown = |path: &Path| log.clean(&path.to_string_lossy());
    if !target.cwd.is_dir() {
        return Err(ServerError::ServerFolderMissing { folder: shown(&target.cwd) });
    }
    find_program(&target.command, &target.environment, &target.cwd).or_else(|missing| {
        // A file that may not be run: trying it gives the system's own reason. A sandbox would be shown the file.
        let file = target.cwd.join(&target.command);
        if target.command.contains(std::path::is_separator) && file.exists() && target.sandbox.is_none() {
            return Ok(file);
        }
        let searched = missing.searched.iter().map(|folder| shown(folder)).collect();
        Err(ServerError::CommandNotFound { command: log.clean(&target.command), searched })
    })
}

fn inside(sandbox: &Sandbox, program: &Path, target: &StdioTarget) -> Result<Command, PinError> {
    let settings = share_registry_settings(sandbox).map_err(not_stored)?;
    let environment = settings.iter().chain(target.environment.iter()).collect();
    sandbox.command(program, &target.args, &target.cwd, &environment).map_err(|error| match error {
        SandboxError::Unsupported => PinError::SandboxUnsupported,
        SandboxError::Missing(package) => PinError::SandboxMissing { package: package.into() },
        SandboxError::Io(error) => PinError::SandboxFailed { detail: error.to_string() },
    })
}

fn piped(mut command: Command) -> Command {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}
