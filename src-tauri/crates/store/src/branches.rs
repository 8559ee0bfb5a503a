//! A conversation is a tree, of which one branch is current.
//!
//! Only an item that has been set aside names the item that it follows. The current branch is simply the other
//! items in order, so appending and paging cost the same with branches as without.

use std::collections::{BTreeMap, HashSet};

use berth_protocol::ItemId;
use rusqlite::{Connection, params};

use crate::items::insert;
use crate::{Attempt, NewItem, Result, Store};

impl Store {
    /// Sets `replaced` and all after it aside, and appends the items in their place. `replaced` is current.
    pub fn append_instead(
        &self,
        conversation: &str,
        replaced: ItemId,
        turn: &str,
        now_ms: u64,
        items: &[NewItem],
    ) -> Result<Vec<ItemId>> {
        self.with(|connection| {
            let transaction = connection.transaction_with_behavior(rusqlite::TransactionBehavior::Immediate)?;
            let last_kept = transaction.query_row(
                "SELECT coalesce(max(id), 0) FROM items WHERE conversation = ? AND aside_after IS NULL AND id < ?",
                params![conversation, replaced],
                |row| row.get(0),
            )?;
            set_aside_after(&transaction, conversation, last_kept)?;
            let ids = insert(&transaction, conversation, turn, now_ms, items)?;
            transaction.commit()?;
            Ok(ids)
        })
    }

    /// Whether the item is in this conversation, on a branch that is not the current one.
    pub fn is_aside(&self, conversation: &str, item: ItemId) -> Result<bool> {
        self.with(|connection| {
            let query = "SELECT 1 FROM items WHERE conversation = ? AND id = ? AND aside_after IS NOT NULL";
            Ok(connection.prepare_cached(query)?.exists(params![conversation, item])?)
        })
    }

    /// Makes the newest branch that holds the item the current one. The caller holds the claim.
    pub fn show_branch(&self, conversation: &str, item: ItemId) -> Result<()> {
        self.with(|connection| {
            let transaction =
                connection.transaction_with_behavior(rusqlite::TransactionBehavior::Immediate)?;
            let follows = aside(&transaction, conversation)?;
            if !follows.contains_key(&item) {
                return Ok(());
            }
            // An item is always newer than the one that it follows.
            let (mut descendants, mut newest) = (HashSet::from([item]), item);
            for (&id, before) in follows.range(item..) {
                if descendants.contains(before) {
                    descendants.insert(id);
                    newest = id;
                }
            }
            let (mut branch, mut fork) = (Vec::new(), newest);
            while let Some(&before) = follows.get(&fork) {
                branch.push(fork);
                fork = before;
            }
            set_aside_after(&transaction, conversation, fork)?;
            for id in branch {
                transaction
                    .prepare_cached("UPDATE items SET aside_after = NULL WHERE id = ?")?
                    .execute([id])?;
            }
            Ok(transaction.commit()?)
        })
    }

    /// For each message on the current branch that has other versions: all of its versions, oldest first.
    pub fn forks(&self, conversation: &str) -> Result<Vec<Vec<ItemId>>> {
        self.with(|connection| {
            let follows = aside(connection, conversation)?;
            let mut forks: BTreeMap<ItemId, Vec<ItemId>> = BTreeMap::new();
            for (&id, &before) in follows.iter().filter(|(_, before)| !follows.contains_key(before)) {
                forks.entry(before).or_default().push(id);
            }
            let mut next = connection.prepare_cached(
                "SELECT min(id) FROM items WHERE conversation = ? AND aside_after IS NULL AND id > ?",
            )?;
            for (before, versions) in &mut forks {
                let current: Option<ItemId> =
                    next.query_row(params![conversation, before], |row| row.get(0))?;
                versions.extend(current);
                versions.sort_unstable();
            }
            Ok(forks.into_values().collect())
        })
    }
}

/// Each item that is set aside, with the one that it follows.
fn aside(connection: &Connection, conversation: &str) -> Attempt<BTreeMap<ItemId, ItemId>> {
    let mut query = connection
        .prepare_cached("SELECT id, aside_after FROM items WHERE conversation = ? AND aside_after >= 0")?;
    let rows = query.query_map([conversation], |row| Ok((row.get(0)?, row.get(1)?)))?;
    Ok(rows.collect::<rusqlite::Result<_>>()?)
}

fn set_aside_after(connection: &Connection, conversation: &str, last_kept: ItemId) -> Attempt<()> {
    let later: Vec<ItemId> = connection
        .prepare_cached(
            "SELECT id FROM items WHERE conversation = ? AND aside_after IS NULL AND id > ? ORDER BY id",
        )?
        .query_map(params![conversation, last_kept], |row| row.get(0))?
        .collect::<rusqlite::Result<_>>()?;
    let mut update = connection.prepare_cached("UPDATE items SET aside_after = ? WHERE id = ?")?;
    let mut before = last_kept;
    for id in later {
        update.execute([before, id])?;
        before = id;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Entry;

    /// Random edits, appends and switches, against a tree that is kept the plain way.
    #[test]
    fn every_branch_can_be_reached_and_reads_as_it_was_written() {
        let folder = tempfile::TempDir::new().unwrap();
        let store = Store::open(&folder.path().join("berth.db")).unwrap();
        let chat = store.create(None, "Chat", 1).unwrap().id;
        let new =
            || [NewItem { entry: Entry { message: Some("0".into()), ..Entry::default() }, covers_to: None }];
        let mut seed = 7_usize;
        let mut below = |limit: usize| {
            seed = (seed * 1_103_515_245 + 12_345) % (1 << 31);
            (seed >> 8) % limit
        };

        let mut path = store.append(&chat, "turn", 1, &new()).unwrap();
        let mut paths = vec![path.clone()];
        for _ in 0..300 {
            match below(4) {
                0 => {
                    let replaced = path.split_off(below(path.len()))[0];
                    path.extend(store.append_instead(&chat, replaced, "turn", 1, &new()).unwrap());
                    paths.push(path.clone());
                }
                1 => {
                    let item = *paths[below(paths.len())].last().unwrap();
                    assert_eq!(store.is_aside(&chat, item).unwrap(), !path.contains(&item));
                    store.show_branch(&chat, item).unwrap();
                    if !path.contains(&item) {
                        path.clone_from(paths.iter().rfind(|other| other.contains(&item)).unwrap());
                    }
                }
                _ => {
                    path.extend(store.append(&chat, "turn", 1, &new()).unwrap());
                    paths.push(path.clone());
                }
            }
            let sent: Vec<_> = store.history::<u8>(&chat).unwrap().iter().map(|stored| stored.item).collect();
            assert_eq!(sent, path);
            let versions_at = |depth: usize| {
                let rivals =
                    paths.iter().filter(|other| other.len() == depth + 1 && other[..depth] == path[..depth]);
                rivals.map(|other| other[depth]).collect::<Vec<_>>()
            };
            let forks: Vec<_> =
                (0..path.len()).map(versions_at).filter(|versions| versions.len() > 1).collect();
            assert_eq!(store.forks(&chat).unwrap(), forks);
        }
    }
}
