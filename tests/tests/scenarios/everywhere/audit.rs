//! Every `screenshot` in the scenarios is audited. This shows that the audit would notice a fault.

use berth_tests::sandbox::Sandbox;
use berth_tests::window::{Desktop, button, role};

#[tokio::test(flavor = "multi_thread")]
async fn it_finds_a_nameless_button_and_text_that_only_the_dark_theme_hides() {
    let mut user = Sandbox::new();
    let desktop = Desktop::start(&mut user).await;
    let window = desktop.open(&user, &[]).await;
    window.click(button("Skip for now")).await;
    window.click(button("Choose a model")).await;
    window.screenshot("model-picker").await;
    window.click(button("Switch project")).await;
    window.screenshot("project-switcher").await;
    window.click(button("Settings")).await;
    window.click(role("tab", "Approvals")).await;
    window.click(button("Add rule")).await;
    window.screenshot("rule-dialog").await;

    let planted = r#"<button class="button"></button><p style="color: black">Faint</p>"#;
    window.evaluate(&format!("document.querySelector('dialog > .body').innerHTML = '{planted}'")).await;
    let faults = window.audit().await;
    let rules: Vec<_> = faults.iter().filter_map(|fault| fault.split(':').next()).collect();
    assert_eq!(rules, ["button-name (light)", "color-contrast (dark)"], "{faults:#?}");
    window.quit().await;
}
