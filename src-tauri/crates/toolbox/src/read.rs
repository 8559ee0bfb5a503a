//! `read_file`, `list_dir` and `glob`.

use std::fs;
use std::ops::ControlFlow;

use serde::Deserialize;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use crate::ToolError;
use crate::paths::Folder;
use crate::results::PAGE_BYTES;
use crate::text_file::{self, Fidelity, without_mark};
use crate::walk::{self, FileFilter};

const MAX_ENTRIES: usize = 2_000;

#[derive(Deserialize)]
struct ReadArguments {
    path: String,
    offset: Option<usize>,
    limit: Option<usize>,
}

#[derive(Deserialize)]
struct ListArguments {
    path: Option<String>,
}

#[derive(Deserialize)]
struct GlobArguments {
    pattern: String,
    path: Option<String>,
}

pub(crate) fn read_file(folder: &Folder, arguments: &Value) -> Result<String, ToolError> {
    let ReadArguments { path, offset, limit } = Deserialize::deserialize(arguments)?;
    let file = text_file::read(&folder.locate(&path)?)?;
    let text = text_file::with_line_feeds(without_mark(&file.text));
    if text.is_empty() {
        return Ok("[The file is empty.]".into());
    }
    let total = text.lines().count();
    let first = offset.unwrap_or(1).max(1);
    if first > total {
        return Err(ToolError::PastEnd { path, lines: total });
    }

    let limit = limit.filter(|&limit| limit > 0).unwrap_or(usize::MAX);
    let mut shown = String::new();
    let mut last = first - 1;
    for line in text.split_inclusive('\n').skip(first - 1).take(limit) {
        // One line longer than a page is given whole, and is then paged like any large result.
        if !shown.is_empty() && shown.len() + line.len() > PAGE_BYTES {
            break;
        }
        shown.push_str(line);
        last += 1;
    }
    if last < total {
        shown += &format!("\n[Lines {first}-{last} of {total}. Continue with offset {}.]", last + 1);
    }
    if file.fidelity == Fidelity::Lossy {
        shown += "\n[This file is not UTF-8: � stands for bytes that could not be read. \
                  To read it truly, convert it with shell.]";
    }
    Ok(shown)
}

pub(crate) fn list_dir(
    folder: &Folder,
    arguments: &Value,
    cancel: &CancellationToken,
) -> Result<String, ToolError> {
    let ListArguments { path } = Deserialize::deserialize(arguments)?;
    let listed = folder.locate(path.as_deref().unwrap_or("."))?;
    listed.require_folder()?;
    let failed = |error| ToolError::io(&listed.given, error);
    let mut names = Vec::new();
    for entry in fs::read_dir(&listed.real).map_err(failed)? {
        if cancel.is_cancelled() {
            return Err(ToolError::Cancelled);
        }
        let entry = entry.map_err(failed)?;
        let suffix = match entry.file_type().map_err(failed)? {
            kind if kind.is_dir() => "/",
            kind if kind.is_symlink() => " (link)",
            _ => "",
        };
        names.push(format!("{}{suffix}", entry.file_name().to_string_lossy()));
    }
    names.sort_unstable();
    let total = names.len();
    if total == 0 {
        return Ok("[The folder is empty.]".into());
    }
    if total > MAX_ENTRIES {
        names.truncate(MAX_ENTRIES);
        names.push(format!("[The first {MAX_ENTRIES} of {total} entries. Use glob to narrow them.]"));
    }
    Ok(names.join("\n"))
}

pub(crate) fn glob(
    folder: &Folder,
    arguments: &Value,
    cancel: &CancellationToken,
) -> Result<String, ToolError> {
    let GlobArguments { pattern, path } = Deserialize::deserialize(arguments)?;
    let start = folder.locate(path.as_deref().unwrap_or("."))?;
    start.require_folder()?;
    let filter = FileFilter::new(folder, &start, &pattern)?;
    let mut lines = Vec::new();
    let unreadable = walk::files(folder, &start, cancel, |path, _| {
        if !filter.matches(path) {
            return ControlFlow::Continue(());
        }
        if lines.len() == MAX_ENTRIES {
            lines.push(format!("[Stopped at {MAX_ENTRIES} files. Narrow the pattern or the path.]"));
            return ControlFlow::Break(());
        }
        lines.push(folder.show(path));
        ControlFlow::Continue(())
    })?;
    Ok(walk::report(lines, unreadable))
}
