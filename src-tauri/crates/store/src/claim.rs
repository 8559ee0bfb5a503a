//! One conversation runs in one process at a time.
//!
//! The holder keeps a file locked, so the system ends the claim when the process dies. Each claim has a
//! file of its own: with one name for a conversation, a process could lock a file that another is deleting.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::Path;

use berth_protocol::AgentError;
use rusqlite::{OptionalExtension, TransactionBehavior};
use tempfile::NamedTempFile;

use crate::{Result, Store, inbox};

/// The right to write to a conversation, until it is dropped.
pub struct Claim {
    _file: NamedTempFile,
}

impl Store {
    /// Fails with `ConversationBusy` while another claim lives, in this process or another.
    pub fn claim(&self, conversation: &str) -> Result<Claim> {
        let folder = self.folder("running");
        self.with(|connection| {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let holder: Option<String> = transaction
                .query_row("SELECT holder FROM conversations WHERE id = ?", [conversation], |row| row.get(0))
                .optional()?
                .ok_or_else(|| AgentError::NoSuchConversation { id: conversation.to_owned() })?;
            if let Some(holder) = holder
                && !clear_if_dead(&folder.join(holder))?
            {
                return Err(AgentError::ConversationBusy.into());
            }
            fs::create_dir_all(&folder)?;
            let name = uuid::Uuid::new_v4().to_string();
            let file = tempfile::Builder::new().prefix(&name).rand_bytes(0).tempfile_in(&folder)?;
            file.as_file().lock()?;
            transaction.execute("UPDATE conversations SET holder = ? WHERE id = ?", [&name, conversation])?;
            inbox::take_over(&transaction, conversation)?;
            transaction.commit()?;
            Ok(Claim { _file: file })
        })
    }
}

/// False if the file's holder is alive.
fn clear_if_dead(path: &Path) -> io::Result<bool> {
    let cleared = File::open(path).and_then(|file| match file.try_lock_shared() {
        Ok(()) => fs::remove_file(path).map(|()| true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(error)) => Err(error),
    });
    match cleared {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(true),
        other => other,
    }
}
