//! From nothing configured to a working chat, with the key in the real keychain.

use std::path::{Path, PathBuf};
use std::{fs, io};

use berth_tests::model::{KEY, Say, ScriptedModel};
use berth_tests::sandbox::Sandbox;
use berth_tests::window::{Desktop, button, label, role, text};

use super::{send, wait_for_answer};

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
    assert_ne!(files_holding(user.root(), "hello again").unwrap(), Vec::<PathBuf>::new(), "the search works");
    for folder in [user.root(), desktop.files()] {
        assert_eq!(files_holding(folder, KEY).unwrap(), Vec::<PathBuf>::new());
    }

    // The command shares the key, and without the keychain the files alone do not give it.
    assert_eq!(user.run(&["-n", "headless"]).await.success().stdout.trim(), "You said headless.");
    drop(desktop);
    let locked_out = user.run(&["-n", "locked out"]).await.exits_with(1);
    assert!(locked_out.stderr.contains("keychain"), "{locked_out}");
}

fn files_holding(folder: &Path, text: &str) -> io::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            found.extend(files_holding(&path, text)?);
        } else if path.is_file() && String::from_utf8_lossy(&fs::read(&path)?).contains(text) {
            found.push(path);
        }
    }
    Ok(found)
}
