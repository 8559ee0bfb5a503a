//! Pictures of one screen in both themes, both languages and two sizes, for a person to look through.

use serde_json::json;

use super::Window;
use crate::sandbox::wait_for;

const WIDE: (u32, u32) = (1280, 820);
const NARROW: (u32, u32) = (800, 600);
const LOOKS: [(&str, &str, (u32, u32)); 4] =
    [("light", "en", WIDE), ("dark", "en", NARROW), ("light", "zh", NARROW), ("dark", "zh", WIDE)];
const THEME_AND_LANGUAGE: &str = "const { dataset, lang } = document.documentElement; return [dataset.theme ?? 'system', lang.slice(0, 2)]";

impl Window<'_> {
    /// Saves `looks-NAME-THEME-LANGUAGE.png` four times, and leaves the window as it was. It leaves out a page
    /// that is not the whole active window at its natural size, and one whose settings cannot be saved.
    pub(super) async fn capture_every_look(&self, name: &str) {
        let (theme, language): (String, String) =
            serde_json::from_value(self.evaluate(THEME_AND_LANGUAGE).await).expect("two words");
        let (width, height) =
            serde_json::from_value(self.evaluate("return [innerWidth, innerHeight]").await).expect("a size");
        let active = self.desktop.xdotool("getactivewindow getwindowgeometry").await;
        if !active.ends_with(&format!(" {width}x{height}")) {
            return;
        }
        for (theme, language, size) in LOOKS {
            if !self.take_look(theme, language, size).await {
                return;
            }
            self.capture(&format!("looks-{name}-{theme}-{language}")).await;
        }
        self.take_look(&theme, &language, (width, height)).await;
    }

    async fn take_look(&self, theme: &str, language: &str, (width, height): (u32, u32)) -> bool {
        let request =
            json!({ "type": "save_settings", "settings": { "theme": theme, "language": language } });
        let save = format!("__TAURI_INTERNALS__.invoke('request', {{ request: {request} }})");
        if self.evaluate(&format!("return {save}.then(() => true, () => false)")).await == false {
            return false;
        }
        self.resize(width, height).await;
        wait_for("the new look", async || {
            (self.evaluate(THEME_AND_LANGUAGE).await == json!([theme, language])).then_some(true)
        })
        .await
    }
}
