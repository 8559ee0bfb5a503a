//! One request: its time limit, progress, cancellation and rounds of input.

use std::time::Duration;

use berth_protocol::{ServerError, SignInError};
use rmcp::RoleClient;
use rmcp::model::{ClientRequest, CustomRequest, ErrorCode};
use rmcp::service::{PeerRequestOptions, RequestHandle, ServiceError};
use serde_json::{Map, Value, json};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::{Asker, Connection};
use crate::transport::{cause, raw_result, rejection};

/// Progress restarts a call's clock, up to this many time limits in all.
const MAX_EXTENSION: u32 = 10;
const MAX_ROUNDS: u32 = 10;
/// How a 2025-11-25 server refuses a request until the user has visited some pages.
const VISIT_REQUIRED: ErrorCode = ErrorCode(-32042);
/// Time for the notice of a cancellation to go out, in case Berth quits right after.
const CANCEL_WAIT: Duration = Duration::from_millis(40);

/// Told the id when a call becomes a task, and `None` when that task needs no more following.
pub type TaskKeeper = Box<dyn Fn(Option<&str>) + Send + Sync>;

#[derive(Default)]
pub struct CallOptions {
    pub cancel: CancellationToken,
    pub progress: Option<Box<dyn Fn(Progress) + Send + Sync>>,
    /// Takes the server's questions about this call, in place of the pool's asker.
    pub asker: Option<Asker>,
    pub task: Option<TaskKeeper>,
    /// The definition that the gate saw. The call is not sent if the server has restarted with another.
    pub judged: Option<crate::Tool>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Progress {
    /// From 0 to 1, if the server gave a total.
    pub fraction: Option<f64>,
    pub message: Option<String>,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum CallError {
    #[error("The call was cancelled.")]
    Cancelled,
    #[error("The call ran out of time.")]
    TimedOut,
    #[error("The server went away during the call, so its outcome is unknown.")]
    OutcomeUnknown,
    #[error("Berth is closing, and left the task running.")]
    TaskLeft,
    #[error(transparent)]
    NeedsSignIn(SignInError),
    #[error(transparent)]
    Failed(ServerError),
}

impl From<ServerError> for CallError {
    fn from(error: ServerError) -> Self {
        match error {
            ServerError::SignIn(reason) if reason.needs_sign_in() => Self::NeedsSignIn(reason),
            error => Self::Failed(error),
        }
    }
}

/// A request that is out. Dropping it unanswered cancels it at the server.
pub(super) struct Pending<'a> {
    connection: &'a Connection,
    handle: Option<RequestHandle<RoleClient>>,
    progress_token: Value,
    /// The pages to visit, if the request was refused for that.
    visits: Vec<Value>,
}

impl Pending<'_> {
    pub async fn reply(&mut self) -> Result<(Value, Vec<String>), ServerError> {
        let handle = self.handle.as_mut().ok_or(ServerError::ServerConnectionLost)?;
        let reply = (&mut handle.rx).await.unwrap_or(Err(ServiceError::TransportClosed));
        self.handle = None;
        if let Err(ServiceError::McpError(error)) = &reply
            && error.code == VISIT_REQUIRED
        {
            self.visits = error
                .data
                .iter()
                .filter_map(|data| data["elicitations"].as_array())
                .flatten()
                .cloned()
                .collect();
        }
        reply.map(raw_result).map_err(|error| self.connection.explain(&error))
    }

    fn cancel(&mut self) -> Option<tokio::task::JoinHandle<()>> {
        let handle = self.handle.take()?;
        Some(self.connection.runtime.spawn(async move {
            if let Err(error) = handle.cancel(None).await {
                tracing::debug!(%error, "could not tell a server of a cancellation");
            }
        }))
    }
}

impl Drop for Pending<'_> {
    fn drop(&mut self) {
        self.cancel();
    }
}

