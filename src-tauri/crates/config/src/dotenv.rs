//! `.env` files.
//!
//! The usual libraries fill in `$NAME` from the process's environment. That would let a repository read the user's
//! variables unseen, and it breaks passwords that contain `$`. Here only `${NAME}` is filled in, from earlier lines
//! and from what the caller lends.

use std::path::Path;

use berth_platform::Environment;
use berth_protocol::{ConfigError, FileProblem};

use crate::expand::{Budget, EXPANSION_LIMIT_KIB};
use crate::text::{Lines, file_error, file_notice, path_text, read_text};

const LIMIT_KIB: u32 = 1024;

#[derive(Default)]
pub(crate) struct DotEnv {
    pub values: Environment,
    pub problems: Vec<FileProblem>,
}

/// `None` if there is no such file.
pub(crate) fn read(path: &Path, lent: &Environment) -> Result<Option<DotEnv>, ConfigError> {
    // A folder of this name is a Python environment.
    if path.is_dir() {
        return Ok(None);
    }
    read_text(path, LIMIT_KIB)?.map(|text| parse(&text, path, lent)).transpose()
}

pub(crate) fn parse(text: &str, path: &Path, lent: &Environment) -> Result<DotEnv, ConfigError> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let lines = Lines::new(&text);
    let (mut parsed, mut budget) = (DotEnv::default(), Budget::new());
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let line = lines.at(text.len() - rest.len());
        let (first, others) = split_line(rest);
        rest = if first.starts_with('#') {
            others
        } else if let Some((name, value, after)) = assignment(rest) {
            let value = match value {
                Written::Literal(value) => value,
                Written::Template(value) => {
                    let mut kept = None;
                    let expanded = budget.expand(&value, |reference| {
                        let value = parsed.values.get(reference.name).or_else(|| lent.get(reference.name));
                        let value = reference.default_for(value).or(value);
                        if value.is_none() {
                            kept = Some(reference.name.to_owned());
                        }
                        value.map(str::to_owned)
                    });
                    parsed.problems.extend(kept.map(|variable| {
                        file_notice(
                            path,
                            ConfigError::EnvReferenceKept { file: path_text(path), line, variable },
                        )
                    }));
                    expanded.map_err(|_| ConfigError::ConfigFileTooLarge {
                        file: path_text(path),
                        limit_kib: EXPANSION_LIMIT_KIB,
                    })?
                }
            };
            parsed.values.set(name, value);
            after
        } else {
            parsed
                .problems
                .push(file_error(path, ConfigError::EnvLineInvalid { file: path_text(path), line }));
            others
        }
        .trim_start();
    }
    // A file that is no `.env` at all would otherwise give a problem for each line.
    parsed.problems.truncate(20);
    Ok(parsed)
}

enum Written {
    Literal(String),
    Template(String),
}

fn split_line(text: &str) -> (&str, &str) {
    text.split_once('\n').unwrap_or((text, ""))
}

/// The name and value at the start of `text`, and the lines after them.
fn assignment(text: &str) -> Option<(&str, Written, &str)> {
    let (first, others) = split_line(text);
    let (left, right) = first.split_once('=')?;
    let name = match left.split_whitespace().collect::<Vec<_>>()[..] {
        [name] | ["export", name] => name,
        _ => return None,
    };
    if !name.chars().all(|character| character.is_alphanumeric() || "_.-".contains(character)) {
        return None;
    }
    let value = right.trim_start();
    let Some(quote) = value.chars().next().filter(|first| matches!(first, '"' | '\'')) else {
        let comment = right.match_indices('#').find(|(at, _)| right[..*at].ends_with(char::is_whitespace));
        let value = right[..comment.map_or(right.len(), |(at, _)| at)].trim();
        return Some((name, Written::Template(value.to_owned()), others));
    };
    let (value, after) = quoted(&text[first.len() - value.len() + 1..], quote)?;
    let (trailing, others) = split_line(after);
    let trailing = trailing.trim_start();
    let value = if quote == '"' { Written::Template(value) } else { Written::Literal(value) };
    (trailing.is_empty() || trailing.starts_with('#')).then_some((name, value, others))
}

/// The text up to the closing quote, which may be on a later line, and what follows it.
fn quoted(text: &str, quote: char) -> Option<(String, &str)> {
    if quote == '\'' {
        return text.split_once(quote).map(|(value, after)| (value.to_owned(), after));
    }
    // In "C:\new\tools" the backslashes are no escapes.
    let windows_path = text.get(1..3) == Some(":\\") && text.get(3..4) != Some("\\");
    let mut value = String::new();
    let mut characters = text.char_indices();
    while let Some((offset, character)) = characters.next() {
        match character {
            '"' => return Some((value, &text[offset + 1..])),
            '\\' if !windows_path => match characters.next()?.1 {
                'n' => value.push('\n'),
                'r' => value.push('\r'),
                't' => value.push('\t'),
                escaped @ ('"' | '\\') => value.push(escaped),
                other => value.extend(['\\', other]),
            },
            other => value.push(other),
        }
    }
    None
}
