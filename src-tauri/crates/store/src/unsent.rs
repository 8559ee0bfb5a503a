//! What waits in the composer of each chat. Text and attachments have a row each, as only the text changes often.

use berth_protocol::{Attachment, ChatPlace, Unsent};
use rusqlite::{OptionalExtension, params};

use crate::{Result, Store};

const TEXT: &str = "text";
const ATTACHMENTS: &str = "attachments";

fn key(place: &ChatPlace) -> String {
    let new_chat = || format!("new:{}", place.project.as_deref().unwrap_or_default());
    place.conversation.clone().unwrap_or_else(new_chat)
}

impl Store {
    pub fn unsent(&self, place: &ChatPlace) -> Result<Unsent> {
        self.with(|connection| {
            let mut query =
                connection.prepare_cached("SELECT value FROM unsent WHERE place = ? AND part = ?")?;
            let mut read =
                |part| query.query_row(params![key(place), part], |row| row.get::<_, String>(0)).optional();
            let attachments = read(ATTACHMENTS)?.map(|json| serde_json::from_str(&json)).transpose()?;
            Ok(Unsent { text: read(TEXT)?.unwrap_or_default(), attachments: attachments.unwrap_or_default() })
        })
    }

    /// With no `attachments`, those that are saved stay.
    pub fn save_unsent(
        &self,
        place: &ChatPlace,
        text: &str,
        attachments: Option<&[Attachment]>,
    ) -> Result<()> {
        self.with(|connection| {
            let write = |part, value: Option<&str>| match value {
                Some(value) => connection
                    .prepare_cached("INSERT OR REPLACE INTO unsent VALUES (?, ?, ?, ?)")?
                    .execute(params![key(place), part, place.conversation, value]),
                None => connection
                    .prepare_cached("DELETE FROM unsent WHERE place = ? AND part = ?")?
                    .execute(params![key(place), part]),
            };
            write(TEXT, (!text.is_empty()).then_some(text))?;
            if let Some(attachments) = attachments {
                let json = serde_json::to_string(attachments)?;
                write(ATTACHMENTS, (!attachments.is_empty()).then_some(json.as_str()))?;
            }
            Ok(())
        })
    }
}
