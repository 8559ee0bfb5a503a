//! Runs a call that the gate has allowed.

use std::time::Duration;

use berth_mcp::{CallError, CallOptions, Pool, Progress, ToolResult};
use berth_protocol::{AgentError, CallOutcome, ExtrasError, ItemId, RunningCall};
use berth_toolbox::{Builtin, RunOptions, ToolError};
use parking_lot::Mutex;
use serde_json::Value;

use crate::calls::Failure;
use crate::masking::{Hold, Mask, StreamMask};
use crate::output::{Output, one_line};
use crate::tool::Tool;
use crate::turn::Turn;

const OUTPUT_TAIL_BYTES: usize = 2 << 10;
const DEFAULT_HITS: u64 = 5;
const MAX_HITS: u64 = 20;

pub(crate) type Ran = Result<(CallOutcome, Output), Failure>;

impl Turn {
    pub(crate) async fn execute(&self, item: ItemId, tool: &Tool, arguments: &Value) -> Ran {
        match tool {
            Tool::Server(tool) => self.call_server(item, tool, arguments).await,
            Tool::Builtin(tool) => self.run_builtin(item, *tool, arguments).await,
            Tool::ListResources => {
                let listed = crate::resources::list(&self.setup.pool, arguments["server"].as_str());
                Ok(said(CallOutcome::Ok, listed))
            }
            Tool::ReadResource => {
                // The same form of the id as the gate judged.
                let server = one_line(arguments["server"].as_str().unwrap_or_default());
                let uri = arguments["uri"].as_str().unwrap_or_default();
                let read = self.setup.pool.resource(&server, uri, self.call_options(item, &server)).await;
                self.take_result(&server, read, false).await
            }
            Tool::ReadResult => self.read_result(arguments),
            Tool::SearchTools => {
                let limit = arguments["limit"].as_u64().unwrap_or(DEFAULT_HITS).clamp(1, MAX_HITS);
                let found =
                    self.offer().search(arguments["query"].as_str().unwrap_or_default(), limit as usize);
                Ok(said(CallOutcome::Ok, found.masked(&self.journal.secrets())))
            }
        }
    }

    async fn call_server(&self, item: ItemId, tool: &berth_mcp::Tool, arguments: &Value) -> Ran {
        let options = CallOptions { judged: Some(tool.clone()), ..self.call_options(item, &tool.server) };
        let called = self.setup.pool.call(&tool.server, &tool.name, arguments.clone(), options).await;
        self.take_result(&tool.server, called, tool.view.is_some()).await
    }

    pub(crate) fn call_options(&self, item: ItemId, server: &str) -> CallOptions {
        let journal = self.journal.clone();
        let progress = Box::new(move |progress: Progress| {
            let message = progress.message.map(|message| one_line(&journal.secrets().mask(&message)));
            journal.report(RunningCall { item, fraction: progress.fraction, message });
        });
        let (asker, task) = (self.asker(), self.task_keeper(item, server));
        CallOptions { cancel: self.halt.clone(), progress: Some(progress), asker, task, judged: None }
    }

    pub(crate) async fn take_result(
        &self,
        server: &str,
        called: Result<ToolResult, CallError>,
        has_view: bool,
    ) -> Ran {
        self.journal.learn_secrets();
        let result = called.map_err(|error| call_failure(&self.setup.pool, server, error))?;
        let for_view = has_view.then(|| result.to_json());
        let output = Output { for_view, ..Output::of(result, &self.halt).await };
        Ok((if output.is_error { CallOutcome::Failed } else { CallOutcome::Ok }, output))
    }

    async fn run_builtin(&self, item: ItemId, tool: Builtin, arguments: &Value) -> Ran {
        let workspace =
            self.workspace.as_ref().ok_or_else(|| AgentError::NoSuchTool { name: tool.name().into() })?;
        let journal = self.journal.clone();
        let shown = Mutex::new((StreamMask::new(journal.secrets(), Hold::Line), String::new()));
        let on_output = Box::new(move |chunk: &str| {
            let (mask, tail) = &mut *shown.lock();
            *tail += &mask.push(chunk);
            tail.drain(..tail.ceil_char_boundary(tail.len().saturating_sub(OUTPUT_TAIL_BYTES)));
            journal.report(RunningCall { item, fraction: None, message: Some(tail.clone()) });
        });
        let timeout = Duration::from_secs(self.setup.settings.limits.call_seconds);
        let options = RunOptions { cancel: self.halt.clone(), timeout, on_output: Some(on_output) };
        Ok(match workspace.run(tool, arguments, options).await {
            Ok(text) => said(CallOutcome::Ok, text),
            Err(ToolError::Cancelled) => {
                return Err(Failure::new(CallOutcome::Cancelled, AgentError::CallStopped));
            }
            // These two carry the command's own output, which is never altered.
            Err(error @ ToolError::TimedOut { .. }) => said(CallOutcome::TimedOut, error.to_string()),
            Err(error @ ToolError::CommandFailed { .. }) => said(CallOutcome::Failed, error.to_string()),
            Err(error) => said(CallOutcome::Failed, error.to_string().masked(&self.journal.secrets())),
        })
    }

    fn read_result(&self, arguments: &Value) -> Ran {
        let id = arguments["id"].as_i64().unwrap_or_default();
        let Some(text) = self.setup.store.result(&self.journal.conversation, id)? else {
            return Ok(said(CallOutcome::Failed, format!("No large result is stored under the id {id}.")));
        };
        let part = match arguments["find"].as_str().filter(|pattern| !pattern.is_empty()) {
            Some(pattern) => berth_toolbox::find(&text, pattern),
            None => berth_toolbox::page(&text, arguments["offset"].as_u64().unwrap_or_default() as usize),
        };
        Ok(said(CallOutcome::Ok, part))
    }
}

fn said(outcome: CallOutcome, text: String) -> (CallOutcome, Output) {
    (outcome, Output { is_error: outcome != CallOutcome::Ok, text, ..Output::default() })
}

pub(crate) fn call_failure(pool: &Pool, id: &str, error: CallError) -> Failure {
    let server = id.to_owned();
    match error {
        CallError::Cancelled => Failure::new(CallOutcome::Cancelled, AgentError::CallStopped),
        CallError::TaskLeft => {
            Failure::new(CallOutcome::Interrupted, ExtrasError::TaskLeftRunning { server })
        }
        CallError::TimedOut => {
            let pooled = pool.servers().into_iter().find(|server| server.launch.id() == id);
            let seconds = pooled.map_or(0, |server| server.launch.tool_timeout().as_secs_f64().ceil() as u64);
            Failure::new(CallOutcome::TimedOut, AgentError::CallTimedOut { server, seconds })
        }
        CallError::OutcomeUnknown => {
            Failure::new(CallOutcome::Unknown, AgentError::CallOutcomeUnknown { server })
        }
        CallError::NeedsSignIn(reason) => {
            let reason = reason.to_string();
            Failure::new(CallOutcome::NeedsSignIn, AgentError::CallNeedsSignIn { server, reason })
        }
        CallError::Failed(error) => Failure::new(CallOutcome::Failed, error),
    }
}
