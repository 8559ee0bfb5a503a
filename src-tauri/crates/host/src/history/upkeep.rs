//! What the window does for history in the background: it notices the `berth` command's conversations, erases
//! deleted ones, and keeps the search index up to date between turns.

use std::time::Duration;

use berth_platform::now_ms;

use crate::{Host, Result, blocking};

/// Asking SQLite takes microseconds. Watching its files would wake on each of our own writes.
const INTERVAL: Duration = Duration::from_secs(1);
const UNDO_MS: u64 = 60_000;
/// An item is stamped before it is stored, and its writer may then wait this long for the database.
const LONGEST_WRITE_MS: u64 = 10_000;

struct LastLook {
    outside_writes: Option<i64>,
    at_ms: u64,
}

impl Host {
    /// Runs until the host shuts down.
    pub(crate) fn start_history_upkeep(&self) {
        let host = self.clone();
        let mut last = LastLook { outside_writes: self.0.store.outside_writes().ok(), at_ms: now_ms() };
        tokio::spawn(async move {
            loop {
                tokio::time::sleep(INTERVAL).await;
                if host.0.tasks.is_closed() {
                    return;
                }
                let outcomes =
                    [host.notice_other_writers(&mut last), host.index().await, host.erase_overdue().await];
                for problem in outcomes.into_iter().filter_map(Result::err) {
                    tracing::warn!("history upkeep: {problem}");
                }
            }
        });
    }

    /// Undo ends with the window that offered it.
    pub(crate) fn erase_all_deleted(&self) -> Result {
        if self.headless().is_none()
            && let deleted = self.0.store.deleted_by(now_ms())?
            && !deleted.is_empty()
        {
            self.erase_now(&deleted)?;
        }
        Ok(())
    }

    fn notice_other_writers(&self, last: &mut LastLook) -> Result {
        let look = LastLook { outside_writes: Some(self.0.store.outside_writes()?), at_ms: now_ms() };
        let earlier = std::mem::replace(last, look);
        if earlier.outside_writes == last.outside_writes {
            return Ok(());
        }
        let mut state = self.0.state.lock();
        if let Some(shown) = state.shown_conversation.as_ref().filter(|id| !state.turns.contains_key(*id))
            && self.0.store.get(shown)?.updated_ms + LONGEST_WRITE_MS >= earlier.at_ms
        {
            self.publish_snapshot(&mut state);
            return Ok(());
        }
        drop(state);
        self.publish_conversations()
    }

    async fn index(&self) -> Result {
        let host = self.clone();
        blocking(move || {
            let is_idle = || host.0.state.lock().turns.is_empty() && !host.0.tasks.is_closed();
            while is_idle() && host.0.store.index_more()? {}
            Ok(())
        })
        .await
    }

    async fn erase_overdue(&self) -> Result {
        self.erase(self.0.store.deleted_by(now_ms().saturating_sub(UNDO_MS))?).await
    }
}
