//! One folder's database: contents and listings by their hashes, and the records of turns and undos.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use berth_platform::files::{create_private_dir, lock, private_options};
use berth_protocol::{ChangeSetId, ChangesError};
use rusqlite::types::FromSql;
use rusqlite::{Connection, OptionalExtension, Params, ToSql, params};

use crate::Result;
use crate::record::Record;
use crate::snapshot::{Hash, Listing, Snapshot, hash};

pub const DATABASE: &str = "copies.db";
pub const LOCK: &str = "lock";

const SET_UP: &str = "
    PRAGMA synchronous = NORMAL;
    PRAGMA temp_store = MEMORY;
    PRAGMA secure_delete = FAST;
    BEGIN;
    CREATE TABLE IF NOT EXISTS objects (hash BLOB PRIMARY KEY, bytes BLOB NOT NULL);
    CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value);
    CREATE TABLE IF NOT EXISTS records (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        conversation TEXT NOT NULL,
        is_open INTEGER NOT NULL,
        body BLOB NOT NULL
    );";

/// While it lives, no other thread or process can open it.
pub struct Ledger {
    connection: Connection,
    pub place: PathBuf,
    _lock: File,
}

impl Ledger {
    pub fn open(place: &Path) -> Result<Self> {
        create_private_dir(place)?;
        let _lock = lock(&place.join(LOCK))?;
        // SQLite gives its journal the mode of this file.
        let is_new = private_options().open(place.join(DATABASE))?.metadata()?.len() == 0;
        let connection = Connection::open(place.join(DATABASE))?;
        if is_new {
            connection.execute_batch("PRAGMA auto_vacuum = FULL")?;
        }
        connection.execute_batch(SET_UP)?;
        Ok(Self { connection, place: place.to_owned(), _lock })
    }

    pub fn commit(&self) -> Result {
        Ok(self.connection.execute_batch("COMMIT; BEGIN")?)
    }

    pub fn put_as(&self, key: &Hash, bytes: &[u8]) -> Result {
        self.execute("INSERT OR IGNORE INTO objects VALUES (?, ?)", params![key, bytes])
    }

    /// A damaged copy must never replace a file.
    pub fn content(&self, key: &Hash) -> Result<Vec<u8>> {
        let bytes = self.object(key)?;
        if hash(&bytes) == *key { Ok(bytes) } else { Err(io::Error::other("a copy is damaged").into()) }
    }

    /// Stores the listings that differ from those of `earlier`, and makes this the snapshot that the next scan starts from.
    pub fn save_snapshot(&self, snapshot: &mut Snapshot, earlier: &Snapshot) -> Result<Hash> {
        let mut folders = Vec::new();
        for (path, listing) in &mut snapshot.0 {
            let same = earlier.0.get(path).filter(|earlier| earlier.entries == listing.entries);
            let key = match same.and_then(|same| same.stored) {
                Some(key) => key,
                None => self.put(&postcard::to_allocvec(&listing.entries)?)?,
            };
            listing.stored = Some(key);
            folders.push((path, key));
        }
        let key = self.put(&postcard::to_allocvec(&folders)?)?;
        self.set_fact("latest", key)?;
        Ok(key)
    }

    pub fn snapshot(&self, key: &Hash) -> Result<Snapshot> {
        let folders: Vec<(OsString, Hash)> = postcard::from_bytes(&self.object(key)?)?;
        let load = |(path, key)| {
            Ok((path, Listing { entries: postcard::from_bytes(&self.object(&key)?)?, stored: Some(key) }))
        };
        Ok(Snapshot(folders.into_iter().map(load).collect::<Result<BTreeMap<_, _>>>()?))
    }

    pub fn latest(&self) -> Result<Option<Hash>> {
        self.fact("latest")
    }

    pub fn add(&self, record: &mut Record) -> Result {
        self.execute("INSERT INTO records VALUES (NULL, ?, 0, x'')", [&record.conversation])?;
        record.id = self.connection.last_insert_rowid();
        self.update(record)
    }

