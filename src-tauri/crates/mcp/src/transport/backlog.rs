//! rmcp answers every request of a server, and holds each answer until it is taken. This bounds how many.

use std::sync::Arc;

use berth_protocol::LogSource;
use rmcp::RoleClient;
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use tokio::sync::Semaphore;

use super::Wire;

const MAX_WAITING_REPLIES: usize = 64;

pub(crate) struct Backlog<T> {
    transport: T,
    wire: Arc<Wire>,
    places: Arc<Semaphore>,
}

impl<T> Backlog<T> {
    pub fn new(transport: T, wire: &Arc<Wire>) -> Self {
        Self { transport, wire: wire.clone(), places: Arc::new(Semaphore::new(MAX_WAITING_REPLIES)) }
    }
}

impl<T: Transport<RoleClient>> Transport<RoleClient> for Backlog<T> {
    type Error = T::Error;

    fn send(
        &mut self,
        message: ClientJsonRpcMessage,
    ) -> impl Future<Output = Result<(), T::Error>> + Send + 'static {
        let is_reply = matches!(message, ClientJsonRpcMessage::Response(_) | ClientJsonRpcMessage::Error(_));
        let place = is_reply.then(|| self.places.clone().try_acquire_owned()).transpose();
        let sending = place.ok().map(|place| (place, self.transport.send(message)));
        if sending.is_none() {
            self.wire.log.write(LogSource::Host, "Dropped a reply: the server asks faster than it reads");
        }
        async move {
            match sending {
                Some((_place, sent)) => sent.await,
                None => Ok(()),
            }
        }
    }

    fn receive(&mut self) -> impl Future<Output = Option<ServerJsonRpcMessage>> + Send {
        self.transport.receive()
    }

    fn close(&mut self) -> impl Future<Output = Result<(), T::Error>> + Send {
        self.transport.close()
    }
}
