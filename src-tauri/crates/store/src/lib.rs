//! Conversations, rules and a little state, in one SQLite file that several processes share.
//!
//! Calls are synchronous and short. What a call has written survives the death of the process.
//! The store knows nothing of models: their messages are text to it.

mod branches;
mod claim;
mod conversations;
mod damage;
mod deletion;
mod inbox;
mod items;
mod open;
mod results;
mod rules;
mod search;
mod state;
mod tasks;
#[cfg(test)]
mod tests;
mod unsent;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use berth_protocol::AgentError;
use parking_lot::Mutex;
use rusqlite::{Connection, ErrorCode};

pub use claim::Claim;
pub use conversations::Scope;
pub use inbox::Receipt;
pub use items::{Entry, NewItem, StoredMessage};
pub use search::Query;
pub use tasks::OpenTask;

pub type Result<T> = std::result::Result<T, AgentError>;

#[derive(Clone)]
pub struct Store(Arc<Inner>);

struct Inner {
    path: PathBuf,
    connection: Mutex<Connection>,
    _in_use: std::fs::File,
    /// Where opening it put a damaged database.
    kept_as: Option<String>,
}

impl Store {
    /// Opens or makes the database, and replaces one that is damaged. Its folder must exist.
    pub fn open(path: &Path) -> Result<Self> {
        let damage::Opened { connection, in_use, kept_as } =
            damage::open(path).map_err(|fault| fault.at(path))?;
        Ok(Self(Arc::new(Inner {
            path: path.to_owned(),
            connection: Mutex::new(connection),
            _in_use: in_use,
            kept_as,
        })))
    }

    fn with<T>(&self, work: impl FnOnce(&mut Connection) -> Attempt<T>) -> Result<T> {
        work(&mut self.0.connection.lock()).map_err(|fault| {
            if fault.is_damage() {
                damage::leave_mark(&self.0.path);
            }
            fault.at(&self.0.path)
        })
    }

    /// A folder beside the database.
    fn folder(&self, name: &str) -> PathBuf {
        self.0.path.with_file_name(name)
    }
}

type Attempt<T> = std::result::Result<T, Fault>;

/// A failure that does not yet name the database.
#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error(transparent)]
    Sqlite(#[from] rusqlite::Error),
    #[error(transparent)]
    Migration(#[from] rusqlite_migration::Error),
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Known(#[from] AgentError),
    #[error("{0}")]
    Damage(String),
}

impl Fault {
    fn is_damage(&self) -> bool {
        match self {
            Self::Sqlite(error)
            | Self::Migration(rusqlite_migration::Error::RusqliteError { err: error, .. }) => {
                matches!(
                    error.sqlite_error_code(),
                    Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase)
                )
            }
            Self::Json(_) | Self::Damage(_) => true,
            _ => false,
        }
    }

    fn at(self, path: &Path) -> AgentError {
        let (path, detail) = (path.display().to_string(), self.to_string());
        match self {
            Self::Known(error) => error,
            _ if self.is_damage() => AgentError::HistoryDamaged { path, detail },
            // Its own message quotes the whole schema.
            Self::Migration(rusqlite_migration::Error::RusqliteError { err, .. }) => {
                AgentError::HistoryUnusable { path, detail: err.to_string() }
            }
            _ => AgentError::HistoryUnusable { path, detail },
        }
    }
}
