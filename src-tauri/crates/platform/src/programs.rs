//! Finding and invoking other programs.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use tokio::process::Command;

use crate::Environment;

/// PowerShell would write in the system's code page, such as GBK. Its constrained mode refuses the change.
const POWERSHELL_UTF8: &str =
    "try { $OutputEncoding = [Console]::OutputEncoding = [Text.UTF8Encoding]::new($false) } catch {}; ";

#[derive(Debug, PartialEq, Eq)]
pub struct ProgramNotFound {
    pub searched: Vec<PathBuf>,
}

/// Resolves a path against `cwd`, and a bare name on the environment's `PATH` (on Windows with `PATHEXT`).
/// Relative folders on `PATH` are ignored, so a repository cannot stand in for `node` or `git`.
pub fn find_program(
    command: &str,
    environment: &Environment,
    cwd: &Path,
) -> Result<PathBuf, ProgramNotFound> {
    let mut searched = environment.search_path();
    searched.retain(|folder| folder.is_absolute());
    which::which_in(command, std::env::join_paths(&searched).ok(), cwd).map_err(|_| {
        if Path::new(command).components().count() > 1 {
            searched = cwd.join(command).parent().map(Path::to_owned).into_iter().collect();
        }
        ProgramNotFound { searched }
    })
}

/// Runs `script` in the shell whose syntax models write: bash, or else `sh`; on Windows, PowerShell.
pub fn shell_command(script: &str) -> Command {
    let (shell, flags): (&str, &[&str]) = if cfg!(windows) {
        ("powershell.exe", &["-NoProfile", "-NonInteractive", "-Command"])
    } else if Path::new("/bin/bash").exists() {
        ("/bin/bash", &["-c"])
    } else {
        ("/bin/sh", &["-c"])
    };
    let mut command = Command::new(shell);
    command.args(flags).arg(if cfg!(windows) {
        format!("{POWERSHELL_UTF8}{script}")
    } else {
        script.to_owned()
    });
    command
}

/// Starts a program that goes on after this process and its terminal have ended.
pub fn spawn_detached(command: &mut std::process::Command) -> io::Result<()> {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    #[cfg(windows)]
    {
        const DETACHED_PROCESS: u32 = 0x0000_0008;
        std::os::windows::process::CommandExt::creation_flags(command, DETACHED_PROCESS);
    }
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(drop)
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[test]
    fn the_working_folder_is_searched_only_for_a_path() {
        let folder = tempfile::tempdir().unwrap();
        let program = folder.path().join("serve");
        std::fs::write(&program, "").unwrap();
        std::fs::set_permissions(&program, PermissionsExt::from_mode(0o755)).unwrap();
        let environment = [("PATH", ".::/nowhere")].into_iter().collect();

        assert_eq!(find_program("./serve", &environment, folder.path()), Ok(program));
        let missing = find_program("serve", &environment, folder.path()).unwrap_err();
        assert_eq!(missing.searched, [Path::new("/nowhere")]);
    }
}
