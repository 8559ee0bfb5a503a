//! The window. It carries requests to the host and events back, and decides nothing.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod arguments;
mod commands;
mod editor;
mod launch;
#[cfg(target_os = "linux")]
mod linux;
mod menu;
mod notifications;
mod theme;
mod views;
#[cfg(target_os = "linux")]
mod webkit_settings;
mod window;

use std::hash::{DefaultHasher, Hash, Hasher};

use berth_host::Host;
use clap::Parser;
use tauri::{AppHandle, Manager, RunEvent};

use crate::arguments::Arguments;

fn main() {
    #[cfg(target_os = "linux")]
    linux::prepare_web_view();
    let arguments = Arguments::parse();

    let mut context = tauri::generate_context!();
    // Each home is an app of its own, so that a launch is never handed to one with other settings.
    if let Some(home) = std::env::var_os("DEEPAGENTS_HOME") {
        let mut hasher = DefaultHasher::new();
        home.hash(&mut hasher);
        context.config_mut().identifier += &format!(".home{:x}", hasher.finish());
    }

    tauri::Builder::default()
        .plugin(tauri_plugin_single_instance::init(arguments::take_second_launch))
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_opener::Builder::new().open_js_links_on_click(false).build())
        .plugin(tauri_plugin_window_state::Builder::new().with_filter(|label| label == window::LABEL).build())
        .plugin(views::plugin())
        .manage(arguments)
        .manage(commands::Subscription::default())
        .manage(notifications::Wording::default())
        .on_menu_event(|app, choice| window::tell_page(app, "menu-choice", choice.id().as_ref()))
        .invoke_handler(tauri::generate_handler![
            commands::request,
            commands::subscribe,
            commands::pick_folder,
            commands::open_link,
            editor::open_in_editor,
            commands::save_export,
            views::open_view,
            commands::quit,
            menu::set_menus,
            notifications::word_notifications,
        ])
        .setup(|app| {
            let settings =
                launch::host(app.handle()).map_or_else(|failure| failure.settings, |host| host.settings());
            Ok(window::create(app.handle(), settings.theme)?)
        })
        .build(context)
        .expect("the system's web view starts")
        .run(on_event);
}

fn on_event(app: &AppHandle, event: RunEvent) {
    let Some(host) = app.try_state::<Host>() else { return };
    match event {
        RunEvent::Exit => tauri::async_runtime::block_on(host.shutdown()),
        // A folder dropped on the Dock icon.
        #[cfg(target_os = "macos")]
        RunEvent::Opened { urls } => {
            if let Some(folder) = urls.first().and_then(|url| url.to_file_path().ok()) {
                window::open_folder(app, folder, None);
            }
        }
        _ => {}
    }
}
