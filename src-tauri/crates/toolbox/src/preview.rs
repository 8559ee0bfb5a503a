//! The diff on the approval card. People approve what they see, so it is all of a change or nothing.

use std::path::{Component, Path};
use std::time::{Duration, Instant};

use berth_protocol::{DiffKind, DiffLine, FileChange};
use serde::Deserialize;
use serde_json::Value;
use similar::{Algorithm, ChangeTag};

use crate::Builtin;
use crate::edit::{self, Change};
use crate::paths::Folder;
use crate::text_file::{self, BYTE_ORDER_MARK, count_line_ends, with_line_feeds, without_mark};

const CONTEXT_LINES: usize = 3;
const MAX_DIFF_LINES: usize = 5_000;
const MAX_DIFF_BYTES: usize = 1 << 20;
const MAX_EDITS: usize = 200;
/// Past this the diff is still whole and right, but not the shortest.
const DIFF_TIME: Duration = Duration::from_millis(200);

/// Whose call it is. The same arguments mean other things to other tools: `append_file` takes a path and
/// content too, and only the built-in tools keep line ends.
#[derive(Clone, Copy, Debug)]
pub enum ChangeTool<'a> {
    Builtin(Builtin),
    /// The tool's name at its server.
    Mcp(&'a str),
}

/// What a `write_file` or `edit_file` call would do to a file inside `folder`. `None` when that cannot be
/// shown whole and with certainty. It reads the disk, so async callers use `spawn_blocking`.
pub fn preview_change(folder: &Path, tool: ChangeTool, arguments: &Value) -> Option<FileChange> {
    let folder = Folder::open(folder).ok()?;
    let change = match tool {
        ChangeTool::Builtin(Builtin::WriteFile) => edit::plan_write(&folder, arguments).ok()?,
        ChangeTool::Builtin(Builtin::EditFile) => edit::plan_edit(&folder, arguments).ok()?,
        ChangeTool::Mcp("write_file") => server_write(&folder, arguments)?,
        ChangeTool::Mcp("edit_file") => server_edit(&folder, arguments)?,
        _ => return None,
    };
    // The diff would carry the file's secrets into events and the stored conversation.
    if change.before.is_some() && change.file.is_secret() {
        return None;
    }
    let diff = diff_lines(change.before.as_deref().unwrap_or_default(), &change.after)?;
    Some(FileChange { path: folder.show(&change.file.real), diff })
}

// An unknown argument, such as `mode: "append"`, may change what the call does.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ServerWrite {
    path: String,
    content: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct ServerEdit {
    path: String,
    edits: Vec<Replacement>,
    #[serde(default)]
    dry_run: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Replacement {
    old_text: String,
    new_text: String,
}

fn server_write(folder: &Folder, arguments: &Value) -> Option<Change> {
    let ServerWrite { path, content } = Deserialize::deserialize(arguments).ok()?;
    Some(Change { after: content, ..server_file(folder, &path)? })
}

/// The filesystem server turns every CRLF into LF, then replaces the first match of each edit in turn.
/// With no exact match it tries a looser one, which is not predicted here.
fn server_edit(folder: &Folder, arguments: &Value) -> Option<Change> {
    let ServerEdit { path, edits, dry_run } = Deserialize::deserialize(arguments).ok()?;
    if dry_run || edits.len() > MAX_EDITS {
        return None;
    }
    let change = server_file(folder, &path)?;
    let mut after = with_line_feeds(change.before.as_ref()?);
    for edit in edits {
        let old = with_line_feeds(&edit.old_text);
        let start = after.find(&old)?;
        after.replace_range(start..start + old.len(), &with_line_feeds(&edit.new_text));
    }
    Some(Change { after, ..change })
}

fn server_file(folder: &Folder, path: &str) -> Option<Change> {
    // Servers differ on whether `link/..` follows the link first, so the file would be a guess.
    if Path::new(path).components().any(|component| component == Component::ParentDir) {
        return None;
    }
    let file = folder.locate(path).ok()?;
    let before = text_file::read_for_change(&file).ok()?;
    Some(Change { file, before, after: String::new() })
}

/// The changed lines with a few around them. `None` if there are none, or too many to show.
pub fn diff_lines(before: &str, after: &str) -> Option<Vec<DiffLine>> {
    let line = |kind, text: &str| DiffLine { kind, text: text.into() };
    let (mut old, mut new) = (lines(before), lines(after));
    // A final line end shows as an empty last line, and only when the change adds or removes it.
    if [&old, &new].iter().all(|lines| lines.last().is_none_or(|last| last.is_empty())) {
        old.pop();
        new.pop();
    }
    let deadline = Some(Instant::now() + DIFF_TIME);
    let operations = similar::capture_diff_slices_deadline(Algorithm::Myers, &old, &new, deadline);

    let mut shown = unseen_changes(before, after);
    let mut bytes = 0;
    for (index, group) in similar::group_diff_ops(operations, CONTEXT_LINES).iter().enumerate() {
        if index > 0 {
            shown.push(line(DiffKind::Same, "⋯"));
        }
        for change in group.iter().flat_map(|operation| operation.iter_changes(&old, &new)) {
            let kind = match change.tag() {
                ChangeTag::Equal => DiffKind::Same,
                ChangeTag::Delete => DiffKind::Removed,
                ChangeTag::Insert => DiffKind::Added,
            };
            bytes += change.value().len();
            if bytes > MAX_DIFF_BYTES || shown.len() >= MAX_DIFF_LINES {
                return None;
            }
            shown.push(line(kind, change.value()));
        }
    }
    (!shown.is_empty()).then_some(shown)
}

fn lines(text: &str) -> Vec<&str> {
    let text = without_mark(text);
    text.lines().chain(text.ends_with('\n').then_some("")).collect()
}

/// A change of line ends or byte-order mark gets a line of its own. Marking every line as changed would
/// bury the edit that matters.
fn unseen_changes(before: &str, after: &str) -> Vec<DiffLine> {
    let line_ends = |text| match count_line_ends(text) {
        (0, 0) => None,
        (0, _) => Some("⟨LF⟩"),
        (_, 0) => Some("⟨CRLF⟩"),
        _ => Some("⟨CRLF + LF⟩"),
    };
    let mut changes = match (before.starts_with(BYTE_ORDER_MARK), after.starts_with(BYTE_ORDER_MARK)) {
        (true, false) => vec![(DiffKind::Removed, "⟨BOM⟩")],
        (false, true) => vec![(DiffKind::Added, "⟨BOM⟩")],
        _ => Vec::new(),
    };
    if let (Some(old), Some(new)) = (line_ends(before), line_ends(after))
        && old != new
    {
        changes.extend([(DiffKind::Removed, old), (DiffKind::Added, new)]);
    }
    changes.into_iter().map(|(kind, text)| DiffLine { kind, text: text.into() }).collect()
}
