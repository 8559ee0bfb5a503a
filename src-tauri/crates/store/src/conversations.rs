//! The list of conversations.

use berth_protocol::{AgentError, ConversationSummary};
use rusqlite::{OptionalExtension, Params, Row, params};

use crate::{Result, Store};

/// The columns that [`summary`] reads.
pub(crate) const SUMMARY: &str = "conversations.id, project, title, updated_ms, pinned";

/// Which conversations to look at.
#[derive(Clone, Copy)]
pub enum Scope<'a> {
    Everywhere,
    /// Those of a folder, or those that have none.
    Project(Option<&'a str>),
}

impl Store {
    pub fn create(&self, project: Option<&str>, title: &str, now_ms: u64) -> Result<ConversationSummary> {
        let id = uuid::Uuid::now_v7().to_string();
        self.with(|connection| {
            Ok(connection.execute(
                "INSERT INTO conversations (id, project, title, created_ms, updated_ms) VALUES (?1, ?2, ?3, ?4, ?4)",
                params![id, project, title, now_ms.cast_signed()],
            )?)
        })?;
        let project = project.map(str::to_owned);
        Ok(ConversationSummary { id, project, title: title.to_owned(), updated_ms: now_ms, pinned: false })
    }

    /// Fails with `NoSuchConversation`.
    pub fn get(&self, id: &str) -> Result<ConversationSummary> {
        let found = self.select("AND id = ?", [id])?.pop();
        found.ok_or_else(|| AgentError::NoSuchConversation { id: id.to_owned() })
    }

    /// Newest first.
    pub fn list(&self, scope: Scope) -> Result<Vec<ConversationSummary>> {
        match scope {
            Scope::Everywhere => self.select("ORDER BY updated_ms DESC, id DESC", []),
            Scope::Project(project) => {
                self.select("AND project IS ? ORDER BY updated_ms DESC, id DESC", [project])
            }
        }
    }

    /// The start of a project's list: the pinned conversations, and then the newest.
    pub fn list_start(&self, project: Option<&str>, limit: u32) -> Result<Vec<ConversationSummary>> {
        let rest = "AND project IS ? ORDER BY pinned DESC, updated_ms DESC, id DESC LIMIT ?";
        self.select(rest, params![project, limit])
    }

    pub fn rename(&self, id: &str, title: &str) -> Result<()> {
        self.change(id, "UPDATE conversations SET title = ? WHERE id = ?", [title, id])
    }

    pub fn pin(&self, id: &str, pinned: bool) -> Result<()> {
        self.change(id, "UPDATE conversations SET pinned = ? WHERE id = ?", params![pinned, id])
    }

    /// A number that changes when another process writes.
    pub fn outside_writes(&self) -> Result<i64> {
        self.with(|connection| {
            Ok(connection.prepare_cached("PRAGMA data_version")?.query_row([], |row| row.get(0))?)
        })
    }

    /// What the model has been told about its servers in this conversation.
    pub fn briefing(&self, conversation: &str) -> Result<Option<String>> {
        self.with(|connection| {
            let query = "SELECT briefing FROM briefings WHERE conversation = ?";
            Ok(connection.query_row(query, [conversation], |row| row.get(0)).optional()?)
        })
    }

    pub fn set_briefing(&self, conversation: &str, briefing: &str) -> Result<()> {
        self.with(|connection| {
            connection.execute("INSERT OR REPLACE INTO briefings VALUES (?, ?)", [conversation, briefing])?;
            Ok(())
        })
    }

    /// Runs an update of one conversation, which must exist.
    pub(crate) fn change(&self, id: &str, update: &str, params: impl Params) -> Result<()> {
        match self.with(|connection| Ok(connection.execute(update, params)?))? {
            0 => Err(AgentError::NoSuchConversation { id: id.to_owned() }),
            _ => Ok(()),
        }
    }

    fn select(&self, rest: &str, params: impl Params) -> Result<Vec<ConversationSummary>> {
        self.with(|connection| {
            let query = format!("SELECT {SUMMARY} FROM conversations WHERE deleted_ms IS NULL {rest}");
            let mut query = connection.prepare_cached(&query)?;
            Ok(query.query_map(params, summary)?.collect::<rusqlite::Result<_>>()?)
        })
    }
}

pub(crate) fn summary(row: &Row) -> rusqlite::Result<ConversationSummary> {
    Ok(ConversationSummary {
        id: row.get(0)?,
        project: row.get(1)?,
        title: row.get(2)?,
        updated_ms: row.get::<_, i64>(3)?.cast_unsigned(),
        pinned: row.get(4)?,
    })
}
