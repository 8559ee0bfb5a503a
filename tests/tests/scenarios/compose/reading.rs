//! How answers and calls are shown.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use berth_tests::model::{Pause, Say, ScriptedModel};
use berth_tests::sandbox::{Sandbox, built, wait_for};
use berth_tests::window::{Desktop, ENTER, Window, button, role};
use serde_json::json;

use super::PICTURE;
use super::writing::wait_for_draft;
use crate::window::{approval, composer, said, send, wait_for_answer};

const CODE: &str = "// <img src=x onerror=alert(1)>\nfn total(prices: &[u32]) -> u32 {\n    println!(\"酒店\");\n    prices.iter().sum::<u32>() + 5\n}";

async fn until(window: &Window<'_>, condition: &str) {
    let script = format!("const list = document.querySelector('main section.scroll'); return {condition}");
    wait_for(condition, async || (window.evaluate(&script).await == true).then_some(())).await;
}

/// By key: the driver scrolls to what it clicks, and the list takes no click while it scrolls.
async fn press(window: &Window<'_>, name: &str) {
    window.type_into(button(name), ENTER).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn calls_open_to_progress_trees_images_and_diffs_and_answers_have_tables_and_coloured_code() {
    let mut user = Sandbox::new();
    let desktop = Desktop::start(&mut user).await;
    user.user_servers(json!({ "fx": { "command": built("fixture-server") } }));
    let hotels = json!({ "city": "徐州", "hotels": [{ "name": "Garden", "rooms": { "free": 12 } }], "ids": (0..150).collect::<Vec<_>>() });
    let result = json!({ "content": [
        { "type": "text", "text": hotels.to_string() },
        { "type": "image", "mimeType": "image/png", "data": BASE64_STANDARD.encode(PICTURE) },
    ] });
    let answer =
        format!("| Hotel | Price |\n|---|--:|\n| **Garden** | 180 |\n\n```rust\n{CODE}\n```\n\nThat is all.");
    let model = ScriptedModel::saying([
        Say::call("fx_sleep", json!({ "ms": 600_000, "steps": 6000 })),
        Say::calls([
            ("fx_raw", json!({ "text": result.to_string() })),
            (
                "edit_file",
                json!({ "path": "stay.txt", "old_text": "two nights", "new_text": "three nights" }),
            ),
        ]),
        Say::text(answer).with_reasoning("The garden is nearest."),
    ])
    .await;
    user.use_model(model.base_url());
    user.write("stay.txt", "two nights\n");

    let window = desktop.open(&user, &[user.project().to_str().unwrap()]).await;
    window.find(button("Loaded")).await;
    send(&window, "Wait").await;
    window.find(role("progressbar", "")).await;
    window.find(said("step ")).await;
    window.click(button("Stop")).await;
    wait_for_answer(&window, "You stopped this turn.").await;
    send(&window, "Find a hotel").await;
    window.click(button("Allow").within(approval())).await;
    wait_for_answer(&window, "That is all.").await;

    window.find(role("cell", "Garden")).await;
    until(&window, "list.querySelector('.hljs-keyword')?.textContent === 'fn'").await;
    let code = window.evaluate("const code = document.querySelector('figure pre'); return [code.textContent, code.querySelectorAll(':not(span)').length]");
    assert_eq!(code.await, json!([CODE, 0]));
    window.click(button("Copy code")).await;
    window.find(button("Copied")).await;
    window.click(composer()).await;
    desktop.xdotool("key ctrl+v").await;
    wait_for_draft(&window, CODE).await;
    desktop.xdotool("key ctrl+a BackSpace").await;
    wait_for_draft(&window, "").await;

    assert!(window.find_all(said("The garden is nearest.")).await.is_empty());
    press(&window, "Reasoning").await;
    window.find(said("The garden is nearest.")).await;
    press(&window, "stay.txt").await;
    window.find(said("− two nights")).await;
    window.find(said("+ three nights")).await;
    window.screenshot("chat-answer").await;

    press(&window, "raw").await;
    let result = || role("group", "Result");
    window.find(role("img", "Image").within(result())).await;
    press(&window, "rooms {1 item}").await;
    window.find(said("free: 12")).await;
    window.find(button("Show more (50 left)")).await;
    window.screenshot("chat-result").await;
    press(&window, "Show more").await;
    window.find(said("149: 149")).await;

    user.write(user.home().join("berth/settings.toml"), "theme = \"dark\"\nlanguage = \"zh\"\n");
    window.resize(800, 600).await;
    window.type_into(role("textbox", "消息"), "/").await;
    window.find(role("option", "开始新对话")).await;
    window.screenshot("chat-commands-dark-chinese").await;
    desktop.xdotool("key Escape").await;
    window.evaluate("document.querySelector('main section.scroll').scrollTop = 1e6").await;
    window.screenshot("chat-dark-chinese").await;
    assert_eq!(window.evaluate("return document.documentElement.scrollWidth").await, 800);
    window.quit().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_long_answer_is_followed_only_from_the_bottom() {
    const AT_END: &str = "list.scrollHeight - list.scrollTop - list.clientHeight < 2";
    let mut user = Sandbox::new();
    let desktop = Desktop::start(&mut user).await;
    let (pause, line) = (Pause::new(), format!("{} **bold**\n\n", "wordy".repeat(40)));
    let model = ScriptedModel::saying([
        Say::text(format!("{}First end.", line.repeat(1000))),
        Say::text(format!("Begun {}Second end.", line.repeat(50))).paused(&pause),
    ])
    .await;
    user.use_model(model.base_url());

    let window = desktop.open(&user, &[]).await;
    send(&window, "Say a lot").await;
    window.find(button("Answer again")).await;
    until(&window, AT_END).await;
    until(&window, "list.querySelectorAll('strong').length === 1000").await;

    send(&window, "More").await;
    until(&window, "list.textContent.includes('Begun')").await;
    desktop.xdotool("mousemove 700 400 click --repeat 3 4").await;
    window.find(button("Jump to latest")).await;
    pause.release();
    until(&window, "list.textContent.includes('Second end.')").await;
    window.wait_until_gone(button("Stop")).await;
    until(&window, "list.scrollHeight - list.scrollTop - list.clientHeight > 2000").await;
    window.click(button("Jump to latest")).await;
    until(&window, AT_END).await;
    window.quit().await;
}
