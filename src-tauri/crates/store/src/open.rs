//! Opens the database, and writes nothing to it until it is known to be of a version that we understand.

use std::fs::File;
use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use berth_protocol::AgentError;
use rusqlite::Connection;
use rusqlite::config::DbConfig;
use rusqlite_migration::{M, Migrations};
use tempfile::NamedTempFile;

use crate::Attempt;

/// Append to this list. Never edit a step that has been released.
const STEPS: &[M] = &[M::up(include_str!("schema.sql"))];

pub fn connect(path: &Path) -> Attempt<Connection> {
    if !path.try_exists()? {
        create_private(path)?;
    }
    let mut connection = Connection::open(path)?;
    connection.busy_timeout(Duration::from_secs(10))?;
    // A checkpoint waits for the disk. Left to run when the log is full, it costs a short run nothing.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;

    let version: i64 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    let latest = STEPS.len() as i64;
    if version > latest {
        return Err(AgentError::HistoryTooNew { path: path.display().to_string() }.into());
    }
    connection.execute_batch(
        "PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA journal_size_limit = 8388608;
         PRAGMA secure_delete = ON;",
    )?;
    if version < latest {
        // The busy timeout covers neither the switch to WAL nor two processes that both find a step undone.
        let lock = File::create(path.with_extension("lock"))?;
        lock.lock()?;
        connection.pragma_update(None, "journal_mode", "WAL")?;
        Migrations::from_slice(STEPS).to_latest(&mut connection)?;
    }
    Ok(connection)
}

/// A temporary file is readable by its owner alone, and SQLite gives its side files the same mode.
fn create_private(path: &Path) -> std::io::Result<()> {
    let file = NamedTempFile::new_in(path.with_file_name("."))?.into_temp_path();
    match file.persist_noclobber(path) {
        Err(failure) if failure.error.kind() != ErrorKind::AlreadyExists => Err(failure.error),
        _ => Ok(()),
    }
}
