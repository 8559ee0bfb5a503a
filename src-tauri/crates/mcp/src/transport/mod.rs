//! The three ways to reach a server, each as an rmcp transport.

mod backlog;
mod events;
mod http;
mod pace;
pub(crate) mod program;
mod remote;
mod salvage;
mod sse;
mod stdio;
mod wire;

use std::sync::Arc;

use berth_protocol::ServerError;
use futures::future::BoxFuture;
use rmcp::RoleClient;
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::DynamicTransportError;
use rmcp::transport::streamable_http_client::StreamableHttpError;
use tokio::sync::mpsc;

pub(crate) use self::http::open_http;
pub(crate) use backlog::Backlog;
pub(crate) use remote::{Remote, SharedClient};
pub(crate) use sse::open_sse;
pub(crate) use stdio::{Process, Spawner};
pub(crate) use wire::{Wire, raw_request, raw_result, rejection};

const MESSAGE_MEBIBYTES: u32 = 32;
const MESSAGE_BYTES: usize = (MESSAGE_MEBIBYTES as usize) << 20;
/// Messages read ahead of rmcp. Past this a talkative server has to wait.
const INCOMING_MESSAGES: usize = 32;

type Sender = Box<dyn Fn(String) -> BoxFuture<'static, Result<(), ServerError>> + Send>;

/// A transport with one way out and one stream back: stdio, or HTTP+SSE.
pub(crate) struct Duplex {
    wire: Arc<Wire>,
    send: Sender,
    incoming: mpsc::Receiver<ServerJsonRpcMessage>,
}

impl rmcp::transport::Transport<RoleClient> for Duplex {
    type Error = ServerError;

    fn send(
        &mut self,
        message: ClientJsonRpcMessage,
    ) -> impl Future<Output = Result<(), ServerError>> + Send + 'static {
        (self.send)(self.wire.encode(&message))
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        tokio::select! {
            biased;
            message = self.incoming.recv() => message,
            () = self.wire.lost.cancelled() => None,
        }
    }

    async fn close(&mut self) -> Result<(), ServerError> {
        self.incoming.close();
        Ok(())
    }
}

/// Gets our own error back out of rmcp's wrapping.
pub(crate) fn cause(error: &DynamicTransportError) -> ServerError {
    match (error.error.downcast_ref::<ServerError>(), error.error.downcast_ref()) {
        (Some(ours), _) | (_, Some(StreamableHttpError::<ServerError>::Client(ours))) => ours.clone(),
        (_, Some(StreamableHttpError::SessionExpired)) => {
            ServerError::ServerHttpStatus { status: 404, detail: String::new() }
        }
        _ => ServerError::ServerConnectionLost,
    }
}
