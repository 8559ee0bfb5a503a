//! Sets up WebKitGTK, through the variables that it and GTK read as they start.

use std::env;

use crate::webkit_settings::DEFAULTS;

/// Must come before any other thread starts.
#[allow(unsafe_code)]
pub fn prepare_web_view() {
    let read = |name: &str| env::var(name).ok().filter(|value| !value.is_empty());
    let input_module = in_place_of_xim(read);
    let unset = DEFAULTS.into_iter().filter(|(name, _)| env::var_os(name).is_none());
    for (name, value) in unset.chain(input_module.as_deref().map(|modules| ("GTK_IM_MODULE", modules))) {
        // SAFETY: this is the first thing that `main` does, so there is no other thread yet.
        unsafe { env::set_var(name, value) };
    }
}

/// With GTK's `xim` input module, painting stops once a text field has the focus. On X11 it is the fallback
/// for Chinese, Japanese, Korean and Thai. This lists other modules, and GTK takes the first that it has.
fn in_place_of_xim(read: impl Fn(&str) -> Option<String>) -> Option<String> {
    let locale = ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().find_map(&read).unwrap_or_default();
    let is_fallback = read("WAYLAND_DISPLAY").is_none()
        && ["zh", "ja", "ko", "th"].iter().any(|language| locale.starts_with(language));
    if !read("GTK_IM_MODULE").map_or(is_fallback, |chosen| chosen == "xim") {
        return None;
    }
    let modifiers = read("XMODIFIERS").unwrap_or_default().to_lowercase();
    let running = modifiers.strip_prefix("@im=").filter(|name| !["xim", "none", ""].contains(name));
    Some(format!("{}:ibus:fcitx:gtk-im-context-simple", running.unwrap_or("ibus")))
}
