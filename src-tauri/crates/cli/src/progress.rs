//! What `berth -n` prints while it runs.

use std::io::IsTerminal;

use berth_host::Host;
use berth_protocol::{
    CallOutcome, CallView, Event, ItemBody, Problem, ProjectView, Reply, Request, ServerStatus, TurnEnd,
};
use serde_json::json;

use crate::mcp::report;
use crate::terminal::{self, count};

pub struct Progress {
    quiet: bool,
    json: bool,
    /// A person sees text as it comes. A program gets the answer alone, without the remarks between calls.
    streams: bool,
    /// The model's latest text, until it is known whether that is the answer.
    held: String,
    waiting: Option<Problem>,
}

impl Progress {
    pub fn new(quiet: bool, json: bool) -> Self {
        let streams = !quiet && std::io::stdout().is_terminal();
        Self { quiet, json, streams, held: String::new(), waiting: None }
    }

    pub fn servers(&self, project: ProjectView, problems: &[Problem]) {
        if !self.quiet {
            terminal::note(banner(&project));
            for server in &project.servers {
                if let Some(advice) = report::advice(server) {
                    terminal::note(format!("  {}: {advice}", server.info.name));
                }
                for changed in server.info.warnings.iter().filter(|warning| warning.code == "tools_changed") {
                    terminal::note(format!("  {}: {changed}", server.info.name));
                }
            }
            if project.trust.as_ref().is_some_and(|prompt| prompt.instructions.is_some()) {
                terminal::note(
                    "  AGENTS.md: skipped, not accepted. Review it with: berth mcp approve AGENTS.md",
                );
            }
            project.problems.iter().for_each(|found| terminal::note(format!("  {}", found.problem)));
            problems.iter().for_each(|problem| terminal::note(format!("  {problem}")));
        }
        if self.json {
            terminal::print_json(&Event::Project { project: Box::new(project) });
        }
    }

    pub async fn show(&mut self, host: &Host, event: &Event) {
        if self.json {
            return print_event(host, event).await;
        }
        match event {
            Event::Delta { delta, .. } if self.streams => terminal::write(&delta.text),
            Event::DraftDropped { .. } if self.streams => terminal::write("\n"),
            Event::Item { item, .. } => self.item(&item.body),
            Event::Turn { turn } if turn.waiting != self.waiting => {
                self.waiting.clone_from(&turn.waiting);
                turn.waiting.iter().for_each(|reason| self.note(&reason.message));
            }
            _ => {}
        }
    }

    fn item(&mut self, body: &ItemBody) {
        if let ItemBody::End { end: TurnEnd::Answered, .. } = body
            && !self.streams
        {
            return terminal::print(self.held.trim_end());
        }
        let remark = std::mem::take(&mut self.held);
        if !remark.trim().is_empty() {
            self.note(remark.trim());
        }
        match body {
            ItemBody::Assistant { text, .. } if !self.streams => self.held.clone_from(text),
            ItemBody::Assistant { text, .. } if !text.is_empty() => terminal::write("\n"),
            ItemBody::Call(call) if call.outcome != CallOutcome::Open => self.note(&call_line(call)),
            _ => {}
        }
    }

    fn note(&self, line: &str) {
        if !self.quiet {
            terminal::note(line);
        }
    }
}

fn banner(project: &ProjectView) -> String {
    use ServerStatus::{Connecting, Denied, Error, Unauthenticated, Untrusted};
    let tools = project.servers.iter().map(|server| server.tool_count as usize).sum();
    let mut line = format!("✓ Loaded {}", count(tools, "MCP tool"));
    let among = |statuses: &[ServerStatus]| {
        project.servers.iter().filter(|server| statuses.contains(&server.status)).count()
    };
    let signed_out = among(&[Unauthenticated]);
    let groups = [
        (signed_out, if signed_out == 1 { "needs sign-in" } else { "need sign-in" }),
        (among(&[Error]), "failed"),
        (among(&[Untrusted, Denied]), "skipped"),
        (among(&[Connecting]), "still starting"),
    ];
    for (number, label) in groups.into_iter().filter(|(number, _)| *number > 0) {
        line += &format!(" · {number} {label}");
    }
    line
}

fn call_line(call: &CallView) -> String {
    let mark = if call.outcome == CallOutcome::Ok { '✓' } else { '✗' };
    let server = call.server.as_ref().map(|server| format!("{server} ")).unwrap_or_default();
    let time = call.duration_ms.map(|time| format!(" ({time} ms)")).unwrap_or_default();
    let problem = call.problem.as_ref().map(|problem| format!("\n  {problem}")).unwrap_or_default();
    format!("{mark} {server}{} {}{time}{problem}", call.tool, call.summary)
}

/// A finished call comes with its arguments and result, which the window fetches only when asked.
async fn print_event(host: &Host, event: &Event) {
    let mut line = json!(event);
    if let Event::Item { conversation, item } = event
        && matches!(&item.body, ItemBody::Call(call) if call.outcome != CallOutcome::Open)
    {
        match host.request(Request::CallDetail { conversation: conversation.clone(), item: item.id }).await {
            Ok(Reply::CallDetail(detail)) => line["detail"] = json!(detail),
            Ok(_) => unreachable!("a request for details is answered with them"),
            Err(problem) => terminal::note(problem),
        }
    }
    terminal::print_json(&line);
}
