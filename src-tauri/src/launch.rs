//! Starts the host. If that fails the window opens all the same, to say why in the user's language.

use std::sync::Arc;

use berth_host::{Environment, FrontEnd, Host, Options};
use berth_protocol::{Problem, Settings};
use serde::Serialize;
use tauri::{AppHandle, Manager};

use crate::arguments::Arguments;
use crate::window;

#[derive(Serialize)]
pub struct NotStarted {
    problem: Problem,
    pub settings: Settings,
}

/// Tries again at each call until it has worked. Call it on the main thread, so that only one host starts.
pub fn host(app: &AppHandle) -> Result<Host, Box<NotStarted>> {
    if let Some(host) = app.try_state::<Host>() {
        return Ok(host.inner().clone());
    }
    let runtime = tauri::async_runtime::handle();
    let _entered = runtime.inner().enter();
    let (arguments, environment) = (app.state::<Arguments>(), Environment::from_process());
    let started = Host::start(Options {
        environment: environment.clone(),
        front_end: FrontEnd::Window { ask_login_shell: !arguments.from_shell },
        browser: Arc::new(window::SystemBrowser(app.clone())),
    });
    let host = started.map_err(|problem| {
        eprintln!("{problem}");
        Box::new(NotStarted { problem, settings: berth_host::saved_settings(&environment) })
    })?;
    host.resume(arguments.folder.as_deref(), arguments.flags.clone());
    app.manage(host.clone());
    Ok(host)
}
