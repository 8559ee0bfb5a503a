//! The desktop binary's command line, at its own launch or handed over from a later one.

use std::path::{Path, PathBuf};

use berth_host::McpFlags;
use clap::Parser;
use tauri::AppHandle;

use crate::window;

#[derive(Parser)]
#[command(name = "berth-desktop", version, about)]
pub struct Arguments {
    /// The folder to open [default: the last one]
    pub folder: Option<PathBuf>,
    #[command(flatten)]
    pub flags: McpFlags,
    /// Take the environment as it is, and do not ask the login shell for it
    #[arg(long)]
    pub from_shell: bool,
}

pub fn take_second_launch(app: &AppHandle, command_line: Vec<String>, working_folder: String) {
    window::come_forward(app);
    // The other process has already checked these, and reported any mistake.
    let Ok(Arguments { folder: Some(folder), mut flags, .. }) = Arguments::try_parse_from(command_line)
    else {
        return;
    };
    let working_folder = Path::new(&working_folder);
    flags.mcp_config = flags.mcp_config.map(|path| working_folder.join(path));
    window::open_folder(app, working_folder.join(folder), Some(flags));
}
