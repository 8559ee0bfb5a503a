//! Calls that are running as tasks at their servers, kept so that a later run can pick them up.

use berth_protocol::{ConversationId, ItemId};
use rusqlite::params;

use crate::{Result, Store};

pub struct OpenTask {
    pub conversation: ConversationId,
    pub item: ItemId,
    /// Of the server that the id belongs to.
    pub fingerprint: String,
    pub id: String,
}

impl Store {
    pub fn keep_task(&self, item: ItemId, fingerprint: &str, id: &str) -> Result<()> {
        self.with(|connection| {
            let query = "INSERT OR REPLACE INTO tasks VALUES (?, ?, ?)";
            Ok(connection.execute(query, params![item, fingerprint, id]).map(drop)?)
        })
    }

    pub fn forget_task(&self, item: ItemId) -> Result<()> {
        self.with(|connection| {
            Ok(connection.execute("DELETE FROM tasks WHERE item = ?", [item]).map(drop)?)
        })
    }

    /// Those on the current branch of every conversation that is not deleted, oldest first. There are seldom any.
    pub fn open_tasks(&self) -> Result<Vec<OpenTask>> {
        self.with(|connection| {
            let mut query = connection.prepare_cached(
                "SELECT conversation, item, fingerprint, task FROM tasks CROSS JOIN items ON items.id = item
                 CROSS JOIN conversations ON conversations.id = conversation
                 WHERE aside_after IS NULL AND deleted_ms IS NULL ORDER BY item",
            )?;
            let tasks = query.query_map([], |row| {
                Ok(OpenTask {
                    conversation: row.get(0)?,
                    item: row.get(1)?,
                    fingerprint: row.get(2)?,
                    id: row.get(3)?,
                })
            })?;
            Ok(tasks.collect::<rusqlite::Result<_>>()?)
        })
    }
}
