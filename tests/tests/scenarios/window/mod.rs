//! The real window, used as a person would use it.

mod first_run;
mod main_job;
mod projects;
mod turns;

use berth_tests::window::{ENTER, Find, Window, button, role, text};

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
