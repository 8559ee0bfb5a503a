//! What is remembered of a server between runs. A file that is missing or unreadable only means a fresh start.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use berth_config::{Home, Launch};
use berth_platform::files::{self, Access};
use berth_protocol::Library;
use serde::{Deserialize, Serialize};

use crate::connection::Route;
use crate::tools::ToolList;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const RENEW_AFTER: Duration = DAY;
const USED_LATELY: Duration = DAY.saturating_mul(7);
const REMOVE_AFTER: Duration = DAY.saturating_mul(60);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Listing {
    pub route: Route,
    pub revision: String,
    pub instructions: Option<String>,
    pub tools: ToolList,
}

/// The file of one launch and account.
pub(super) struct ListingFile(PathBuf);

impl ListingFile {
    pub fn new(home: &Home, launch: &Launch, account: Option<String>) -> Self {
        // Another version of Berth may read tools differently.
        let key = crate::digest(&[env!("CARGO_PKG_VERSION"), launch.key(), &account.unwrap_or_default()]);
        Self(home.cache_dir().join("tools").join(key + ".json"))
    }

    pub fn load(&self) -> Option<Listing> {
        serde_json::from_slice(&fs::read(&self.0).ok()?).ok()
    }

    /// It comes later than the tools and changes apart from them, so it has a file of its own.
    fn library_path(&self) -> PathBuf {
        self.0.with_extension("library.json")
    }

    pub fn load_library(&self) -> Option<Library> {
        serde_json::from_slice(&fs::read(self.library_path()).ok()?).ok()
    }

    pub fn save_library(&self, library: &Library) -> io::Result<()> {
        create_folder(&self.0)?;
        files::write_atomic(&self.library_path(), &serde_json::to_vec(library)?, Access::Private)
    }

    pub fn is_stale(&self) -> bool {
        !is_within(&self.0, RENEW_AFTER)
    }

    pub fn save(&self, listing: &Listing) -> io::Result<()> {
        let folder = create_folder(&self.0)?;
        files::write_atomic(&self.0, &serde_json::to_vec(listing)?, Access::Private)?;
        // Each edit of an entry leaves a file behind.
        for entry in fs::read_dir(folder)? {
            let path = entry?.path();
            if age(&path).is_some_and(|age| age > REMOVE_AFTER) {
                fs::remove_file(path)?;
            }
        }
        Ok(())
    }
}

/// A file whose time says when a project last called a server.
#[derive(Clone)]
pub(super) struct UseMark(PathBuf);

impl UseMark {
    pub fn new(home: &Home, project_key: &str, id: &str) -> Self {
        Self(home.cache_dir().join("used").join(crate::digest(&[project_key, id])))
    }

    pub fn is_recent(&self) -> bool {
        is_within(&self.0, USED_LATELY)
    }

    pub fn touch(&self) -> io::Result<()> {
        create_folder(&self.0)?;
        fs::write(&self.0, "\n")
    }
}

fn create_folder(file: &Path) -> io::Result<&Path> {
    let folder = file.parent().ok_or(io::ErrorKind::InvalidInput)?;
    files::create_private_dir(folder)?;
    Ok(folder)
}

fn age(path: &Path) -> Option<Duration> {
    // A file's clock can be a little ahead of ours.
    Some(fs::metadata(path).ok()?.modified().ok()?.elapsed().unwrap_or_default())
}

fn is_within(path: &Path, limit: Duration) -> bool {
    age(path).is_some_and(|age| age < limit)
}
