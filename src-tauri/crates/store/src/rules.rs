//! The user's rules for tool calls.

use berth_protocol::{Rule, RuleId};
use rusqlite::{Params, params};

use crate::{Result, Store};

impl Store {
    /// Oldest first.
    pub fn rules(&self) -> Result<Vec<Rule>> {
        self.select_rules("SELECT id, rule FROM rules ORDER BY id", [])
    }

    /// The rules that reach this conversation.
    pub fn rules_for(&self, project: Option<&str>, conversation: &str) -> Result<Vec<Rule>> {
        self.select_rules(
            "SELECT id, rule FROM rules
             WHERE (project IS NULL OR project = ?) AND (conversation IS NULL OR conversation = ?) ORDER BY id",
            params![project, conversation],
        )
    }

    /// Gives the rule its id. A rule that is there already is not added again.
    pub fn add_rule(&self, rule: Rule) -> Result<Rule> {
        let rule = Rule { id: 0, ..rule };
        let id = self.with(|connection| {
            let text = serde_json::to_string(&rule)?;
            connection.execute(
                "INSERT INTO rules (project, conversation, rule) SELECT ?1, ?2, ?3
                 WHERE NOT EXISTS (SELECT 1 FROM rules WHERE rule = ?3)",
                params![rule.project, rule.conversation, text],
            )?;
            Ok(connection.query_row("SELECT id FROM rules WHERE rule = ?", [text], |row| row.get(0))?)
        })?;
        Ok(Rule { id, ..rule })
    }

    pub fn remove_rule(&self, id: RuleId) -> Result<()> {
        self.with(|connection| Ok(connection.execute("DELETE FROM rules WHERE id = ?", [id]).map(drop)?))
    }

    fn select_rules(&self, query: &str, params: impl Params) -> Result<Vec<Rule>> {
        self.with(|connection| {
            let mut query = connection.prepare_cached(query)?;
            let rules = query.query_and_then(params, |row| {
                Ok(Rule { id: row.get(0)?, ..serde_json::from_str(&row.get::<_, String>(1)?)? })
            })?;
            rules.collect()
        })
    }
}
