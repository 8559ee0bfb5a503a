//! The beginning and the end of a turn.
//!
//! A running turn keeps a file locked. If its process dies the lock goes, and whoever next opens the ledger
//! ends the record.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use berth_platform::files::lock;
use berth_protocol::{ChangeOrigin, ChangeSetId, ChangesError};
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use crate::compare::{Change, compare};
use crate::ledger::Ledger;
use crate::scan::Scan;
use crate::snapshot::{Hash, Snapshot, now_ns};
use crate::{Recorder, Result};

/// One turn, or one undo.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Record {
    pub id: ChangeSetId,
    pub origin: ChangeOrigin,
    pub undoes: Option<ChangeSetId>,
    pub conversation: String,
    pub turn: String,
    pub began_ns: u64,
    /// The snapshot from before the turn, until the turn has ended.
    pub open: Option<Hash>,
    pub gap: Option<Gap>,
    pub interrupted: bool,
    pub overlapped: bool,
    pub changes: Vec<Change>,
}

/// Why nothing is known of a turn.
#[derive(Serialize, Deserialize)]
pub(crate) enum Gap {
    Home,
    TooLarge,
    Unreadable(String),
}

/// A turn that is being recorded. Dropped unfinished, it counts as interrupted.
pub struct Recording {
    recorder: Recorder,
    id: ChangeSetId,
    before: Snapshot,
    running: File,
}

impl Recorder {
    /// Call it before the turn's first change. `None` if it was cancelled, or if the folder cannot be recorded,
    /// which the turn's change set then says.
    pub fn begin(
        &self,
        conversation: &str,
        turn: &str,
        cancel: &CancellationToken,
    ) -> Result<Option<Recording>, ChangesError> {
        self.with_ledger(|ledger| {
            let others = self.running_turns(ledger)?;
            let mut record = Record {
                conversation: conversation.to_owned(),
                turn: turn.to_owned(),
                began_ns: now_ns(),
                overlapped: !others.is_empty(),
                ..Record::default()
            };
            let earlier = ledger.latest()?.map(|key| ledger.snapshot(&key)).transpose()?.unwrap_or_default();
            let scanned =
                self.scan(ledger, Scan { recorder: self, earlier: &earlier, ends_turn: false, cancel })?;
            if cancel.is_cancelled() {
                return Ok(None);
            }
            let (before, key) = match scanned {
                Ok(scanned) => scanned,
                Err(gap) => {
                    ledger.add(&mut Record { gap: Some(gap), ..record })?;
                    return self.prune(ledger).map(|()| None);
                }
            };
            for other in others {
                ledger.update(&Record { overlapped: true, ..other })?;
            }
            record.open = Some(key);
            ledger.add(&mut record)?;
            let running = lock(&marker(&ledger.place, record.id))?;
            Ok(Some(Recording { recorder: self.clone(), id: record.id, before, running }))
        })
    }

    /// Also ends the records of turns whose process has died.
    pub(crate) fn running_turns(&self, ledger: &Ledger) -> Result<Vec<Record>> {
        let mut running = Vec::new();
        for record in ledger.open_records()? {
            if is_locked(&marker(&ledger.place, record.id))? {
                running.push(record);
            } else if let Some(before) = record.open {
                self.end(ledger, Record { interrupted: true, ..record }, &ledger.snapshot(&before)?)?;
            }
        }
        Ok(running)
    }

    fn end(&self, ledger: &Ledger, mut record: Record, before: &Snapshot) -> Result {
        let scan =
            Scan { recorder: self, earlier: before, ends_turn: true, cancel: &CancellationToken::new() };
        match self.scan(ledger, scan)? {
            Ok((after, _)) => record.changes = compare(before, &after, record.began_ns),
            Err(gap) => record.gap = Some(gap),
        }
        record.open = None;
        ledger.update(&record)?;
        ledger.commit()?;
        match fs::remove_file(marker(&ledger.place, record.id)) {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(error.into()),
            _ => Ok(()),
        }
    }

    fn scan(&self, ledger: &Ledger, scan: Scan) -> Result<Result<(Snapshot, Hash), Gap>> {
        let holds_user_home = self.user_home.as_ref().is_some_and(|home| home.starts_with(&self.folder));
        let listed = if holds_user_home { Err(Gap::Home) } else { scan.list() };
        let mut snapshot = match listed {
            Ok(listed) => scan.copy(listed, ledger)?,
            Err(gap) => return Ok(Err(gap)),
        };
        let key = ledger.save_snapshot(&mut snapshot, scan.earlier)?;
        Ok(Ok((snapshot, key)))
    }
}

impl Recording {
    /// Call it when no call of the turn runs any more, however the turn ended.
    pub fn finish(self) -> Result<(), ChangesError> {
        let Self { recorder, id, before, running } = self;
        recorder.with_ledger(|ledger| {
            drop(running);
            recorder.end(ledger, ledger.record(id)?, &before)?;
            recorder.prune(ledger)
        })
    }
}

pub(crate) const MARKER_EXTENSION: &str = "running";

fn marker(place: &Path, id: ChangeSetId) -> PathBuf {
    place.join(format!("{id}.{MARKER_EXTENSION}"))
}

pub(crate) fn is_locked(path: &Path) -> io::Result<bool> {
    match File::open(path).map(|file| file.try_lock_shared()) {
        Ok(Ok(())) => Ok(false),
        Ok(Err(TryLockError::WouldBlock)) => Ok(true),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
        Ok(Err(TryLockError::Error(error))) | Err(error) => Err(error),
    }
}
