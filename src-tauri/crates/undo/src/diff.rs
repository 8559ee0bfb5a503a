//! What happened to one file, line by line.

use std::path::Path;

use berth_protocol::{ChangeDiff, ChangeSetId, ChangesError, HiddenDiff};
use berth_toolbox::{diff_lines, is_secret_file};

use crate::ledger::Ledger;
use crate::rows::rows;
use crate::snapshot::Node;
use crate::{Recorder, Result, shown};

impl Recorder {
    /// Both sides go through `mask` whole, so that a secret of several lines is hidden too.
    pub fn diff(
        &self,
        set: ChangeSetId,
        file: u32,
        mask: impl Fn(&str) -> String,
    ) -> Result<ChangeDiff, ChangesError> {
        self.with_ledger(|ledger| {
            let record = ledger.record(set)?;
            let row =
                rows(&record.changes).into_iter().find(|row| row.id == file).ok_or(ChangesError::UndoGone)?;
            let (before, after) = (row.from.unwrap_or(row.change).before.as_ref(), row.change.after.as_ref());
            let modes =
                before.and_then(Node::mode).zip(after.and_then(Node::mode)).filter(|(old, new)| old != new);
            let mut diff = ChangeDiff {
                modes: modes.map(|(old, new)| (format!("{old:o}"), format!("{new:o}"))),
                ..ChangeDiff::default()
            };
            let (before, after) = (bytes(ledger, before)?, bytes(ledger, after)?);
            let lines = match (as_text(&before), as_text(&after)) {
                _ if before == after => Ok(Vec::new()),
                _ if may_hold_secrets(&self.folder.join(row.change.path())) => Err(HiddenDiff::Secret),
                (Some(before), Some(after)) => match (mask(before), mask(after)) {
                    (before, after) if before == after => Err(HiddenDiff::Secret),
                    (before, after) => diff_lines(&before, &after).ok_or(HiddenDiff::TooLong),
                },
                _ => Err(HiddenDiff::Binary),
            };
            match lines {
                Ok(lines) => diff.lines = lines,
                Err(reason) => diff.hidden = Some(reason),
            }
            Ok(diff)
        })
    }
}

/// A token that an MCP config no longer holds is not among the known secrets, so it could not be masked.
fn may_hold_secrets(path: &Path) -> bool {
    is_secret_file(path) || path.ends_with(".mcp.json") || path.ends_with("mcp.json")
}

fn bytes(ledger: &Ledger, node: Option<&Node>) -> Result<Vec<u8>> {
    match node {
        Some(Node::File { content, .. }) => ledger.content(content),
        Some(Node::Link { target }) => Ok(format!("→ {}\n", shown(target)).into_bytes()),
        _ => Ok(Vec::new()),
    }
}

fn as_text(bytes: &[u8]) -> Option<&str> {
    str::from_utf8(bytes).ok().filter(|text| !text.contains('\0'))
}
