//! Deleting takes two steps, so that it can be undone: a conversation is hidden, and later erased.

use std::fs;
use std::io::ErrorKind;

use berth_protocol::ConversationSummary;
use rusqlite::{OptionalExtension, TransactionBehavior, params};

use crate::conversations::{SUMMARY, summary};
use crate::{Result, Store, search};

impl Store {
    /// Fails with `ConversationBusy` while a turn runs in it, in any process.
    pub fn delete(&self, id: &str, now_ms: u64) -> Result<()> {
        let _claim = self.claim(id)?;
        let update = "UPDATE conversations SET deleted_ms = ? WHERE id = ?";
        self.change(id, update, params![now_ms.cast_signed(), id])
    }

    pub fn restore(&self, id: &str) -> Result<()> {
        self.change(id, "UPDATE conversations SET deleted_ms = NULL WHERE id = ?", [id])
    }

    /// The conversations that were deleted at or before this time, and are not yet erased.
    pub fn deleted_by(&self, time_ms: u64) -> Result<Vec<String>> {
        self.with(|connection| {
            let mut query =
                connection.prepare_cached("SELECT id FROM conversations WHERE deleted_ms <= ?")?;
            Ok(query
                .query_map([time_ms.cast_signed()], |row| row.get(0))?
                .collect::<rusqlite::Result<_>>()?)
        })
    }

    /// Removes all trace of those of these conversations that are deleted, and says which they were.
    pub fn erase(&self, ids: &[String]) -> Result<Vec<ConversationSummary>> {
        let results = self.folder("results");
        self.with(|connection| {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let deleted =
                format!("SELECT {SUMMARY} FROM conversations WHERE id = ? AND deleted_ms IS NOT NULL");
            let mut erased = Vec::new();
            for id in ids {
                let Some(found) = transaction.query_row(&deleted, [id], summary).optional()? else {
                    continue;
                };
                erased.push(found);
                // Files go first: the row is what has them tried again after a failure.
                match fs::remove_dir_all(results.join(id)) {
                    Err(error) if error.kind() != ErrorKind::NotFound => return Err(error.into()),
                    _ => {}
                }
                search::forget(&transaction, id)?;
                transaction.execute("DELETE FROM conversations WHERE id = ?", [id])?;
            }
            search::settle_after_erasing(&transaction)?;
            transaction.commit()?;
            // The log still holds the pages as they were.
            connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(()))?;
            Ok(erased)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::NewItem;

    #[test]
    fn a_deleted_conversation_has_no_task_to_pick_up_and_erasing_names_its_project() {
        let folder = tempfile::TempDir::new().unwrap();
        let store = Store::open(&folder.path().join("berth.db")).unwrap();
        let [gone, kept] =
            ["/shop", "/blog"].map(|project| store.create(Some(project), "Chat", 1).unwrap().id);
        for chat in [&gone, &kept] {
            let item = store.append(chat, "turn", 1, &[NewItem::default()]).unwrap()[0];
            store.keep_task(item, "server", "task").unwrap();
        }
        store.delete(&gone, 2).unwrap();
        let waiting: Vec<_> = store.open_tasks().unwrap().into_iter().map(|task| task.conversation).collect();
        assert_eq!(waiting, [kept.as_str()]);
        let erased = store.erase(&[gone, kept]).unwrap();
        assert_eq!(erased.iter().map(|one| one.project.as_deref()).collect::<Vec<_>>(), [Some("/shop")]);
    }
}
