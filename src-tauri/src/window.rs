//! The main window, and what the system does to it: drops and focus.

use std::path::PathBuf;

use berth_host::{Browser, Host, McpFlags};
use berth_protocol::{Problem, Theme};
use serde::Serialize;
use tauri::webview::NewWindowResponse;
use tauri::{AppHandle, DragDropEvent, Emitter, Manager, WebviewUrl, WebviewWindowBuilder, WindowEvent};
use url::Url;

use crate::{commands, theme};

pub const LABEL: &str = "main";

pub fn create(app: &AppHandle, theme: Theme) -> tauri::Result<()> {
    let mut builder = WebviewWindowBuilder::new(app, LABEL, WebviewUrl::default())
        .title("Berth")
        .inner_size(1280.0, 820.0)
        .min_inner_size(640.0, 480.0)
        .prevent_overflow()
        .on_navigation(is_own_page)
        .on_new_window(|_, _| NewWindowResponse::Deny);
    if let Some(chosen) = theme::native(theme) {
        builder = builder.theme(Some(chosen)).background_color(theme::backdrop(chosen));
    }
    let window = builder.build()?;
    theme::match_backdrop(&window, theme)?;
    let app = app.clone();
    window.on_window_event(move |event| {
        if let WindowEvent::DragDrop(drag) = event {
            on_drag(&app, drag);
        }
    });
    Ok(())
}

/// Windows serves the page from a made-up host, and the others from a scheme of its own.
fn is_own_page(url: &Url) -> bool {
    let own = if cfg!(windows) { ("http", Some("tauri.localhost")) } else { ("tauri", Some("localhost")) };
    (url.scheme(), url.host_str()) == own && url.port().is_none()
}

fn on_drag(app: &AppHandle, drag: &DragDropEvent) {
    match drag {
        DragDropEvent::Enter { paths, .. } => tell_page(app, "drag-hover", !paths.is_empty()),
        DragDropEvent::Leave => tell_page(app, "drag-hover", false),
        DragDropEvent::Drop { paths, .. } => {
            tell_page(app, "drag-hover", false);
            if let Some(folder) = paths.iter().find(|path| path.is_dir()) {
                open_folder(app, folder.clone(), None);
            } else {
                attach(app.clone(), paths.clone());
            }
        }
        _ => {}
    }
}

fn attach(app: AppHandle, files: Vec<PathBuf>) {
    tauri::async_runtime::spawn(async move {
        let Some(host) = app.try_state::<Host>() else { return };
        for read in host.attach_files(files).await {
            report(&app, read.map(|attachment| tell_page(&app, "attached", attachment)));
        }
    });
}

pub fn open_folder(app: &AppHandle, folder: PathBuf, flags: Option<McpFlags>) {
    let app = app.clone();
    tauri::async_runtime::spawn(async move {
        if let Some(host) = app.try_state::<Host>() {
            report(&app, host.open(Some(&folder), flags).await);
        }
    });
}

pub fn has_focus(app: &AppHandle) -> bool {
    app.get_webview_window(LABEL).is_some_and(|window| window.is_focused().unwrap_or(false))
}

pub fn come_forward(app: &AppHandle) {
    let Some(window) = app.get_webview_window(LABEL) else { return };
    if let Err(error) = window.unminimize().and_then(|()| window.set_focus()) {
        tracing::warn!("could not bring the window forward: {error}");
    }
}

fn report(app: &AppHandle, outcome: Result<(), Problem>) {
    if let Err(problem) = outcome {
        tell_page(app, "problem", problem);
    }
}

pub fn tell_page(app: &AppHandle, event: &str, payload: impl Serialize + Clone) {
    if let Err(error) = app.emit_to(LABEL, event, payload) {
        tracing::warn!("could not send {event} to the page: {error}");
    }
}

pub struct SystemBrowser(pub AppHandle);

impl Browser for SystemBrowser {
    fn open(&self, url: &str) {
        report(&self.0, commands::open_link(self.0.clone(), url.to_owned()));
    }

    fn signed_in(&self) {
        come_forward(&self.0);
    }
}
