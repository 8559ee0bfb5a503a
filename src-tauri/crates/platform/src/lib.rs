//! All that differs by operating system. It compiles no C, so it can be type-checked for any of them.

mod editor;
mod environment;
pub mod files;
pub mod keychain;
mod login_shell;
mod memory;
pub mod nodes;
mod process_tree;
mod programs;
mod sandbox;

use std::time::{SystemTime, UNIX_EPOCH};

pub use editor::editor_command;
pub use environment::Environment;
pub use memory::memory_of_trees;
pub use process_tree::ProcessTree;
pub use programs::{ProgramNotFound, find_program, shell_command, spawn_detached};
pub use sandbox::{Sandbox, SandboxError};

/// Milliseconds since the Unix epoch.
pub fn now_ms() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |elapsed| elapsed.as_millis() as u64)
}
