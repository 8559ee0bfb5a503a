//! Small things that are remembered between runs.

use rusqlite::{OptionalExtension, params};

use crate::{Result, Store};

impl Store {
    pub fn get_state(&self, key: &str) -> Result<Option<String>> {
        self.with(|connection| {
            let query = "SELECT value FROM state WHERE key = ?";
            Ok(connection.prepare_cached(query)?.query_row([key], |row| row.get(0)).optional()?)
        })
    }

    /// `None` removes the key.
    pub fn set_state(&self, key: &str, value: Option<&str>) -> Result<()> {
        self.with(|connection| {
            match value {
                Some(value) => {
                    connection.execute("INSERT OR REPLACE INTO state VALUES (?, ?)", [key, value])?
                }
                None => connection.execute("DELETE FROM state WHERE key = ?", [key])?,
            };
            Ok(())
        })
    }

    /// Puts a folder first among the recent projects.
    pub fn touch_project(&self, folder: &str, now_ms: u64) -> Result<()> {
        self.with(|connection| {
            let query = "INSERT OR REPLACE INTO projects VALUES (?, ?)";
            Ok(connection.execute(query, params![folder, now_ms.cast_signed()]).map(drop)?)
        })
    }

    /// Newest first.
    pub fn recent_projects(&self, limit: u32) -> Result<Vec<String>> {
        self.with(|connection| {
            let mut query = connection
                .prepare("SELECT folder FROM projects ORDER BY opened_ms DESC, rowid DESC LIMIT ?")?;
            Ok(query.query_map([limit], |row| row.get(0))?.collect::<rusqlite::Result<_>>()?)
        })
    }
}
