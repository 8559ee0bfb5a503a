//! Our side of the conversation: what Berth says it can do, and whom a server's question goes to.
//!
//! What is declared depends only on the server's entry, and not on the project or on whether a person is there.
//! Servers list other tools for other capabilities, and every run shares one cached and pinned list.

use std::path::PathBuf;
use std::sync::Arc;

use berth_config::Launch;
use parking_lot::Mutex;
use rmcp::RoleClient;
use rmcp::model::{
    ClientConfig, ClientResult, CustomResult, ErrorCode, ErrorData, Implementation, ProtocolVersion,
    ServerNotification, ServerRequest,
};
use rmcp::service::{NotificationContext, RequestContext, Service};
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio_util::sync::{CancellationToken, DropGuard};
use url::Url;

use super::inquiry::{Asker, Inquiry, Response};
use super::{CallOptions, roots};
use crate::VIEW_MEDIA_TYPE;
use crate::transport::raw_request;

const MAX_OPEN_QUESTIONS: usize = 16;

/// What a pool's servers may ask for.
#[derive(Clone, Default)]
pub struct Services {
    /// For questions that no call's own asker takes. Without it, servers are told that they can ask nothing.
    pub asker: Option<Asker>,
    pub root: Option<PathBuf>,
    /// Once this fires, a call that is cancelled leaves its task running, for a later run to pick up.
    pub closing: CancellationToken,
}

#[derive(Clone)]
struct CallUnderWay {
    asker: Option<Asker>,
    over: CancellationToken,
}

#[derive(Clone)]
pub(super) struct Client {
    server: String,
    pub services: Services,
    gives_roots: bool,
    calls: Arc<Mutex<Vec<CallUnderWay>>>,
    /// Each open question holds a receiver. No call's time runs out while there is one.
    pub open_questions: watch::Sender<()>,
}

impl Client {
    pub fn new(launch: &Launch, services: Services) -> Self {
        Self {
            server: launch.id().to_owned(),
            gives_roots: services.asker.is_some() && roots::takes_roots(launch),
            services,
            calls: Arc::default(),
            open_questions: watch::Sender::new(()),
        }
    }

    /// Counts a call as under way until the guard is dropped.
    pub fn attend(&self, options: &CallOptions) -> DropGuard {
        let over = CancellationToken::new();
        let mut calls = self.calls.lock();
        calls.retain(|call| !call.over.is_cancelled());
        calls.push(CallUnderWay { asker: options.asker.clone(), over: over.clone() });
        over.drop_guard()
    }

    /// Answers a request, given as `{ method, params }`. `waits` is as in [`Inquiry::Link`].
    pub async fn answer(
        &self,
        request: &Value,
        asker: Option<&Asker>,
        waits: bool,
    ) -> Result<Value, ErrorData> {
        let method = request["method"].as_str().unwrap_or_default();
        if method == "roots/list" && self.gives_roots {
            let root = self.services.root.iter().filter_map(|folder| {
                let name = folder.file_name().unwrap_or_default().to_string_lossy();
                Some(json!({ "uri": Url::from_file_path(folder).ok()?.as_str(), "name": name }))
            });
            return Ok(json!({ "roots": root.collect::<Vec<_>>() }));
        }
        let Some(usual) = &self.services.asker else {
            return Err(ErrorData::new(ErrorCode::METHOD_NOT_FOUND, method.to_owned(), None));
        };
        let inquiry = Inquiry::read(request, waits)?;
        let _open = self.open_questions.subscribe();
        let response = if self.open_questions.receiver_count() > MAX_OPEN_QUESTIONS {
            Response::Failed(format!("A server may have {MAX_OPEN_QUESTIONS} questions open."))
        } else {
            (asker.unwrap_or(usual).ask)(self.server.clone(), inquiry).await
        };
        response.write(request)
    }

    /// An older server does not say which call a question belongs to. It goes where the calls under way would
    /// all put it, and is withdrawn when the last of them ends.
    async fn answer_unlinked(&self, request: &Value) -> Result<Value, ErrorData> {
        let mut calls = self.calls.lock().clone();
        calls.retain(|call| !call.over.is_cancelled());
        let asker = calls.first().and_then(|call| call.asker.as_ref()).filter(|first| {
            calls.iter().all(|call| call.asker.as_ref().is_some_and(|other| other.place == first.place))
        });
        let all_over = async {
            for call in &calls {
                call.over.cancelled().await;
            }
        };
        tokio::select! {
            biased;
            answer = self.answer(request, asker, false) => answer,
            () = all_over, if !calls.is_empty() => Response::Cancel.write(request),
        }
    }
}

impl Service<RoleClient> for Client {
    async fn handle_request(
        &self,
        request: ServerRequest,
        context: RequestContext<RoleClient>,
    ) -> Result<ClientResult, ErrorData> {
        let Some(request) = raw_request(request) else { return Ok(ClientResult::empty(())) };
        let answer = context.ct.run_until_cancelled(self.answer_unlinked(&request)).await;
        let answer = answer.unwrap_or_else(|| Response::Cancel.write(&request))?;
        Ok(ClientResult::CustomResult(CustomResult(answer)))
    }

    /// The notifications that matter were taken off the wire before rmcp saw them.
    async fn handle_notification(
        &self,
        _: ServerNotification,
        _: NotificationContext<RoleClient>,
    ) -> Result<(), ErrorData> {
        Ok(())
    }

    fn get_info(&self) -> ClientConfig {
        let mut capabilities = json!({
            "extensions": {
                "io.modelcontextprotocol/tasks": {},
                "io.modelcontextprotocol/ui": { "mimeTypes": [VIEW_MEDIA_TYPE] },
            },
        });
        if self.services.asker.is_some() {
            capabilities["elicitation"] = json!({ "form": {}, "url": {} });
            capabilities["sampling"] = json!({});
        }
        if self.gives_roots {
            capabilities["roots"] = json!({});
        }
        let capabilities = serde_json::from_value(capabilities).expect("these are valid capabilities");
        ClientConfig::new(capabilities, Implementation::new("berth", env!("CARGO_PKG_VERSION")))
            .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE)
    }
}
