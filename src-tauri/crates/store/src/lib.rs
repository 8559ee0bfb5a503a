//! Conversations, rules and a little state, in one SQLite file that several processes share.
//!
//! Calls are synchronous and short. What a call has written survives the death of the process.
//! The store knows nothing of models: their messages are text to it.

mod branches;
mod claim;
mod conversations;
mod deletion;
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
pub use items::{Entry, NewItem, StoredMessage};
pub use search::Query;
pub use tasks::OpenTask;

pub type Result<T> = std::result::Result<T, AgentError>;

#[derive(Clone)]
pub struct Store(Arc<Inner>);

struct Inner {
    path: PathBuf,
    connection: Mutex<Connection>,
}

impl Store {
    /// Opens or makes the database. Its folder must exist.
    pub fn open(path: &Path) -> Result<Self> {
        let connection = open::connect(path).map_err(|fault| fault.at(path))?;
        Ok(Self(Arc::new(Inner { path: path.to_owned(), connection: Mutex::new(connection) })))
    }

    fn with<T>(&self, work: impl FnOnce(&mut Connection) -> Attempt<T>) -> Result<T> {
        work(&mut self.0.connection.lock()).map_err(|fault| fault.at(&self.0.path))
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
}

impl Fault {
    fn at(self, path: &Path) -> AgentError {
        let (path, detail) = (path.display().to_string(), self.to_string());
        let unreadable = |error: &rusqlite::Error| {
            matches!(error.sqlite_error_code(), Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase))
        };
        match self {
            Self::Known(error) => error,
            Self::Sqlite(error) if unreadable(&error) => AgentError::HistoryDamaged { path, detail },
            Self::Json(_) => AgentError::HistoryDamaged { path, detail },
            _ => AgentError::HistoryUnusable { path, detail },
        }
    }
}
