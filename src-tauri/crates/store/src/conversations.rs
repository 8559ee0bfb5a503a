//! The list of conversations.

use berth_protocol::{AgentError, ConversationSummary};
use rusqlite::{OptionalExtension, Row, params};

use crate::{Result, Store};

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
        Ok(ConversationSummary { id, project, title: title.to_owned(), updated_ms: now_ms })
    }

    /// Fails with `NoSuchConversation`.
    pub fn get(&self, id: &str) -> Result<ConversationSummary> {
        self.with(|connection| {
            let found = connection
                .prepare_cached("SELECT id, project, title, updated_ms FROM conversations WHERE id = ?")?
                .query_row([id], summary)
                .optional()?;
            Ok(found.ok_or_else(|| AgentError::NoSuchConversation { id: id.to_owned() })?)
        })
    }

    /// The conversations of a project, or those that have none, newest first.
    pub fn list(&self, project: Option<&str>) -> Result<Vec<ConversationSummary>> {
        self.with(|connection| {
            let mut query = connection.prepare_cached(
                "SELECT id, project, title, updated_ms FROM conversations WHERE project IS ?
                 ORDER BY updated_ms DESC, id DESC",
            )?;
            Ok(query.query_map([project], summary)?.collect::<rusqlite::Result<_>>()?)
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
}

fn summary(row: &Row) -> rusqlite::Result<ConversationSummary> {
    Ok(ConversationSummary {
        id: row.get(0)?,
        project: row.get(1)?,
        title: row.get(2)?,
        updated_ms: row.get::<_, i64>(3)?.cast_unsigned(),
    })
}
