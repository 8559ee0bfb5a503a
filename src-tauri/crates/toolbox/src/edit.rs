//! `write_file` and `edit_file`. A change is worked out first and applied second, so that the approval
//! card and the tool share one calculation.

use std::fs;

use berth_platform::files::{Access, write_atomic};
use serde::Deserialize;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use crate::ToolError;
use crate::paths::{Folder, Inside};
use crate::text_file::{self, BYTE_ORDER_MARK, with_line_ends_of, with_line_feeds, without_mark};

pub(crate) struct Change {
    pub file: Inside,
    /// `None` for a new file.
    pub before: Option<String>,
    pub after: String,
}

#[derive(Deserialize)]
struct WriteArguments {
    path: String,
    content: String,
}

#[derive(Deserialize)]
struct EditArguments {
    path: String,
    old_text: String,
    new_text: String,
    replace_all: Option<bool>,
}

pub(crate) fn plan_write(folder: &Folder, arguments: &Value) -> Result<Change, ToolError> {
    let WriteArguments { path, content } = Deserialize::deserialize(arguments)?;
    let file = folder.locate(&path)?;
    text_file::check_size(&file, content.len() as u64)?;
    let before = text_file::read_for_change(&file)?;
    let after = match &before {
        Some(old) if old.starts_with(BYTE_ORDER_MARK) => {
            format!("{BYTE_ORDER_MARK}{}", with_line_ends_of(old, without_mark(&content)))
        }
        Some(old) => with_line_ends_of(old, &content),
        None => content,
    };
    Ok(Change { file, before, after })
}

pub(crate) fn plan_edit(folder: &Folder, arguments: &Value) -> Result<Change, ToolError> {
    let edit = EditArguments::deserialize(arguments)?;
    let file = folder.locate(&edit.path)?;
    let before = text_file::read_for_change(&file)?.ok_or_else(|| ToolError::NotFound(edit.path.clone()))?;
    let after = replace(&file, &before, &edit)?;
    Ok(Change { file, before: Some(before), after })
}

/// Matches whatever the line ends are, and leaves every byte outside the matches as it was.
fn replace(file: &Inside, text: &str, edit: &EditArguments) -> Result<String, ToolError> {
    let old = with_line_feeds(without_mark(&edit.old_text));
    if old.is_empty() {
        return Err(ToolError::EmptyOldText);
    }
    let plain = with_line_feeds(text);
    let first = plain.find(&old).ok_or_else(|| ToolError::NoMatch(edit.path.clone()))?;
    if edit.replace_all != Some(true) && plain.rfind(&old) != Some(first) {
        return Err(ToolError::ManyMatches(edit.path.clone()));
    }
    let new = with_line_ends_of(text, without_mark(&edit.new_text));

    // Where in `plain` a carriage return was taken out, which leads an offset back into `text`.
    let dropped: Vec<usize> =
        text.match_indices("\r\n").enumerate().map(|(count, (at, _))| at - count).collect();
    let in_text = |offset: usize| offset + dropped.partition_point(|&at| at < offset);

    let mut result = String::with_capacity(text.len());
    let mut copied = 0;
    for (start, _) in plain.match_indices(&old) {
        result.push_str(&text[copied..in_text(start)]);
        result.push_str(&new);
        copied = in_text(start + old.len());
        text_file::check_size(file, result.len() as u64)?;
    }
    result.push_str(&text[copied..]);
    Ok(result)
}

impl Change {
    pub fn apply(self, cancel: &CancellationToken) -> Result<String, ToolError> {
        let Inside { real, given } = &self.file;
        let failed = |source| ToolError::Io { path: given.clone(), source };
        if self.before.as_ref() == Some(&self.after) {
            return Ok(format!("{given} already has this text. Nothing changed."));
        }
        // Renaming over a file takes no notice of its mode.
        if self.before.is_some() && self.file.metadata()?.permissions().readonly() {
            return Err(ToolError::ReadOnly(given.clone()));
        }
        if cancel.is_cancelled() {
            return Err(ToolError::Cancelled);
        }
        if let Some(parent) = real.parent() {
            fs::create_dir_all(parent).map_err(failed)?;
        }
        write_atomic(real, self.after.as_bytes(), Access::Usual).map_err(failed)?;
        let verb = if self.before.is_some() { "Changed" } else { "Created" };
        Ok(format!("{verb} {given} ({} bytes).", self.after.len()))
    }
}
