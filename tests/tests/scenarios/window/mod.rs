//! The real window, used as a person would use it.

mod first_run;
mod main_job;
mod projects;
mod servers;
mod sign_in;
mod turns;

use std::fs;
use std::path::{Path, PathBuf};

use berth_tests::window::{ENTER, Find, Window, button, role, text};

pub const NOWHERE: [PathBuf; 0] = [];

pub fn composer() -> Find {
    role("textbox", "Message")
}

pub fn trust_dialog() -> Find {
    role("dialog", "wants to use")
}

pub fn approval() -> Find {
    role("region", "Approval")
}

/// Text in the conversation, and not in a title or the sidebar.
pub fn said(words: &str) -> Find {
    text(words).within(role("region", "Messages"))
}

pub async fn send(window: &Window<'_>, message: &str) {
    window.type_into(composer(), &format!("{message}{ENTER}")).await;
}

/// Waits for the words that end a turn, and for the turn to end.
pub async fn wait_for_answer(window: &Window<'_>, words: &str) {
    window.find(said(words)).await;
    window.wait_until_gone(button("Stop")).await;
}

/// A running program may remove a file at any moment, so one that cannot be read does not count.
pub fn files_holding(folder: &Path, text: &str) -> Vec<PathBuf> {
    let holds =
        |file: &Path| fs::read(file).is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains(text));
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        match entry.file_type() {
            Ok(kind) if kind.is_dir() => found.extend(files_holding(&entry.path(), text)),
            Ok(kind) if kind.is_file() && holds(&entry.path()) => found.push(entry.path()),
            _ => {}
        }
    }
    found
}
