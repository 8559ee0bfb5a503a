//! What a view's own code asks for. Whatever needs the user's word is asked in the main window.

use berth_agent::Front;
use berth_protocol::{Answer, AppError, Ask, ConversationId, Event, HostError, RelayedRequest, ViewWish};
use futures::future::BoxFuture;
use serde_json::{Value, json};
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use super::View;
use crate::{Host, Result, checked_link};

const MAX_OPEN_REQUESTS: u32 = 32;
/// For a link or a message, which the user is to read whole.
const MAX_SHOWN_KIB: u32 = 64;

impl View {
    pub(super) async fn relay(&self, id: u32, request: RelayedRequest) -> Result<Value> {
        let cancel = self.closed.child_token();
        {
            let mut open = self.requests.lock();
            if open.len() >= MAX_OPEN_REQUESTS as usize || open.contains_key(&id) {
                return Err(AppError::ViewRequestsTooMany { limit: MAX_OPEN_REQUESTS }.into());
            }
            open.insert(id, cancel.clone());
        }
        let outcome = cancel.run_until_cancelled(self.serve(request)).await;
        self.requests.lock().remove(&id);
        outcome.ok_or(AppError::ViewClosed)?
    }

    pub(super) fn cancel(&self, id: u32) {
        if let Some(request) = self.requests.lock().get(&id) {
            request.cancel();
        }
    }

    async fn serve(&self, request: RelayedRequest) -> Result<Value> {
        let ViewFront { host, conversation, .. } = &*self.front;
        // A card could not be shown in a conversation that has been deleted.
        if !self.line.is_current() || host.0.store.get(conversation).is_err() {
            self.close();
            return Err(AppError::ViewClosed.into());
        }
        let agreed = match request {
            RelayedRequest::CallTool { name, arguments } => return self.line.call(&name, arguments).await,
            RelayedRequest::ReadResource { uri } => return self.line.read_resource(&uri).await,
            RelayedRequest::ListResources => return self.line.list_resources().await,
            RelayedRequest::OpenLink { url } => {
                // What is shown is what is opened, with look-alike letters spelt out.
                let url = checked_link(readable(&url)?)?.to_string();
                let agreed =
                    self.agrees(ViewWish::Link { url: host.secrets().mask(&url).into_owned() }).await;
                if agreed {
                    host.0.options.browser.open(&url);
                }
                agreed
            }
            RelayedRequest::SendMessage { text } => {
                let text = host.secrets().mask(readable(&text)?).into_owned();
                if text.trim().is_empty() {
                    return Err(HostError::MessageEmpty.into());
                }
                let agreed = self.agrees(ViewWish::Message { text: text.clone() }).await;
                if agreed {
                    host.send(Some(conversation.clone()), Some(text.into())).await?;
                }
                agreed
            }
        };
        Ok(json!({ "isError": !agreed }))
    }

    async fn agrees(&self, wish: ViewWish) -> bool {
        let _asking = self.line.asking.lock().await;
        matches!(self.front.put(wish, Value::Null).await, Ok(Answer::Allow { .. }))
    }
}

fn readable(text: &str) -> Result<&str> {
    let fits = text.len() <= (MAX_SHOWN_KIB as usize) << 10;
    Ok(fits.then_some(text).ok_or(AppError::ViewRequestTooLarge { limit_kib: MAX_SHOWN_KIB })?)
}

/// Marks each question as the view's, so that none is taken for the model's.
pub(super) struct ViewFront {
    pub host: Host,
    pub conversation: ConversationId,
    pub server: String,
    /// The tool whose view it is.
    pub tool: String,
}

impl ViewFront {
    fn put(&self, wish: ViewWish, real_arguments: Value) -> oneshot::Receiver<Answer> {
        let ask = Ask::View { server: self.server.clone(), tool: self.tool.clone(), wish };
        self.host.ask(self.conversation.clone(), ask, real_arguments)
    }
}

impl Front for ViewFront {
    fn emit(&self, event: Event) {
        self.host.emit(&event);
    }

    fn ask(&self, ask: Ask, real_arguments: Value) -> oneshot::Receiver<Answer> {
        match ask {
            Ask::Call(card) => self.put(ViewWish::Call { card }, real_arguments),
            other => self.host.ask(self.conversation.clone(), other, real_arguments),
        }
    }

    /// Changes are undone by the turn, and a view's calls belong to none.
    fn before_change(&self, _: &str, _: &CancellationToken) -> BoxFuture<'static, ()> {
        Box::pin(async {})
    }
}
