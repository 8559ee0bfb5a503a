//! Berth beside the other hosts, on the same jobs.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use berth_tests::sandbox::{Sandbox, finish};
use serde_json::{Value, json};

use crate::hosts::{Host, Servers, servers};
use crate::job::{Call, Job, Measured, echoes, large_result};
use crate::table::{self, figure, median, ms};

/// The runs of each host, Berth's first.
type Runs = Vec<Vec<Measured>>;

pub async fn run(hosts: &[Host], runs: usize, tools: Option<&Path>) -> Result<()> {
    let mut columns = vec!["Work".to_owned()];
    for host in hosts {
        let version = finish(Sandbox::new().command(host.program()).arg("--version").spawn()?).await.stdout;
        let number = version.split_whitespace().find(|word| word.contains('.')).unwrap_or_default();
        columns.push(format!("{host:?} {number}"));
    }
    columns.push("Best peer ÷ Berth".into());
    table::heading("The command", &columns.iter().map(String::as_str).collect::<Vec<_>>());

    let measure = async |servers: Servers, steps| -> Result<Runs> {
        let (job, mut all) = (Job { servers, steps, ..Job::default() }, Vec::new());
        for host in hosts {
            all.push(job.repeat(*host, &mut Sandbox::new(), runs).await?);
        }
        Ok(all)
    };
    let launch = |one: &Measured| ms(one.launch);
    let step = |one: &Measured| ms(one.step);
    let request = |one: &Measured| one.first_request_bytes as f64 / 1000.0;

    let usual = measure(servers(3, &[]), echoes(50)).await?;
    row("Launch to first model request, 3 servers", &usual, "ms", launch);
    row("Tool call to next request, mean of 50 steps", &usual, "ms", step);
    row("Memory after those steps", &usual, "MiB", |one| one.memory_mib);
    row("First request, built-in tools and those 18", &usual, "KB", request);

    if let Some(file) = tools {
        let folder = Sandbox::new();
        let (many, count) = servers_from(file, &folder)?;
        row(&format!("First request with {count} tools"), &measure(many, Vec::new()).await?, "KB", request);
    }

    let slow = measure(servers(10, &["--start-delay-ms", "2000"]), Vec::new()).await?;
    row("10 servers that take 2 s to start: first request", &slow, "ms", launch);
    let offered = slow.iter().map(|runs| runs[0].server_tools_offered.to_string());
    table::row("Their tools in that request, of 60", offered.chain([String::new()]));

    let nap = |number: usize| {
        let arguments = json!({ "ms": 300, "label": number.to_string() });
        Call { tool: "sleep", arguments, expected: vec!["slept".into()] }
    };
    let at_once = measure(servers(3, &[]), vec![(0..8).map(nap).collect()]).await?;
    row("8 read-only calls of 300 ms in one step", &at_once, "ms", step);
    row("A 5 MB result", &measure(servers(3, &[]), large_result(5_000_000)).await?, "ms", step);
    Ok(())
}

fn row(work: &str, runs: &Runs, unit: &str, value: impl Fn(&Measured) -> f64) {
    let medians: Vec<f64> = runs.iter().map(|runs| median(runs.iter().map(&value))).collect();
    let lead = medians[1..].iter().copied().reduce(f64::min).map(|best| figure(best / medians[0], ""));
    table::row(work, medians.iter().map(|value| figure(*value, unit)).chain([lead.unwrap_or_default()]));
}

/// Each line of the file is a tool's definition, with the name of its `server`.
fn servers_from(file: &Path, folder: &Sandbox) -> Result<(Servers, usize)> {
    let text = fs::read_to_string(file).with_context(|| format!("read {}", file.display()))?;
    let mut by_server: BTreeMap<String, Vec<Value>> = BTreeMap::new();
    for line in text.lines() {
        let tool: Value = serde_json::from_str(line)?;
        let name = tool["server"].as_str().context("a tool names its server")?;
        by_server.entry(name.replace(|c: char| !c.is_ascii_alphanumeric(), "-")).or_default().push(tool);
    }
    let servers = by_server.into_iter().map(|(name, tools)| {
        let list = folder.write(format!("{name}.json"), json!(tools).to_string());
        (name, vec!["--tools-file".to_owned(), list.display().to_string()])
    });
    Ok((servers.collect(), text.lines().count()))
}
