//! What an undo would do to the folder as it is now.

use berth_protocol::{ChangeSetId, ChangesError, PlannedFile, UndoState};

use crate::compare::Change;
use crate::disk::{Disk, Present};
use crate::ledger::Ledger;
use crate::record::Record;
use crate::rows::{Row, rows};
use crate::snapshot::{Node, hash};
use crate::{Recorder, Result};

/// A row, held against the disk.
pub struct Checked<'a> {
    pub state: UndoState,
    pub seal: String,
    pub found: Vec<(&'a Change, Option<Present>)>,
}

impl Recorder {
    /// For one file of the set, or for all.
    pub fn plan(&self, set: ChangeSetId, file: Option<u32>) -> Result<Vec<PlannedFile>, ChangesError> {
        self.with_ledger(|ledger| {
            let (record, mut disk) = (self.record_to_undo(ledger, set)?, Disk::new(self));
            let chosen = rows(&record.changes).into_iter().filter(|row| file.is_none_or(|id| row.id == id));
            let plan = |row: Row| {
                let Checked { state, seal, .. } = check(&record, &row, &mut disk)?;
                Ok(PlannedFile { file: row.view(state == UndoState::Restored), state, seal })
            };
            chosen.map(plan).collect()
        })
    }

    /// An undo during a turn would be taken for that turn's work, and might race with it.
    pub(crate) fn record_to_undo(&self, ledger: &Ledger, set: ChangeSetId) -> Result<Record> {
        if self.running_turns(ledger)?.is_empty() {
            ledger.record(set)
        } else {
            Err(ChangesError::UndoWhileRunning.into())
        }
    }
}

pub fn check<'a>(record: &Record, row: &Row<'a>, disk: &mut Disk) -> Result<Checked<'a>> {
    let found: Vec<_> = row.changes().map(|change| (change, disk.read(change.path()))).collect();
    let nodes: Vec<_> =
        found.iter().map(|(_, present)| present.as_ref().map(|present| &present.node)).collect();
    let states = row.changes().zip(&nodes).map(|(change, now)| state(record, change, *now));
    let state = states.fold(UndoState::Restored, UndoState::max);
    let seal = hex::encode(&hash(&postcard::to_allocvec(&nodes)?)[..16]);
    Ok(Checked { state, seal, found })
}

fn state(record: &Record, change: &Change, now: Option<&Node>) -> UndoState {
    match now {
        _ if now == change.before.as_ref() => UndoState::Restored,
        Some(Node::Skipped { .. }) => UndoState::Blocked,
        _ if now != change.after.as_ref() => UndoState::EditedSince,
        Some(_) if change.moved_in => UndoState::MovedIn,
        Some(_) if record.interrupted => UndoState::Uncertain,
        _ => UndoState::Ready,
    }
}
