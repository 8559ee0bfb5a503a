//! The files that `glob` and `grep` look at. The `ignore` crate's own walker opens whatever is named
//! `.gitignore`, and so waits for ever on a pipe or a link to a device; only its matcher is used here.

use std::fs::{self, FileType};
use std::io;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};
use tokio_util::sync::CancellationToken;

use crate::ToolError;
use crate::ignored::IgnoreRules;
use crate::paths::{Folder, Inside};

/// Visits each regular file under `start` in order of name, with its path and where that really leads.
/// Links to folders are not followed. Returns how many folders could not be read.
pub(crate) fn files(
    folder: &Folder,
    start: &Inside,
    cancel: &CancellationToken,
    mut visit: impl FnMut(&Path, &Path) -> ControlFlow<()>,
) -> Result<usize, ToolError> {
    let rules = IgnoreRules::above(folder.path(), &start.real).within(&start.real);
    let mut pending =
        vec![(entries(&start.real).map_err(|error| ToolError::io(&start.given, error))?, rules)];
    let mut unreadable = 0;
    while let Some((level, rules)) = pending.last_mut() {
        if cancel.is_cancelled() {
            return Err(ToolError::Cancelled);
        }
        let Some((path, kind)) = level.pop() else {
            pending.pop();
            continue;
        };
        if path.ends_with(".git") || rules.ignores(&path, kind.is_dir()) {
            continue;
        }
        let mut flow = ControlFlow::Continue(());
        if kind.is_dir() {
            match entries(&path) {
                Ok(children) => {
                    let rules = rules.within(&path);
                    pending.push((children, rules));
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
