//! One headless turn, timed from the model's side so that every host is measured alike.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use berth_tests::model::{Options, Pause, Say, ScriptedModel, Seen};
use berth_tests::sandbox::{Process, Sandbox, finish};
use serde_json::{Value, json};

use crate::hosts::{Host, Servers};

/// The calls that the model makes at once, all to the first server.
pub type Step = Vec<Call>;

#[derive(Clone)]
pub struct Call {
    pub tool: &'static str,
    pub arguments: Value,
    /// Its result must hold one of these, so that a refused call is never timed as a quick one.
    pub expected: Vec<String>,
}

/// Each call differs from the last, since some hosts stop a model that repeats itself.
pub fn echoes(count: usize) -> Vec<Step> {
    let echo = |text: String| Call { tool: "echo", arguments: json!({ "text": text }), expected: vec![text] };
    (0..count).map(|number| vec![echo(format!("step {number} of the job"))]).collect()
}

pub fn large_result(bytes: usize) -> Vec<Step> {
    // A host passes on a part of it, or only its size.
    let expected = vec!["x".repeat(100), format!("{bytes} bytes")];
    vec![vec![Call { tool: "huge", arguments: json!({ "bytes": bytes }), expected }]]
}

#[derive(Default)]
pub struct Job {
    pub servers: Servers,
    pub steps: Vec<Step>,
    /// Added to the host's command line.
    pub flags: Vec<&'static str>,
}

pub struct Measured {
    /// From the start of the process to the arrival of its first request.
    pub launch: Duration,
    /// The mean, from the end of a reply to the arrival of the next request.
    pub step: Duration,
    /// From the end of the last reply to the end of the process.
    pub ending: Duration,
    pub memory_mib: f64,
    pub first_request_bytes: usize,
    pub server_tools_offered: usize,
}

impl Job {
    /// The first run only uses the home once, and is left out.
    pub async fn repeat(&self, host: Host, user: &mut Sandbox, runs: usize) -> Result<Vec<Measured>> {
        let mut measured = Vec::new();
        for _ in 0..=runs {
            measured.push(self.run(host, user).await.with_context(|| format!("{host:?}"))?);
        }
        Ok(measured.split_off(1))
    }

    async fn run(&self, host: Host, user: &mut Sandbox) -> Result<Measured> {
        let (steps, pause) = (Arc::new(self.steps.clone()), Pause::new());
        let ending = Say::text("All done.").paused(&pause);
        let script = move |seen: &Seen| match steps.get(seen.number) {
            Some(step) => Say::calls(step.iter().map(|call| (name(seen, call), call.arguments.clone()))),
            None => ending.clone(),
        };
        let model =
            ScriptedModel::start_with(Options { is_strict: false, ..Options::default() }, script).await;
        let mut command = host.prepare(user, &model.base_url(), &self.servers);
        command.args(&self.flags);

        let started = Instant::now();
        let child = command.spawn()?;
        let id = child.id().context("it has just started")?.cast_signed();
        let mut finished = Box::pin(finish(child));
        tokio::select! {
            () = pause.reached() => {}
            early = &mut finished => bail!("it ended before the job did\n{early}"),
        }
        let memory_mib = memory_mib(id);
        pause.release();
        let released = Instant::now();
        let finished = finished.await;
        let ending = released.elapsed();
        ensure!(finished.code == Some(0), "it failed\n{finished}");

        let requests = model.requests();
        let mut between = Duration::ZERO;
        for (step, pair) in self.steps.iter().zip(requests.windows(2)) {
            between += pair[1].received_at - pair[0].ended_at().context("a reply never ended")?;
            let results = pair[1].new_results();
            let mut answered = step.iter().zip(results);
            let is_right =
                answered.all(|(call, result)| call.expected.iter().any(|text| result.text.contains(text)));
            ensure!(
                is_right && results.len() == step.len(),
                "wrong results: {:.600}",
                format!("{results:?}")
            );
        }
        let first = &requests[0];
        let is_from_server = |tool: &&String| self.servers.iter().any(|(server, _)| is_of(server, tool));
        Ok(Measured {
            launch: first.received_at - started,
            step: between / self.steps.len().max(1) as u32,
            ending,
            memory_mib,
            first_request_bytes: first.body_bytes,
            server_tools_offered: first.tool_names.iter().filter(is_from_server).count(),
        })
    }
}

/// Each host has its own way of joining a server's name to a tool's. Berth takes its own form even for a tool
/// that it did not list.
fn name(seen: &Seen, call: &Call) -> String {
    let offered = seen.tool_names.iter().find(|name| is_of("s0", name) && name.ends_with(call.tool));
    offered.cloned().unwrap_or_else(|| format!("s0_{}", call.tool))
}

fn is_of(server: &str, tool: &str) -> bool {
    tool.split(['_', '.']).any(|word| word == server)
}

/// A program's processes, without its MCP servers.
pub fn own_processes(id: i32) -> impl Iterator<Item = Process> {
    Process::tree(id).into_iter().filter(|process| !process.command.contains("fixture-server --"))
}

/// Proportional, so that pages shared between processes count once.
pub fn memory_mib(id: i32) -> f64 {
    own_processes(id).filter_map(|process| process.figure("smaps_rollup", "Pss")).sum::<u64>() as f64 / 1024.0
}
