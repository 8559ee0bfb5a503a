//! Reads what is in the folder now, never through a link.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use berth_platform::nodes;
use berth_protocol::Unrecorded;

use crate::Recorder;
use crate::snapshot::{Node, Stamp, hash};

pub struct Present {
    pub node: Node,
    pub stamp: Stamp,
    /// A file's content.
    pub bytes: Vec<u8>,
}

impl Present {
    fn skipped(reason: Unrecorded) -> Self {
        Self { node: Node::Skipped { reason, is_folder: false }, stamp: Stamp::default(), bytes: Vec::new() }
    }
}

/// The stamp is from before the reading, so an edit made meanwhile shows in the next scan.
pub fn read_file(path: &Path, max_bytes: u64) -> Present {
    let read = nodes::open_regular(path).and_then(|(file, metadata)| {
        let mut bytes = Vec::with_capacity(metadata.len().min(max_bytes) as usize);
        file.take(max_bytes + 1).read_to_end(&mut bytes)?;
        Ok((bytes, metadata))
    });
    match read {
        Ok((bytes, _)) if bytes.len() as u64 > max_bytes => Present::skipped(Unrecorded::TooLarge),
        Ok((bytes, metadata)) => {
            let node = Node::File { content: hash(&bytes), mode: nodes::mode(&metadata) };
            Present { node, stamp: Stamp::of(&metadata), bytes }
        }
        Err(_) => Present::skipped(Unrecorded::Unreadable),
    }
}

/// For anything but a regular file.
pub fn node_without_content(path: &Path, metadata: &Metadata) -> Node {
    let skipped = |reason| Node::Skipped { reason, is_folder: false };
    if metadata.is_dir() {
        Node::Folder { mode: nodes::mode(metadata) }
    } else if metadata.is_symlink() {
        fs::read_link(path)
            .map_or(skipped(Unrecorded::Unreadable), |target| Node::Link { target: target.into() })
    } else {
        skipped(Unrecorded::Special)
    }
}

/// Finds paths by their exact names. Asked for `a`, macOS and Windows would also answer with `A`, and undoing
/// that rename would then delete the file.
pub struct Disk<'a> {
    recorder: &'a Recorder,
    /// For each folder that has been listed, its names and whether each is a real folder.
    folders: HashMap<PathBuf, HashMap<OsString, bool>>,
}

impl<'a> Disk<'a> {
    pub fn new(recorder: &'a Recorder) -> Self {
        Self { recorder, folders: HashMap::new() }
    }

    /// `None` if nothing is there, or the way to it is not all real folders.
    pub fn read(&mut self, path: &Path) -> Option<Present> {
        self.try_read(path).unwrap_or_else(|_| Some(Present::skipped(Unrecorded::Unreadable)))
    }

    fn try_read(&mut self, path: &Path) -> io::Result<Option<Present>> {
        let (mut reached, mut is_folder) = (self.recorder.folder.clone(), true);
        for name in path {
            let found = if is_folder { self.names(&reached)?.get(name).copied() } else { None };
            let Some(found) = found else { return Ok(None) };
            is_folder = found;
            reached.push(name);
        }
        let metadata = fs::symlink_metadata(&reached)?;
        Ok(Some(if metadata.is_file() {
            read_file(&reached, self.recorder.limits.file_bytes)
        } else {
            let node = node_without_content(&reached, &metadata);
            Present { node, stamp: Stamp::of(&metadata), bytes: Vec::new() }
        }))
    }

    fn names(&mut self, folder: &Path) -> io::Result<&HashMap<OsString, bool>> {
        if !self.folders.contains_key(folder) {
            let names = fs::read_dir(folder)?
                .map(|entry| entry.and_then(|entry| Ok((entry.file_name(), entry.file_type()?.is_dir()))));
            self.folders.insert(folder.to_owned(), names.collect::<io::Result<_>>()?);
        }
        Ok(&self.folders[folder])
    }
}
