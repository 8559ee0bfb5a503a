//! A call that the server runs as a task: Berth asks after it until it ends, for however long that takes.

use std::collections::HashSet;
use std::time::Duration;

use berth_protocol::ServerError;
use serde_json::{Value, json};
use tokio::time::{sleep, timeout};

use super::{CallError, CallOptions, Connection, Progress};

const POLL_MS: u64 = 1000;
const MIN_POLL_MS: u64 = 100;
const MAX_POLL_MS: u64 = 60_000;
/// A long task outlives many a short break in the network.
const MAX_FAILED_POLLS: u32 = 5;
/// Time for a cancellation to go out. Stop must not wait for a server that has hung.
const CANCEL_WAIT: Duration = Duration::from_millis(250);

impl Connection {
    /// On 2025-11-25 it is the client that asks for a task, of the tools that say they can be one.
    pub(super) fn note_task_tools(&self, tools: &[Value]) {
        if !self.is_modern && self.announces("/tasks/requests/tools/call") {
            let can_be = |tool: &&Value| {
                matches!(tool["execution"]["taskSupport"].as_str(), Some("required" | "optional"))
            };
            let names = tools.iter().filter(can_be).filter_map(|tool| tool["name"].as_str());
            *self.task_tools.lock() = names.map(str::to_owned).collect();
        }
    }

    /// The id of the task that stands in for this request's result, if one does.
    pub(super) fn task_in<'a>(params: &Value, result: &'a Value) -> Option<&'a str> {
        match params.get("task") {
            Some(_) => result["task"]["taskId"].as_str(),
            None => result["taskId"].as_str().filter(|_| result["resultType"] == "task"),
        }
    }

    /// Gives the result of the call that began the task.
    pub async fn follow_task(&self, id: &str, options: &CallOptions) -> Result<Value, CallError> {
        let keep = |id: Option<&str>| options.task.iter().for_each(|keep| keep(id));
        keep(Some(id));
        let _call = self.client.attend(options);
        let params = json!({ "taskId": id });
        let following = async {
            tokio::select! {
                biased;
                result = self.legacy_result(&params), if !self.is_modern => result,
                result = self.poll_task(&params, options) => result,
            }
        };
        let outcome =
            options.cancel.run_until_cancelled(following).await.unwrap_or(Err(CallError::Cancelled));
        match &outcome {
            Err(CallError::Cancelled) if self.client.services.closing.is_cancelled() => {
                return Err(CallError::TaskLeft);
            }
            Err(CallError::Cancelled | CallError::Failed(ServerError::ServerInputRefused { .. })) => {
                timeout(CANCEL_WAIT, self.tell("tasks/cancel", params)).await.ok();
            }
            _ => {}
        }
        keep(None);
        outcome
    }

    /// The answer comes when the task ends. Meanwhile the server sends the task's questions by this request.
    async fn legacy_result(&self, params: &Value) -> Result<Value, CallError> {
        loop {
            match async { self.send("tasks/result", params.clone()).await?.reply().await }.await {
                Ok((result, _)) => return Ok(result),
                // The polling decides when the server is to be given up on.
                Err(error) if may_pass(&error) => sleep(Duration::from_millis(POLL_MS)).await,
                Err(error) => return Err(error.into()),
            }
        }
    }

    async fn poll_task(&self, params: &Value, options: &CallOptions) -> Result<Value, CallError> {
        let (mut answered, mut failures) = (HashSet::new(), 0);
        loop {
            let mut task = match self.exchange("tasks/get", params.clone(), options).await {
                Ok(task) => task,
                Err(CallError::Failed(error)) if !may_pass(&error) => return Err(error.into()),
                Err(error) if failures == MAX_FAILED_POLLS || self.wire.lost.is_cancelled() => {
                    // The task may be running still, so it must not seem to have failed.
                    return Err(match error {
                        CallError::Failed(_) | CallError::TimedOut | CallError::NeedsSignIn(_) => {
                            CallError::OutcomeUnknown
                        }
                        other => other,
                    });
                }
                Err(_) => {
                    failures += 1;
                    sleep(Duration::from_millis(POLL_MS) * failures).await;
                    continue;
                }
            };
            failures = 0;
            let message = task["statusMessage"].as_str().map(|message| self.wire.log.clean(message));
            if let (Some(report), Some(_)) = (&options.progress, &message) {
                report(Progress { fraction: None, message: message.clone() });
            }
            match task["status"].as_str() {
                Some("completed") if self.is_modern => return Ok(task["result"].take()),
                Some("failed") if self.is_modern => {
                    let detail = task["error"]["message"].as_str().map(|text| self.wire.log.clean(text));
                    return Err(ServerError::ServerTaskFailed {
                        detail: detail.or(message).unwrap_or_default(),
                    }
                    .into());
                }
                Some("cancelled") => return Err(ServerError::ServerTaskCancelled.into()),
                Some("input_required") if self.is_modern => {
                    // A request stays on the list until the server has taken in its answer.
                    let mut requests = task["inputRequests"].take();
                    if let Some(requests) = requests.as_object_mut() {
                        requests.retain(|key, _| answered.insert(key.clone()));
                    }
                    let answers = self.gather(&requests, options).await?;
                    if !answers.is_empty() {
                        let update = json!({ "taskId": params["taskId"], "inputResponses": answers });
                        self.exchange("tasks/update", update, options).await?;
                    }
                }
                Some("working" | "input_required" | "completed" | "failed") => {}
                _ => return Err(ServerError::ServerAnswerUnreadable { detail: "status".into() }.into()),
            }
            let interval = task["pollIntervalMs"].as_u64().or(task["pollInterval"].as_u64());
            sleep(Duration::from_millis(interval.unwrap_or(POLL_MS).clamp(MIN_POLL_MS, MAX_POLL_MS))).await;
        }
    }
}

fn may_pass(error: &ServerError) -> bool {
    matches!(
        error,
        ServerError::ServerUnreachable { .. }
            | ServerError::ServerConnectionLost
            | ServerError::ServerHttpStatus { status: 408 | 429 | 500.., .. }
    )
}
