//! Our side of the conversation: what Berth says it can do, and how it answers a server's questions.

use std::sync::Arc;

use futures::future::BoxFuture;
use rmcp::RoleClient;
use rmcp::model::{
    ClientConfig, ClientResult, CustomResult, ErrorCode, ErrorData, Implementation, ProtocolVersion,
    ServerNotification, ServerRequest,
};
use rmcp::service::{NotificationContext, RequestContext, Service};
use serde_json::{Map, Value, json};
use tokio::sync::watch;

/// A form that a server wants the user to fill in.
#[derive(Clone, Debug, PartialEq)]
pub struct Form {
    /// The id of the server that asks.
    pub server: String,
    pub message: String,
    pub schema: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub enum FormAnswer {
    /// Fields that are left out get their defaults.
    Accept(Map<String, Value>),
    Decline,
    Cancel,
}

/// Puts a form to the user. The future is dropped when the question is withdrawn.
pub type FormHandler = Arc<dyn Fn(Form) -> BoxFuture<'static, FormAnswer> + Send + Sync>;

#[derive(Clone)]
pub(super) struct Client {
    server: String,
    forms: Option<FormHandler>,
    /// Each open form holds a receiver. No call's time runs out while there is one.
    pub open_forms: watch::Sender<()>,
}

impl Client {
    pub fn new(server: &str, forms: Option<FormHandler>) -> Self {
        Self { server: server.to_owned(), forms, open_forms: watch::Sender::new(()) }
    }

    /// Answers a request, given as `{ method, params }`. `None` if Berth has no way to.
    pub async fn answer(&self, request: &Value) -> Option<Value> {
        let params = &request["params"];
        if request["method"] != "elicitation/create" || params.get("mode").is_some_and(|mode| mode != "form")
        {
            return None;
        }
        let schema = &params["requestedSchema"];
        let message = params["message"].as_str().unwrap_or_default().to_owned();
        let _open = self.open_forms.subscribe();
        Some(
            match self.forms.as_ref()?(Form { server: self.server.clone(), message, schema: schema.clone() })
                .await
            {
                FormAnswer::Accept(mut content) => {
                    for (name, field) in schema["properties"].as_object().into_iter().flatten() {
                        if let Some(default) = field.get("default") {
                            content.entry(name).or_insert_with(|| default.clone());
                        }
                    }
                    json!({ "action": "accept", "content": content })
                }
                FormAnswer::Decline => json!({ "action": "decline" }),
                FormAnswer::Cancel => json!({ "action": "cancel" }),
            },
        )
    }
}

impl Service<RoleClient> for Client {
    async fn handle_request(
        &self,
        request: ServerRequest,
        context: RequestContext<RoleClient>,
    ) -> Result<ClientResult, ErrorData> {
        if matches!(request, ServerRequest::PingRequest(_)) {
            return Ok(ClientResult::empty(()));
        }
        let answer = context.ct.run_until_cancelled(self.answer(&json!(request))).await.flatten();
        let unknown = || ErrorData::new(ErrorCode::METHOD_NOT_FOUND, request.method().to_owned(), None);
        answer.map(|answer| ClientResult::CustomResult(CustomResult(answer))).ok_or_else(unknown)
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
        let capabilities =
            if self.forms.is_some() { json!({ "elicitation": { "form": {} } }) } else { json!({}) };
        let capabilities = serde_json::from_value(capabilities).expect("these are valid capabilities");
        ClientConfig::new(capabilities, Implementation::new("berth", env!("CARGO_PKG_VERSION")))
            .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE)
    }
}
