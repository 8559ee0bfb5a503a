//! The Debian package, unpacked outside the checkout and started as a desktop starts it.

use std::fs;
use std::os::unix::fs::symlink;
use std::time::Duration;

use berth_tests::sandbox::{Sandbox, finish};
use berth_tests::window::{Desktop, button};
use berth_tests::{demo, peers};
use serde_json::json;

use crate::window::{approval, send, wait_for_answer};

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs the package: run `cargo xtask package`, and put the path of the .deb in BERTH_PACKAGE"]
async fn the_desktop_entry_runs_the_main_job_with_an_npx_that_only_the_login_shell_knows() {
    let mut user = Sandbox::new();
    let desktop = Desktop::start(&mut user).await;
    let package = std::env::var("BERTH_PACKAGE").expect("BERTH_PACKAGE names the .deb");
    let usr = user.root().join("usr");
    finish(user.command("dpkg-deb").args(["--extract", &package]).arg(user.root()).spawn().unwrap())
        .await
        .success();
    for file in [
        "bin/berth",
        "share/icons/hicolor/128x128/apps/berth-desktop.png",
        "share/zsh/vendor-completions/_berth",
    ] {
        assert!(usr.join(file).is_file(), "the package lacks {file}");
    }
    assert!(user.read(usr.join("share/bash-completion/completions/berth")).contains("--trust-project-mcp"));

    let files = json!({ "command": "npx", "args": ["--offline", "@modelcontextprotocol/server-filesystem@2026.8.31", "."] });
    let (project, _model) = demo::set_up(&mut user, files, Duration::ZERO).await;
    symlink(peers::node_modules(), project.join("node_modules")).unwrap();

    // The system's programs, but for Node's, which a version manager keeps elsewhere.
    for program in fs::read_dir("/usr/bin").unwrap().flatten() {
        let link = usr.join("bin").join(program.file_name());
        if !link.exists() && !["node", "npm", "npx"].iter().any(|name| program.file_name() == *name) {
            symlink(program.path(), link).unwrap();
        }
    }
    let (node, key) = (peers::node().with_file_name(""), berth_tests::model::KEY);
    let profile = format!("export PATH='{}':$PATH SCRIPTED_API_KEY={key}\n", node.display());
    user.write(user.user_home().join(".bash_profile"), profile);
    for name in ["DEEPAGENTS_HOME", "SCRIPTED_API_KEY", "LANG"] {
        user.remove_env(name);
    }
    user.set_env("PATH", usr.join("bin"));
    user.set_env("SHELL", "/bin/bash");

    let mut launch = user.command("gio");
    launch.arg("launch").arg(usr.join("share/applications/Berth.desktop")).arg(&project).current_dir("/");
    let window = desktop.open_with(launch).await;
    window.click(button("Allow once")).await;
    window.find(button("Loaded 14 MCP tools")).await;
    send(&window, "What should we reorder?").await;
    window.click(button("Allow").within(approval())).await;
    wait_for_answer(&window, "I wrote this").await;
    assert!(user.read(project.join("order.md")).contains("| Pu'er 普洱 | 0 | 10 |"));
    window.quit().await;
    user.wait_for_no_processes().await;
}
