//! Full-text search over the masked text of messages.
//!
//! Storing an item does not index it, so a turn pays nothing for search. The index follows behind, and a
//! search first lets it catch up.

mod query;
#[cfg(test)]
mod tests;
mod tokens;

use berth_protocol::{ItemId, SearchHit};
use rusqlite::{Connection, TransactionBehavior, params};

pub use self::query::Query;
use self::query::Reach;
use crate::conversations::{SUMMARY, summary};
use crate::{Attempt, Result, Scope, Store};

/// Others wait for the database while a batch is indexed.
const BATCH_ITEMS: u32 = 1000;
const BATCH_BYTES: usize = 256 << 10;

impl Store {
    /// Indexes some of the items that wait, and tells whether there were any.
    pub fn index_more(&self) -> Result<bool> {
        self.with(|connection| {
            let behind = "SELECT 1 FROM items WHERE id > (SELECT item FROM indexed_to)";
            if !connection.prepare_cached(behind)?.exists([])? {
                return Ok(false);
            }
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            index_batch(&transaction)?;
            transaction.commit()?;
            Ok(true)
        })
    }

    /// Titles first, and then messages, each newest first. Nothing is found by text that `mask` hides.
    pub fn search(
        &self,
        query: &Query,
        scope: Scope,
        limit: usize,
        mask: impl Fn(&str) -> String,
    ) -> Result<Vec<SearchHit>> {
        while self.index_more()? {}
        let titled = self.list(scope)?.into_iter().filter_map(|conversation| {
            let excerpt = query.excerpt(&mask(&conversation.title))?;
            Some(SearchHit { at_ms: conversation.updated_ms, conversation, item: None, excerpt })
        });
        // Titles leave room for messages.
        let mut hits: Vec<_> = titled.take(limit.div_ceil(4)).collect();

        // FTS5 reads whole words only as far as they are needed, but all of a prefix's matches at once.
        let mut expressions =
            [Reach::WholeWords, Reach::Prefixes].map(|reach| query.expression(reach)).to_vec();
        expressions.dedup();
        for words in expressions.into_iter().flatten() {
            let expression = match scope {
                Scope::Everywhere => format!("words : ({words})"),
                Scope::Project(project) => format!("words : ({words}) AND place : {}", place(project)),
            };
            self.with(|connection| {
                let mut select = connection.prepare_cached(&format!(
                    "SELECT {SUMMARY}, items.id, at_ms, body ->> 'text' FROM search
                     CROSS JOIN items ON items.id = search.rowid
                     CROSS JOIN conversations ON conversations.id = items.conversation
                     WHERE search MATCH ? AND deleted_ms IS NULL ORDER BY search.rowid DESC"
                ))?;
                let mut rows = select.query([expression])?;
                while hits.len() < limit
                    && let Some(row) = rows.next()?
                {
                    let item = Some(row.get(5)?);
                    if hits.iter().all(|hit| hit.item != item)
                        && let Some(excerpt) = query.excerpt(&mask(&row.get::<_, String>(7)?))
                    {
                        let at_ms = row.get::<_, i64>(6)?.cast_unsigned();
                        hits.push(SearchHit { conversation: summary(row)?, item, at_ms, excerpt });
                    }
                }
                Ok(())
            })?;
        }
        for hit in &mut hits {
            hit.conversation.title = mask(&hit.conversation.title);
        }
        Ok(hits)
    }
}

fn index_batch(connection: &Connection) -> Attempt<()> {
    let mut waiting = connection.prepare_cached(
        "SELECT items.id, project,
           CASE WHEN NOT json_valid(body) THEN NULL
                WHEN body ->> 'type' IN ('user', 'assistant') THEN body ->> 'text' END
         FROM items CROSS JOIN conversations ON conversations.id = items.conversation
         WHERE items.id > (SELECT item FROM indexed_to) ORDER BY items.id LIMIT ?",
    )?;
    let mut insert =
        connection.prepare_cached("INSERT INTO search (rowid, words, place) VALUES (?, ?, ?)")?;
    let mut rows = waiting.query([BATCH_ITEMS])?;
    let (mut last, mut bytes) = (None::<ItemId>, 0);
    while bytes < BATCH_BYTES
        && let Some(row) = rows.next()?
    {
        last = Some(row.get(0)?);
        if let Some(text) = row.get::<_, Option<String>>(2)?.filter(|text| !text.is_empty()) {
            let project: Option<String> = row.get(1)?;
            insert.execute(params![last, tokens::spaced(&text), place(project.as_deref())])?;
            bytes += text.len();
        }
    }
    drop(rows);
    connection.execute("UPDATE indexed_to SET item = coalesce(?, (SELECT max(id) FROM items), 0)", [last])?;
    Ok(())
}

/// A project as one token. With it the index skips the other projects, however many matches they have.
fn place(project: Option<&str>) -> String {
    let letters = project.unwrap_or_default().bytes().flat_map(|byte| [byte >> 4, byte & 15]);
    std::iter::once('z').chain(letters.map(|half| char::from(b'a' + half))).collect()
}

/// To be called while the conversation still has its items.
pub(crate) fn forget(connection: &Connection, conversation: &str) -> Attempt<()> {
    let delete = "DELETE FROM search WHERE rowid IN (SELECT id FROM items WHERE conversation = ?)";
    Ok(connection.execute(delete, [conversation]).map(drop)?)
}

/// The ids of erased items may be given out again, and their words stay in the index until it is rewritten.
pub(crate) fn settle_after_erasing(connection: &Connection) -> Attempt<()> {
    Ok(connection.execute_batch(
        "UPDATE indexed_to SET item = min(item, coalesce((SELECT max(id) FROM items), 0));
         INSERT INTO search (search) VALUES ('optimize');",
    )?)
}
