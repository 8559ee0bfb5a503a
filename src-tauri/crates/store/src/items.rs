//! The items of a conversation. One row holds both what the user sees and what the model is sent,
//! so a crash cannot leave one without the other. Lists hold the current branch only.

use berth_protocol::{CallDetail, Item, ItemBody, ItemId, Page};
use rusqlite::{Connection, OptionalExtension, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Attempt, Result, Store};

/// The parts of a row that a call's progress may change.
#[derive(Default)]
pub struct Entry<'a> {
    /// Absent for a message that only the model sees.
    pub body: Option<&'a ItemBody>,
    pub message: Option<String>,
    pub detail: Option<&'a CallDetail>,
}

#[derive(Default)]
pub struct NewItem<'a> {
    pub entry: Entry<'a>,
    /// Makes it a summary, whose message stands for the messages up to that item.
    pub covers_to: Option<ItemId>,
}

pub struct StoredMessage<M> {
    /// For a summary, the last item that it covers.
    pub item: ItemId,
    pub message: M,
}

fn json(value: Option<&impl Serialize>) -> serde_json::Result<Option<String>> {
    value.map(serde_json::to_string).transpose()
}

pub(crate) fn insert(
    connection: &Connection,
    conversation: &str,
    turn: &str,
    now_ms: u64,
    items: &[NewItem],
) -> Attempt<Vec<ItemId>> {
    let now_ms = now_ms.cast_signed();
    let mut insert = connection.prepare_cached(
        "INSERT INTO items (conversation, turn, at_ms, covers_to, body, message, detail)
         VALUES (?, ?, ?, ?, ?, ?, ?)",
    )?;
    let mut ids = Vec::with_capacity(items.len());
    for NewItem { entry, covers_to } in items {
        let (body, detail) = (json(entry.body)?, json(entry.detail)?);
        ids.push(insert.insert(params![
            conversation,
            turn,
            now_ms,
            covers_to,
            body,
            entry.message,
            detail
        ])?);
    }
    connection
        .prepare_cached("UPDATE conversations SET updated_ms = ? WHERE id = ?")?
        .execute(params![now_ms, conversation])?;
    Ok(ids)
}

impl Store {
    /// Stores all of the items or none, and gives their ids.
    pub fn append(
        &self,
        conversation: &str,
        turn: &str,
        now_ms: u64,
        items: &[NewItem],
    ) -> Result<Vec<ItemId>> {
        self.with(|connection| {
            let transaction = connection.transaction()?;
            let ids = insert(&transaction, conversation, turn, now_ms, items)?;
            transaction.commit()?;
            Ok(ids)
        })
    }

    /// Replaces the parts that are present, and keeps the others.
    pub fn update(&self, item: ItemId, entry: &Entry) -> Result<()> {
        self.with(|connection| {
            connection
                .prepare_cached(
                    "UPDATE items SET body = coalesce(?, body), message = coalesce(?, message),
                     detail = coalesce(?, detail) WHERE id = ?",
                )?
                .execute(params![json(entry.body)?, entry.message, json(entry.detail)?, item])?;
            Ok(())
        })
    }

    /// The last `limit` items that the user sees, or the last before a given one.
    pub fn page(&self, conversation: &str, before: Option<ItemId>, limit: usize) -> Result<Page> {
        self.with(|connection| {
            let mut query = connection.prepare_cached(
                "SELECT id, turn, at_ms, body FROM items
                 WHERE conversation = ? AND aside_after IS NULL AND id < ? AND body IS NOT NULL ORDER BY id DESC",
            )?;
            let mut rows = query.query(params![conversation, before.unwrap_or(ItemId::MAX)])?;
            let mut page = Page::default();
            while let Some(row) = rows.next()? {
                if page.items.len() == limit {
                    page.has_earlier = true;
                    break;
                }
                page.items.push(Item {
                    id: row.get(0)?,
                    turn: row.get(1)?,
                    at_ms: row.get::<_, i64>(2)?.cast_unsigned(),
                    body: serde_json::from_str(&row.get::<_, String>(3)?)?,
                });
            }
            page.items.reverse();
            Ok(page)
        })
    }

    /// The last messages that the user typed, as shown, newest first.
    pub fn user_texts(&self, conversation: &str, limit: u32) -> Result<Vec<String>> {
        self.with(|connection| {
            let mut query = connection.prepare_cached(
                "SELECT body ->> 'text' FROM items
                 WHERE conversation = ? AND aside_after IS NULL AND body ->> 'type' = 'user' ORDER BY id DESC LIMIT ?",
            )?;
            Ok(query
                .query_map(params![conversation, limit], |row| row.get(0))?
                .collect::<rusqlite::Result<_>>()?)
        })
    }

    pub fn body(&self, conversation: &str, item: ItemId) -> Result<Option<ItemBody>> {
        self.column("SELECT body FROM items WHERE conversation = ? AND id = ?", conversation, item)
    }

    pub fn detail(&self, conversation: &str, item: ItemId) -> Result<Option<CallDetail>> {
        self.column("SELECT detail FROM items WHERE conversation = ? AND id = ?", conversation, item)
    }

    pub fn message<M: DeserializeOwned>(&self, conversation: &str, item: ItemId) -> Result<Option<M>> {
        self.column("SELECT message FROM items WHERE conversation = ? AND id = ?", conversation, item)
    }

    /// What the model is to be sent: the latest summary, and the messages after those that it covers.
    pub fn history<M: DeserializeOwned>(&self, conversation: &str) -> Result<Vec<StoredMessage<M>>> {
        self.with(|connection| {
            let read = |query: &str, after: ItemId| -> Attempt<Vec<StoredMessage<M>>> {
                let mut query = connection.prepare_cached(query)?;
                let rows = query.query_and_then(params![conversation, after], |row| {
                    let message = serde_json::from_str(&row.get::<_, String>(1)?)?;
                    Ok(StoredMessage { item: row.get(0)?, message })
                })?;
                rows.collect()
            };
            let mut messages = read(
                "SELECT covers_to, message FROM items INDEXED BY summaries
                 WHERE conversation = ? AND covers_to IS NOT NULL AND aside_after IS NULL AND id > ?
                 ORDER BY id DESC LIMIT 1",
                0,
            )?;
            messages.extend(read(
                "SELECT id, message FROM items
                 WHERE conversation = ? AND aside_after IS NULL AND id > ? AND covers_to IS NULL
                 AND message IS NOT NULL ORDER BY id",
                messages.first().map_or(0, |summary| summary.item),
            )?);
            Ok(messages)
        })
    }

    fn column<T: DeserializeOwned>(
        &self,
        query: &str,
        conversation: &str,
        item: ItemId,
    ) -> Result<Option<T>> {
        self.with(|connection| {
            let text: Option<Option<String>> = connection
                .prepare_cached(query)?
                .query_row(params![conversation, item], |row| row.get(0))
                .optional()?;
            Ok(text.flatten().map(|text| serde_json::from_str(&text)).transpose()?)
        })
    }
}
