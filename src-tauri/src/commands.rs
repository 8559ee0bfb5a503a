//! All that the page can ask of Rust.

use std::sync::Mutex;
use std::time::Duration;

use berth_host::Host;
use berth_protocol::{ConversationId, ExportFormat, HostError, NumberedEvent, Problem, Reply, Request};
use tauri::async_runtime::JoinHandle;
use tauri::ipc::Channel;
use tauri::{AppHandle, Manager, State, WebviewWindow};
use tauri_plugin_dialog::{DialogExt, FilePath};
use tauri_plugin_opener::OpenerExt;
use tokio::sync::oneshot;

use crate::notifications::Notifier;
use crate::{launch, theme, window};

const FRAME: Duration = Duration::from_millis(16);

/// The task that feeds the page. A reload subscribes again, which ends it.
#[derive(Default)]
pub struct Subscription(Mutex<Option<JoinHandle<()>>>);

#[tauri::command]
pub async fn request(host: State<'_, Host>, request: Request) -> Result<Reply, Problem> {
    host.request(request).await
}

#[tauri::command]
pub fn subscribe(
    current: State<'_, Subscription>,
    window: WebviewWindow,
    channel: Channel<String>,
) -> Result<(), Box<launch::NotStarted>> {
    let host = launch::host(window.app_handle())?;
    let mut events = host.subscribe();
    let (mut notifier, mut theme) = (Notifier::default(), host.settings().theme);
    let feed = tauri::async_runtime::spawn(async move {
        let mut batch = Vec::new();
        while events.recv_many(&mut batch, usize::MAX).await > 0 {
            for NumberedEvent { event, .. } in &batch {
                notifier.follow(window.app_handle(), event);
                theme::follow(&window, &mut theme, event);
            }
            // As text, because Tauri has the page run a small message as JavaScript. A key named `__proto__`
            // would vanish there, and so would a tool's argument from the card that asks to approve it.
            let text = serde_json::to_string(&std::mem::take(&mut batch)).expect("events are plain data");
            if channel.send(text).is_err() {
                break;
            }
            tokio::time::sleep(FRAME).await;
        }
    });
    if let Some(earlier) = current.0.lock().expect("nothing panics under this lock").replace(feed) {
        earlier.abort();
    }
    Ok(())
}

#[tauri::command]
pub fn quit(app: AppHandle) {
    app.exit(0);
}

#[tauri::command]
pub fn pick_folder(app: AppHandle, window: WebviewWindow) {
    app.dialog().file().set_parent(&window).pick_folder(move |picked| {
        if let Some(FilePath::Path(folder)) = picked {
            window::open_folder(&app, folder, None);
        }
    });
}

#[tauri::command]
pub fn open_link(app: AppHandle, url: String) -> Result<(), Problem> {
    let opened = app.opener().open_url(berth_host::checked_link(&url)?, None::<&str>);
    opened.map_err(|error| HostError::BrowserFailed { detail: error.to_string() }.into())
}

#[tauri::command]
pub async fn save_export(
    host: State<'_, Host>,
    window: WebviewWindow,
    conversation: ConversationId,
    format: ExportFormat,
) -> Result<(), Problem> {
    let name = file_name(&host.conversation(&conversation)?.title, format);
    let (picked, choice) = oneshot::channel();
    window.dialog().file().set_parent(&window).set_file_name(name).save_file(|path| drop(picked.send(path)));
    let Ok(Some(FilePath::Path(path))) = choice.await else { return Ok(()) };
    let text = host.export(&conversation, format)?;
    let written = tokio::fs::write(&path, text).await;
    written.map_err(|error| {
        HostError::ExportFailed { path: path.display().to_string(), detail: error.to_string() }.into()
    })
}

/// Only letters and digits are kept, as they are safe on every system.
fn file_name(title: &str, format: ExportFormat) -> String {
    let words = title.split(|sign: char| !sign.is_alphanumeric()).filter(|word| !word.is_empty());
    let name: String =
        ["chat"].into_iter().chain(words).collect::<Vec<_>>().join("-").chars().take(50).collect();
    match format {
        ExportFormat::Markdown => name + ".md",
        ExportFormat::Json => name + ".json",
    }
}
