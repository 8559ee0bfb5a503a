//! `kill -9` at seeded random moments, all on one home. `BERTH_TEST_KILLS` sets how many.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::{Duration, Instant};

use berth_tests::model::Say;
use berth_tests::sandbox::{Finished, Sandbox, built, finish, kill};
use berth_tests::sign_in::Service;
use berth_tests::window::Desktop;
use serde_json::{Value, json};

use super::page::{allow, rule, try_request};
use super::{all_items, approved, copy_of, database, project_with_servers, texts, use_model_that_calls};
use crate::sign_in::{files_under, log_in};
use crate::window::composer;

const WINDOW_LIFE: Duration = Duration::from_millis(1500);
const SERVERS: usize = 199;

/// Each goes first to its end, to show how long it takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Work {
    Turn,
    Approval,
    Refresh,
    Window,
}

struct Victim {
    user: Sandbox,
    service: Service,
    many: String,
    round: usize,
    durations: BTreeMap<Work, Duration>,
    kills: BTreeMap<Work, usize>,
    lost_sign_ins: usize,
    /// What Berth has acknowledged so far.
    items: Vec<Value>,
    messages: Vec<String>,
    approvals: Vec<String>,
    rules: Vec<String>,
}

#[tokio::test(flavor = "multi_thread")]
async fn a_kill_at_any_moment_loses_nothing_and_repeats_nothing() {
    let wanted = std::env::var("BERTH_TEST_KILLS").map_or(8, |count| count.parse().unwrap());
    let (mut user, service) = (Sandbox::new(), Service::mock().await);
    let desktop = Desktop::start(&mut user).await;
    let call =
        |number| Say::call("fx_write", json!({ "path": "written.txt", "text": format!("call {number}.") }));
    let model = use_model_that_calls(&mut user, call).await;
    let record = user.write(user.root().join("record"), "");
    let fixture =
        json!({ "command": built("fixture-server"), "args": ["--record", record], "cwd": user.project() });
    user.user_servers(json!({ "fx": fixture, "demo": { "url": service.url() } }));
    log_in(&user).await.success();
    user.run(&["-n", "The first", "--allow-tool", "*"]).await.success();

    let many = project_with_servers(&user, SERVERS);
    let (items, messages, approvals, rules, durations, kills) = Default::default();
    let mut victim = Victim {
        user,
        service,
        many,
        round: 0,
        lost_sign_ins: 0,
        items,
        messages,
        approvals,
        rules,
        durations,
        kills,
    };
    let order = [
        Work::Turn,
        Work::Approval,
        Work::Refresh,
        Work::Turn,
        Work::Window,
        Work::Approval,
        Work::Refresh,
        Work::Turn,
    ];
    for work in order.into_iter().cycle().take(wanted) {
        let before = victim.kills.clone();
        // A command may end before its moment comes.
        while victim.kills == before {
            victim.round += 1;
            match work {
                Work::Turn => victim.turn().await,
                Work::Approval => victim.approval().await,
                Work::Refresh => victim.refresh().await,
                Work::Window => victim.window(&desktop).await,
            }
        }
        victim.user.wait_for_no_processes().await;
        victim.check_files();
    }

    let Victim { user, .. } = &victim;
    user.run(&["-n", "The last", "-r", "--allow-tool", "*"]).await.success();
    assert_eq!(model.rejections(), [""; 0], "every conversation could go on");
    let stored = all_items(user).await;
    for item in &victim.items {
        let kept =
            stored.iter().find(|kept| kept["id"] == item["id"]).unwrap_or_else(|| panic!("lost {item}"));
        assert!(
            kept["text"] == item["text"] && (item["outcome"] == "open" || kept["outcome"] == item["outcome"])
        );
    }
    assert!(stored.iter().all(|item| item["outcome"] != "open"));
    for message in &victim.messages {
        assert_eq!(stored.iter().filter(|item| item["text"] == *message).count(), 1, "{message}");
    }
    let received = user.read(record);
    let calls = received.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let mut ran = HashSet::new();
    for arguments in
        calls.filter(|call| call["method"] == "tools/call").map(|call| call["params"]["arguments"].clone())
    {
        let item = stored.iter().find(|item| item["detail"]["arguments"] == arguments);
        assert!(item.is_some_and(|item| !item["allowed_by"].is_null()), "{arguments} ran with no record");
        assert!(ran.insert(arguments.to_string()), "{arguments} ran twice");
    }
    let still_approved = approved(user, &victim.many).await;
    assert!(victim.approvals.iter().all(|name| still_approved.contains(name)), "{still_approved:?}");
    let rules = texts(&copy_of(&database(user), user), "SELECT rule ->> 'tool' FROM rules");
    assert!(victim.rules.iter().all(|tool| rules.contains(tool)), "{rules:?}");
    eprintln!(
        "Kills: {:?}. Kept {} items, {} messages, {} approvals and {} rules. {} calls ran. {} sign-ins had to be made again.",
        victim.kills,
        victim.items.len(),
        victim.messages.len(),
        victim.approvals.len(),
        victim.rules.len(),
        ran.len(),
        victim.lost_sign_ins,
    );
}

