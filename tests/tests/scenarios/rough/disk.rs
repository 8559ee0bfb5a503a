//! A home on a disk that is full, or read-only.

use std::fs::{self, File};
use std::io::{self, ErrorKind};

use berth_tests::model::Say;
use berth_tests::sandbox::Sandbox;
use berth_tests::sign_in::Service;
use berth_tests::window::{Desktop, ENTER, button, role, text};
use serde_json::json;

use super::{Disk, all_items, has_own_mounts, project_with_servers, use_model_that_calls};
use crate::sign_in::log_in;
use crate::turn::stage::assert_has;
use crate::window::{composer, said, send, wait_for_answer};

impl Disk {
    fn fill(&self) {
        let filled = io::copy(&mut io::repeat(1), &mut File::create(self.0.join("ballast")).unwrap());
        assert_eq!(filled.unwrap_err().kind(), ErrorKind::StorageFull);
    }

    fn free(&self) {
        fs::remove_file(self.0.join("ballast")).unwrap();
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_full_or_read_only_disk_is_named_and_costs_nothing() {
    if !has_own_mounts("rough::disk::a_full_or_read_only_disk_is_named_and_costs_nothing") {
        return;
    }
    let (mut user, service) = (Sandbox::new(), Service::mock().await);
    let disk = Disk::over(user.home());
    let _model = use_model_that_calls(&mut user, |_| Say::call("list_dir", json!({}))).await;
    user.user_servers(json!({ "demo": { "url": service.url() } }));
    let many = project_with_servers(&user, 1);
    let fails = async |user: &Sandbox, arguments: &[&str], words: &str| {
        let run = user.run(arguments).await.exits_with(1);
        assert!(run.stderr.contains(words) && run.stderr.contains(user.home().to_str().unwrap()), "{run}");
    };

    disk.mount(&["-o", "remount,ro"]);
    fails(&user, &["-n", "Never"], "Read-only file system").await;
    disk.mount(&["-o", "remount,rw"]);
    disk.fill();
    fails(&user, &["-n", "Never"], "free space").await;
    disk.free();
    user.run(&["-n", "Before"]).await.success();
    log_in(&user).await.success();

    let config = user.read(user.home().join("config.toml"));
    service.set(json!({ "action": "expireAccessTokens" })).await;
    disk.fill();
    fails(&user, &["-n", "Never"], "free space").await;
    fails(&user, &[&many, "mcp", "approve", "s0", "--yes"], "No space left").await;
    fails(&user, &["mcp", "call", "demo", "whoami"], "No space left").await;
    assert_eq!(service.seen().await["refreshes"], 0, "the refresh token is not spent");
    assert_eq!(user.read(user.home().join("config.toml")), config);
    disk.free();
    user.run(&["mcp", "call", "demo", "whoami"]).await.success();

    let desktop = Desktop::start(&mut user).await;
    user.write(user.home().join("berth/settings.toml"), "language = \"zh\"\ntheme = \"dark\"\n");
    disk.mount(&["-o", "remount,ro"]);
    fails(&user, &["-n", "Never"], "Read-only file system").await;
    let window = desktop.open(&user, &[user.project().to_str().unwrap()]).await;
    window.find(role("heading", "Berth 无法启动")).await;
    assert_has(&window.text_of(text("文件夹权限")).await, "Read-only file system");
    window.resize(800, 600).await;
    window.screenshot("not-started-zh").await;
    disk.mount(&["-o", "remount,rw"]);
    user.write(user.home().join("berth/settings.toml"), "");
    window.click(button("重试")).await;
    send(&window, "Writable").await;
    wait_for_answer(&window, "Answer to Writable").await;

    disk.fill();
    send(&window, "Kept in the composer").await;
    window.find(text("Check the disk's free space")).await;
    window.screenshot("disk-full").await;
    disk.free();
    window.type_into(composer(), ENTER).await;
    window.find(said("Answer to Kept in the composer")).await;
    window.quit().await;

    let items = all_items(&user).await;
    let mut sent: Vec<_> =
        items.iter().filter(|item| item["type"] == "user").map(|item| item["text"].as_str()).collect();
    sent.sort_unstable();
    assert_eq!(sent, ["Before", "Kept in the composer", "Writable"].map(Some));
}
