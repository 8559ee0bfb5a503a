//! Undo. What it will replace is stored first, as a record of its own, so that it can be undone in turn.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use berth_protocol::{ChangeOrigin, ChangeSetId, ChangesError, ConfirmedFile, UndoState, Undone};

use crate::apply::{Step, Steps, apply};
use crate::compare::Change;
use crate::disk::{Disk, Present};
use crate::ledger::Ledger;
use crate::plan::check;
use crate::record::Record;
use crate::rows::rows;
use crate::snapshot::{Node, now_ns};
use crate::{Recorder, Result, shown};

/// For a folder that a file needs, and that went after the turn.
const USUAL_FOLDER: Node = Node::Folder { mode: 0o755 };

impl Recorder {
    /// Restores those of the confirmed files that are still as they were in the plan.
    pub fn undo(&self, set: ChangeSetId, files: &[ConfirmedFile]) -> Result<Undone, ChangesError> {
        self.with_ledger(|ledger| {
            let record = self.record_to_undo(ledger, set)?;
            let (mut steps, refusals) = self.steps(ledger, &record, files)?;
            let mut own = Record {
                origin: if record.origin == ChangeOrigin::Undo {
                    ChangeOrigin::Redo
                } else {
                    ChangeOrigin::Undo
                },
                undoes: Some(record.id),
                conversation: record.conversation.clone(),
                turn: record.turn.clone(),
                began_ns: now_ns(),
                changes: changes(&steps, |step| &step.wanted),
                ..Record::default()
            };
            ledger.add(&mut own)?;
            ledger.commit()?;

            apply(&self.folder, ledger, &mut steps);
            own.changes = changes(&steps, |step| &step.reached);
            ledger.update(&own)?;
            ledger.commit()?;
            self.prune(ledger)?;
            Ok(outcome(steps, refusals))
        })
    }

    /// With the reasons why some confirmed files get none.
    fn steps<'a>(
        &self,
        ledger: &Ledger,
        record: &'a Record,
        files: &[ConfirmedFile],
    ) -> Result<(Steps<'a>, Vec<ChangesError>)> {
        let seals: HashMap<u32, &str> = files.iter().map(|file| (file.id, file.seal.as_str())).collect();
        let (mut disk, mut steps, mut refusals) = (Disk::new(self), Steps::new(), Vec::new());
        for row in rows(&record.changes) {
            let Some(seal) = seals.get(&row.id) else { continue };
            let (checked, path) = (check(record, &row, &mut disk)?, shown(&row.change.path));
            match checked.state {
                UndoState::Restored => {}
                UndoState::Blocked => refusals.push(ChangesError::UndoFileBlocked { path }),
                _ if checked.seal != *seal => refusals.push(ChangesError::UndoFileChanged { path }),
                _ => {
                    for (change, present) in checked.found {
                        if let Some(Present { node: Node::File { content, .. }, bytes, .. }) = &present {
                            ledger.put_as(content, bytes)?;
                        }
                        steps.insert(change.path(), Step::new(Some(row.id), present, change.before.clone()));
                    }
                }
            }
        }
        add_folders(&mut steps, &record.changes, &mut disk);
        steps.retain(|_, step| step.found != step.wanted);
        Ok((steps, refusals))
    }
}

/// The folders above the files: those that the turn made go if they end up empty, and missing ones are made.
fn add_folders<'a>(steps: &mut Steps<'a>, changes: &'a [Change], disk: &mut Disk) {
    let recorded: HashMap<&Path, &Change> = changes.iter().map(|change| (change.path(), change)).collect();
    let mut folders = BTreeMap::<&Path, bool>::new();
    for (&path, step) in steps.iter() {
        for folder in path.ancestors().skip(1).filter(|folder| folder.parent().is_some()) {
            *folders.entry(folder).or_default() |= step.wanted.is_some();
        }
    }
    folders.retain(|folder, _| !steps.contains_key(folder));
    for (folder, is_needed) in folders {
        let (present, before) = (disk.read(folder), recorded.get(folder).map(|change| &change.before));
        let wanted = match (&present, before) {
            (None, Some(before @ Some(Node::Folder { .. }))) if is_needed => before.clone(),
            (None, _) if is_needed => Some(USUAL_FOLDER),
            (Some(Present { node: Node::Folder { .. }, .. }), Some(None)) if !is_needed => None,
            _ => continue,
        };
        steps.insert(folder, Step::new(None, present, wanted));
    }
}

fn changes(steps: &Steps, after: fn(&Step) -> &Option<Node>) -> Vec<Change> {
    let changed = steps.iter().filter(|(_, step)| step.found != *after(step));
    let change = |(path, step): (&&Path, &Step)| Change {
        path: path.into(),
        before: step.found.clone(),
        after: after(step).clone(),
        moved_in: false,
    };
    changed.map(change).collect()
}

fn outcome(steps: Steps, refusals: Vec<ChangesError>) -> Undone {
    let mut by_row = BTreeMap::<u32, Option<ChangesError>>::new();
    for Step { row, failure, .. } in steps.into_values() {
        if let Some(row) = row {
            let first = by_row.entry(row).or_default();
            *first = first.take().or(failure);
        }
    }
    Undone {
        restored: by_row.values().filter(|failure| failure.is_none()).count() as u32,
        failures: refusals.into_iter().chain(by_row.into_values().flatten()).map(Into::into).collect(),
    }
}
