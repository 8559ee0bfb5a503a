//! Keeps the store within its limits.

use std::collections::HashSet;
use std::fs::{self, TryLockError};
use std::io;
use std::path::Path;
use std::time::Duration;

use berth_platform::files::private_options;
use berth_protocol::ChangesError;

use crate::compare::Change;
use crate::ledger::{DATABASE, LOCK, Ledger};
use crate::record::{MARKER_EXTENSION, is_locked};
use crate::snapshot::{Hash, Node, now_ns};
use crate::{Recorder, Result};

/// A sweep looks at every copy, so it waits until this much time has passed or this share of the space is new.
const SWEEP_INTERVAL: Duration = Duration::from_secs(24 * 60 * 60);
const SWEEPS_TO_FILL: u64 = 32;

impl Recorder {
    /// Removes a conversation's turns and undos, and the copies that only they needed. None of them is running.
    pub fn forget(&self, conversation: &str) -> Result<(), ChangesError> {
        if !self.place().join(DATABASE).exists() {
            return Ok(());
        }
        self.with_ledger(|ledger| {
            let (own, others): (Vec<_>, Vec<_>) =
                ledger.records(None)?.into_iter().partition(|record| record.conversation == conversation);
            if own.is_empty() {
                return Ok(());
            }
            own.iter().try_for_each(|record| ledger.remove(record.id))?;
            if others.is_empty() {
                ledger.forget_facts()?;
            }
            self.sweep(ledger)
        })
    }

    pub(crate) fn prune(&self, ledger: &Ledger) -> Result {
        ledger.keep_newest_records(self.limits.records)?;
        let fact = |name| Ok::<_, crate::Fault>(ledger.fact::<i64>(name)?.unwrap_or_default() as u64);
        let grown = ledger.bytes_in_use()?.saturating_sub(fact("swept_bytes")?);
        let waited = Duration::from_nanos(now_ns().abs_diff(fact("swept_ns")?));
        if grown < self.limits.history_bytes / SWEEPS_TO_FILL && waited < SWEEP_INTERVAL.min(self.limits.age)
        {
            return Ok(());
        }
        self.sweep(ledger)?;
        let bytes = ledger.bytes_in_use()?;
        ledger.set_fact("swept_bytes", bytes as i64)?;
        ledger.set_fact("swept_ns", now_ns() as i64)?;
        Ok(self.drop_other_folders(&ledger.place, bytes)?)
    }

    /// Keeps what the next scan and the running turns need, the newest record, and as many more as fit.
    fn sweep(&self, ledger: &Ledger) -> Result {
        let records = ledger.records(None)?;
        let (mut wanted, mut bytes) = (HashSet::<Hash>::new(), 0);
        for key in records.iter().filter_map(|record| record.open).chain(ledger.latest()?) {
            let snapshot = ledger.snapshot(&key)?;
            wanted.extend(snapshot.0.values().filter_map(|listing| listing.stored).chain([key]));
            bytes +=
                snapshot.contents().filter(|(key, _)| wanted.insert(*key)).map(|(_, size)| size).sum::<u64>();
        }
        for (index, record) in records.iter().filter(|record| record.open.is_none()).enumerate() {
            let contents = record.changes.iter().flat_map(Change::nodes).filter_map(Node::content);
            let added: HashSet<Hash> = contents.filter(|key| !wanted.contains(key)).collect();
            bytes += added.iter().map(|key| ledger.object_bytes(key)).sum::<Result<u64>>()?;
            let age = Duration::from_nanos(now_ns().saturating_sub(record.began_ns));
            if index > 0 && (bytes > self.limits.history_bytes || age > self.limits.age) {
                ledger.remove(record.id)?;
            } else {
                wanted.extend(added);
            }
        }
        ledger.keep_only_objects(&wanted)
    }

    /// Those that have gone unused for too long, and the least recently used while all together are too large.
    fn drop_other_folders(&self, own: &Path, mut bytes: u64) -> io::Result<()> {
        let mut others = Vec::new();
        for entry in fs::read_dir(&self.store)? {
            let place = entry?.path();
            if let Some(database) = fs::metadata(place.join(DATABASE)).ok().filter(|_| place != own) {
                others.push((database.modified()?.elapsed().unwrap_or_default(), database.len(), place));
            }
        }
        others.sort_unstable();
        for (unused, size, place) in others {
            bytes += size;
            if (bytes > self.limits.store_bytes || unused > self.limits.age)
                && let Err(error) = drop_unless_busy(&place)
            {
                tracing::warn!(%error, "Old copies in {} could not be removed.", place.display());
            }
        }
        Ok(())
    }
}

/// The lock file stays, since another process may be waiting on it.
fn drop_unless_busy(place: &Path) -> io::Result<()> {
    let lock = private_options().open(place.join(LOCK))?;
    match lock.try_lock() {
        Err(TryLockError::WouldBlock) => return Ok(()),
        locked => locked?,
    }
    let mut files = fs::read_dir(place)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    files.retain(|file| !file.ends_with(LOCK));
    for file in &files {
        if file.extension().is_some_and(|extension| extension == MARKER_EXTENSION) && is_locked(file)? {
            return Ok(());
        }
    }
    files.iter().try_for_each(fs::remove_file)
}
