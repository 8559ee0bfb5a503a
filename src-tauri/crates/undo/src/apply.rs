//! The only code that writes in the opened folder. Files are replaced and never written into, so that no
//! link, hard or symbolic, carries a write elsewhere.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use berth_platform::files::create_private_dir;
use berth_platform::nodes;
use berth_protocol::ChangesError;

use crate::disk::Present;
use crate::ledger::Ledger;
use crate::snapshot::{Node, Stamp, is_folder};
use crate::{Fault, Result, shown};

/// In order of path, so a folder comes before its contents.
pub type Steps<'a> = BTreeMap<&'a Path, Step>;

pub struct Step {
    /// Absent for a folder that only comes or goes with its files.
    pub row: Option<u32>,
    pub found: Option<Node>,
    stamp: Stamp,
    pub wanted: Option<Node>,
    /// What is there, as far as the work has got.
    pub reached: Option<Node>,
    pub failure: Option<ChangesError>,
}

impl Step {
    pub fn new(row: Option<u32>, present: Option<Present>, wanted: Option<Node>) -> Self {
        let (found, stamp) = present.map(|present| (present.node, present.stamp)).unzip();
        Self { row, reached: found.clone(), found, stamp: stamp.unwrap_or_default(), wanted, failure: None }
    }

    /// Whether what is there has to go, and cannot simply be replaced.
    fn needs_removal(&self) -> bool {
        match (&self.reached, &self.wanted) {
            (None, _) | (Some(Node::File { .. }), Some(Node::File { .. })) => false,
            (Some(reached), wanted) => !(is_folder(Some(reached)) && is_folder(wanted.as_ref())),
        }
    }

    /// Does the work unless something is amiss. A step that fails stops no other.
    fn run(&mut self, top: &Path, path: &Path, work: impl FnOnce(&Path, &Self) -> Result<Option<Node>>) {
        if self.failure.is_some() || self.reached == self.wanted {
            return;
        }
        match self.verify(top, path).and_then(|()| work(&top.join(path), self)) {
            Ok(reached) => self.reached = reached,
            Err(fault) => self.failure = Some(explain(path, fault)),
        }
    }

    /// At the last moment: no link leads the work elsewhere, and nobody has edited the file since it was copied.
    fn verify(&self, top: &Path, path: &Path) -> Result {
        let is_detour =
            |folder: &&Path| fs::symlink_metadata(top.join(folder)).is_ok_and(|found| !found.is_dir());
        if let Some(folder) = path.ancestors().skip(1).find(is_detour) {
            return Err(ChangesError::UndoNotAFolder { path: shown(path), folder: shown(folder) }.into());
        }
        let is_same = match (&self.reached, fs::symlink_metadata(top.join(path))) {
            (None, now) => now.is_err(),
            (Some(Node::Folder { .. }), now) => now?.is_dir(),
            (Some(_), now) => Stamp::of(&now?).resembles(&self.stamp),
        };
        if is_same { Ok(()) } else { Err(ChangesError::UndoFileChanged { path: shown(path) }.into()) }
    }
}

pub fn apply(top: &Path, ledger: &Ledger, steps: &mut Steps) {
    // A folder that the turn made read-only has to let the work in. It gets its old mode last.
    for (path, step) in steps.iter_mut() {
        if let Some(Node::Folder { mode }) = step.reached
            && mode & 0o700 != 0o700
        {
            step.run(top, path, |path, _| set_folder_mode(path, mode | 0o700));
        }
    }
    for (path, step) in steps.iter_mut().rev().filter(|(_, step)| step.needs_removal()) {
        step.run(top, path, remove);
    }
    for (path, step) in steps.iter_mut().filter(|(_, step)| step.wanted.is_some()) {
        step.run(top, path, |path, step| create(ledger, path, step));
    }
    // A renamed file that cannot have its old name back keeps the new one.
    let failed: HashSet<_> =
        steps.values().filter(|step| step.failure.is_some()).map(|step| step.row).collect();
    for (path, step) in steps.iter_mut().filter(|(_, step)| step.row.is_some() && failed.contains(&step.row))
    {
        if step.reached.is_none() && step.wanted.is_none() {
            step.wanted.clone_from(&step.found);
            step.run(top, path, |path, step| {
                path.parent().map(fs::create_dir_all).transpose()?;
                create(ledger, path, step)
            });
        }
    }
    for (path, step) in steps.iter_mut().rev() {
        if let Some(Node::Folder { mode }) = step.wanted {
            step.run(top, path, |path, _| set_folder_mode(path, mode));
        }
    }
}

fn set_folder_mode(path: &Path, mode: u32) -> Result<Option<Node>> {
    nodes::set_mode(path, mode)?;
    Ok(Some(Node::Folder { mode }))
}

/// A folder goes only if it is empty.
fn remove(path: &Path, step: &Step) -> Result<Option<Node>> {
    if is_folder(step.reached.as_ref()) {
        fs::remove_dir(path)?
    } else {
        nodes::remove_file_or_link(path)?
    }
    Ok(None)
}

fn create(ledger: &Ledger, path: &Path, step: &Step) -> Result<Option<Node>> {
    match &step.wanted {
        Some(Node::File { content, mode }) => {
            let folder = path.parent().ok_or(io::Error::from(ErrorKind::InvalidInput))?;
            let mut file = tempfile::Builder::new().prefix(".berth-").tempfile_in(folder)?;
            file.write_all(&ledger.content(content)?)?;
            nodes::set_mode(file.path(), *mode)?;
            let placed =
                if step.reached.is_some() { file.persist(path) } else { file.persist_noclobber(path) };
            placed.map_err(io::Error::from)?;
        }
        Some(Node::Link { target }) => nodes::symlink(target.as_ref(), path)?,
        _ if step.reached.is_some() => return Ok(step.reached.clone()),
        _ => {
            create_private_dir(path)?;
            return Ok(Some(Node::Folder { mode: nodes::mode(&fs::symlink_metadata(path)?) }));
        }
    }
    Ok(step.wanted.clone())
}

fn explain(path: &Path, fault: Fault) -> ChangesError {
    match fault {
        Fault::Refused(error) => error,
        Fault::Io(error) if error.kind() == ErrorKind::DirectoryNotEmpty => {
            ChangesError::UndoFolderNotEmpty { path: shown(path) }
        }
        other => ChangesError::UndoFileFailed { path: shown(path), detail: other.to_string() },
    }
}