#[tokio::test]
async fn signing_out_removes_the_copy_of_a_token_that_a_killed_write_left() {
    let (user, service) = (Sandbox::new(), Service::mock().await);
    user.user_servers(json!({ "demo": { "url": service.url() } }));
    log_in(&user).await.success();
    let [old, fresh] = ["old", "fresh"]
        .map(|name| user.write(user.home().join(format!(".state/mcp-tokens/.berth-{name}")), "{"));
    fs::File::open(&old).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    user.run(&["mcp", "logout", "demo"]).await.success();
    assert!(!old.exists() && fresh.exists(), "only one that no process can still be writing goes");
}

impl Victim {
    fn moment_within(&self, span: Duration) -> Duration {
        let mut hasher = DefaultHasher::new();
        self.round.hash(&mut hasher);
        span * (hasher.finish() % 1000) as u32 / 1000
    }

    async fn run_and_kill(&mut self, work: Work, arguments: &[&str]) -> Finished {
        let (mut child, started) = (self.user.spawn(arguments), Instant::now());
        if let Some(&duration) = self.durations.get(&work) {
            tokio::time::sleep(self.moment_within(duration)).await;
            child.start_kill().unwrap();
        }
        let finished = finish(child).await;
        if finished.code.is_none() {
            *self.kills.entry(work).or_default() += 1;
            return finished;
        }
        self.durations.insert(work, started.elapsed());
        finished.success()
    }

    async fn turn(&mut self) {
        let message = format!("Message {}", self.round);
        let run = self.run_and_kill(Work::Turn, &["-n", &message, "-r", "--json", "--allow-tool", "*"]).await;
        let events = run.stdout.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        self.items.extend(events.filter(|event| event["type"] == "item").map(|event| event["item"].clone()));
    }

    async fn approval(&mut self) {
        let (project, name) = (self.many.clone(), format!("s{}", self.round % SERVERS));
        let run = self.run_and_kill(Work::Approval, &[&project, "mcp", "approve", &name, "--yes"]).await;
        self.approvals.extend(run.stderr.contains("Approved").then_some(name));
    }

    /// The mock takes each refresh token once. So a kill between its answer and the save ends the sign-in, as it
    /// would for any client, and then Berth must ask for a new one.
    async fn refresh(&mut self) {
        let whoami = ["mcp", "call", "demo", "whoami"];
        let before =
            self.service.set(json!({ "action": "expireAccessTokens" })).await["refreshes"].as_u64().unwrap();
        let killed = self.run_and_kill(Work::Refresh, &whoami).await;
        let next = self.user.run(&whoami).await;
        if next.code != Some(0) {
            assert_eq!(self.service.seen().await["refreshes"], before + 2, "{next}");
            assert!(killed.stdout.is_empty() && next.stderr.contains("sign in"), "{killed}\n{next}");
            self.lost_sign_ins += 1;
            log_in(&self.user).await.success();
        }
    }

    /// Settings, rules, messages that wait behind a card, and answers to cards, as fast as the window takes them.
    async fn window(&mut self, desktop: &Desktop) {
        let window = desktop.open(&self.user, &[self.user.project().to_str().unwrap()]).await;
        window.find(composer()).await;
        let (moment, id) = (self.moment_within(WINDOW_LIFE), window.process_id());
        let (mut conversation, mut question, mut saved) = (Value::Null, 1, None);
        let work = async {
            for step in self.round * 1000.. {
                let settings =
                    json!({ "type": "save_settings", "settings": { "limits": { "call_seconds": step } } });
                try_request(&window, settings).await?.unwrap();
                saved = Some(step);
                let (tool, text) = (format!("tool_{step}"), format!("Message {step} in the window"));
                try_request(&window, rule("deny", &tool)).await?.unwrap();
                self.rules.push(tool);
                let message = json!({ "type": "send_message", "conversation": conversation, "text": text });
                conversation = try_request(&window, message).await?.unwrap()["value"].take();
                self.messages.push(text);
                if step % 3 == 2 && try_request(&window, allow(&json!(question))).await?.is_ok() {
                    question += 1;
                }
            }
            Some(())
        };
        tokio::select! {
            _ = work => panic!("the window ended by itself"),
            () = tokio::time::sleep(moment) => kill(id),
        }
        *self.kills.entry(Work::Window).or_default() += 1;
        self.user.wait_for_no_processes().await;
        if let Some(saved) = saved {
            let settings = self.user.read(self.user.home().join("berth/settings.toml"));
            assert!(
                [saved, saved + 1].iter().any(|step| settings.contains(&format!("= {step}\n"))),
                "{settings}"
            );
        }
    }

    fn check_files(&self) {
        for file in files_under(&self.user.home()) {
            let text = || fs::read_to_string(&file).unwrap();
            let is_json = |text: &str| serde_json::from_str::<Value>(text).is_ok();
            let is_whole = match file.extension().and_then(|extension| extension.to_str()) {
                Some("json") => is_json(&text()),
                Some("jsonl") => text().lines().all(is_json),
                Some("toml") => text().parse::<toml::Table>().is_ok(),
                Some("db") => texts(&copy_of(&file, &self.user), "PRAGMA integrity_check") == ["ok"],
                _ => true,
            };
            assert!(
                is_whole && !file.to_string_lossy().contains("damaged"),
                "{} in round {}",
                file.display(),
                self.round
            );
        }
    }
}
