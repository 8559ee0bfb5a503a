//! The window's features at their usual size and at ten times that, from the click or key to the painted result.

use anyhow::Result;
use berth_tests::history::{add_conversation, markdown, store};
use berth_tests::model::{Options, Say, ScriptedModel};
use berth_tests::sandbox::Sandbox;
use berth_tests::window::{Desktop, Find, button, role, text};
use serde_json::json;

use crate::hosts::{entries, servers};
use crate::table;
use crate::wide::{add_files, add_rules, row, with_tools};
use crate::window::{App, number, open};

/// What is done, and the words that show when it has had its effect.
enum Act {
    Click(Find, String),
    Type(Find, &'static str, String),
}

fn click(target: Find, expected: &str) -> Act {
    Act::Click(target, expected.to_owned())
}

fn write(words: &'static str, expected: &str) -> Act {
    Act::Type(role("textbox", "Message"), words, expected.to_owned())
}

/// Sends a message, and does `more` when the turn is over.
fn after_turn(more: impl IntoIterator<Item = Act>) -> Vec<Act> {
    [write("Go", ""), click(button("Send"), "All done.")].into_iter().chain(more).collect()
}

pub async fn run() -> Result<()> {
    table::heading("Ten times the size, in the window", &["Work", "N", "At N", "At 10 N"]);
    let echo = |number: usize| Say::call("s0_echo", json!({ "text": format!("step {number}") }));
    let show_servers = |expected| click(button("Servers"), expected);

    row("Opening Servers with N servers", 20, async |user, size| {
        user.user_servers(entries(&servers(size, &[])));
        user.run(&["mcp", "list"]).await.success();
        time_last(user, [], vec![show_servers("echo")]).await
    })
    .await?;
    row("Opening a server of N tools", 500, async |user, size| {
        user.user_servers(entries(&with_tools(size)));
        time_last(user, [], vec![show_servers("tool_0")]).await
    })
    .await?;
    row("Opening a log after N lines", 1000, async |user, size| {
        user.user_servers(entries(&servers(1, &["--log-lines", &size.to_string()])));
        let acts = after_turn([show_servers("echo"), click(role("tab", "Log"), "chatty")]);
        time_last(user, [echo(0)], acts).await
    })
    .await?;
    row("Opening N rules", 100, async |user, size| {
        add_rules(user, size)?;
        let acts = vec![click(button("Settings"), "Provider"), click(role("tab", "Approvals"), "host-0.")];
        time_last(user, [], acts).await
    })
    .await?;
    for (work, trace) in [("A turn of N steps", None), ("Opening its trace", Some("Each model step"))] {
        row(work, 50, async |user, size| {
            user.user_servers(entries(&servers(1, &[])));
            let acts = after_turn(trace.map(|expected| click(button("Trace"), expected)));
            time_last(user, (0..size).map(echo), acts).await
        })
        .await?;
    }
    row("An answer of N KB", 20, async |user, size| {
        let mut answer = String::new();
        while answer.len() < size * 1000 {
            answer += &markdown(answer.len());
        }
        time_last(user, [Say::text(answer + "All done.")], after_turn([])).await
    })
    .await?;
    row("Opening a result of N MB", 3, async |user, size| {
        user.user_servers(entries(&servers(1, &[])));
        let call = Say::call("s0_huge", json!({ "bytes": size * 1_000_000 }));
        time_last(user, [call], after_turn([click(button("huge"), "xxxxxxxx")])).await
    })
    .await?;
    row("`@` in a project of N files", 5000, async |user, size| {
        add_files(user, size);
        time_last(user, [], vec![write("@4321", "4321.md")]).await
    })
    .await?;
    row("Opening a conversation of N messages", 10_000, async |user, size| {
        add_conversation(user, &store(user)?, "The long chat", size)?;
        time_last(user, [], vec![click(text("The long chat"), &format!("Message {}.", size - 1))]).await
    })
    .await?;
    row("Searching N messages", 10_000, async |user, size| {
        add_conversation(user, &store(user)?, "The long chat", size)?;
        // The first search builds the index.
        user.run(&["history", "search", "hotel"]).await.success();
        let search = Act::Type(role("combobox", ""), "酒店 the", "Messages".to_owned());
        time_last(user, [], vec![click(button("Search"), "Commands"), search]).await
    })
    .await
}

/// Does the acts in a new window, and gives the time of the last. The model ends with "All done."
async fn time_last(user: &mut Sandbox, says: impl IntoIterator<Item = Say>, acts: Vec<Act>) -> Result<f64> {
    let says: Vec<Say> = says.into_iter().chain([Say::text("All done.")]).collect();
    let options = Options { is_strict: false, ..Options::default() };
    let model = ScriptedModel::start_with(options, move |seen| says[seen.number].clone()).await;
    user.use_model(model.base_url());
    user.write(user.home().join("berth/settings.toml"), "[limits]\nsteps = 1000\n");

    let desktop = Desktop::start(user).await;
    let window = open(&desktop, user, App::Berth).await;
    let mut time = 0.0;
    for act in acts {
        let (target, typed, expected) = match act {
            Act::Click(target, expected) => (target, None, expected),
            Act::Type(target, typed, expected) => (target, Some(typed), expected),
        };
        let arguments = vec![json!(window.find(target).await), json!(expected), json!(typed)];
        time = number(window.client.execute("return bench.time(...arguments)", arguments).await?)?;
    }
    window.quit().await;
    Ok(time)
}
