//! The files that `glob` and `grep` look at. The `ignore` crate's own walker opens whatever is named
//! `.gitignore`, and so waits for ever on a pipe or a link to a device; only its matcher is used here.

use std::fs::{self, FileType};
use std::io;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};
use ignore::gitignore::Gitignore;
use tokio_util::sync::CancellationToken;

use crate::ToolError;
use crate::paths::{Folder, Inside};

const MAX_IGNORE_FILE_BYTES: u64 = 1 << 20;

/// Visits each regular file under `start` in order of name, with its path and where that really leads.
/// Links to folders are not followed. Returns how many folders could not be read.
pub(crate) fn files(
    folder: &Folder,
    start: &Inside,
    cancel: &CancellationToken,
    mut visit: impl FnMut(&Path, &Path) -> ControlFlow<()>,
) -> Result<usize, ToolError> {
    let mut rules = inherited_rules(folder, &start.real);
    let mut pending = vec![entries(&start.real).map_err(|error| ToolError::io(&start.given, error))?];
    let mut unreadable = 0;
    while let Some(level) = pending.last_mut() {
        if cancel.is_cancelled() {
            return Err(ToolError::Cancelled);
        }
        let Some((path, kind)) = level.pop() else {
            pending.pop();
            rules.pop();
            continue;
        };
        if path.ends_with(".git") || is_ignored(&rules, &path, kind.is_dir()) {
            continue;
        }
        let mut flow = ControlFlow::Continue(());
        if kind.is_dir() {
            match entries(&path) {
                Ok(children) => {
                    pending.push(children);
                    rules.push(rules_in(&path));
                }
                Err(_) => unreadable += 1,
            }
        } else if kind.is_file() {
            flow = visit(&path, &path);
        } else if let Some(real) = folder.linked_file(&path) {
            flow = visit(&path, &real);
        }
        if flow.is_break() {
            break;
        }
    }
    Ok(unreadable)
}

/// Last name first, ready to be popped.
fn entries(folder: &Path) -> io::Result<Vec<(PathBuf, FileType)>> {
    let mut entries = fs::read_dir(folder)?
        .map(|entry| entry.and_then(|entry| Ok((entry.path(), entry.file_type()?))))
        .collect::<io::Result<Vec<_>>>()?;
    entries.sort_unstable_by(|left, right| right.0.as_os_str().cmp(left.0.as_os_str()));
    Ok(entries)
}

/// From the top of the repository, or else of the opened folder, down to `start`.
fn inherited_rules(folder: &Folder, start: &Path) -> Vec<Gitignore> {
    let top = start.ancestors().find(|ancestor| ancestor.join(".git").exists()).unwrap_or(folder.path());
    let mut rules: Vec<_> =
        start.ancestors().take_while(|path| path.starts_with(top)).map(rules_in).collect();
    rules.reverse();
    rules
}

fn rules_in(folder: &Path) -> Gitignore {
    let path = folder.join(".gitignore");
    if !fs::symlink_metadata(&path).is_ok_and(|file| file.is_file() && file.len() <= MAX_IGNORE_FILE_BYTES) {
        return Gitignore::empty();
    }
    let (rules, error) = Gitignore::new(&path);
    if let Some(error) = error {
        tracing::debug!(%error, "part of a .gitignore was not understood");
    }
    rules
}

fn is_ignored(rules: &[Gitignore], path: &Path, is_folder: bool) -> bool {
    let mut verdicts = rules.iter().rev().map(|rules| rules.matched(path, is_folder));
    verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
}

/// A glob as models write them: a bare name at any depth, or a path from where the search starts, from
/// the opened folder, or from the root.
pub(crate) struct FileFilter<'a> {
    matcher: GlobMatcher,
    bases: Vec<&'a Path>,
}

impl<'a> FileFilter<'a> {
    pub fn new(folder: &'a Folder, start: &'a Inside, pattern: &str) -> Result<Self, ToolError> {
        let pattern = match pattern.strip_prefix("./") {
            Some(rest) => rest.to_owned(),
            None if pattern.contains(std::path::is_separator) => pattern.to_owned(),
            None => format!("**/{pattern}"),
        };
        let pattern = pattern.replace(std::path::MAIN_SEPARATOR, "/");
        let matcher = GlobBuilder::new(&pattern).literal_separator(true).build()?.compile_matcher();
        let bases = if Path::new(&pattern).is_absolute() {
            vec![Path::new("")]
        } else {
            vec![&start.real, folder.path()]
        };
        Ok(Self { matcher, bases })
    }

    pub fn matches(&self, path: &Path) -> bool {
        self.bases.iter().any(|base| path.strip_prefix(base).is_ok_and(|rest| self.matcher.is_match(rest)))
    }
}

/// The findings of a walk as the model reads them.
pub(crate) fn report(mut lines: Vec<String>, unreadable: usize) -> String {
    if lines.is_empty() {
        lines.push("[No matches. To look in a git-ignored folder, give it as path.]".into());
    }
    if unreadable > 0 {
        lines.push(format!("[Files or folders that could not be read: {unreadable}.]"));
    }
    lines.join("\n")
}
