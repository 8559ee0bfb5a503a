//! History in the window.

use berth_tests::history::{add_conversation, store};
use berth_tests::sandbox::{built, wait_for, wait_until};
use berth_tests::window::{Desktop, ENTER, Window, button, role, text};
use serde_json::{Value, json};

use super::{chat, each, history, palette, run_command, user_with_parrot};
use crate::window::{said, send, wait_for_answer};

const ESCAPE: &str = "\u{e00c}";

async fn choose_for_shown_chat(window: &Window<'_>, action: &str) {
    window.click(button("Chat actions")).await;
    window.click(role("menuitem", action)).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn chats_are_shared_with_the_command_and_renamed_pinned_exported_and_deleted() {
    let (mut user, _model) = user_with_parrot().await;
    let desktop = Desktop::start(&mut user).await;
    let window = desktop.open(&user, &[user.project().to_str().unwrap()]).await;
    send(&window, "Plan the trip").await;
    wait_for_answer(&window, "You said: Plan the trip").await;

    // The open window follows the command, in the chat on show and in the list.
    user.run(&["-n", "And the budget", "-r"]).await.success();
    window.find(said("You said: And the budget")).await;
    user.user_servers(json!({ "kit": { "command": built("fixture-server") } }));
    user.run(&["-n", "Read about <b>quaggas</b>"]).await.success();
    window.find(chat("Read about <b>quaggas</b>")).await;

    choose_for_shown_chat(&window, "Rename").await;
    window.fill(role("textbox", "Chat title"), &format!("徐州之行{ENTER}")).await;
    window.find(role("heading", "徐州之行")).await;
    desktop.xdotool("key F2").await;
    window.fill(role("textbox", "Chat title"), &format!("Not this{ESCAPE}")).await;
    choose_for_shown_chat(&window, "Pin").await;
    window.find(role("heading", "Pinned")).await;
    let list = window.text_of(role("region", "Conversations")).await;
    assert!(list.find("徐州之行").unwrap() < list.find("quaggas").unwrap(), "{list}");
    let listed = history(&user, &["list"]).await;
    assert_eq!((&listed[1]["title"], &listed[1]["pinned"]), (&json!("徐州之行"), &json!(true)));

    let main_window = desktop.xdotool("getactivewindow").await;
    for (action, file) in [("Export as Markdown", "trip.md"), ("Export as JSON", "trip.json")] {
        let file = user.root().join(file);
        choose_for_shown_chat(&window, action).await;
        desktop.activate("Save").await;
        desktop.xdotool("key ctrl+a").await;
        desktop.xdotool(&format!("type {}", file.display())).await;
        desktop.xdotool("key Return").await;
        wait_until("the export", || file.exists() && user.read(&file).contains("You said: And the budget"))
            .await;
        desktop.activate("Berth").await;
    }
    assert!(user.read(user.root().join("trip.md")).starts_with("# `徐州之行`"));
    let exported: Value = serde_json::from_str(&user.read(user.root().join("trip.json"))).unwrap();
    assert_eq!(exported["conversation"]["id"], listed[1]["id"]);

    window.click(chat("quaggas")).await;
    window.find(said("Done.")).await;
    let (x, y, ..) = window.find(chat("quaggas")).await.rectangle().await.unwrap();
    desktop
        .xdotool(&format!("mousemove --window {main_window} {:.0} {:.0} click 3", x + 40.0, y + 15.0))
        .await;
    window.find(role("menuitem", "Delete")).await;
    window.screenshot("history-menu").await;
    window.click(role("menuitem", "Delete")).await;
    window.wait_until_gone(chat("quaggas")).await;
    window.screenshot("history-deleted").await;
    window.click(button("Undo").within(role("group", "Deleted"))).await;
    window.find(said("Done.")).await;

    let results = user.home().join("berth/results").join(each(&listed, "id")[0]);
    let is_stored = |word: &str| {
        let files =
            ["berth.db", "berth.db-wal"].map(|name| std::fs::read(user.home().join("berth").join(name)));
        files.into_iter().flatten().any(|bytes| String::from_utf8_lossy(&bytes).contains(word))
    };
    assert!(results.exists() && is_stored("quaggas"));
    run_command(&window, "delete chat").await;
    window.click(button("Dismiss").within(role("group", "Deleted"))).await;
    wait_until("the chat to be erased", || !results.exists() && !is_stored("quaggas")).await;

    // Deleting stops a turn, and quitting makes the deletion final.
    send(&window, "Write about okapis").await;
    window.find(role("region", "Approval")).await;
    run_command(&window, "delete chat").await;
    window.wait_until_gone(chat("okapis")).await;
    window.quit().await;
    assert!(!is_stored("okapis"));
    assert_eq!(each(&history(&user, &["list"]).await, "title"), ["徐州之行"]);
}

/// Waits until the row that is marked as found says this, and is in view.
async fn wait_for_jump(window: &Window<'_>, words: &str) {
    let script = "const row = document.querySelector('.found'), top = row?.getBoundingClientRect().top;
                  return top > 50 && top < innerHeight - 120 ? row.innerText : ''";
    wait_for(words, async || window.evaluate(script).await.as_str()?.contains(words).then_some(())).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn search_jumps_far_back_and_across_projects_in_a_long_history() {
    let (mut user, _model) = user_with_parrot().await;
    let desktop = Desktop::start(&mut user).await;
    let store = store(&user).unwrap();
    let long = add_conversation(&user, &store, "The long one", 10_000).unwrap();
    // Its last turn is on a branch that is not the current one.
    let last_question = store.page(&long, None, 3).unwrap().items[0].id;
    store.append_instead(&long, last_question, "turn", 1, &[]).unwrap();
    for number in 0..1000 {
        add_conversation(&user, &store, &format!("Chat {number}"), 0).unwrap();
    }
    let other = user.add_project("other");
    user.run(&[other.to_str().unwrap(), "-n", "彭城宾馆旁边的酒店 <img src=x>"]).await.success();

    let window = desktop.open(&user, &[user.project().to_str().unwrap()]).await;
    let listed =
        async || window.evaluate("return document.querySelectorAll('nav [title^=Chat]').length").await;
    window.find(text("Chat 999")).await;
    assert_eq!(listed().await, 60);
    window.click(text("Show older")).await;
    wait_for("more chats", async || (listed().await == 120).then_some(())).await;

    desktop.xdotool("key ctrl+k").await;
    window.type_into(palette(), &format!("\"message 1234\"{ENTER}")).await;
    wait_for_jump(&window, "Message 1234.").await;
    window.find(role("heading", "The long one")).await;
    window.screenshot("history-jump").await;
    run_command(&window, "\"message 7001\"").await;
    wait_for_jump(&window, "Message 7001.").await;
    run_command(&window, "\"message 9999\"").await;
    wait_for_jump(&window, "Message 9999.").await;
    run_command(&window, "\"message 0\"").await;
    wait_for_jump(&window, "Message 0.").await;

    desktop.xdotool("key ctrl+k").await;
    window.type_into(palette(), "unheardof").await;
    window.find(text("Nothing matches")).await;
    window.fill(palette(), "酒店").await;
    let elsewhere = role("option", "You said: 彭城宾馆旁边的");
    assert!(window.text_of(elsewhere.clone()).await.contains("酒店 <img src=x>"));
    window.screenshot("history-search").await;
    window.click(elsewhere).await;
    wait_for_jump(&window, "You said: 彭城宾馆").await;
    window.find(text("other").within(button("Switch project"))).await;
    window.quit().await;
}
