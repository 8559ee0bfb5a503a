//! The recorder on real folders. A turn here is a shell script.

#![cfg(unix)]

mod limits;
mod random;
mod safety;

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use berth_protocol::{ChangeSet, ConfirmedFile, PlannedFile, UndoState, Undone};
use berth_undo::{Recorder, Recording};
use tempfile::TempDir;
use tokio_util::sync::CancellationToken;

struct Project {
    root: TempDir,
    recorder: Recorder,
}

impl Project {
    fn new(script: &str) -> Self {
        let root = tempfile::tempdir().unwrap();
        let project = Self { recorder: recorder(root.path(), "project"), root };
        project.sh(script);
        project
    }

    fn sh(&self, script: &str) {
        let mut shell = Command::new("sh");
        let status = shell.args(["-ec", script]).current_dir(self.root.path().join("project")).status();
        assert!(status.unwrap().success(), "{script}");
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.path().join("project").join(path)).unwrap()
    }

    fn begin(&self) -> Option<Recording> {
        self.recorder.begin("chat", "turn", &CancellationToken::new()).unwrap()
    }

    fn turn(&self, script: &str) {
        let recording = self.begin().unwrap();
        self.sh(script);
        recording.finish().unwrap();
    }

    fn sets(&self) -> Vec<ChangeSet> {
        self.recorder.change_sets(None).unwrap()
    }

    fn plan(&self) -> Vec<PlannedFile> {
        self.recorder.plan(self.sets()[0].id, None).unwrap()
    }

    fn states(&self) -> Vec<UndoState> {
        self.plan().iter().map(|planned| planned.state).collect()
    }

    /// Says yes to every file of a plan for the newest set.
    fn confirm(&self, plan: Vec<PlannedFile>) -> Undone {
        let confirm = |planned: PlannedFile| ConfirmedFile { id: planned.file.id, seal: planned.seal };
        self.recorder.undo(self.sets()[0].id, &plan.into_iter().map(confirm).collect::<Vec<_>>()).unwrap()
    }

    fn undo(&self) -> Undone {
        self.confirm(self.plan())
    }

    /// Every path, with its mode and its content or target.
    fn tree(&self, top: &str) -> BTreeMap<PathBuf, (u32, Vec<u8>)> {
        let (mut tree, mut folders) = (BTreeMap::new(), vec![self.root.path().join(top)]);
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
                let (path, metadata) = (entry.path(), entry.metadata().unwrap());
                let content = match fs::read_link(&path) {
                    Ok(target) => target.into_os_string().into_encoded_bytes(),
                    Err(_) if metadata.is_file() => fs::read(&path).unwrap(),
                    Err(_) => Vec::new(),
                };
                folders.extend(metadata.is_dir().then(|| path.clone()));
                tree.insert(path, (metadata.permissions().mode(), content));
            }
        }
        tree
    }

    fn store_bytes(&self) -> usize {
        self.tree("home").values().map(|(_, content)| content.len()).sum()
    }
}

fn recorder(root: &Path, name: &str) -> Recorder {
    fs::create_dir_all(root.join(name)).unwrap();
    Recorder::new(&root.join(name), &root.join("home"), &root.join("home/berth"), None)
}

fn codes(undone: &Undone) -> Vec<&str> {
    undone.failures.iter().map(|problem| problem.code.as_str()).collect()
}
