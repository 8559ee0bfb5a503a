//! The difference between two snapshots.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::snapshot::{Entry, Node, Snapshot, find, is_folder};

/// `None` is a name that is known to have been absent.
#[derive(Clone, Serialize, Deserialize)]
pub struct Change {
    pub path: OsString,
    pub before: Option<Node>,
    pub after: Option<Node>,
    /// The file is older than the turn, yet was nowhere among the recorded files.
    pub moved_in: bool,
}

impl Change {
    pub fn path(&self) -> &Path {
        self.path.as_ref()
    }

    /// Whether one of its sides has no copy, so that it cannot be undone and redone.
    pub fn skipped(&self) -> Option<berth_protocol::Unrecorded> {
        self.nodes().find_map(Node::skipped)
    }

    pub fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.before.iter().chain(&self.after)
    }

    pub fn is_only_folder(&self) -> bool {
        self.nodes().all(|node| is_folder(Some(node)))
    }
}

/// In order of path, so a folder comes just before its contents.
pub fn compare(before: &Snapshot, after: &Snapshot, began_ns: u64) -> Vec<Change> {
    let mut differing = Vec::new();
    let mut folders = vec![PathBuf::new()];
    while let Some(folder) = folders.pop() {
        for (name, old, new) in pairs(before.entries(folder.as_os_str()), after.entries(folder.as_os_str())) {
            let nodes = [old, new].map(|entry| entry.map(|entry| &entry.node));
            let is_skipped = nodes.iter().flatten().any(|node| node.skipped().is_some());
            let differs = match (old, new) {
                (Some(old), Some(new)) if is_skipped && !is_folder(nodes[0]) => {
                    !old.stamp.resembles(&new.stamp)
                }
                _ => nodes[0] != nodes[1],
            };
            if differs {
                differing.push((folder.join(name), old, new));
            }
            if !is_skipped && nodes.into_iter().any(is_folder) {
                folders.push(folder.join(name));
            }
        }
    }
    differing.sort_unstable_by(|left, right| left.0.cmp(&right.0));

    let copied = differing.iter().filter_map(|(_, old, _)| old.filter(|old| old.node.skipped().is_none()));
    let copied: HashSet<_> = copied.map(|old| old.stamp.identity()).collect();
    let is_stranger =
        |new: &Entry| new.stamp.born_before(began_ns) && !copied.contains(&new.stamp.identity());
    let change = |(path, old, new): (PathBuf, Option<&Entry>, Option<&Entry>)| Change {
        path: path.into(),
        before: old.map(|old| old.node.clone()),
        after: new.map(|new| new.node.clone()),
        moved_in: new.is_some_and(is_stranger),
    };
    differing.into_iter().map(change).collect()
}

/// Each name of either list, with its entry in both.
fn pairs<'a>(
    old: &'a [Entry],
    new: &'a [Entry],
) -> impl Iterator<Item = (&'a OsString, Option<&'a Entry>, Option<&'a Entry>)> {
    // Most folders have not changed, and then the entries stand at the same places.
    let partner = |others: &'a [Entry], index: usize, entry: &Entry| {
        others.get(index).filter(|other| other.name == entry.name).or_else(|| find(others, &entry.name))
    };
    let known =
        old.iter().enumerate().map(move |(at, entry)| (&entry.name, Some(entry), partner(new, at, entry)));
    let added = new.iter().enumerate().filter(move |(at, entry)| partner(old, *at, entry).is_none());
    known.chain(added.map(|(_, entry)| (&entry.name, None, Some(entry))))
}
