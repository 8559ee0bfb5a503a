//! A window for each open view (MCP Apps).
//!
//! A view is never a frame of the main window. On Windows every frame is given Tauri's scripts and invoke
//! key, and on Linux Tauri takes a frame's message for its window's. What Tauri does tell apart everywhere
//! is the web view, and no capability names these.

#[cfg(target_os = "linux")]
mod hints;
mod scheme;

use std::collections::HashMap;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};

use berth_host::{Host, View};
use berth_protocol::{AppError, ConversationId, ItemId, Problem};
use tauri::plugin::{Builder, TauriPlugin};
use tauri::webview::{NewWindowResponse, PermissionResponse};
use tauri::{
    AppHandle, Manager, RunEvent, State, WebviewUrl, WebviewWindow, WebviewWindowBuilder, WindowEvent, Wry,
};

/// A content security policy does not govern WebRTC, which could reach any address.
const WITHOUT_WEBRTC: &str = "delete window.RTCPeerConnection; delete window.webkitRTCPeerConnection;";

#[derive(Default)]
pub struct Views {
    by_label: Mutex<HashMap<String, Shown>>,
    opened: AtomicU32,
}

#[derive(Clone)]
struct Shown {
    call: (ConversationId, ItemId),
    view: Arc<View>,
}

impl Views {
    fn all(&self) -> MutexGuard<'_, HashMap<String, Shown>> {
        self.by_label.lock().expect("nothing panics under this lock")
    }

    fn label_of(&self, call: &(ConversationId, ItemId)) -> Option<String> {
        let all = self.all();
        let found = all.iter().find(|(_, shown)| shown.call == *call && !shown.view.is_closing());
        found.map(|(label, _)| label.clone())
    }
}

pub fn plugin() -> TauriPlugin<Wry> {
    Builder::new("views")
        .register_asynchronous_uri_scheme_protocol(scheme::NAME, scheme::serve)
        .setup(|app, _| {
            app.manage(Views::default());
            Ok(())
        })
        .on_event(|app, event| {
            // The app ends with its last window, which must not be a view's.
            if let RunEvent::WindowEvent { label, event: WindowEvent::Destroyed, .. } = event
                && label == crate::window::LABEL
            {
                app.state::<Views>().all().values().for_each(|shown| shown.view.close());
            }
        })
        .build()
}

/// Opens a call's view and gives nothing, or gives the addresses that it declares if the user has not
/// allowed them all.
#[tauri::command]
pub async fn open_view(
    app: AppHandle,
    host: State<'_, Host>,
    views: State<'_, Views>,
    conversation: ConversationId,
    item: ItemId,
    allowed: Vec<String>,
) -> Result<Vec<String>, Problem> {
    let failed = |error: tauri::Error| AppError::ViewWindowFailed { detail: error.to_string() };
    let call = (conversation.clone(), item);
    if let Some(window) = views.label_of(&call).and_then(|label| app.get_webview_window(&label)) {
        window.unminimize().and_then(|()| window.set_focus()).map_err(failed)?;
        return Ok(Vec::new());
    }
    let view = Arc::new(host.view(conversation, item).await?);
    if !view.start.addresses.iter().all(|address| allowed.contains(address)) {
        return Ok(view.start.addresses.clone());
    }

    let label = format!("view-{}", views.opened.fetch_add(1, Ordering::Relaxed));
    views.all().insert(label.clone(), Shown { call, view: view.clone() });
    let window = create(&app, &label, view.clone()).inspect_err(|_| drop(views.all().remove(&label)));
    tauri::async_runtime::spawn(close_with(window.map_err(failed)?, view));
    Ok(Vec::new())
}

fn create(app: &AppHandle, label: &str, view: Arc<View>) -> tauri::Result<WebviewWindow> {
    let (own_label, framing) = (label.to_owned(), view.clone());
    let builder = WebviewWindowBuilder::new(app, label, WebviewUrl::CustomProtocol(scheme::page(label)))
        .title(format!("{} · {}", view.start.server, view.start.title))
        .inner_size(720.0, 640.0)
        .min_inner_size(400.0, 300.0)
        .prevent_overflow()
        .incognito(true)
        .disable_drag_drop_handler()
        .initialization_script_for_all_frames(WITHOUT_WEBRTC)
        // WebKit asks about frames here too.
        .on_navigation(move |url| {
            scheme::is_of_window(url, &own_label) || url.scheme() == "about" || framing.policy.may_frame(url)
        })
        .on_new_window(|_, _| NewWindowResponse::Deny)
        .on_download(|_, _| false)
        .on_permission_request(|_, _| PermissionResponse::Deny);
    // Tauri registers its schemes once for each data folder, but an incognito view on Linux starts with
    // none. Nothing is stored in the folder.
    #[cfg(target_os = "linux")]
    let builder = builder.data_directory(app.path().app_cache_dir()?.join(label));

    let window = builder.build()?;
    #[cfg(target_os = "linux")]
    window.with_webview(|platform| hints::ignore(&platform.inner()))?;
    window.on_window_event(move |event| {
        if let WindowEvent::CloseRequested { api, .. } = event {
            api.prevent_close();
            view.close();
        }
    });
    Ok(window)
}

async fn close_with(window: WebviewWindow, view: Arc<View>) {
    view.closing().await;
    let hidden = window.hide();
    view.finish().await;
    window.state::<Views>().all().remove(window.label());
    if let Err(error) = hidden.and(window.destroy()) {
        tracing::warn!("could not close a view's window: {error}");
    }
}
