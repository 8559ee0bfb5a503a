//! Has the project's files recorded before the turn can change them.

use std::time::Duration;

use berth_protocol::ChangesError;

use crate::calls::Failure;
use crate::turn::Turn;

/// A shorter wait is not worth a word.
const UNANNOUNCED: Duration = Duration::from_millis(500);

impl Turn {
    /// Fails if the turn is halted meanwhile.
    pub(crate) async fn before_change(&self) -> Result<(), Failure> {
        let mut recorded = self.setup.front.before_change(&self.journal.trace_id, &self.halt);
        let waiting = async {
            if tokio::time::timeout(UNANNOUNCED, &mut recorded).await.is_err() {
                self.journal.show(|view| view.waiting = Some(ChangesError::UndoRecording.into()));
                recorded.await;
                self.journal.set_waiting(None);
            }
        };
        self.halt.run_until_cancelled(waiting).await;
        if self.halt.is_cancelled() { Err(Failure::not_started()) } else { Ok(()) }
    }
}
