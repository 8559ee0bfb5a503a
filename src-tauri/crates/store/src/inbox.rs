//! Messages that have been accepted, and that their turn has yet to take up.
//!
//! One sent during a long call may wait for minutes. If its process dies, whoever next claims the conversation
//! moves it to the end of that.

use berth_protocol::{ItemBody, ItemId};
use rusqlite::{Connection, OptionalExtension, params};

use crate::items::insert;
use crate::{Attempt, NewItem, Result, Store};

/// Names a message in the inbox.
#[derive(Clone, Copy)]
pub struct Receipt(i64);

impl Store {
    /// This process holds the claim.
    pub fn accept(&self, conversation: &str, now_ms: u64, body: &ItemBody, message: &str) -> Result<Receipt> {
        self.with(|connection| {
            let values = params![conversation, now_ms.cast_signed(), serde_json::to_string(body)?, message];
            let insert = "INSERT INTO inbox (conversation, at_ms, body, message) VALUES (?, ?, ?, ?)";
            Ok(Receipt(connection.prepare_cached(insert)?.insert(values)?))
        })
    }

    /// As [`Self::append`], for the items that take the place of a message in the inbox.
    pub fn append_accepted(
        &self,
        receipt: Receipt,
        conversation: &str,
        turn: &str,
        now_ms: u64,
        items: &[NewItem],
    ) -> Result<Vec<ItemId>> {
        self.with(|connection| {
            let transaction = connection.transaction()?;
            transaction.prepare_cached("DELETE FROM inbox WHERE id = ?")?.execute([receipt.0])?;
            let ids = insert(&transaction, conversation, turn, now_ms, items)?;
            transaction.commit()?;
            Ok(ids)
        })
    }

    pub fn has_inbox(&self, conversation: &str) -> Result<bool> {
        self.with(|connection| is_waiting(connection, conversation))
    }
}

fn is_waiting(connection: &Connection, conversation: &str) -> Attempt<bool> {
    Ok(connection.prepare_cached("SELECT 1 FROM inbox WHERE conversation = ?")?.exists([conversation])?)
}

/// The messages join the last turn if that has no end, and are otherwise a turn of their own.
pub(crate) fn take_over(connection: &Connection, conversation: &str) -> Attempt<()> {
    if !is_waiting(connection, conversation)? {
        return Ok(());
    }
    let last = "SELECT iif(body ->> 'type' = 'end', NULL, turn) FROM items
                WHERE conversation = ? AND aside_after IS NULL AND body IS NOT NULL ORDER BY id DESC";
    let open: Option<Option<String>> =
        connection.query_row(last, [conversation], |row| row.get(0)).optional()?;
    let turn = open.flatten().unwrap_or_else(|| uuid::Uuid::now_v7().simple().to_string());
    connection.execute(
        "INSERT INTO items (conversation, turn, at_ms, body, message)
         SELECT conversation, ?, at_ms, body, message FROM inbox WHERE conversation = ? ORDER BY id",
        [turn.as_str(), conversation],
    )?;
    connection.execute("DELETE FROM inbox WHERE conversation = ?", [conversation])?;
    Ok(())
}
