//! A folder at one moment. Every name in a listed folder is in it, copied or not, so a name that is
//! missing is known to have been absent.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs::Metadata;
use std::io;
use std::time::{SystemTime, UNIX_EPOCH};

use berth_platform::nodes;
use berth_protocol::Unrecorded;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

pub type Hash = [u8; 32];

pub fn hash(bytes: &[u8]) -> Hash {
    Sha256::digest(bytes).into()
}

/// By path from the opened folder, which itself has the empty path.
#[derive(Default)]
pub struct Snapshot(pub BTreeMap<OsString, Listing>);

#[derive(Default)]
pub struct Listing {
    /// In order of name.
    pub entries: Vec<Entry>,
    /// Its key in the ledger, once it is there.
    pub stored: Option<Hash>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub name: OsString,
    pub node: Node,
    /// Empty for a folder, whose stamp moves with its contents.
    pub stamp: Stamp,
    /// Whether any later edit is sure to change the stamp. If not, the next scan reads the file again.
    pub settled: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Node {
    File { content: Hash, mode: u32 },
    Link { target: OsString },
    Folder { mode: u32 },
    Skipped { reason: Unrecorded, is_folder: bool },
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    pub size: u64,
    mode: u32,
    inode: u64,
    modified_ns: u64,
    changed_ns: u64,
    /// Zero where the file system does not say.
    born_ns: u64,
}

impl Snapshot {
    /// None, for a path that is no folder here.
    pub fn entries(&self, folder: &OsStr) -> &[Entry] {
        self.0.get(folder).map_or(&[], |listing| &listing.entries)
    }

    pub fn contents(&self) -> impl Iterator<Item = (Hash, u64)> {
        let entries = self.0.values().flat_map(|listing| &listing.entries);
        entries.filter_map(|entry| Some((entry.node.content()?, entry.stamp.size)))
    }
}

pub fn position(entries: &[Entry], name: &OsStr) -> Option<usize> {
    entries.binary_search_by(|entry| entry.name.as_os_str().cmp(name)).ok()
}

pub fn find<'a>(entries: &'a [Entry], name: &OsStr) -> Option<&'a Entry> {
    position(entries, name).map(|index| &entries[index])
}

impl Node {
    pub fn content(&self) -> Option<Hash> {
        if let Self::File { content, .. } = self { Some(*content) } else { None }
    }

    pub fn mode(&self) -> Option<u32> {
        if let Self::File { mode, .. } | Self::Folder { mode } = self { Some(*mode) } else { None }
    }

    pub fn skipped(&self) -> Option<Unrecorded> {
        if let Self::Skipped { reason, .. } = self { Some(*reason) } else { None }
    }
}

pub fn is_folder(node: Option<&Node>) -> bool {
    matches!(node, Some(Node::Folder { .. } | Node::Skipped { is_folder: true, .. }))
}

impl Stamp {
    pub fn of(metadata: &Metadata) -> Self {
        if metadata.is_dir() {
            return Self::default();
        }
        let time = |time: io::Result<SystemTime>| time.map_or(0, nanoseconds);
        Self {
            size: metadata.len(),
            mode: nodes::mode(metadata),
            inode: nodes::inode(metadata),
            modified_ns: time(metadata.modified()),
            changed_ns: nodes::change_time_ns(metadata),
            born_ns: time(metadata.created()),
        }
    }

    /// Equal, apart from what a new or removed hard link changes.
    pub fn resembles(&self, other: &Self) -> bool {
        *self == Self { changed_ns: self.changed_ns, ..*other }
    }

    /// Stays with a file when it is renamed or edited in place.
    pub fn identity(&self) -> (u64, u64) {
        (self.inode, self.born_ns)
    }

    pub fn changed_before(&self, moment_ns: u64) -> bool {
        is_surely_before(self.changed_ns, moment_ns)
    }

    pub fn born_before(&self, moment_ns: u64) -> bool {
        self.born_ns != 0 && is_surely_before(self.born_ns, moment_ns)
    }
}

/// File times move in ticks: of a few milliseconds, or of up to two seconds where they have no fraction.
fn is_surely_before(file_time_ns: u64, moment_ns: u64) -> bool {
    let tick_ms = if file_time_ns.is_multiple_of(1_000_000_000) { 2_050 } else { 50 };
    file_time_ns.saturating_add(tick_ms * 1_000_000) < moment_ns
}

pub fn now_ns() -> u64 {
    nanoseconds(SystemTime::now())
}

fn nanoseconds(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |elapsed| elapsed.as_nanos() as u64)
}
