//! The window's frame and backdrop take the theme too, so that nothing white shows before the page is drawn.

use berth_protocol::{Event, Theme};
use tauri::WebviewWindow;
use tauri::window::Color;

/// `--page` in the style sheet.
const DARK_PAGE: Color = Color(0x14, 0x17, 0x1a, 0xff);
const LIGHT_PAGE: Color = Color(0xff, 0xff, 0xff, 0xff);

pub fn native(theme: Theme) -> Option<tauri::Theme> {
    match theme {
        Theme::System => None,
        Theme::Light => Some(tauri::Theme::Light),
        Theme::Dark => Some(tauri::Theme::Dark),
    }
}

pub fn backdrop(theme: Option<tauri::Theme>) -> Color {
    if theme == Some(tauri::Theme::Dark) { DARK_PAGE } else { LIGHT_PAGE }
}

/// Changes the window's theme, which is `current`, when the setting changes.
pub fn follow(window: &WebviewWindow, current: &mut Theme, event: &Event) {
    if let Event::Settings { settings } = event
        && std::mem::replace(current, settings.theme) != settings.theme
        && let Err(error) = window.set_theme(native(settings.theme)).and_then(|()| match_backdrop(window))
    {
        tracing::warn!("could not change the window's theme: {error}");
    }
}

/// Only a window that exists can say what the system's theme is.
pub fn match_backdrop(window: &WebviewWindow) -> tauri::Result<()> {
    window.set_background_color(Some(backdrop(Some(window.theme()?))))
}
