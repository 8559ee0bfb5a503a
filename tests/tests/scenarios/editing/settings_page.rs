//! The settings page, in the real window.

use berth_tests::model::{Say, ScriptedModel};
use berth_tests::sandbox::{Sandbox, wait_for, wait_until};
use berth_tests::sign_in::{Browser, Service};
use berth_tests::window::{Desktop, button, label, role, text};
use serde_json::json;

use super::{choose, fixture, statuses};

const TAB: &str = "\u{e004}";

#[tokio::test(flavor = "multi_thread")]
async fn each_section_changes_what_it_shows() {
    let mut user = Sandbox::new();
    let desktop = Desktop::start(&mut user).await;
    let (model, service) = (ScriptedModel::saying([Say::text("Hello.")]).await, Service::mock().await);
    user.use_model(model.base_url());
    let config = user.home().join("config.toml");
    user.write(&config, user.read(&config) + "\n[mcp]\ndisabled_project_servers = [\"unwanted\"]\n");
    user.user_servers(json!({ "wiki": { "url": service.url() } }));
    user.run(&["mcp", "add", "tea", &fixture(), "-s", "project"]).await.success();
    let settings = user.write(user.home().join("berth/settings.toml"), "# Mine\n");
    let saved = async |line: &str| wait_until(line, || user.read(&settings).contains(line)).await;

    let window = desktop.open(&user, &[user.project().to_str().unwrap()]).await;
    window.click(button("Settings")).await;
    let section = async |name: &str| window.click(role("tab", name)).await;
    window.find(text("scripted:scripted")).await;
    window.fill(label("Temperature"), &format!("0.5{TAB}")).await;
    saved("temperature = 0.5").await;

    section("Approvals").await;
    choose(&window, "", "Auto").await;
    saved("approval_mode = \"auto\"").await;
    window.click(button("Add rule")).await;
    window.click(button("Save").within(role("dialog", ""))).await;
    window.click(button("Remove").within(role("tabpanel", ""))).await;
    window.wait_until_gone(button("Remove").within(role("tabpanel", ""))).await;

    section("Limits").await;
    window.fill(label("Model steps"), &format!("7{TAB}")).await;
    saved("steps = 7").await;

    section("Project trust").await;
    window.click(button("Revoke")).await;
    window.find(text("None yet.")).await;
    window.click(button("Not now")).await;
    window.click(button("Remove")).await;
    window.wait_until_gone(text("unwanted")).await;
    assert!(!user.read(&config).contains("unwanted"));
    assert_eq!(statuses(&user).await[0], "tea untrusted");

    // The choice of storage holds for the very next sign-in.
    section("Sign-ins").await;
    for (attempt, storage, place) in
        [(0, "Private file", "a file that only you"), (1, "System keychain", "in the system keychain")]
    {
        choose(&window, "Token storage", storage).await;
        saved(if attempt == 0 { "token_storage = \"file\"" } else { "token_storage = \"keychain\"" }).await;
        window.click(button("Sign in to wiki")).await;
        let address =
            wait_for("the browser", async || desktop.opened_addresses().get(attempt).cloned()).await;
        Browser::default().visit(&address).await;
        window.find(text(place)).await;
        if attempt == 0 {
            assert_eq!(desktop.keychain_items("Berth").await, "");
            window.screenshot("settings-sign-ins").await;
            window.click(button("Sign out of wiki")).await;
            window.wait_until_gone(text(place)).await;
        }
    }
    // A sign-in outlives its server, and can still be forgotten.
    user.run(&["mcp", "remove", "wiki"]).await.success();
    window.wait_until_gone(button("Sign out of wiki")).await;
    window.click(button("Forget wiki")).await;
    window.wait_until_gone(button("Forget wiki")).await;
    assert_eq!(user.home().join("berth/sign-ins").read_dir().unwrap().count(), 0);

    section("General").await;
    let width = async || window.evaluate("return innerWidth").await.as_u64().unwrap();
    let normal = width().await;
    choose(&window, "Text size", "Largest").await;
    wait_for("the page to grow", async || (width().await < normal * 9 / 10).then_some(())).await;
    choose(&window, "Theme", "Dark").await;
    wait_for("the dark theme", async || {
        (window.evaluate("return document.documentElement.dataset.theme").await == "dark").then_some(())
    })
    .await;
    choose(&window, "Language", "简体中文").await;
    window.find(role("tab", "通用")).await;
    window.screenshot("settings-largest-dark-chinese").await;
    saved("text_size = \"largest\"").await;
    assert!(user.read(&settings).contains("# Mine"));
    window.quit().await;
}
