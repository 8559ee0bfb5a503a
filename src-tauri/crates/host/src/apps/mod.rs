//! The views that tools bring with them (MCP Apps). A view is somebody else's code, so all that it can ask
//! for is a [`ViewRequest`], which concerns its own server and conversation alone.

mod policy;
mod relay;
mod resource;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use berth_agent::{ViewLine, ViewSetup};
use berth_mcp::Pool;
use berth_protocol::{
    AppError, ConversationId, HostError, ItemBody, ItemId, ViewRequest, ViewStart, ViewState,
};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

pub use self::policy::Policy;
use self::relay::ViewFront;
use crate::project::Ready;
use crate::{Host, Result};

/// How long a view has to save its work, once it is told that it is closing.
const TEARDOWN_WAIT: Duration = Duration::from_secs(1);

pub struct View {
    pub html: Vec<u8>,
    pub policy: Policy,
    pub start: ViewStart,
    front: Arc<ViewFront>,
    line: ViewLine,
    pool: Pool,
    /// The requests that are open, by the id that the window gave them.
    requests: Mutex<HashMap<u32, CancellationToken>>,
    closing: CancellationToken,
    closed: CancellationToken,
}

impl Host {
    /// Reads the view of a call from its server, which starts if need be. None of its code runs yet.
    pub async fn view(&self, conversation: ConversationId, item: ItemId) -> Result<View> {
        let store = self.0.store.clone();
        let summary = store.get(&conversation)?;
        let open = self.0.state.lock().projects.get(&summary.project).cloned();
        let open =
            open.ok_or_else(|| HostError::ConversationElsewhere { folder: summary.project.clone() })?;
        let ready = self.ready(&open).await;

        let Some(ItemBody::Call(call)) = store.body(&conversation, item)? else {
            return Err(AppError::ViewMissing.into());
        };
        let detail = berth_agent::transcript::call_detail(&store, &conversation, item, &self.secrets())?;
        let (server, result) = call.server.zip(detail.for_view).ok_or(AppError::ViewMissing)?;

        let launch = ready.launch(&server)?.clone();
        let Ready { loaded, pool, .. } = ready;
        let front =
            Arc::new(ViewFront { host: self.clone(), conversation, server: server.clone(), tool: call.tool });
        let host = self.clone();
        let line = ViewLine::new(ViewSetup {
            store,
            conversation: summary,
            home: self.0.home.clone(),
            folder: open.project.as_ref().map(|project| project.folder().to_owned()),
            config_files: loaded.watched.clone(),
            pool: pool.clone(),
            launch,
            secrets: Box::new(move || host.secrets()),
            front: front.clone(),
        });
        let (html, policy) = resource::read(&line, &line.view_of(&front.tool).await?).await?;
        let start = ViewStart {
            server,
            title: call.title,
            version: env!("CARGO_PKG_VERSION").to_owned(),
            addresses: policy.addresses(),
            refused: policy.refused.clone(),
            arguments: detail.arguments,
            result,
        };
        let closed = open.closed.child_token();
        let closing = closed.child_token();
        Ok(View { html, policy, start, front, line, pool, requests: Mutex::default(), closing, closed })
    }
}

impl View {
    pub async fn request(&self, request: ViewRequest) -> Result<Value> {
        match request {
            ViewRequest::Start => return Ok(json!(self.start)),
            ViewRequest::Watch { seen } => {
                let state = self.closed.run_until_cancelled(self.next_state(seen)).await;
                return Ok(json!(state.ok_or(AppError::ViewClosed)?));
            }
            ViewRequest::Relay { id, request } => return self.relay(id, request).await,
            ViewRequest::Cancel { id } => self.cancel(id),
            ViewRequest::ShowQuestion => self.show_question()?,
            ViewRequest::Close => self.close(),
        }
        Ok(Value::Null)
    }

    pub fn close(&self) {
        self.closing.cancel();
    }

    pub fn is_closing(&self) -> bool {
        self.closing.is_cancelled()
    }

    /// Waits until the view is told to close, or its project closes, or its server is no longer the same.
    pub async fn closing(&self) {
        let mut changes = self.pool.changes();
        let replaced = async { while self.line.is_current() && changes.changed().await.is_ok() {} };
        self.closing.run_until_cancelled(replaced).await;
        self.close();
    }

    /// Gives a closing view a moment, and then ends its requests.
    pub async fn finish(&self) {
        self.closed.run_until_cancelled(tokio::time::sleep(TEARDOWN_WAIT)).await;
        self.closed.cancel();
    }

    async fn next_state(&self, seen: Option<ViewState>) -> ViewState {
        let host = &self.front.host;
        let mut events = host.subscribe_to_changes();
        loop {
            let now = {
                let state = host.0.state.lock();
                ViewState {
                    theme: state.settings.theme,
                    language: state.settings.language,
                    waiting: !state.questions.is_empty(),
                    closing: self.is_closing(),
                }
            };
            if Some(now) != seen {
                return now;
            }
            tokio::select! {
                _ = events.recv() => {}
                () = self.closing.cancelled(), if !now.closing => {}
            }
        }
    }

    /// The view's own conversation comes first.
    fn show_question(&self) -> Result {
        let ViewFront { host, conversation: own, .. } = &*self.front;
        let asking: Vec<_> =
            host.0.state.lock().questions.values().map(|open| open.question.conversation.clone()).collect();
        let shown = asking
            .iter()
            .find(|one| *one == own)
            .or(asking.iter().find(|one| !one.is_empty()))
            .unwrap_or(own);
        host.open_conversation(Some(shown.clone()))
    }
}
