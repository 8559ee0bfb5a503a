//! The calls of one step: their order, and the one result that each of them gets.

use std::time::{Duration, Instant};

use berth_config::Secrets;
use berth_llm::{Finish, Message, Part, ToolCall};
use berth_protocol::{
    AgentError, AllowedBy, CallDetail, CallOutcome, CallView, Cause, FileChange, ItemId, Problem, RunningCall,
};
use berth_toolbox::excerpt;
use futures::future::join_all;
use serde_json::{Value, json};

use crate::execute::Ran;
use crate::history::NOTE_MARK;
use crate::journal::Stored;
use crate::masking::Mask;
use crate::output::{Output, SHOWN_BYTES, one_line};
use crate::tool::{CALL_TOOL, Tool};
use crate::turn::Turn;

#[derive(Default)]
pub(crate) struct Call {
    pub item: ItemId,
    pub at_ms: u64,
    id: String,
    /// The exposed name of the real tool, also when the model went through `call_tool`.
    pub name: String,
    /// A string if what the model wrote is not JSON.
    pub arguments: Value,
    pub tool: Option<Tool>,
    /// Known ahead of its turn: it will not run.
    pub doomed: Option<Failure>,
    pub edited: bool,
    pub change: Option<FileChange>,
    pub allowed_by: Option<AllowedBy>,
    took: Option<Duration>,
}

/// Why a call has no output of its own.
#[derive(Clone)]
pub(crate) struct Failure {
    pub outcome: CallOutcome,
    pub problem: Box<Problem>,
}

impl Failure {
    pub fn new(outcome: CallOutcome, cause: impl Into<Cause>) -> Self {
        Self { outcome, problem: Box::new(cause.into().into()) }
    }

    pub fn not_started() -> Self {
        Self::new(CallOutcome::Cancelled, AgentError::CallNotStarted)
    }
}

impl From<AgentError> for Failure {
    fn from(error: AgentError) -> Self {
        Self::new(CallOutcome::Failed, error)
    }
}

impl Call {
    pub fn new(turn: &Turn, proposed: &ToolCall, finish: Finish) -> Self {
        let (mut name, mut parsed) = (proposed.name.clone(), parse(&proposed.arguments));
        if name == CALL_TOOL
            && let Ok(wrapper) = &parsed
        {
            parsed = match (&wrapper["name"], &wrapper["arguments"]) {
                (Value::String(real), arguments) => {
                    name = real.clone();
                    arguments.as_str().map_or_else(|| object(arguments.clone()), parse)
                }
                _ => Err(AgentError::ArgumentsInvalid { detail: "\"name\" is a required property".into() }),
            };
        }
        let flaw = if finish == Finish::Complete {
            parsed.as_ref().err().cloned()
        } else {
            Some(AgentError::CallCutOff)
        };
        Self {
            item: 0,
            at_ms: 0,
            id: proposed.id.clone(),
            tool: turn.tool(&name),
            name,
            arguments: parsed.unwrap_or_else(|_| proposed.arguments.as_str().into()),
            doomed: flaw.map(Failure::from),
            edited: false,
            change: None,
            allowed_by: None,
            took: None,
        }
    }

    /// A view's call has no item.
    pub fn of_view(name: &str, arguments: Value) -> Self {
        Self { name: name.to_owned(), arguments, ..Self::default() }
    }

    pub fn server(&self) -> Option<String> {
        match self.tool.as_ref()? {
            Tool::ReadResource => self.arguments["server"].as_str().map(one_line),
            tool => Some(tool.on_server()?.server.clone()),
        }
    }

    pub fn view(&self, outcome: CallOutcome, secrets: &Secrets) -> CallView {
        let line = |text: &str| one_line(&secrets.mask(text));
        let shown = |value: &Value| value.as_str().map_or_else(|| line(&value.to_string()), line);
        let summary = match &self.arguments {
            Value::Object(fields) if fields.len() == 1 => fields.values().map(shown).collect(),
            Value::Object(fields) => {
                let fields = fields.iter().map(|(key, value)| format!("{}: {}", line(key), shown(value)));
                one_line(&fields.collect::<Vec<_>>().join(", "))
            }
            other => shown(other),
        };
        CallView {
            server: self.server().masked(secrets),
            tool: line(self.tool.as_ref().map_or(&self.name, Tool::name)),
            title: line(self.tool.as_ref().map_or(&self.name, Tool::title)),
            summary,
            outcome,
            allowed_by: self.allowed_by.clone().masked(secrets),
            problem: None,
            duration_ms: self.took.map(|took| took.as_millis() as u64),
            has_view: false,
        }
    }

    pub fn detail(&self, secrets: &Secrets) -> CallDetail {
        CallDetail {
            arguments: secrets.mask_json(&self.arguments),
            change: self.change.clone(),
            output: None,
            for_view: None,
        }
    }

    fn changes_nothing(&self) -> bool {
        self.doomed.is_some() || self.tool.as_ref().is_none_or(Tool::read_only)
    }
}

fn parse(text: &str) -> Result<Value, AgentError> {
    serde_json::from_str(text)
        .map_err(|error| AgentError::ArgumentsNotJson { detail: error.to_string() })
        .and_then(object)
}

pub(crate) fn object(value: Value) -> Result<Value, AgentError> {
    match value {
        Value::Object(_) => Ok(value),
        Value::Null => Ok(json!({})),
        _ => Err(AgentError::ArgumentsNotJson { detail: "expected {…}".into() }),
    }
}

