//! From nothing configured to a working chat, with the key in the real keychain.

use berth_tests::model::{KEY, Options, Say, ScriptedModel};
use berth_tests::sandbox::{Sandbox, built};
use berth_tests::window::{Desktop, button, label, role, text};

use super::{NOWHERE, files_holding, send, wait_for_answer};

#[tokio::test(flavor = "multi_thread")]
async fn a_typed_key_works_after_a_restart_and_is_readable_nowhere_on_disk() {
    let mut user = Sandbox::new();
    let desktop = Desktop::start(&mut user).await;
    let model = ScriptedModel::start(|seen| Say::text(format!("You said {}.", seen.last_user_text()))).await;

    let window = desktop.open(&user, &[]).await;
    window.find(role("heading", "Welcome to Berth")).await;
    window.screenshot("first-run").await;
    window.fill(label("Address"), &model.base_url()).await;
    window.fill(label("API key"), "sk-not-the-right-key-0123456789").await;
    window.click(button("Test")).await;
    let refusal = window.text_of(role("alert", "")).await;
    assert!(refusal.contains("key") && !refusal.contains("sk-not-the-right-key-0123456789"), "{refusal}");

    window.fill(label("API key"), KEY).await;
    window.click(button("Test")).await;
    window.find(text("The model answered.")).await;
    assert_eq!(desktop.keychain_items("Berth").await, "", "a test saves nothing");
    window.click(button("Save and use")).await;

    // With no project there are no file tools.
    window.find(text("Drop a folder here to begin")).await;
    send(&window, "你好").await;
    wait_for_answer(&window, "You said 你好.").await;
    assert!(!model.requests().last().unwrap().tool_names.contains(&"read_file".to_owned()));
    window.quit().await;

    let window = desktop.open(&user, &[]).await;
    send(&window, "hello again").await;
    wait_for_answer(&window, "You said hello again.").await;
    window.quit().await;
    user.wait_for_no_processes().await;

    assert!(desktop.keychain_items("Berth").await.contains("secret = "));
    assert_ne!(files_holding(user.root(), "hello again"), NOWHERE, "the search works");
    for folder in [user.root(), desktop.files()] {
        assert_eq!(files_holding(folder, KEY), NOWHERE);
    }

    // The command shares the key, and without the keychain the files alone do not give it.
    assert_eq!(user.run(&["-n", "headless"]).await.success().stdout.trim(), "You said headless.");
    drop(desktop);
    let locked_out = user.run(&["-n", "locked out"]).await.exits_with(1);
    assert!(locked_out.stderr.contains("keychain"), "{locked_out}");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_local_model_takes_one_click_and_a_key_in_the_environment_none() {
    let mut user = Sandbox::new();
    let desktop = Desktop::start(&mut user).await;
    let options = Options { key: None, models: vec!["small".into(), "tall".into()], ..Options::default() };
    let model = ScriptedModel::start_with(options, |seen| Say::text(format!("I am {}.", seen.model))).await;

    let mut with_key = user.command(built("berth-desktop"));
    with_key.envs(model.environment());
    let window = desktop.open_with(with_key).await;
    send(&window, "Who are you?").await;
    wait_for_answer(&window, "I am deepseek-flash.").await;
    window.click(button("New chat")).await;
    window.find(role("heading", "New chat")).await;
    window.quit().await;

    user.set_env("OLLAMA_BASE_URL", model.base_url());
    let window = desktop.open(&user, &[]).await;
    window.find(text("Running here")).await;
    window.screenshot("first-run-local").await;
    window.click(button("Use small")).await;
    send(&window, "And you?").await;
    wait_for_answer(&window, "I am small.").await;

    window.click(button("Choose a model")).await;
    window.click(role("menuitemradio", "tall")).await;
    window.find(text("tall").within(button("Choose a model"))).await;
    send(&window, "And now?").await;
    wait_for_answer(&window, "I am tall.").await;
    assert!(model.request(2).await.contains("I am small."), "the conversation goes on");
    window.quit().await;
}
