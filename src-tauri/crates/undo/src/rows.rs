//! A record as a person reads it: a rename is one row, and a folder that came or went with its files is none.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;

use berth_protocol::{ChangeKind, ChangeSet, ChangeSetId, ChangedFile, ChangesError, UncoveredFile};

use crate::compare::Change;
use crate::ledger::DATABASE;
use crate::record::{Gap, Record};
use crate::snapshot::hash;
use crate::{Recorder, Result, shown};

const LISTED_FILES: usize = 300;

pub struct Row<'a> {
    pub id: u32,
    pub change: &'a Change,
    /// The other half of a rename.
    pub from: Option<&'a Change>,
}

impl<'a> Row<'a> {
    pub fn changes(&self) -> impl Iterator<Item = &'a Change> + use<'a> {
        self.from.into_iter().chain([self.change])
    }

    pub fn view(&self, undone: bool) -> ChangedFile {
        ChangedFile {
            id: self.id,
            path: shown_path(self.change),
            kind: if self.from.is_some() { ChangeKind::Renamed } else { kind(self.change) },
            renamed_from: self.from.map(shown_path),
            undone,
        }
    }
}

fn kind(change: &Change) -> ChangeKind {
    match (&change.before, &change.after) {
        (None, _) => ChangeKind::Created,
        (_, None) => ChangeKind::Deleted,
        _ => ChangeKind::Edited,
    }
}

fn shown_path(change: &Change) -> String {
    shown(&change.path) + if change.is_only_folder() { "/" } else { "" }
}

/// The changes that can be undone, in order of path.
pub fn rows(changes: &[Change]) -> Vec<Row<'_>> {
    let covered: Vec<&Change> = changes.iter().filter(|change| change.skipped().is_none()).collect();
    let sources = renames(&covered);
    let renamed: HashSet<usize> = sources.values().copied().collect();
    let is_implied = |index: usize, change: &Change| {
        let holds_next = covered.get(index + 1).is_some_and(|next| next.path().starts_with(change.path()));
        change.is_only_folder() && kind(change) != ChangeKind::Edited && holds_next
    };
    let own_rows =
        (0..covered.len()).filter(|index| !renamed.contains(index) && !is_implied(*index, covered[*index]));
    let row = |index: usize| Row {
        id: index as u32,
        change: covered[index],
        from: sources.get(&index).map(|from| covered[*from]),
    };
    own_rows.map(row).collect()
}

/// For created files, the deleted one with the same content. One with the same name too is preferred.
fn renames(changes: &[&Change]) -> HashMap<usize, usize> {
    let (mut sources, mut taken) = (HashMap::new(), HashSet::new());
    let empty = hash(b"");
    for by_name in [true, false] {
        let key = |index: usize, wanted: ChangeKind| {
            let change = changes[index];
            let content = change.nodes().next()?.content().filter(|_| kind(change) == wanted)?;
            (by_name || content != empty).then(|| (content, change.path().file_name().filter(|_| by_name)))
        };
        let mut deleted = HashMap::<_, Vec<usize>>::new();
        for index in (0..changes.len()).rev().filter(|index| !taken.contains(index)) {
            if let Some(key) = key(index, ChangeKind::Deleted) {
                deleted.entry(key).or_default().push(index);
            }
        }
        for index in 0..changes.len() {
            let key = key(index, ChangeKind::Created).filter(|_| !sources.contains_key(&index));
            if let Some(source) = key.and_then(|key| deleted.get_mut(&key)?.pop()) {
                sources.insert(index, source);
                taken.insert(source);
            }
        }
    }
    sources
}

impl Recorder {
    /// Those of one conversation or of all, newest first.
    pub fn change_sets(&self, conversation: Option<&str>) -> Result<Vec<ChangeSet>, ChangesError> {
        if !self.place().join(DATABASE).exists() {
            return Ok(Vec::new());
        }
        let records = self.with_ledger(|ledger| {
            self.running_turns(ledger)?;
            ledger.records(conversation)
        })?;
        // An undo is newer than what it undoes, so by then we know which of its own files were undone.
        let mut undone_paths = HashMap::<ChangeSetId, HashSet<&OsStr>>::new();
        let mut sets = Vec::new();
        for record in &records {
            let undone = undone_paths.remove(&record.id).unwrap_or_default();
            if let Some(earlier) = record.undoes {
                let paths = record.changes.iter().map(|change| change.path.as_os_str());
                undone_paths.entry(earlier).or_default().extend(paths.filter(|path| !undone.contains(path)));
            }
            sets.push(self.change_set(record, &undone));
        }
        Ok(sets)
    }

    fn change_set(&self, record: &Record, undone: &HashSet<&OsStr>) -> ChangeSet {
        let rows = rows(&record.changes);
        let is_undone = |row: &Row| row.changes().any(|change| undone.contains(change.path.as_os_str()));
        let uncovered = record.changes.iter().filter_map(|change| Some((change, change.skipped()?)));
        let describe =
            |(change, reason)| UncoveredFile { path: shown_path(change), kind: kind(change), reason };
        ChangeSet {
            id: record.id,
            origin: record.origin,
            conversation: record.conversation.clone(),
            turn: record.turn.clone(),
            at_ms: record.began_ns / 1_000_000,
            running: record.open.is_some(),
            problem: self.problem(record).map(Into::into),
            files: rows.iter().take(LISTED_FILES).map(|row| row.view(is_undone(row))).collect(),
            file_count: rows.len() as u32,
            all_undone: !rows.is_empty() && rows.iter().all(is_undone),
            uncovered_count: uncovered.clone().count() as u32,
            uncovered: uncovered.take(LISTED_FILES).map(describe).collect(),
        }
    }

    fn problem(&self, record: &Record) -> Option<ChangesError> {
        Some(match &record.gap {
            Some(Gap::Home) => ChangesError::UndoHomeFolder,
            Some(Gap::TooLarge) => ChangesError::UndoFolderTooLarge {
                files: self.limits.names,
                seconds: self.limits.list_time.as_secs(),
            },
            Some(Gap::Unreadable(detail)) => ChangesError::UndoFolderUnreadable { detail: detail.clone() },
            None if record.interrupted => ChangesError::UndoInterrupted,
            None if record.overlapped => ChangesError::UndoOverlapped,
            None => return None,
        })
    }
}
