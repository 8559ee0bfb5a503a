//! `<link rel="preconnect">` opens a connection to any address, whatever the content security policy says.
//! WebKitGTK can be told to ignore such hints.

use std::ffi::{CStr, c_char, c_int, c_void};

use webkit2gtk::ffi::WebKitSettings;
use webkit2gtk::glib::translate::ToGlibPtr;
use webkit2gtk::{WebView, WebViewExt};

const HINTS: [&CStr; 3] = [c"LinkPreconnect", c"LinkPreconnectEarlyHints", c"LinkDNSPrefetch"];

// These are in WebKitGTK 2.42 and later. The `webkit2gtk` crate does not wrap them.
#[allow(unsafe_code)]
unsafe extern "C" {
    fn webkit_settings_get_all_features() -> *mut c_void;
    fn webkit_settings_set_feature_enabled(
        settings: *mut WebKitSettings,
        feature: *mut c_void,
        enabled: c_int,
    );
    fn webkit_feature_list_get_length(list: *mut c_void) -> usize;
    fn webkit_feature_list_get(list: *mut c_void, index: usize) -> *mut c_void;
    fn webkit_feature_list_unref(list: *mut c_void);
    fn webkit_feature_get_identifier(feature: *mut c_void) -> *const c_char;
}

#[allow(unsafe_code)]
pub fn ignore(web_view: &WebView) {
    let Some(settings) = WebViewExt::settings(web_view) else { return };
    // SAFETY: the list is ours until it is released at the end, and it owns the features and their names.
    unsafe {
        let list = webkit_settings_get_all_features();
        for index in 0..webkit_feature_list_get_length(list) {
            let feature = webkit_feature_list_get(list, index);
            if HINTS.contains(&CStr::from_ptr(webkit_feature_get_identifier(feature))) {
                webkit_settings_set_feature_enabled(settings.to_glib_none().0, feature, 0);
            }
        }
        webkit_feature_list_unref(list);
    }
}
