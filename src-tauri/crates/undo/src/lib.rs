//! Records what a turn does to a folder, whichever program does it, and takes it back.
//!
//! The folder is scanned before the turn's first change and again at its end, and the difference is kept.
//! A scan reads only the files whose stamps have changed. Copies go to a private database outside the folder.
//! Every call blocks, and any number of threads and processes may work on one folder.

mod apply;
mod compare;
mod diff;
mod disk;
mod ledger;
mod plan;
mod prune;
mod record;
mod restore;
mod rows;
mod scan;
mod snapshot;

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use berth_protocol::ChangesError;
use berth_toolbox::resolve_path;

pub use record::Recording;

use crate::ledger::Ledger;

/// The changes of one folder.
#[derive(Clone, Debug)]
pub struct Recorder {
    /// The opened folder, with links resolved.
    folder: PathBuf,
    /// Where the copies of every folder are kept.
    store: PathBuf,
    /// Berth's own files, which are left out if they lie in the folder. The store is inside it.
    berth_home: PathBuf,
    /// A folder that holds it is not recorded: that would copy the user's keys and download their cloud files.
    user_home: Option<PathBuf>,
    pub limits: Limits,
}

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// A larger file is not copied.
    pub file_bytes: u64,
    /// A folder with more names, or that takes longer to list, is not recorded at all.
    pub names: usize,
    pub list_time: Duration,
    /// Files are copied smallest first, until one of these runs out.
    pub folder_bytes: u64,
    pub copy_time: Duration,
    /// For one folder: how many turns and undos are kept, for how long, and in how much space.
    pub records: usize,
    pub age: Duration,
    pub history_bytes: u64,
    /// For all folders together.
    pub store_bytes: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            file_bytes: 10 << 20,
            names: 200_000,
            list_time: Duration::from_secs(10),
            folder_bytes: 512 << 20,
            copy_time: Duration::from_secs(15),
            records: 100,
            age: Duration::from_secs(30 * 24 * 60 * 60),
            history_bytes: 1 << 30,
            store_bytes: 3 << 30,
        }
    }
}

#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error(transparent)]
    Refused(#[from] ChangesError),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Database(#[from] rusqlite::Error),
    #[error(transparent)]
    Encoding(#[from] postcard::Error),
}

type Result<T = (), E = Fault> = std::result::Result<T, E>;

impl Recorder {
    /// `private` is Berth's own folder inside `berth_home`.
    pub fn new(folder: &Path, berth_home: &Path, private: &Path, user_home: Option<&Path>) -> Self {
        let real = |path: &Path| resolve_path(path, ".");
        Self {
            folder: real(folder),
            store: real(private).join("undo"),
            berth_home: real(berth_home),
            user_home: user_home.map(real),
            limits: Limits::default(),
        }
    }

    /// Runs `work` with this folder's ledger locked. What it wrote is kept only if it succeeds.
    fn with_ledger<T>(&self, work: impl FnOnce(&Ledger) -> Result<T>) -> Result<T, ChangesError> {
        let place = self.place();
        let done = Ledger::open(&place).and_then(|ledger| {
            let value = work(&ledger)?;
            ledger.commit()?;
            Ok(value)
        });
        done.map_err(|fault| match fault {
            Fault::Refused(error) => error,
            other => {
                ChangesError::UndoStoreFailed { path: place.display().to_string(), detail: other.to_string() }
            }
        })
    }

    fn place(&self) -> PathBuf {
        self.store.join(hex::encode(&snapshot::hash(self.folder.as_os_str().as_encoded_bytes())[..12]))
    }
}

/// A path on one line of text, whatever bytes its name has.
fn shown(path: impl AsRef<Path>) -> String {
    let mut text = String::new();
    for chunk in path.as_ref().as_os_str().as_encoded_bytes().utf8_chunks() {
        for character in chunk.valid().chars() {
            match character {
                std::path::MAIN_SEPARATOR => text.push('/'),
                _ if character.is_control() => text.extend(character.escape_default()),
                _ => text.push(character),
            }
        }
        text += &chunk.invalid().escape_ascii().to_string();
    }
    text
}
