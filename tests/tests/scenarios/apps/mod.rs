//! The views that tools bring (MCP Apps). WebDriver sees only the main window, so a view's is used with real keys.

mod example;
mod isolation;

use berth_tests::sandbox::{Sandbox, finish, wait_for};
use berth_tests::window::Desktop;

const READ_CLIPBOARD: &str = "import gi; gi.require_versions({'Gdk': '3.0', 'Gtk': '3.0'}); \
                              from gi.repository import Gdk, Gtk; \
                              print(Gtk.Clipboard.get(Gdk.SELECTION_CLIPBOARD).wait_for_text() or '')";

/// Waits until a window whose title begins like this has the focus.
async fn wait_for_focus(desktop: &Desktop, user: &Sandbox, title: &str) -> String {
    wait_for(&format!("the window {title}"), async || {
        // For a moment after a window has closed, none is active, and this fails.
        let asking = user.command("xdotool").args(["getactivewindow", "getwindowname"]).output().await;
        asking.expect("run xdotool").stdout.starts_with(title.as_bytes()).then_some(())
    })
    .await;
    desktop.xdotool("getactivewindow").await
}

/// Copies all that the focused view shows, until it is as wanted.
async fn wait_for_text<T>(desktop: &Desktop, user: &Sandbox, wanted: impl Fn(&str) -> Option<T>) -> T {
    wait_for("the view to show its text", async || {
        desktop.xdotool("key ctrl+a ctrl+c").await;
        let reading = user.command("/usr/bin/python3").args(["-c", READ_CLIPBOARD]).spawn();
        wanted(&finish(reading.expect("run Python")).await.success().stdout)
    })
    .await
}

fn change_settings(user: &Sandbox, settings: &str) {
    user.write(user.home().join("berth/settings.toml"), settings);
}
