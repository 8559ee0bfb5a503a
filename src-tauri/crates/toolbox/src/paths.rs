//! Where a path really leads, and whether that is inside the opened folder.

use std::ffi::OsString;
use std::fs;
use std::path::{Component, Path, PathBuf};

use crate::ToolError;

/// No system follows more links than this in one path.
const MAX_LINKS: usize = 64;

/// Where `text` leads from `base`, after `~`, `..` and links, also for a file that does not exist yet.
/// A path whose links go round in a circle leads nowhere, and comes back unresolved.
pub fn resolve_path(base: &Path, text: &str) -> PathBuf {
    let path = absolute(base, text);
    follow_links(base, &path).unwrap_or(path)
}

fn absolute(base: &Path, text: &str) -> PathBuf {
    let path = Path::new(text);
    match path.strip_prefix("~").ok().and_then(|rest| Some(std::env::home_dir()?.join(rest))) {
        Some(in_home) => in_home,
        None => base.join(path),
    }
}

/// `canonicalize` fails on a missing file and on a dangling link, and writing can create either.
fn follow_links(base: &Path, path: &Path) -> Option<PathBuf> {
    let mut path = path.to_path_buf();
    'restart: for _ in 0..=MAX_LINKS {
        if is_on_other_host(base, &path) {
            return Some(path);
        }
        let mut existing = PathBuf::new();
        let mut missing: Vec<OsString> = Vec::new();
        let mut components = path.components();
        while let Some(component) = components.next() {
            match component {
                Component::Prefix(_) | Component::RootDir => existing.push(component),
                Component::CurDir => {}
                Component::ParentDir => {
                    if missing.pop().is_none() {
                        existing.pop();
                    }
                }
                Component::Normal(name) if !missing.is_empty() => missing.push(name.into()),
                Component::Normal(name) => {
                    let next = existing.join(name);
                    match fs::symlink_metadata(&next) {
                        Ok(metadata) if metadata.is_symlink() => {
                            let target = fs::read_link(&next).ok()?;
                            path = existing.join(target).join(components.as_path());
                            continue 'restart;
                        }
                        Ok(_) => existing = next,
                        Err(_) => missing.push(name.into()),
                    }
                }
            }
        }
        // On macOS and Windows this gives the one true spelling of `.GIT` or `PROGRA~1`.
        let mut resolved = dunce::canonicalize(&existing).unwrap_or(existing);
        resolved.extend(missing);
        return Some(resolved);
    }
    None
}

/// Merely looking at `\\host\share` makes Windows send that host the user's credentials.
fn is_on_other_host(base: &Path, path: &Path) -> bool {
    use std::path::Prefix::{UNC, VerbatimUNC};
    let share = |path: &Path| match path.components().next()? {
        Component::Prefix(prefix) => match prefix.kind() {
            UNC(host, share) | VerbatimUNC(host, share) => {
                Some((host.to_ascii_lowercase(), share.to_ascii_lowercase()))
            }
            _ => None,
        },
        _ => None,
    };
    share(path).is_some_and(|named| Some(named) != share(base))
}

/// Whether the name is that of a `.env`, key or credentials file. It does not look at the disk, so a
/// caller that may hold a link asks about the path both as given and as resolved.
pub fn is_secret_file(path: &Path) -> bool {
    const NAMES: &[&str] = &[
        ".envrc",
        ".git-credentials",
        ".htpasswd",
        ".netrc",
        ".npmrc",
        ".pgpass",
        ".pypirc",
        "_netrc",
        "credentials",
        "credentials.json",
        "credentials.toml",
    ];
    const ENDINGS: &[&str] = &[".env", ".jks", ".key", ".keystore", ".p12", ".p8", ".pem", ".pfx", ".ppk"];
    const BEGINNINGS: &[&str] = &[".env.", ".env-", ".env_", "id_dsa", "id_ecdsa", "id_ed25519", "id_rsa"];
    const PUBLIC_ENDINGS: &[&str] = &[".dist", ".example", ".pub", ".sample", ".template"];
    const FOLDERS: &[&str] = &[".gnupg", ".ssh", "mcp-tokens"];

    let Some(name) = path.file_name() else { return false };
    let name = name.to_string_lossy().to_lowercase();
    // Windows opens `.env` for `.env.` and `.env::$DATA`, and editors keep a copy as `.env~`.
    let name = name.trim_end_matches("::$data").trim_end_matches(['.', ' ', '~']);
    if PUBLIC_ENDINGS.iter().any(|ending| name.ends_with(ending)) {
        return false;
    }
    NAMES.contains(&name)
        || ENDINGS.iter().any(|ending| name.ends_with(ending))
        || BEGINNINGS.iter().any(|beginning| name.starts_with(beginning))
        || path.iter().any(|part| FOLDERS.iter().any(|folder| part.eq_ignore_ascii_case(folder)))
}

/// The opened folder, with its own links resolved.
pub(crate) struct Folder(PathBuf);

/// A path that was found to be inside the opened folder. File tools open nothing else.
pub(crate) struct Inside {
    pub real: PathBuf,
    /// As the model wrote it, for messages.
    pub given: String,
}

impl Folder {
    pub fn open(path: &Path) -> Result<Self, ToolError> {
        dunce::canonicalize(path).map(Self).map_err(|error| ToolError::io(&path.to_string_lossy(), error))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn locate(&self, given: &str) -> Result<Inside, ToolError> {
        let real = follow_links(&self.0, &absolute(&self.0, given))
            .ok_or_else(|| ToolError::LinkLoop(given.into()))?;
        if !real.starts_with(&self.0) {
            return Err(ToolError::Outside { path: given.into(), folder: self.0.display().to_string() });
        }
        Ok(Inside { real, given: given.into() })
    }

    /// The regular file that a link leads to, if that is inside the folder.
    pub fn linked_file(&self, link: &Path) -> Option<PathBuf> {
        follow_links(&self.0, link).filter(|real| real.starts_with(&self.0) && real.is_file())
    }

    /// Relative to the folder, with `/` on every system.
    pub fn show(&self, path: &Path) -> String {
        let relative = path.strip_prefix(&self.0).unwrap_or(path);
        relative.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    }
}

impl Inside {
    pub fn metadata(&self) -> Result<fs::Metadata, ToolError> {
        fs::metadata(&self.real).map_err(|error| ToolError::io(&self.given, error))
    }

    pub fn require_folder(&self) -> Result<(), ToolError> {
        if self.metadata()?.is_dir() { Ok(()) } else { Err(ToolError::NotFolder(self.given.clone())) }
    }

    pub fn is_secret(&self) -> bool {
        is_secret_file(&self.real) || is_secret_file(Path::new(&self.given))
    }
}
