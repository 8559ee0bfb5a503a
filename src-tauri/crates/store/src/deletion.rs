//! Deleting takes two steps, so that it can be undone: a conversation is hidden, and later erased.

use std::fs;
use std::io::ErrorKind;

use rusqlite::{TransactionBehavior, params};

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

    /// Removes all trace of those of these conversations that are deleted.
    pub fn erase(&self, ids: &[String]) -> Result<()> {
        let results = self.folder("results");
        self.with(|connection| {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            for id in ids {
                let deleted = "SELECT 1 FROM conversations WHERE id = ? AND deleted_ms IS NOT NULL";
                if !transaction.prepare_cached(deleted)?.exists([id])? {
                    continue;
                }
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
            Ok(connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(()))?)
        })
    }
}