/// The read-only calls at the front, or else the first call alone.
fn batch_size(calls: &[Call]) -> usize {
    calls.iter().take_while(|call| call.changes_nothing()).count().max(1)
}

impl Turn {
    /// One result for each call, in order. It fails only if the store does.
    pub(crate) async fn run_calls(&self, mut calls: &mut [Call]) -> Result<Vec<Stored>, AgentError> {
        let mut results = Vec::new();
        while !calls.is_empty() {
            let size = batch_size(calls);
            join_all(calls[..size].iter_mut().map(|call| self.look_ahead(call))).await;
            // A server's live list may deny what its cached list said of a tool.
            let size = batch_size(calls).min(size);
            let (batch, later) = calls.split_at_mut(size);
            for result in join_all(batch.iter_mut().map(|call| self.run_call(call, later))).await {
                results.push(result?);
            }
            calls = later;
        }
        Ok(results)
    }

    async fn look_ahead(&self, call: &mut Call) {
        if call.doomed.is_none() {
            let prepared = self.halt.run_until_cancelled(self.prepare(call)).await;
            call.doomed = prepared.unwrap_or_else(|| Err(Failure::not_started())).err();
        }
    }

    async fn run_call(&self, call: &mut Call, later: &[Call]) -> Result<Stored, AgentError> {
        let attempt = self.attempt(call, later).await;
        self.close_call(call, attempt).await
    }

    /// Stores the call's result.
    pub(crate) async fn close_call(&self, call: &mut Call, attempt: Ran) -> Result<Stored, AgentError> {
        let secrets = self.journal.secrets();
        let mut detail = call.detail(&secrets);
        let (outcome, sent) = match attempt {
            Ok((outcome, mut output)) => {
                detail.for_view = output.for_view.take().masked(&secrets);
                let held = secrets.find(&output.text);
                detail.output = Some(output.view(SHOWN_BYTES, (!held.is_empty()).then_some(&secrets)));
                (outcome, self.release(call, &detail, held).await.map(|()| output))
            }
            Err(Failure { outcome, problem }) => (outcome, Err(*problem)),
        };
        self.keep_count(call, outcome);

        let mut view = CallView { has_view: detail.for_view.is_some(), ..call.view(outcome, &secrets) };
        let (mut parts, is_error) = match sent {
            Ok(output) => (self.parts_for_model(call, output)?, outcome != CallOutcome::Ok),
            Err(problem) => (vec![Part::text(&view.problem.insert(problem.masked(&secrets)).message)], true),
        };
        if call.edited {
            let arguments = detail.arguments.to_string();
            let arguments = excerpt(&arguments).unwrap_or(arguments);
            parts.push(Part::text(format!("{NOTE_MARK}The user changed the arguments to {arguments}")));
        }
        let message = Message::ToolResult { call_id: call.id.clone(), parts, is_error };
        self.journal.update_call(call, view, Some(&detail), Some(&message))?;
        Ok(Stored { item: call.item, message })
    }

    async fn attempt(&self, call: &mut Call, later: &[Call]) -> Result<(CallOutcome, Output), Failure> {
        if let Some(failure) = call.doomed.clone() {
            return Err(failure);
        }
        let admitted = self.tally.lock().admit(&call.name, &self.setup.settings.limits);
        admitted.map_err(|limit| Failure::new(CallOutcome::Denied, limit))?;
        let approved = self.halt.run_until_cancelled(self.approve(call, later)).await;
        let (tool, allowed_by) =
            approved.filter(|_| !self.halt.is_cancelled()).ok_or_else(Failure::not_started)??;
        if !tool.read_only() {
            self.before_change().await?;
        }

        // After a crash, this is how we know that the call may have run, and with what.
        call.allowed_by = Some(allowed_by);
        let secrets = self.journal.secrets();
        let detail = call.edited.then(|| call.detail(&secrets));
        self.journal.update_call(call, call.view(CallOutcome::Open, &secrets), detail.as_ref(), None)?;

        let (item, started) = (call.item, Instant::now());
        self.journal.show(|view| view.running.push(RunningCall { item, ..RunningCall::default() }));
        let ran = self.execute(item, &tool, &call.arguments).await;
        call.took = Some(started.elapsed());
        self.journal.show(|view| view.running.retain(|running| running.item != item));
        ran
    }

    fn keep_count(&self, call: &Call, outcome: CallOutcome) {
        match outcome {
            CallOutcome::Ok if !call.changes_nothing() => self.tally.lock().progressed(),
            CallOutcome::Ok | CallOutcome::Cancelled => {}
            _ => {
                let mut arguments = call.arguments.clone();
                arguments.sort_all_objects();
                self.tally.lock().failed(&call.name, arguments.to_string(), self.journal.step());
            }
        }
    }

    fn parts_for_model(&self, call: &Call, output: Output) -> Result<Vec<Part>, AgentError> {
        let text = match excerpt(&output.text).filter(|_| !matches!(call.tool, Some(Tool::ReadResult))) {
            Some(excerpt) => {
                self.setup.store.save_result(&self.journal.conversation, call.item, &output.text)?;
                format!("[A large result. For the rest, call read_result with id {}.]\n{excerpt}", call.item)
            }
            None if output.text.is_empty() && output.images.is_empty() => "(no output)".into(),
            None => output.text,
        };
        let images = output.images.into_iter().map(|(media_type, data)| Part::Image { media_type, data });
        Ok((!text.is_empty()).then(|| Part::text(text)).into_iter().chain(images).collect())
    }
}
