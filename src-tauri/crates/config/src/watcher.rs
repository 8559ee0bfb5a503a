//! Tells when a config file changes. Folders are watched, because a file may not exist yet or be saved by rename.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use berth_protocol::ConfigError;
use notify::{RecommendedWatcher, RecursiveMode, Watcher as _};
use parking_lot::Mutex;

use crate::text::path_text;

/// Editors empty a file before they write it. Reading in between would stop its servers.
const QUIET: Duration = Duration::from_millis(100);
const LONGEST_WAIT: Duration = Duration::from_secs(1);
const MOST_LINKS: usize = 8;

/// Its threads end when it is dropped.
pub struct Watcher(Arc<Mutex<Watches>>);

struct Watches {
    backend: RecommendedWatcher,
    files: Vec<PathBuf>,
    folders: BTreeSet<PathBuf>,
    /// The paths whose events matter: those folders, the files, and missing folders on the way to them.
    relevant: Arc<Mutex<BTreeSet<PathBuf>>>,
}

impl Watcher {
    /// `on_change` is called on another thread, once for a burst of changes.
    pub fn new(mut on_change: impl FnMut() + Send + 'static) -> Result<Self, ConfigError> {
        let (sender, changes) = mpsc::sync_channel(1);
        let relevant = Arc::<Mutex<BTreeSet<PathBuf>>>::default();
        let wanted = Arc::clone(&relevant);
        let backend = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            // After an error or an overflow, anything may have changed.
            let matters = event.map_or(true, |event| {
                event.need_rescan()
                    || !event.kind.is_access() && event.paths.iter().any(|path| wanted.lock().contains(path))
            });
            if matters {
                // A full channel already says that something changed.
                sender.try_send(()).ok();
            }
        })
        .map_err(|error| not_watched(Path::new("."), error))?;
        let watches =
            Arc::new(Mutex::new(Watches { backend, files: Vec::new(), folders: BTreeSet::new(), relevant }));

        let weak = Arc::downgrade(&watches);
        let report = move || {
            while changes.recv().is_ok() {
                let began = Instant::now();
                while changes.recv_timeout(QUIET).is_ok() && began.elapsed() < LONGEST_WAIT {}
                // Folders and links may have come or gone. They are watched before anyone reads, so no edit is missed.
                let Some(armed) = weak.upgrade().map(|watches| watches.lock().arm(true)) else { return };
                if let Err(error) = armed {
                    tracing::warn!("{error}");
                }
                on_change();
            }
        };
        std::thread::Builder::new()
            .name("config-watcher".into())
            .spawn(report)
            .map_err(|error| not_watched(Path::new("."), error))?;
        Ok(Self(watches))
    }

    /// Replaces the set of files. If one folder cannot be watched, the others still are.
    pub fn watch(&self, files: &[PathBuf]) -> Result<(), ConfigError> {
        let mut watches = self.0.lock();
        watches.files = files.to_vec();
        watches.arm(false)
    }
}

impl Watches {
    /// A folder that was deleted and made again has lost its watch, hence `afresh`.
    fn arm(&mut self, afresh: bool) -> Result<(), ConfigError> {
        let links = |file: &PathBuf| {
            let next = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
            std::iter::successors(Some(file.clone()), next).take(MOST_LINKS)
        };
        let (folders, entries): (BTreeSet<_>, BTreeSet<_>) =
            self.files.iter().flat_map(links).filter_map(|path| nearest_folder(&path)).unzip();
        *self.relevant.lock() = &folders | &entries;
        for stale in self.folders.extract_if(.., |folder| afresh || !folders.contains(folder)) {
            // It fails if the folder is gone, and then so is its watch.
            self.backend.unwatch(&stale).ok();
        }
        let mut outcome = Ok(());
        for folder in &folders - &self.folders {
            match self.backend.watch(&folder, RecursiveMode::NonRecursive) {
                Ok(()) => drop(self.folders.insert(folder)),
                Err(error) => outcome = Err(not_watched(&folder, error)),
            }
        }
        outcome
    }
}

/// The nearest folder above `path` that exists, and the entry in it that leads to `path`, with links resolved.
fn nearest_folder(path: &Path) -> Option<(PathBuf, PathBuf)> {
    path.ancestors().find_map(|entry| {
        let folder = dunce::canonicalize(entry.parent()?).ok().filter(|folder| folder.is_dir())?;
        let entry = folder.join(entry.file_name()?);
        Some((folder, entry))
    })
}

fn not_watched(folder: &Path, error: impl ToString) -> ConfigError {
    ConfigError::ConfigNotWatched { folder: path_text(folder), detail: error.to_string() }
}
