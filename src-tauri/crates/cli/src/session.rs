//! A host on one project, for the length of one command.

use std::path::Path;
use std::sync::Arc;

use berth_host::{Browser, Environment, FrontEnd, Headless, Host, McpFlags, Options};

use crate::failure::Failure;
use crate::terminal;

/// Runs `work`, and stops every turn and server afterwards, also on Ctrl-C.
pub async fn with_host(
    folder: &Path,
    flags: McpFlags,
    headless: Headless,
    opens_browser: bool,
    work: impl AsyncFnOnce(&Host) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let host = Host::start(Options {
        environment: Environment::from_process(),
        front_end: FrontEnd::Headless(headless),
        browser: Arc::new(SystemBrowser { opens_browser }),
    })?;
    host.history_set_aside().into_iter().for_each(terminal::note);
    let run = async {
        host.open(Some(folder), Some(flags)).await?;
        if let Some(problem) = host.bad_explicit_config() {
            return Err(Failure::Usage(problem.message));
        }
        work(&host).await
    };
    let outcome = tokio::select! {
        biased;
        Ok(()) = interruption() => Err(Failure::Interrupted),
        outcome = run => outcome,
    };
    host.shutdown().await;
    if let Some(path) = host.debug_log() {
        terminal::note(format!("Debug log: {}", path.display()));
    }
    outcome
}

#[cfg(unix)]
async fn interruption() -> std::io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut terminate = signal(SignalKind::terminate())?;
    tokio::select! {
        pressed = tokio::signal::ctrl_c() => pressed,
        _ = terminate.recv() => Ok(()),
    }
}

#[cfg(windows)]
use tokio::signal::ctrl_c as interruption;

struct SystemBrowser {
    opens_browser: bool,
}

impl Browser for SystemBrowser {
    fn open(&self, url: &str) {
        if self.opens_browser
            && let Err(error) = open::that_detached(url)
        {
            terminal::note(format!("The browser did not open: {error}"));
        }
    }

    fn signed_in(&self) {}
}
