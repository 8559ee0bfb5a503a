//! The window, beside an empty Tauri window on the same desktop.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result};
use berth_tests::model::{Options, Say, ScriptedModel};
use berth_tests::sandbox::{Sandbox, built, finish};
use berth_tests::window::{Desktop, ENTER, Window, role, text};
use serde_json::{Value, json};
use tokio::process::Command;
use tokio::time::sleep;

use crate::hosts::{entries, servers};
use crate::job::{memory_mib, own_processes};
use crate::table::{self, figure, median, percentile};
use berth_tests::history::{add_conversation, markdown, store};

#[path = "../../../../src-tauri/src/webkit_settings.rs"]
mod webkit_settings;

const MESSAGES: usize = 10_000;
const LONG_CHAT: &str = "The long chat";
/// Long enough for a launch to be over.
const SETTLING: Duration = Duration::from_secs(3);
const IDLING: Duration = Duration::from_secs(10);

#[derive(Clone, Copy)]
pub enum App {
    Berth,
    Empty,
    /// With the settings that Berth gives WebKit, which take less memory.
    LeanEmpty,
}

const APPS: [App; 3] = [App::Berth, App::Empty, App::LeanEmpty];

pub async fn run(runs: usize) -> Result<()> {
    let mut user = Sandbox::new();
    let desktop = Desktop::start(&mut user).await;
    let _model = set_up(&mut user).await?;
    table::heading("The window", &["Work", "Berth", "Empty", "Berth ÷ empty", "Lean empty", "Berth ÷ lean"]);

    let mut launches = APPS.map(|_| Vec::new());
    for _ in 0..=runs {
        for app in APPS {
            let started = SystemTime::now().duration_since(UNIX_EPOCH)?.as_secs_f64() * 1000.0;
            let window = open(&desktop, &user, app).await;
            window.find(role("textbox", "Message")).await;
            launches[app as usize].push(number(window.evaluate("return bench.usableAt()").await)? - started);
            window.quit().await;
        }
    }
    let launches = launches.map(|mut times| median(times.split_off(1)));
    compare("Launch to a usable composer, with 1,000 conversations and 20 servers", launches, "ms");

    let mut rests = Vec::new();
    for app in APPS {
        rests.push(at_rest(&desktop, &user, app).await?);
    }
    let each = |read: fn(&AtRest) -> f64| APPS.map(|app| read(&rests[app as usize]));
    let [_, empty_mib, lean_mib] = each(|rest| rest.memory_mib);
    compare("Memory then", each(|rest| rest.memory_mib), "MiB");
    compare("Idle, with a blinking caret", each(|rest| rest.with_caret), "% of a core");
    compare("Idle, without", each(|rest| rest.without_caret), "% of a core");

    let window = open(&desktop, &user, App::Berth).await;
    alone("Opening a conversation of 10,000 messages", open_long_chat(&window).await?);
    let mut frames = Vec::new();
    while window.evaluate("return bench.shows('Message 0.')").await == false {
        frames.extend(numbers(window.evaluate("return bench.scrollUp(100)").await)?);
    }
    alone("A frame while scrolling through it, a screen a frame, 95th percentile", percentile(frames, 95));
    sleep(SETTLING).await;
    compare("Memory after that", [memory_mib(window.process_id()), empty_mib, lean_mib], "MiB");
    window.quit().await;

    let window = open(&desktop, &user, App::Berth).await;
    open_long_chat(&window).await?;
    let keys = type_during_answer(&desktop, &window).await?;
    alone("Key press to paint while a 200 KB answer streams there, 95th percentile", percentile(keys, 95));
    window.quit().await;
    Ok(())
}

async fn set_up(user: &mut Sandbox) -> Result<ScriptedModel> {
    let store = store(user)?;
    for number in 1..1000 {
        add_conversation(user, &store, &format!("Chat {number}"), 4)?;
    }
    add_conversation(user, &store, LONG_CHAT, MESSAGES)?;
    user.user_servers(entries(&servers(20, &[])));

    let mut answer = String::new();
    while answer.len() < 200_000 {
        answer += &markdown(answer.len());
    }
    let say = Say::text(answer + "That is all.");
    let options = Options { word_delay: Duration::from_micros(1), ..Options::default() };
    let model = ScriptedModel::start_with(options, move |_| say.clone()).await;
    user.use_model(model.base_url());
    Ok(model)
}

fn command(user: &Sandbox, app: App) -> Command {
    let program = match app {
        App::Berth => "berth-desktop",
        App::Empty | App::LeanEmpty => "examples/empty-window",
    };
    let mut command = user.command(built(program));
    command.arg(user.project());
    if matches!(app, App::LeanEmpty) {
        command.envs(webkit_settings::DEFAULTS);
    }
    command
}

pub async fn open<'a>(desktop: &'a Desktop, user: &Sandbox, app: App) -> Window<'a> {
    let window = desktop.open_undisturbed(command(user, app), SETTLING).await;
    window.evaluate(include_str!("../../../bench/page.js")).await;
    window
}

struct AtRest {
    memory_mib: f64,
    /// Percent of a core.
    with_caret: f64,
    without_caret: f64,
}

/// With no driver attached.
async fn at_rest(desktop: &Desktop, user: &Sandbox, app: App) -> Result<AtRest> {
    let child = command(user, app).spawn()?;
    let id = child.id().context("it has just started")?.cast_signed();
    sleep(SETTLING).await;
    let memory_mib = memory_mib(id);
    sleep(IDLING).await;
    let ticks = || own_processes(id).filter_map(|process| process.ticks()).sum::<u64>() as f64;
    let idle = async || {
        let before = ticks();
        sleep(IDLING).await;
        (ticks() - before) / IDLING.as_secs_f64()
    };
    let with_caret = idle().await;
    // A click beside the text box takes the focus from it.
    desktop.xdotool("getactivewindow mousemove --window %1 900 200 click 1").await;
    sleep(SETTLING).await;
    let without_caret = idle().await;
    desktop.close_active_window().await;
    finish(child).await.success();
    Ok(AtRest { memory_mib, with_caret, without_caret })
}

async fn open_long_chat(window: &Window<'_>) -> Result<f64> {
    let title = window.find(text(LONG_CHAT).within(role("region", "Conversations"))).await;
    let arguments = vec![json!(title), json!(format!("Message {}.", MESSAGES - 1))];
    number(window.client.execute("return bench.time(...arguments)", arguments).await?)
}

async fn type_during_answer(desktop: &Desktop, window: &Window<'_>) -> Result<Vec<f64>> {
    window.type_into(role("textbox", "Message"), &format!("Say a lot{ENTER}")).await;
    window.evaluate("bench.timeKeys()").await;
    while window.evaluate("return bench.shows('That is all.')").await == false {
        desktop.xdotool("type --delay 200 somewhat-quick-typing").await;
    }
    numbers(window.evaluate("return bench.keyTimes").await)
}

pub fn number(value: Value) -> Result<f64> {
    Ok(serde_json::from_value(value)?)
}

fn numbers(value: Value) -> Result<Vec<f64>> {
    Ok(serde_json::from_value(value)?)
}

fn compare(work: &str, [berth, empties @ ..]: [f64; 3], unit: &str) {
    let beside = |empty: f64| {
        [figure(empty, unit), if empty > 0.0 { figure(berth / empty, "") } else { String::new() }]
    };
    table::row(work, [figure(berth, unit)].into_iter().chain(empties.into_iter().flat_map(beside)));
}

fn alone(work: &str, ms: f64) {
    table::row(work, [figure(ms, "ms")].into_iter().chain(vec![String::new(); 4]));
}
