//! The window's frame and backdrop take the theme too, so that nothing white shows before the page is drawn.

use berth_protocol::{Event, Theme};
use tauri::window::Color;
use tauri::{Webview, WebviewWindow};

/// `--page` in the style sheet.
const DARK_PAGE: Color = Color(0x14, 0x17, 0x1a, 0xff);
const LIGHT_PAGE: Color = Color(0xff, 0xff, 0xff, 0xff);
const CLEAR: Color = Color(0, 0, 0, 0);

pub fn native(theme: Theme) -> Option<tauri::Theme> {
    match theme {
        Theme::System => None,
        Theme::Light => Some(tauri::Theme::Light),
        Theme::Dark => Some(tauri::Theme::Dark),
    }
}

pub fn backdrop(theme: tauri::Theme) -> Color {
    if theme == tauri::Theme::Dark { DARK_PAGE } else { LIGHT_PAGE }
}

/// Changes the window's theme, which is `current`, when the setting changes.
pub fn follow(window: &WebviewWindow, current: &mut Theme, event: &Event) {
    if let Event::Settings { settings } = event
        && std::mem::replace(current, settings.theme) != settings.theme
        && let Err(error) =
            window.set_theme(native(settings.theme)).and_then(|()| match_backdrop(window, settings.theme))
    {
        tracing::warn!("could not change the window's theme: {error}");
    }
}

/// Only a window that exists can say what the system's theme is.
pub fn match_backdrop(window: &WebviewWindow, theme: Theme) -> tauri::Result<()> {
    if cfg!(target_os = "linux") && theme == Theme::System {
        // Tauri does not know whether GTK's theme is dark, so GTK's own background is let through.
        let webview: &Webview = window.as_ref();
        webview.window().set_background_color(None)?;
        return webview.set_background_color(Some(CLEAR));
    }
    window.set_background_color(Some(backdrop(window.theme()?)))
}