    /// A record with nothing to tell is removed.
    pub fn update(&self, record: &Record) -> Result {
        if record.open.is_none() && record.gap.is_none() && record.changes.is_empty() {
            return self.remove(record.id);
        }
        let values = params![record.open.is_some(), postcard::to_allocvec(record)?, record.id];
        self.execute("UPDATE records SET is_open = ?, body = ? WHERE id = ?", values)
    }

    pub fn remove(&self, id: ChangeSetId) -> Result {
        self.execute("DELETE FROM records WHERE id = ?", [id])
    }

    pub fn record(&self, id: ChangeSetId) -> Result<Record> {
        Ok(self.select("SELECT body FROM records WHERE id = ?", [id])?.pop().ok_or(ChangesError::UndoGone)?)
    }

    /// Newest first.
    pub fn records(&self, conversation: Option<&str>) -> Result<Vec<Record>> {
        self.select(
            "SELECT body FROM records WHERE ?1 IS NULL OR conversation = ?1 ORDER BY id DESC",
            [conversation],
        )
    }

    pub fn open_records(&self) -> Result<Vec<Record>> {
        self.select("SELECT body FROM records WHERE is_open", [])
    }

    pub fn keep_newest_records(&self, count: usize) -> Result {
        let surplus = "DELETE FROM records WHERE NOT is_open
                       AND id NOT IN (SELECT id FROM records ORDER BY id DESC LIMIT ?)";
        self.execute(surplus, [count as i64])
    }

    pub fn keep_only_objects(&self, wanted: &HashSet<Hash>) -> Result {
        let mut keys = self.connection.prepare("SELECT hash FROM objects")?;
        let keys = keys.query_map([], |row| row.get(0))?.collect::<Result<Vec<Hash>, _>>()?;
        let mut unwanted = keys.iter().filter(|key| !wanted.contains(*key));
        unwanted.try_for_each(|key| self.execute("DELETE FROM objects WHERE hash = ?", [key]))
    }

    pub fn object_bytes(&self, key: &Hash) -> Result<u64> {
        self.number("SELECT length(bytes) FROM objects WHERE hash = ?", [key])
    }

    pub fn bytes_in_use(&self) -> Result<u64> {
        let pages = self.number("PRAGMA page_count", [])? - self.number("PRAGMA freelist_count", [])?;
        Ok(pages * self.number("PRAGMA page_size", [])?)
    }

    pub fn fact<T: FromSql>(&self, name: &str) -> Result<Option<T>> {
        let value =
            self.connection.query_row("SELECT value FROM facts WHERE name = ?", [name], |row| row.get(0));
        Ok(value.optional()?)
    }

    pub fn set_fact(&self, name: &str, value: impl ToSql) -> Result {
        self.execute("REPLACE INTO facts VALUES (?, ?)", params![name, value])
    }

    /// The latest snapshot is among them, so the next scan copies the folder afresh.
    pub fn forget_facts(&self) -> Result {
        self.execute("DELETE FROM facts", [])
    }

    fn put(&self, bytes: &[u8]) -> Result<Hash> {
        let key = hash(bytes);
        self.put_as(&key, bytes)?;
        Ok(key)
    }

    fn object(&self, key: &Hash) -> Result<Vec<u8>> {
        let mut select = self.connection.prepare_cached("SELECT bytes FROM objects WHERE hash = ?")?;
        Ok(select.query_row([key], |row| row.get(0))?)
    }

    fn number(&self, query: &str, values: impl Params) -> Result<u64> {
        Ok(self.connection.prepare_cached(query)?.query_row(values, |row| row.get::<_, i64>(0))? as u64)
    }

    fn select(&self, query: &str, values: impl Params) -> Result<Vec<Record>> {
        let mut select = self.connection.prepare(query)?;
        let bodies = select.query_map(values, |row| row.get::<_, Vec<u8>>(0))?;
        bodies.map(|body| Ok(postcard::from_bytes(&body?)?)).collect()
    }

    fn execute(&self, statement: &str, values: impl Params) -> Result {
        self.connection.prepare_cached(statement)?.execute(values)?;
        Ok(())
    }
}
