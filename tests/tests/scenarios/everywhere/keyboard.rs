//! A newcomer on a small Chinese system, with no pointer.

use std::os::unix::fs::symlink;

use berth_tests::model::{KEY, Pause, Say, ScriptedModel};
use berth_tests::peers;
use berth_tests::sandbox::{Sandbox, wait_for};
use berth_tests::window::{Desktop, Find, Window, button, label, role, screenshot_file, text};
use serde_json::json;

/// Real keys, sent through the X server.
struct Keyboard<'a> {
    desktop: &'a Desktop,
    window: &'a Window<'a>,
}

impl Keyboard<'_> {
    /// Returns once the page has seen the key.
    async fn press(&self, keys: &str) {
        let listen = r#"
            window.isPressed = false;
            onkeydown = ({ key }) => void (isPressed ||= !["Shift", "Control"].includes(key));
        "#;
        self.window.evaluate(listen).await;
        self.desktop.xdotool(&format!("key {keys}")).await;
        wait_for(keys, async || (self.window.evaluate("return isPressed").await == true).then_some(())).await;
    }

    /// Types over what the focused field holds.
    async fn write(&self, word: &str) {
        self.press("ctrl+a").await;
        self.desktop.xdotool(&format!("type {word}")).await;
        let value = async || self.window.evaluate("return document.activeElement.value").await;
        wait_for(word, async || (value().await == word).then_some(())).await;
    }

    async fn is_on(&self, find: Find) -> bool {
        let wanted = self.window.find(find).await;
        wanted.element_id() == self.window.client.active_element().await.unwrap().element_id()
    }

    async fn wait_until_on(&self, find: Find) {
        let what = format!("the focus to reach {find:?}");
        wait_for(&what, async || self.is_on(find.clone()).await.then_some(())).await;
    }

    async fn go_to(&self, find: Find, key: &str) {
        for _ in 0..25 {
            if self.is_on(find.clone()).await {
                return;
            }
            self.press(key).await;
        }
        panic!("{key} does not lead to {find:?}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn from_a_first_run_to_a_written_file_in_chinese_at_the_smallest_size() {
    let mut user = Sandbox::new();
    let desktop = Desktop::start(&mut user).await;
    // Few test machines have the locale installed, and only its name matters here.
    let locales = user.user_home();
    symlink("/usr/lib/locale/C.utf8", locales.join("zh_CN.UTF-8")).unwrap();
    user.set_env("LOCPATH", locales);
    user.set_env("LANG", "zh_CN.UTF-8");
    user.set_env("LANGUAGE", "zh_CN:zh");
    user.project_servers(json!({
        "files": peers::filesystem(&user.project()).entry(),
        "absent": { "command": "no-such-program" },
    }));
    let (pause, list) = (Pause::new(), "龙井\n".repeat(60));
    let model = ScriptedModel::saying([
        Say::call("files_write_file", json!({ "path": user.project().join("茶单.md"), "content": list })),
        Say::text("茶单 **已经**写好了。").paused(&pause),
    ])
    .await;

    let window = desktop.open(&user, &[user.project().to_str().unwrap()]).await;
    let keyboard = Keyboard { desktop: &desktop, window: &window };
    let (composer, approval) = (|| role("textbox", "消息"), || role("region", "批准请求"));
    window.resize(800, 600).await;
    keyboard.wait_until_on(role("heading", "project 想使用 2 个服务器")).await;
    assert_eq!(window.evaluate("return document.documentElement.lang.slice(0, 2)").await, "zh");
    window.screenshot("keyboard-trust").await;
    keyboard.go_to(button("在此项目中允许"), "Tab").await;
    keyboard.press("Return").await;
    window.find(button("已加载 14 个 MCP 工具 · 1 个失败")).await;

    keyboard.go_to(label("地址"), "Tab").await;
    keyboard.write(&model.base_url()).await;
    keyboard.go_to(label("API 密钥"), "Tab").await;
    keyboard.write("sk-wrong-0123456789").await;
    keyboard.go_to(button("测试"), "Tab").await;
    keyboard.press("space").await;
    window.find(text("不接受此 API 密钥").within(role("alert", ""))).await;
    window.screenshot("keyboard-first-run").await;
    keyboard.go_to(label("API 密钥"), "shift+Tab").await;
    keyboard.write(KEY).await;
    keyboard.press("Return").await;

    keyboard.wait_until_on(composer()).await;
    keyboard.write("tea").await;
    keyboard.press("Return").await;
    // The card is announced, and leaves the focus where it was.
    window.find(text("允许“Write File”吗？").within(role("alert", ""))).await;
    assert!(keyboard.is_on(composer()).await);
    window.screenshot("keyboard-approval").await;
    keyboard.go_to(button("允许").within(approval()), "shift+Tab").await;
    keyboard.press("Return").await;
    keyboard.wait_until_on(composer()).await;

    // An answer is read out once it is whole, and not word by word.
    let announced =
        async || window.evaluate("return document.querySelector('main [aria-live]').textContent").await;
    window.find(text("茶单").within(role("paragraph", ""))).await;
    pause.reached().await;
    assert_eq!(announced().await, "");
    pause.release();
    wait_for("the answer", async || (announced().await == "茶单 已经写好了。").then_some(())).await;
    assert_eq!(user.read("茶单.md"), list);

    keyboard.press("ctrl+shift+m").await;
    window.find(text("no-such-program").within(role("alert", ""))).await;
    assert!(window.text_of(role("alert", "")).await.contains("找不到"));
    window.screenshot("keyboard-servers").await;
    let pixels = |name: &str| std::fs::read(screenshot_file(name)).unwrap();
    // The input module that GTK would choose for this locale freezes the screen, while the page goes on.
    assert!(pixels("keyboard-servers") != pixels("keyboard-approval"), "the window has stopped painting");

    keyboard.press("ctrl+comma").await;
    keyboard.wait_until_on(role("heading", "设置")).await;
    keyboard.press("Tab").await;
    for section in ["模型", "批准", "限额", "项目信任", "登录", "通用"] {
        keyboard.wait_until_on(role("tab", section)).await;
        window.screenshot(&format!("keyboard-settings-{section}")).await;
        keyboard.press("Right").await;
    }
    keyboard.press("ctrl+l").await;
    keyboard.wait_until_on(composer()).await;
    window.quit().await;
}
