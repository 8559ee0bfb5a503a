//! A damaged database is kept under another name, and a new one takes its place.
//!
//! Checking every page would slow each launch. So damage that shows later leaves a mark, and the next process
//! to find the mark does the check. Each process holds a shared lock while it has the database open, and the
//! files are moved only under the exclusive one: a process that had them open would go on writing to them.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use berth_protocol::AgentError;
use rusqlite::Connection;

use crate::open::connect;
use crate::{Attempt, Fault, Result, Store};

/// In the new database, until a window has told the user.
const KEPT_AS: &str = "damaged_history_kept_as";
const LOCK_ATTEMPTS: u32 = 50;
const LOCK_PAUSE: Duration = Duration::from_millis(20);

pub struct Opened {
    pub connection: Connection,
    pub in_use: File,
    pub kept_as: Option<String>,
}

pub fn open(path: &Path) -> Attempt<Opened> {
    let in_use = File::create(path.with_extension("in-use.lock"))?;
    in_use.lock_shared()?;
    match connect_to_whole(path) {
        Ok(connection) if !mark(path).exists() => return Ok(Opened { connection, in_use, kept_as: None }),
        Err(fault) if !fault.is_damage() => return Err(fault),
        _ => {}
    }
    in_use.unlock()?;
    let mut kept_as = None;
    if lock_alone(&in_use)? {
        kept_as = replace_if_damaged(path)?;
        in_use.unlock()?;
    }
    in_use.lock_shared()?;
    Ok(Opened { connection: connect_to_whole(path)?, in_use, kept_as })
}

/// Has the next launch check the database.
pub fn leave_mark(path: &Path) {
    // The caller is reporting the damage, which matters more than this failure.
    File::create(mark(path)).ok();
}

impl Store {
    /// Says so if opening this store set a damaged database aside.
    pub fn just_set_aside(&self) -> Option<AgentError> {
        self.0.kept_as.clone().map(|path| AgentError::HistorySetAside { path })
    }

    /// Says so once, whichever process did it.
    pub fn take_set_aside(&self) -> Result<Option<AgentError>> {
        let Some(path) = self.get_state(KEPT_AS)? else { return Ok(None) };
        self.set_state(KEPT_AS, None)?;
        Ok(Some(AgentError::HistorySetAside { path }))
    }
}

/// SQLite would delete a log whose database is missing or empty, and the log may hold all of the history.
fn connect_to_whole(path: &Path) -> Attempt<Connection> {
    if size(&beside(path, "-wal"))? > 0 && size(path)? == 0 {
        return Err(Fault::Damage("the file is empty or missing, but its log is not".into()));
    }
    connect(path)
}

/// Others that are starting hold the lock for a moment. One that holds it for longer is using the database.
fn lock_alone(in_use: &File) -> io::Result<bool> {
    for _ in 0..LOCK_ATTEMPTS {
        match in_use.try_lock() {
            Ok(()) => return Ok(true),
            Err(TryLockError::WouldBlock) => std::thread::sleep(LOCK_PAUSE),
            Err(TryLockError::Error(error)) => return Err(error),
        }
    }
    Ok(false)
}

fn replace_if_damaged(path: &Path) -> Attempt<Option<String>> {
    let mut rules = Vec::new();
    let checked = connect_to_whole(path).and_then(|connection| {
        // Losing a deny rule would let calls through, so those that can still be read are carried over.
        rules = lasting_rules(&connection).unwrap_or_default();
        let verdict: String = connection.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))?;
        if verdict == "ok" { Ok(()) } else { Err(Fault::Damage(verdict)) }
    });
    let kept_as = match checked {
        Ok(()) => None,
        Err(fault) if fault.is_damage() => Some(replace(path, &rules)?),
        Err(fault) => return Err(fault),
    };
    unless_missing(fs::remove_file(mark(path)))?;
    Ok(kept_as)
}

/// The project and the text of each rule that is not for one conversation.
fn lasting_rules(connection: &Connection) -> rusqlite::Result<Vec<(Option<String>, String)>> {
    let mut query = connection.prepare("SELECT project, rule FROM rules WHERE conversation IS NULL")?;
    query.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?.collect()
}

fn replace(path: &Path, rules: &[(Option<String>, String)]) -> Attempt<String> {
    let now_ms = UNIX_EPOCH.elapsed().unwrap_or_default().as_millis();
    let kept = path.with_extension(format!("damaged-{now_ms}.db"));
    // The database goes last, so that a crash in between leaves the rest to be done at the next launch.
    for ending in ["-wal", "-shm", ""] {
        unless_missing(fs::rename(beside(path, ending), beside(&kept, ending)))?;
    }
    let (connection, kept) = (connect(path)?, kept.display().to_string());
    for (project, rule) in rules {
        connection.execute("INSERT INTO rules (project, rule) VALUES (?, ?)", (project, rule))?;
    }
    connection.execute("INSERT INTO state VALUES (?, ?)", [KEPT_AS, &kept])?;
    Ok(kept)
}

fn mark(path: &Path) -> PathBuf {
    path.with_extension("needs-check")
}

fn beside(path: &Path, ending: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(ending);
    name.into()
}

fn size(path: &Path) -> io::Result<u64> {
    unless_missing(fs::metadata(path).map(|file| file.len()))
}

fn unless_missing<T: Default>(result: io::Result<T>) -> io::Result<T> {
    result.or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(T::default()) } else { Err(error) })
}
