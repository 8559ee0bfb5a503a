//! Files, folders and links as they are on disk. Nothing here follows a link.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io;
use std::path::Path;

pub use system::{change_time_ns, inode, mode, set_mode, symlink};

/// Opens a regular file. A link fails, and a pipe or device fails without being waited for.
pub fn open_regular(path: &Path) -> io::Result<(File, Metadata)> {
    let file = system::without_following(OpenOptions::new().read(true)).open(path)?;
    let metadata = file.metadata()?;
    if metadata.is_file() { Ok((file, metadata)) } else { Err(io::Error::other("not a regular file")) }
}

/// Removes a file or a link. On Windows a link to a folder is removed as a folder is.
pub fn remove_file_or_link(path: &Path) -> io::Result<()> {
    fs::remove_file(path).or_else(|error| if path.is_symlink() { fs::remove_dir(path) } else { Err(error) })
}

#[cfg(unix)]
mod system {
    use std::fs::{self, Metadata, OpenOptions};
    use std::io;
    use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
    use std::path::Path;

    use nix::fcntl::OFlag;

    pub fn mode(metadata: &Metadata) -> u32 {
        metadata.mode() & 0o7777
    }

    pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
        fs::set_permissions(path, PermissionsExt::from_mode(mode))
    }

    pub fn inode(metadata: &Metadata) -> u64 {
        metadata.ino()
    }

    /// Unlike the time of modification, no program can set it back.
    pub fn change_time_ns(metadata: &Metadata) -> u64 {
        (metadata.ctime().max(0) as u64).saturating_mul(1_000_000_000) + metadata.ctime_nsec() as u64
    }

    pub fn symlink(target: &Path, link: &Path) -> io::Result<()> {
        std::os::unix::fs::symlink(target, link)
    }

    pub fn without_following(options: &mut OpenOptions) -> &mut OpenOptions {
        options.custom_flags((OFlag::O_NOFOLLOW | OFlag::O_NONBLOCK).bits())
    }
}

#[cfg(windows)]
mod system {
    use std::fs::{self, Metadata, OpenOptions};
    use std::io;
    use std::os::windows::fs::{OpenOptionsExt, symlink_dir, symlink_file};
    use std::path::Path;
    use std::time::UNIX_EPOCH;

    /// Only the read-only flag, written as Unix would.
    pub fn mode(metadata: &Metadata) -> u32 {
        if metadata.permissions().readonly() { 0o555 } else { 0o755 }
    }

    pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
        let mut permissions = fs::metadata(path)?.permissions();
        permissions.set_readonly(mode & 0o200 == 0);
        fs::set_permissions(path, permissions)
    }

    /// A folder's listing does not give it.
    pub fn inode(_: &Metadata) -> u64 {
        0
    }

    pub fn change_time_ns(metadata: &Metadata) -> u64 {
        let age = metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        age.map_or(0, |age| age.as_nanos() as u64)
    }

    pub fn symlink(target: &Path, link: &Path) -> io::Result<()> {
        let to_folder = link.with_file_name(target).is_dir();
        if to_folder { symlink_dir(target, link) } else { symlink_file(target, link) }
    }

    pub fn without_following(options: &mut OpenOptions) -> &mut OpenOptions {
        const FILE_FLAG_OPEN_REPARSE_POINT: u32 = 0x0020_0000;
        options.custom_flags(FILE_FLAG_OPEN_REPARSE_POINT)
    }
}