impl Connection {
    pub(super) async fn send(&self, method: &str, params: Value) -> Result<Pending<'_>, ServerError> {
        let request = ClientRequest::CustomRequest(CustomRequest::new(method, Some(params)));
        let mut options = PeerRequestOptions::no_options();
        if self.is_modern && self.announces("/logging") {
            options.meta = serde_json::from_value(json!({ "io.modelcontextprotocol/logLevel": "info" })).ok();
        }
        let sent = self.peer.send_cancellable_request(request, options).await;
        let handle = sent.map_err(|error| self.explain(&error))?;
        Ok(Pending {
            connection: self,
            progress_token: json!(handle.progress_token),
            handle: Some(handle),
            visits: Vec::new(),
        })
    }

    /// Sends a request, and sends it again with the answers for as long as the server asks for input.
    pub async fn converse(
        &self,
        method: &str,
        params: &Value,
        options: &CallOptions,
    ) -> Result<Value, CallError> {
        let _call = self.client.attend(options);
        let mut round = params.clone();
        for _ in 0..MAX_ROUNDS {
            let result = self.exchange(method, round, options).await?;
            if let Some(task) = Self::task_in(params, &result) {
                // Boxed, so that an ordinary call does not carry its size.
                return Box::pin(self.follow_task(task, options)).await;
            }
            match result["resultType"].as_str() {
                None | Some("complete") => return Ok(result),
                Some("input_required") => {}
                Some(other) => {
                    let detail = self.wire.log.clean(&format!("resultType: {other}"));
                    return Err(ServerError::ServerAnswerUnreadable { detail }.into());
                }
            }
            round = params.clone();
            let answers = self.gather(&result["inputRequests"], options).await?;
            if !answers.is_empty() {
                round["inputResponses"] = answers.into();
            }
            if let Some(state) = result.get("requestState").filter(|state| !state.is_null()) {
                round["requestState"] = state.clone();
            }
        }
        Err(ServerError::ServerKeepsAsking { rounds: MAX_ROUNDS }.into())
    }

    pub(super) async fn gather(
        &self,
        requests: &Value,
        options: &CallOptions,
    ) -> Result<Map<String, Value>, CallError> {
        let mut answers = Map::new();
        for (key, request) in requests.as_object().into_iter().flatten() {
            answers.insert(key.clone(), self.ask_user(request, options).await?);
        }
        Ok(answers)
    }

    async fn ask_user(&self, request: &Value, options: &CallOptions) -> Result<Value, CallError> {
        let answering = self.client.answer(request, options.asker.as_ref(), true);
        let answer = options.cancel.run_until_cancelled(answering).await.ok_or(CallError::Cancelled)?;
        answer.map_err(|error| {
            let said = self.wire.log.clean(&error.message);
            match error.code {
                ErrorCode::METHOD_NOT_FOUND => ServerError::ServerNeedsInput { method: said }.into(),
                _ => ServerError::ServerInputRefused { detail: said }.into(),
            }
        })
    }

    /// Once the user has been to every page, gives a result that has the request sent again.
    async fn visit(
        &self,
        pages: &[Value],
        refusal: ServerError,
        options: &CallOptions,
    ) -> Result<Value, CallError> {
        for page in pages {
            let request = json!({ "method": "elicitation/create", "params": page });
            if self.ask_user(&request, options).await?["action"] != "accept" {
                return Err(refusal.into());
            }
        }
        Ok(json!({ "resultType": "input_required" }))
    }

    pub(super) async fn exchange(
        &self,
        method: &str,
        params: Value,
        options: &CallOptions,
    ) -> Result<Value, CallError> {
        if options.cancel.is_cancelled() {
            return Err(CallError::Cancelled);
        }
        let mut progress = self.wire.progress.subscribe();
        let mut pending = self.send(method, params).await?;
        let token = pending.progress_token.clone();
        let mut quiet = Box::pin(self.time_limit(self.call_timeout));
        let mut total = Box::pin(self.time_limit(self.call_timeout.saturating_mul(MAX_EXTENSION)));
        let error = loop {
            tokio::select! {
                biased;
                () = options.cancel.cancelled() => break CallError::Cancelled,
                () = &mut total => break CallError::TimedOut,
                notice = progress.recv() => if let Ok(notice) = notice && notice["progressToken"] == token {
                    quiet = Box::pin(self.time_limit(self.call_timeout));
                    if let Some(report) = &options.progress {
                        report(self.read_progress(&notice));
                    }
                },
                reply = pending.reply() => return match reply {
                    Ok((result, _)) => Ok(result),
                    // A gateway that gave up may have passed the call on first.
                    Err(ServerError::ServerConnectionLost | ServerError::ServerHttpStatus { status: 502 | 504, .. }) => {
                        Err(CallError::OutcomeUnknown)
                    }
                    Err(error) if !pending.visits.is_empty() => self.visit(&pending.visits, error, options).await,
                    Err(error) => Err(error.into()),
                },
                () = &mut quiet => break CallError::TimedOut,
            }
        };
        if let Some(notice) = pending.cancel() {
            tokio::select! {
                _ = notice => {}
                () = sleep(CANCEL_WAIT) => {}
            }
        }
        Err(error)
    }

    /// Ends after `limit`, unless the user has a question open then: the clock starts again once that is done.
    async fn time_limit(&self, limit: Duration) {
        loop {
            sleep(limit).await;
            if self.client.open_questions.is_closed() {
                return;
            }
            self.client.open_questions.closed().await;
        }
    }

    fn read_progress(&self, notice: &Value) -> Progress {
        let total = notice["total"].as_f64().filter(|total| *total > 0.0);
        Progress {
            fraction: notice["progress"]
                .as_f64()
                .zip(total)
                .map(|(done, total)| (done / total).clamp(0.0, 1.0)),
            message: notice["message"].as_str().map(|message| self.wire.log.clean(message)),
        }
    }

    fn explain(&self, error: &ServiceError) -> ServerError {
        match error {
            ServiceError::McpError(error) => rejection(error, &self.wire.log),
            ServiceError::TransportSend(error) => cause(error),
            _ => ServerError::ServerConnectionLost,
        }
    }
}
