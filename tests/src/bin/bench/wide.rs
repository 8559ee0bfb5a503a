//! Each feature of the command at its usual size and at ten times that, to show what grows faster than its work.

use std::time::Instant;

use anyhow::{Result, ensure};
use berth_tests::sandbox::Sandbox;
use serde_json::json;

use crate::hosts::{Host, Servers, entries, servers};
use crate::job::{Call, Job, Measured, echoes, large_result};
use crate::table::{self, figure, median, ms};
use berth_tests::history::{add_conversation, markdown, store};

pub async fn run(runs: usize) -> Result<()> {
    table::heading("Ten times the size, in the command", &["Work", "N", "At N", "At 10 N"]);
    let turn = async |user: &mut Sandbox, job: Job, time: fn(&Measured) -> f64| -> Result<f64> {
        Ok(median(job.repeat(Host::Berth, user, runs).await?.iter().map(time)))
    };
    let launch = |one: &Measured| ms(one.launch);
    let step = |one: &Measured| ms(one.step);
    let job = |steps| Job { servers: servers(3, &[]), steps, ..Job::default() };

    row("Launch with N servers", 20, async |user, size| {
        turn(user, Job { servers: servers(size, &[]), ..Job::default() }, launch).await
    })
    .await?;
    row("Launch with N tools", 500, async |user, size| {
        turn(user, Job { servers: with_tools(size), ..Job::default() }, launch).await
    })
    .await?;
    row("Launch that resumes N messages", 1000, async |user, size| {
        add_conversation(user, &store(user)?, "Long", size)?;
        turn(user, Job { flags: vec!["-r"], ..job(Vec::new()) }, launch).await
    })
    .await?;
    row("A step in a turn of N", 50, async |user, size| turn(user, job(echoes(size)), step).await).await?;
    row("A step with a result of N MB", 3, async |user, size| {
        turn(user, job(large_result(size * 1_000_000)), step).await
    })
    .await?;
    row("A step that logs N lines", 1000, async |user, size| {
        let servers = servers(1, &["--log-lines", &size.to_string()]);
        turn(user, Job { servers, ..job(echoes(20)) }, step).await
    })
    .await?;
    row("A step under N rules", 100, async |user, size| {
        add_rules(user, size)?;
        turn(user, job(echoes(50)), step).await
    })
    .await?;
    row("A turn that writes, in a project of N files", 5000, async |user, size| {
        add_files(user, size);
        let arguments = json!({ "path": user.project().join("new.md"), "text": "Written" });
        let write = Call { tool: "write", arguments, expected: vec!["written".into()] };
        turn(user, job(vec![vec![write]]), |one| ms(one.step + one.ending)).await
    })
    .await?;

    let command = async |user: &Sandbox, arguments: &[&str], expected: &str| -> Result<f64> {
        let mut times = Vec::new();
        for _ in 0..=runs {
            let started = Instant::now();
            let finished = user.run(arguments).await;
            times.push(ms(started.elapsed()));
            ensure!(finished.stdout.contains(expected), "{arguments:?} lacks {expected}\n{finished}");
        }
        Ok(median(times.split_off(1)))
    };
    row("`berth mcp search` among N tools", 500, async |user, size| {
        user.user_servers(entries(&with_tools(size)));
        command(user, &["mcp", "search", "tool 42"], "tool_42").await
    })
    .await?;
    row("`berth history search` for common words, in N messages", 10_000, async |user, size| {
        let store = store(user)?;
        for number in 0..size / 100 {
            add_conversation(user, &store, &format!("Chat {number}"), 100)?;
        }
        command(user, &["history", "search", "酒店 the"], "酒店").await
    })
    .await?;
    row("`berth history export` of N messages", 1000, async |user, size| {
        let id = add_conversation(user, &store(user)?, "Long", size)?;
        command(user, &["history", "export", &id], &format!("Message {}.", size - 1)).await
    })
    .await
}

pub async fn row(
    work: &str,
    size: usize,
    time: impl AsyncFn(&mut Sandbox, usize) -> Result<f64>,
) -> Result<()> {
    let mut cells = vec![size.to_string()];
    for size in [size, size * 10] {
        cells.push(figure(time(&mut Sandbox::new(), size).await?, "ms"));
    }
    table::row(work, cells);
    Ok(())
}

pub fn with_tools(count: usize) -> Servers {
    vec![("s0".to_owned(), vec!["--tools".to_owned(), count.to_string()])]
}

pub fn add_files(user: &Sandbox, count: usize) {
    for number in 0..count {
        user.write(format!("src/{}/{number}.md", number / 25), markdown(number));
    }
}

/// Each is about the server that is called, so that each has to be looked at.
pub fn add_rules(user: &Sandbox, count: usize) -> Result<()> {
    let store = store(user)?;
    for number in 0..count {
        let condition = json!({ "type": "urls_on", "host": format!("host-{number}.example") });
        let rule =
            json!({ "id": 0, "effect": "allow", "server": "s0", "tool": "echo", "condition": condition });
        store.add_rule(serde_json::from_value(rule)?)?;
    }
    Ok(())
}
