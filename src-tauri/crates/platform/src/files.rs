//! Private folders, atomic writes and locks between processes.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

const UNFINISHED: &str = ".berth-";
/// Far longer than a write takes.
const ABANDONED_AFTER: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// For the user alone. On Windows the profile folder's own rights see to that.
    Private,
    /// As the file had, or as any new file gets.
    Usual,
}

/// Creates the folder and its missing parents, for the user alone.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Options that create a file for the user alone.
pub fn private_options() -> OpenOptions {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create(true);
    options
}

/// Replaces the file whole or not at all, also across a power cut. A link is followed, not replaced.
pub fn write_atomic(path: &Path, bytes: &[u8], access: Access) -> io::Result<()> {
    let path = follow_links(path)?;
    let mut builder = tempfile::Builder::new();
    let existing = fs::metadata(&path).ok().filter(|_| access == Access::Usual);
    #[cfg(unix)]
    if access == Access::Usual && existing.is_none() {
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    }
    let folder = path.parent().ok_or(io::ErrorKind::IsADirectory)?;
    if access == Access::Private {
        remove_abandoned(folder);
    }
    let mut file = builder.prefix(UNFINISHED).tempfile_in(folder)?;
    file.write_all(bytes)?;
    if let Some(existing) = existing {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.as_file().sync_all()?;
    file.persist(&path)?;
    Ok(())
}

/// Removes what [`write_atomic`] left when its process was killed, which may be a copy of a token.
pub fn remove_abandoned(folder: &Path) {
    let is_old = |entry: &fs::DirEntry| {
        let age = entry.metadata().and_then(|file| file.modified()).ok().and_then(|time| time.elapsed().ok());
        age.is_some_and(|age| age > ABANDONED_AFTER)
    };
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(UNFINISHED) && is_old(&entry) {
            // Another process may have been quicker.
            fs::remove_file(entry.path()).ok();
        }
    }
}

/// Unlike `canonicalize`, this also follows a link whose target does not exist yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    const MAX_LINKS: usize = 40;
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

/// Waits for the lock on `path`, which is created if need be. Dropping the file, or dying, releases it.
pub fn lock(path: &Path) -> io::Result<File> {
    let file = private_options().open(path)?;
    file.lock()?;
    Ok(file)
}

/// Differs after any write to a file, even one that puts its size and modification time back.
pub struct ChangeStamp {
    pub text: String,
    /// False just after a write, when the next one could fall within the same tick of the clock.
    pub is_settled: bool,
}

#[cfg(unix)]
pub fn change_stamp(file: &fs::Metadata) -> Option<ChangeStamp> {
    use std::os::unix::fs::MetadataExt;
    let text = format!("{} {} {}.{}", file.ino(), file.len(), file.ctime(), file.ctime_nsec());
    Some(ChangeStamp { text, is_settled: file.ctime() + 2 < (crate::now_ms() / 1000).cast_signed() })
}

/// On Windows a program can set each of a file's times.
#[cfg(windows)]
pub fn change_stamp(_file: &fs::Metadata) -> Option<ChangeStamp> {
    None
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn a_write_follows_a_link_and_keeps_or_narrows_the_mode() {
        let folder = tempfile::tempdir().unwrap();
        let (link, target) = (folder.path().join("link"), folder.path().join("target"));
        let mode = || fs::metadata(&target).unwrap().permissions().mode() & 0o777;
        symlink("target", &link).unwrap();

        write_atomic(&link, b"one", Access::Usual).unwrap();
        fs::set_permissions(&target, PermissionsExt::from_mode(0o750)).unwrap();
        write_atomic(&link, b"two", Access::Usual).unwrap();
        assert_eq!((fs::read(&target).unwrap(), mode(), link.is_symlink()), (b"two".to_vec(), 0o750, true));

        write_atomic(&link, b"three", Access::Private).unwrap();
        assert_eq!(mode(), 0o600);
    }
}
