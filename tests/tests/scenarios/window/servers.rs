//! Servers in an app that was started by a double click, while their files change.

use berth_tests::model::{Say, ScriptedModel};
use berth_tests::sandbox::{Sandbox, built, wait_until};
use berth_tests::window::{Desktop, button, label, role};
use serde_json::json;

use super::{NOWHERE, composer, files_holding, send, wait_for_answer};

const TYPED: &str = "typed-token-52c8e1a7";

#[tokio::test(flavor = "multi_thread")]
async fn they_get_the_login_shell_and_typed_values_follow_edits_and_warm_up() {
    let mut user = Sandbox::new();
    let desktop = Desktop::start(&mut user).await;
    let model = ScriptedModel::start(|seen| match seen.last_result() {
        None => Say::call("used_env", json!({ "name": "GREETING" })),
        Some(result) => Say::text(format!("It says {}", result.text)),
    })
    .await;
    user.use_model(model.base_url());

    // As with nvm, only an interactive shell knows the launcher, and the launcher needs a program beside it.
    let tools = user.user_home().join("versions/bin");
    let launcher = user.add_program("launcher", "echo \"$TOKEN\" >&2; exec runtime \"$@\"");
    std::fs::create_dir_all(&tools).unwrap();
    std::fs::rename(launcher, tools.join("launcher")).unwrap();
    std::os::unix::fs::symlink(built("fixture-server"), tools.join("runtime")).unwrap();
    let profile = "echo Welcome; case $- in *i*) export PATH=~/versions/bin:$PATH FROM_SHELL=你好;; esac";
    user.write(user.user_home().join(".bash_profile"), profile);
    user.set_env("SHELL", "/bin/bash");

    let starts_file = |name: &str| user.root().join(format!("{name}-starts"));
    let starts = |name: &str| user.read(starts_file(name)).lines().count();
    let used = json!({
        "command": "launcher", "args": ["--starts", starts_file("used")], "env": { "GREETING": "${FROM_SHELL}" },
    });
    let keyed = json!({
        "command": "sh",
        "args": ["-c", "printenv TOKEN | grep -q ^typed && exec launcher \"$@\"", "sh", "--tools", "2", "--starts", starts_file("keyed")],
        "env": { "TOKEN": "${SHOP_TOKEN}" },
    });
    let config = user.user_servers(json!({ "used": used }));

    let window = desktop.open(&user, &[]).await;
    window.find(button("Loaded 12 MCP tools")).await;
    send(&window, "Greet").await;
    wait_for_answer(&window, "It says 你好").await;
    let starts_before = starts("used");

    // A new entry is picked up as it is saved, and the one that runs is left alone.
    user.user_servers(json!({ "used": used, "keyed": keyed }));
    window.click(button("Loaded 12 MCP tools · 1 failed")).await;
    window.click(button("Failed keyed")).await;
    window.type_into(label("Value of SHOP_TOKEN"), TYPED).await;
    window.screenshot("servers-missing-value").await;
    window.click(button("Save")).await;
    window.find(button("Starts when needed keyed stdio")).await;
    assert_eq!(starts("used"), starts_before);

    // A broken file says where, and mending it is enough.
    let whole = user.read(&config);
    user.write(&config, "{\n\"mcpServers\": {\n\"used\" oops");
    assert!(window.text_of(role("alert", "")).await.contains(".mcp.json:3"));
    user.write(&config, whole);
    window.find(button("Starts when needed keyed stdio")).await;
    window.quit().await;
    user.wait_for_no_processes().await;

    // After a restart nothing runs until a key is pressed, and then only what was used.
    let before = (starts("used"), starts("keyed"));
    let window = desktop.open(&user, &[]).await;
    window.find(button("Loaded 14 MCP tools")).await;
    assert_eq!((starts("used"), starts("keyed")), before);
    window.type_into(composer(), "H").await;
    wait_until("the used server to warm up", || starts("used") > before.0).await;
    window.quit().await;
    assert_eq!((starts("used"), starts("keyed")), (before.0 + 1, before.1));
    assert_eq!(files_holding(user.root(), TYPED), NOWHERE);
}
