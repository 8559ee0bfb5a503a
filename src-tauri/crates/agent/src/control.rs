//! The handle by which the host reaches into a running turn.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use crate::UserMessage;

/// Make a new one for each turn.
#[derive(Clone, Default)]
pub struct TurnControl(Arc<Shared>);

#[derive(Default)]
struct Shared {
    stop: CancellationToken,
    inbox: Mutex<Inbox>,
    arrival: Notify,
}

#[derive(Default)]
struct Inbox {
    messages: Vec<UserMessage>,
    closed: bool,
}

impl TurnControl {
    pub fn stop(&self) {
        self.0.stop.cancel();
    }

    /// Queues a message for the next step. False if the turn is ending: start a new one with it.
    /// `accept` runs only if it is queued, and before the turn can take it.
    pub fn join<E>(
        &self,
        message: &UserMessage,
        accept: impl FnOnce(&mut UserMessage) -> Result<(), E>,
    ) -> Result<bool, E> {
        let mut inbox = self.0.inbox.lock();
        if inbox.closed || self.0.stop.is_cancelled() {
            return Ok(false);
        }
        let mut message = message.clone();
        accept(&mut message)?;
        inbox.messages.push(message);
        self.0.arrival.notify_one();
        Ok(true)
    }

    pub(crate) fn stop_token(&self) -> &CancellationToken {
        &self.0.stop
    }

    pub(crate) async fn arrival(&self) {
        self.0.arrival.notified().await;
    }

    pub(crate) fn queued(&self) -> Vec<String> {
        self.0.inbox.lock().messages.iter().map(UserMessage::gist).collect()
    }

    pub(crate) fn take(&self) -> Vec<UserMessage> {
        std::mem::take(&mut self.0.inbox.lock().messages)
    }

    /// Checks and closes under one lock, so that a message cannot arrive between the two and go unanswered.
    pub(crate) fn close_if_empty(&self) -> bool {
        let mut inbox = self.0.inbox.lock();
        inbox.closed = inbox.messages.is_empty();
        inbox.closed
    }

    pub(crate) fn close(&self) {
        self.0.inbox.lock().closed = true;
    }
}
