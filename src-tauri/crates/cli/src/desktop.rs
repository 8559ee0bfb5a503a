//! `berth DIR`: hands the folder to the desktop app.

use std::env::consts::EXE_SUFFIX;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use berth_host::McpFlags;

use crate::failure::Failure;

pub fn open(folder: &Path, flags: &McpFlags) -> Result<(), Failure> {
    if let Some(path) = flags.mcp_config.as_ref().filter(|path| !path.is_file()) {
        return Err(Failure::Usage(format!("--mcp-config: {} is not a file.", path.display())));
    }
    launch(folder, flags).map_err(|error| {
        Failure::Failed(format!(
            "The desktop app, berth-desktop, did not start: {error}. -n works without it."
        ))
    })
}

fn launch(folder: &Path, flags: &McpFlags) -> io::Result<()> {
    let name = PathBuf::from(format!("berth-desktop{EXE_SUFFIX}"));
    let beside = std::env::current_exe()?.with_file_name(&name);
    let mut command = Command::new(if beside.is_file() { beside } else { name });
    command.arg("--from-shell").arg(std::path::absolute(folder)?);
    if let Some(path) = &flags.mcp_config {
        command.arg("--mcp-config").arg(std::path::absolute(path)?);
    }
    command
        .args(flags.no_mcp.then_some("--no-mcp"))
        .args(flags.trust_project_mcp.then_some("--trust-project-mcp"));
    // The app must not run inside a folder that nobody has approved yet.
    command.current_dir("/");
    berth_platform::spawn_detached(&mut command)
}
