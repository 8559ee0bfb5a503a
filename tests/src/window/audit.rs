//! Checks what is on the screen with axe-core.

use std::fs;

use serde_json::Value;

use super::Window;
use crate::peers::node_modules;

/// Gives the faults, or `null` if the page lacks the library. Only contrast depends on the theme. A server's
/// own view, in its frame, is not Berth's to mend.
const SCRIPT: &str = r#"
    if (!window.axe) return null;
    const root = document.documentElement;
    const faults = async (theme, options) => {
        root.dataset.theme = theme;
        const { violations } = await axe.run({ iframes: false, preload: false, resultTypes: ["violations"], ...options });
        return violations.flatMap(({ id, nodes }) => nodes
            .filter(({ impact }) => impact === "serious" || impact === "critical")
            .map(({ html, failureSummary }) => `${id} (${theme}): ${html}\n${failureSummary}`));
    };
    return (async () => {
        const before = root.dataset.theme;
        // axe cannot judge contrast over a gradient, and a dialog's only draws lines at its edges.
        const bodies = document.querySelectorAll("dialog > .body");
        bodies.forEach((body) => (body.style.background = "none"));
        const found = [...await faults("light", {}), ...await faults("dark", { runOnly: ["color-contrast"] })];
        bodies.forEach((body) => (body.style.background = ""));
        root.dataset.theme = before;
        return found;
    })();
"#;

impl Window<'_> {
    /// The serious and critical faults of accessibility on the screen, in the light and the dark theme.
    pub async fn audit(&self) -> Vec<String> {
        let mut found = self.evaluate(SCRIPT).await;
        if found == Value::Null {
            let library =
                fs::read_to_string(node_modules().join("axe-core/axe.min.js")).expect("read axe-core");
            let script = format!("{library}\n{SCRIPT}");
            found = super::in_time(self.client.execute(&script, Vec::new())).await.expect("run axe-core");
        }
        serde_json::from_value(found).expect("a list of faults")
    }
}
