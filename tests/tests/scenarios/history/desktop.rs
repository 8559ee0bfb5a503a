//! The window and the desktop around it: notifications, menus, shortcuts, size and the first frames.

use std::process::Stdio;

use berth_tests::model::{Pause, Say, ScriptedModel};
use berth_tests::sandbox::{PATIENCE, Sandbox, wait_for};
use berth_tests::window::{Desktop, Window, button, role, text};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{Child, ChildStdout};

use super::{chat, run_command, user_with_parrot};
use crate::window::{approval, said, send, wait_for_answer};

/// A Python program on the test's desktop, which prints lines of JSON.
struct Script {
    process: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Script {
    async fn start(user: &Sandbox, source: &str) -> Self {
        let mut command = user.command("/usr/bin/python3");
        let mut process =
            command.args(["-c", source]).stdin(Stdio::piped()).stderr(Stdio::inherit()).spawn().unwrap();
        let mut script = Self { lines: BufReader::new(process.stdout.take().unwrap()).lines(), process };
        assert_eq!(script.next().await, "ready");
        script
    }

    async fn next(&mut self) -> Value {
        let line =
            tokio::time::timeout(PATIENCE, self.lines.next_line()).await.expect("the script prints in time");
        serde_json::from_str(&line.unwrap().unwrap()).unwrap()
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_turn_in_another_project_gets_a_mark_and_a_notification_that_leads_back() {
    let pause = Pause::new();
    let write = || Say::call("write_file", json!({ "path": "a.txt", "content": "a" }));
    let answers = [write(), write().with_text("Let me see").paused(&pause), Say::text("Done.")];
    let model = ScriptedModel::saying(answers).await;
    let mut user = Sandbox::new();
    user.use_model(model.base_url());
    let desktop = Desktop::start(&mut user).await;
    let mut service = Script::start(&user, include_str!("notifications.py")).await;
    let window = desktop.open(&user, &[user.project().to_str().unwrap()]).await;

    // A question in the chat that the user is looking at needs no notification.
    send(&window, "Here and now").await;
    window.find(approval()).await;
    desktop.xdotool("key ctrl+period").await;
    wait_for_answer(&window, "You stopped this turn.").await;

    desktop.xdotool("key ctrl+n").await;
    window.wait_until_gone(said("Here and now")).await;
    send(&window, "Save the list").await;
    window.find(role("img", "Running").within(chat("Save the list"))).await;
    user.run(&[user.add_project("pears").to_str().unwrap()]).await.success();
    window.find(text("What shall we do in pears?")).await;
    window.find(role("img", "Running").within(button("Switch project"))).await;
    run_command(&window, "简体").await;
    window.find(button("新对话")).await;

    pause.release();
    window.find(role("img", "等待你确认").within(button("切换项目"))).await;
    assert_eq!(
        service.next().await,
        json!({ "shown": 1, "title": "Save the list", "body": "这个对话正在等待你的回应。" })
    );
    window.resize(800, 600).await;
    desktop.xdotool("key ctrl+k").await;
    window.find(role("option", "转到等待回应的对话")).await;
    window.screenshot("palette-chinese-narrow").await;
    desktop.xdotool("key Escape").await;

    service.process.stdin.as_mut().unwrap().write_all(b"1\n").await.unwrap();
    window.find(role("heading", "Save the list")).await;
    desktop.xdotool("key ctrl+n").await;
    window.find(role("heading", "新对话")).await;
    desktop.xdotool("key ctrl+j").await;
    window.click(button("允许").within(role("region", "消息"))).await;
    assert_eq!(service.next().await, json!({ "closed": 1 }));
    window.find(text("Done.")).await;
    assert_eq!(user.read("a.txt"), "a");
    window.quit().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn shortcuts_and_menus_run_commands_and_the_window_comes_back_dark_at_its_size() {
    let (mut user, _model) = user_with_parrot().await;
    let desktop = Desktop::start(&mut user).await;
    for title in ["Older", "Newer"] {
        user.run(&["-n", title]).await.success();
    }
    let window = desktop.open(&user, &[user.project().to_str().unwrap()]).await;
    window.find(chat("Newer")).await;
    for (keys, heading) in [
        ("ctrl+bracketright", "Newer"),
        ("ctrl+bracketright", "Older"),
        ("ctrl+bracketleft", "Newer"),
        ("ctrl+comma", "Settings"),
        ("ctrl+shift+m", "Servers"),
        ("ctrl+l", "Newer"),
    ] {
        desktop.xdotool(&format!("key {keys}")).await;
        window.find(role("heading", heading).within(role("main", ""))).await;
    }
    run_command(&window, "theme dark").await;
    window.resize(900, 640).await;

    // The menu bar takes its height from the page. F10 opens its first menu, which starts with New chat.
    let has_menu_bar = async |wanted: bool| {
        let height = async || window.evaluate("return innerHeight").await;
        wait_for("the menu bar", async || ((height().await != 640) == wanted).then_some(())).await;
    };
    desktop.xdotool("key ctrl+shift+b").await;
    has_menu_bar(true).await;
    // Return must press no button of the page, if it comes before the menu has opened.
    window.evaluate("document.activeElement.blur()").await;
    desktop.xdotool("key F10").await;
    // The menu takes no keys until it has opened.
    wait_for("the menu's first item to run", async || {
        desktop.xdotool("key Home Return").await;
        window.find_all(role("heading", "New chat")).await.pop()
    })
    .await;
    desktop.xdotool("key ctrl+k").await;
    window.find(role("option", "Hide the menu bar")).await;
    window.screenshot("palette-dark").await;
    desktop.xdotool("key ctrl+shift+b").await;
    has_menu_bar(false).await;
    window.quit().await;

    let window = open_in_the_dark(&desktop, &user).await;
    let size = async || window.evaluate("return [innerWidth, innerHeight]").await;
    wait_for("the old size", async || (size().await == json!([900, 640])).then_some(())).await;
    desktop.xdotool("key ctrl+q").await;
    user.wait_for_no_processes().await;
    drop(window);

    user.write(user.home().join("berth/settings.toml"), "theme = \"system\"");
    user.set_env("GTK_THEME", "Adwaita:dark");
    open_in_the_dark(&desktop, &user).await.quit().await;
}

/// Opens the window, and checks that nothing bright was on the screen before its page.
async fn open_in_the_dark<'a>(desktop: &'a Desktop, user: &Sandbox) -> Window<'a> {
    const DARK_PAGE: u8 = 0x1a;
    let mut watcher = Script::start(user, include_str!("brightness.py")).await;
    let window = desktop.open(user, &[]).await;
    window.find(chat("Newer")).await;
    window.capture("history-dark").await;
    drop(watcher.process.stdin.take());
    let seen: Vec<u8> = serde_json::from_value(watcher.next().await).unwrap();
    assert!(seen.contains(&DARK_PAGE) && seen.iter().all(|brightness| *brightness < 100), "{seen:?}");
    window
}
