//! Takes a snapshot in two steps. All is listed first, so that nothing is copied from a folder that proves too large.

use std::ffi::{OsStr, OsString};
use std::fs::{self, DirEntry};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Instant;

use berth_protocol::Unrecorded;
use berth_toolbox::IgnoreRules;
use tokio_util::sync::CancellationToken;

use crate::disk::{node_without_content, read_file};
use crate::ledger::Ledger;
use crate::record::Gap;
use crate::snapshot::{Entry, Listing, Node, Snapshot, Stamp, find, now_ns, position};
use crate::{Recorder, Result};

/// Version control's own state, and what a package manager or Python can make again.
const ALWAYS_IGNORED: &[&str] = &[".git", ".hg", ".jj", ".svn", ".venv", "__pycache__", "node_modules"];
const MAX_THREADS: usize = 4;
/// The names of one large folder are shared out among the threads in runs of this many.
const NAMES_PER_RUN: usize = 1024;

pub struct Scan<'a> {
    pub recorder: &'a Recorder,
    /// Files whose stamps are as they were here are not read.
    pub earlier: &'a Snapshot,
    /// Then each name stays in or out as it was in `earlier`, whatever the turn did to `.gitignore`.
    pub ends_turn: bool,
    pub cancel: &'a CancellationToken,
}

/// What the listing threads share.
struct Progress {
    names: AtomicUsize,
    deadline: Instant,
    threads: usize,
}

/// A snapshot that lacks the contents of its new and changed files.
#[derive(Default)]
pub struct Listed {
    snapshot: Snapshot,
    unread: Vec<Unread>,
}

/// Size, folder and position.
type Unread = (u64, OsString, usize);

struct Folder {
    path: PathBuf,
    rules: IgnoreRules,
}

impl Scan<'_> {
    pub fn list(&self) -> Result<Listed, Gap> {
        let Recorder { folder: top, limits, .. } = self.recorder;
        let threads = thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
        let deadline = Instant::now() + limits.list_time;
        let progress = Progress { names: AtomicUsize::new(0), deadline, threads };
        let mut listed = Listed::default();
        let mut level = vec![Folder { path: PathBuf::new(), rules: IgnoreRules::above(top, top) }];
        while !level.is_empty() {
            let results = map_in_parallel(&level, threads, |folder| self.list_one(folder, &progress));
            if self.must_give_up(&progress) {
                return Err(Gap::TooLarge);
            }
            let mut next = Vec::new();
            for (Folder { path, .. }, result) in results {
                match (result, path.parent().zip(path.file_name())) {
                    (Ok((entries, rules)), _) => listed.add(path, entries, &rules, &mut next),
                    (Err(_), Some((parent, name))) => listed.mark_unreadable(parent, name),
                    (Err(error), None) => return Err(Gap::Unreadable(error.to_string())),
                }
            }
            level = next;
        }
        Ok(listed)
    }

    /// Stores the unread files, smallest first. Those that are left over stay skipped.
    pub fn copy(&self, Listed { mut snapshot, mut unread }: Listed, ledger: &Ledger) -> Result<Snapshot> {
        let Recorder { folder: top, limits, .. } = self.recorder;
        let deadline = Instant::now() + limits.copy_time;
        // At a turn's end the files that it changed must not be crowded out by those that it did not.
        let (mut bytes, sure_below) =
            if self.ends_turn { (0, 0) } else { make_room(&mut snapshot, &unread, limits.folder_bytes) };
        unread.sort_unstable();
        for (size, folder, index) in unread {
            bytes += size;
            let is_full = bytes > limits.folder_bytes && size >= sure_below;
            if is_full || Instant::now() > deadline || self.cancel.is_cancelled() {
                break;
            }
            let entry = &mut snapshot.0.get_mut(&folder).expect("it was listed").entries[index];
            let read_at = now_ns();
            let file = read_file(&top.join(&folder).join(&entry.name), limits.file_bytes);
            if let Some(content) = file.node.content() {
                ledger.put_as(&content, &file.bytes)?;
                (entry.stamp, entry.settled) = (file.stamp, file.stamp.changed_before(read_at));
            }
            entry.node = file.node;
        }
        Ok(snapshot)
    }

    fn must_give_up(&self, progress: &Progress) -> bool {
        progress.names.load(Ordering::Relaxed) > self.recorder.limits.names
            || Instant::now() > progress.deadline
            || self.cancel.is_cancelled()
    }

    /// Each entry comes with whether it has still to be read.
    fn list_one(
        &self,
        folder: &Folder,
        progress: &Progress,
    ) -> io::Result<(Vec<(Entry, bool)>, IgnoreRules)> {
        let full_path = self.recorder.folder.join(&folder.path);
        let rules = folder.rules.within(&full_path);
        let earlier = self.earlier.entries(folder.path.as_os_str());
        let mut found = Vec::with_capacity(earlier.len());
        for name in fs::read_dir(&full_path)? {
            if found.len().is_multiple_of(NAMES_PER_RUN) && self.must_give_up(progress) {
                break;
            }
            progress.names.fetch_add(1, Ordering::Relaxed);
            found.push(name?);
        }
        let look_at = |run: &&[DirEntry]| {
            let run = if self.must_give_up(progress) { &[] } else { *run };
            let entries = run.iter().map(|found| self.entry(found, earlier, &rules));
            let remaining = entries
                .filter(|entry| !entry.as_ref().is_err_and(|error| error.kind() == ErrorKind::NotFound));
            remaining.collect::<io::Result<Vec<_>>>()
        };
        let runs: Vec<_> = found.chunks(NAMES_PER_RUN).collect();
        let mut entries = Vec::with_capacity(found.len());
        for (_, run) in map_in_parallel(&runs, progress.threads, look_at) {
            entries.extend(run?);
        }
        entries.sort_unstable_by(|left, right| left.0.name.cmp(&right.0.name));
        Ok((entries, rules))
    }

    fn entry(&self, found: &DirEntry, earlier: &[Entry], rules: &IgnoreRules) -> io::Result<(Entry, bool)> {
        let (name, metadata) = (found.file_name(), found.metadata()?);
        let (stamp, is_folder) = (Stamp::of(&metadata), metadata.is_dir());
        let earlier = find(earlier, &name);
        let skipped = match earlier {
            Some(earlier) if self.ends_turn => earlier.node.skipped(),
            _ => self.is_ignored(&found.path(), &name, is_folder, rules).then_some(Unrecorded::Ignored),
        };
        let unchanged = earlier.filter(|earlier| earlier.settled && earlier.stamp == stamp);
        let skip = |reason| Node::Skipped { reason, is_folder };
        let (node, settled, unread) = match (skipped, unchanged) {
            (Some(reason), _) => (skip(reason), false, false),
            (None, Some(earlier)) => (earlier.node.clone(), true, false),
            _ if !metadata.is_file() => (node_without_content(&found.path(), &metadata), false, false),
            _ if stamp.size > self.recorder.limits.file_bytes => (skip(Unrecorded::TooLarge), false, false),
            _ => (skip(Unrecorded::OverLimit), false, true),
        };
        Ok((Entry { name, node, stamp, settled }, unread))
    }

    fn is_ignored(&self, path: &Path, name: &OsStr, is_folder: bool, rules: &IgnoreRules) -> bool {
        ALWAYS_IGNORED.iter().any(|ignored| name.eq_ignore_ascii_case(ignored))
            || (is_folder && (path == self.recorder.berth_home || path == self.recorder.store))
            || rules.ignores(path, is_folder)
    }
}

