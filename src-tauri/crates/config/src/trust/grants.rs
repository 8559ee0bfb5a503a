//! Answers that last until the app closes.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;

use super::pins::Approval;
use crate::project::Project;
use crate::source::Declared;

/// Clones share their contents. One can serve all projects.
#[derive(Clone, Debug, Default)]
pub struct Grants(Arc<Mutex<Answers>>);

#[derive(Debug, Default)]
struct Answers {
    /// By project root and server id.
    servers: HashMap<(PathBuf, String), Approval>,
    /// The roots whose `AGENTS.md` is accepted.
    instructions: HashSet<PathBuf>,
    /// Seals, so that a skipped card comes back when it changes.
    skipped: HashSet<String>,
}

impl Grants {
    /// Makes the next load ask again about all that was skipped.
    pub fn review(&self) {
        self.0.lock().skipped.clear();
    }

    pub(crate) fn is_skipped(&self, seal: &str) -> bool {
        self.0.lock().skipped.contains(seal)
    }

    pub(super) fn skip(&self, seal: &str) {
        self.0.lock().skipped.insert(seal.to_owned());
    }

    pub(crate) fn has_allowed_once(&self, project: &Project, declared: &Declared) -> bool {
        self.allowed_once(project, declared).is_some()
    }

    pub(super) fn allowed_once(&self, project: &Project, declared: &Declared) -> Option<Approval> {
        self.0.lock().servers.get(&(project.root().to_owned(), declared.id.clone())).cloned()
    }

    pub(super) fn allow_once(&self, project: &Project, id: &str, approval: Approval) {
        self.0.lock().servers.insert((project.root().to_owned(), id.to_owned()), approval);
    }

    /// Whether there was anything to withdraw.
    pub(super) fn withdraw(&self, project: &Project, id: &str) -> bool {
        self.0.lock().servers.remove(&(project.root().to_owned(), id.to_owned())).is_some()
    }

    pub(super) fn accepts_instructions(&self, project: &Project) -> bool {
        self.0.lock().instructions.contains(project.root())
    }

    pub(super) fn accept_instructions(&self, project: &Project) {
        self.0.lock().instructions.insert(project.root().to_owned());
    }
}
