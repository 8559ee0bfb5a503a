//! The opened folder and the repository around it. Git's files are read here, but git is never run.

use std::path::{Component, Path, PathBuf};

use berth_platform::Environment;
use berth_protocol::{ConfigError, ProjectInfo};

use crate::text::{path_text, read_text, unreadable, visible};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Project {
    folder: PathBuf,
    root: PathBuf,
}

impl Project {
    pub fn open(path: &Path) -> Result<Self, ConfigError> {
        if !path.is_dir() {
            return Err(ConfigError::ProjectNotAFolder { path: path_text(path) });
        }
        let folder = dunce::canonicalize(path).map_err(|error| unreadable(path, error))?;
        let root = folder.ancestors().find(|above| above.join(".git").exists()).unwrap_or(&folder).to_owned();
        Ok(Self { folder, root })
    }

    /// The folder that was opened, with links resolved. File tools keep to it.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The repository's top folder, which only locates config files and approvals.
    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn info(&self, environment: &Environment) -> ProjectInfo {
        let home = environment.user_home().and_then(|home| dunce::canonicalize(home).ok());
        let short_path = match home.and_then(|home| self.folder.strip_prefix(home).ok()) {
            Some(rest) => Path::new("~").components().chain(rest.components()).collect(),
            None => self.folder.clone(),
        };
        ProjectInfo {
            folder: path_text(&self.folder),
            name: path_text(self.folder.file_name().map_or(&self.folder, Path::new)),
            short_path: path_text(&short_path),
        }
    }

    /// Refuses a file that a link or `..` leads out of the project, as it may hold the user's own secrets.
    pub(crate) fn confine(&self, path: &Path) -> Result<(), ConfigError> {
        self.contains(path)
            .then_some(())
            .ok_or_else(|| ConfigError::ConfigFileOutsideProject { file: visible(&path_text(path)) })
    }

    /// Whether the path, which need not exist, is under the root.
    pub(crate) fn contains(&self, path: &Path) -> bool {
        // Links are followed only from inside, because a mere look at `\\host\share` makes Windows connect to it.
        without_dots(path).starts_with(&self.root)
            && dunce::canonicalize(path).ok().is_none_or(|real| real.starts_with(&self.root))
    }

    /// The `.git` folder that all worktrees of this repository share.
    pub(crate) fn git_common_dir(&self) -> Option<PathBuf> {
        let entry = self.root.join(".git");
        if entry.symlink_metadata().ok()?.is_dir() {
            return Some(entry);
        }
        let own = follow_pointer(&entry, "gitdir:")?;
        let common = follow_pointer(&own.join("commondir"), "")?;
        // Anyone can write a `.git` file, so it counts only if the repository points back at it.
        let registered =
            own.parent()? == common.join("worktrees") && follow_pointer(&own.join("gitdir"), "")? == entry;
        registered.then_some(common)
    }
}

/// The path with each `..` taken as text, without a look at the disk.
pub(crate) fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(plain.pop()),
            other => plain.push(other),
        }
    }
    plain
}

/// The real path that one of git's one-line files names.
fn follow_pointer(file: &Path, prefix: &str) -> Option<PathBuf> {
    let text = read_text(file, 16).ok()??;
    dunce::canonicalize(file.parent()?.join(text.strip_prefix(prefix)?.trim())).ok()
}