impl Listed {
    fn add(&mut self, path: &Path, found: Vec<(Entry, bool)>, rules: &IgnoreRules, next: &mut Vec<Folder>) {
        let mut entries = Vec::with_capacity(found.len());
        for (entry, unread) in found {
            if unread {
                self.unread.push((entry.stamp.size, path.into(), entries.len()));
            } else if matches!(entry.node, Node::Folder { .. }) {
                next.push(Folder { path: path.join(&entry.name), rules: rules.clone() });
            }
            entries.push(entry);
        }
        self.snapshot.0.insert(path.into(), Listing { entries, stored: None });
    }

    fn mark_unreadable(&mut self, parent: &Path, name: &OsStr) {
        let entries = &mut self.snapshot.0.get_mut(parent.as_os_str()).expect("it was listed").entries;
        let index = position(entries, name).expect("it was found there");
        entries[index].node = Node::Skipped { reason: Unrecorded::Unreadable, is_folder: true };
    }
}

/// Gives up the copies of the largest files when not all fit, so that they cannot crowd out a small one.
/// Returns the bytes that stay copied, and the size below which every file has room.
fn make_room(snapshot: &mut Snapshot, unread: &[Unread], room: u64) -> (u64, u64) {
    let copied = |snapshot: &Snapshot| snapshot.contents().map(|(_, size)| size).sum::<u64>();
    let mut sizes: Vec<u64> = unread.iter().map(|(size, ..)| *size).collect();
    let bytes = copied(snapshot);
    if bytes + sizes.iter().sum::<u64>() <= room {
        return (bytes, u64::MAX);
    }
    sizes.extend(snapshot.contents().map(|(_, size)| size));
    sizes.sort_unstable();
    let mut total = 0;
    let overflows = |size: &u64| {
        total += size;
        total > room
    };
    let cutoff = sizes.into_iter().find(overflows).unwrap_or(u64::MAX);
    for entry in snapshot.0.values_mut().flat_map(|listing| &mut listing.entries) {
        if entry.node.content().is_some() && entry.stamp.size > cutoff {
            entry.node = Node::Skipped { reason: Unrecorded::OverLimit, is_folder: false };
            entry.settled = false;
        }
    }
    (copied(snapshot), cutoff)
}

/// In no particular order.
fn map_in_parallel<T: Sync, R: Send>(
    items: &[T],
    threads: usize,
    work: impl Fn(&T) -> R + Sync,
) -> Vec<(&T, R)> {
    let taken = AtomicUsize::new(0);
    let drain = || {
        let next = || items.get(taken.fetch_add(1, Ordering::Relaxed));
        std::iter::from_fn(next).map(|item| (item, work(item))).collect::<Vec<_>>()
    };
    thread::scope(|scope| {
        let helpers: Vec<_> = (1..threads.min(items.len())).map(|_| scope.spawn(drain)).collect();
        let mut results = drain();
        for helper in helpers {
            results.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    })
}
