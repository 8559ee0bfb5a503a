//! Reading and writing small text files, and showing text that someone else wrote.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use berth_platform::files::{Access, write_atomic};
use berth_protocol::{ConfigError, FileProblem, Severity};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::home::create_folder;

pub(crate) const CONFIG_LIMIT_KIB: u32 = 4096;

/// `None` if there is no such file.
pub(crate) fn read_text(path: &Path, limit_kib: u32) -> Result<Option<String>, ConfigError> {
    let file = || path_text(path);
    // Checked before opening, which would wait for ever on a named pipe.
    match fs::metadata(path) {
        Ok(metadata) if metadata.is_file() => {}
        Ok(_) => return Err(ConfigError::ConfigFileNotRegular { file: file() }),
        Err(error) if is_absent(&error) => return Ok(None),
        Err(error) => return Err(unreadable(path, error)),
    }
    let limit = u64::from(limit_kib) * 1024;
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|opened| opened.take(limit + 1).read_to_end(&mut bytes))
        .map_err(|error| unreadable(path, error))?;
    if bytes.len() as u64 > limit {
        return Err(ConfigError::ConfigFileTooLarge { file: file(), limit_kib });
    }
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    match text.find(|character| character == '\0' || malformed && character == char::REPLACEMENT_CHARACTER) {
        Some(offset) => {
            Err(ConfigError::ConfigFileEncoding { file: file(), line: Lines::new(&text).at(offset) })
        }
        None => Ok(Some(text.into_owned())),
    }
}

pub(crate) fn write_text(path: &Path, text: &str) -> Result<(), ConfigError> {
    path.parent().map_or(Ok(()), create_folder)?;
    // The user's own files keep their mode. One that Berth makes is for the user alone.
    let access = if path.exists() { Access::Usual } else { Access::Private };
    write_atomic(path, text.as_bytes(), access).map_err(|error| unwritable(path, error))
}

/// Reads one of Berth's own JSON files.
pub(crate) fn read_record<T: DeserializeOwned>(path: &Path) -> Result<Option<T>, ConfigError> {
    let text = read_text(path, 16 * CONFIG_LIMIT_KIB)?;
    // The parser's own message could quote a secret.
    let damaged = |_| unreadable(path, io::Error::from(ErrorKind::InvalidData));
    text.map(|text| serde_json::from_str(&text).map_err(damaged)).transpose()
}

pub(crate) fn write_record(path: &Path, record: &impl Serialize) -> Result<(), ConfigError> {
    path.parent().map_or(Ok(()), create_folder)?;
    let bytes = serde_json::to_vec(record).map_err(|error| unwritable(path, error))?;
    write_atomic(path, &bytes, Access::Private).map_err(|error| unwritable(path, error))
}

pub(crate) fn remove_file(path: &Path) -> Result<(), ConfigError> {
    match fs::remove_file(path) {
        Err(error) if !is_absent(&error) => Err(unwritable(path, error)),
        _ => Ok(()),
    }
}

fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

pub(crate) fn same_file(one: &Path, other: &Path) -> bool {
    matches!((fs::canonicalize(one), fs::canonicalize(other)), (Ok(one), Ok(other)) if one == other)
}

pub(crate) fn path_text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

pub(crate) fn unreadable(path: &Path, error: impl Display) -> ConfigError {
    ConfigError::ConfigFileUnreadable { file: path_text(path), detail: error.to_string() }
}

pub(crate) fn unwritable(path: &Path, error: impl Display) -> ConfigError {
    ConfigError::ConfigFileUnwritable { file: path_text(path), detail: error.to_string() }
}

pub(crate) fn file_error(path: &Path, error: ConfigError) -> FileProblem {
    let line = match error {
        ConfigError::ConfigFileEncoding { line, .. }
        | ConfigError::TomlInvalid { line, .. }
        | ConfigError::EnvLineInvalid { line, .. }
        | ConfigError::EnvReferenceKept { line, .. }
        | ConfigError::McpSyntax { line, .. }
        | ConfigError::McpTooDeep { line, .. }
        | ConfigError::McpNotAnObject { line, .. } => Some(line),
        _ => None,
    };
    FileProblem { file: path_text(path), line, severity: Severity::Error, problem: error.into() }
}

pub(crate) fn file_notice(path: &Path, error: ConfigError) -> FileProblem {
    FileProblem { severity: Severity::Notice, ..file_error(path, error) }
}

/// Turns byte offsets into line numbers.
pub(crate) struct Lines(Vec<usize>);

impl Lines {
    pub fn new(text: &str) -> Self {
        Self(text.match_indices('\n').map(|(offset, _)| offset).collect())
    }

    pub fn at(&self, offset: usize) -> u32 {
        self.0.partition_point(|&end| end < offset) as u32 + 1
    }
}

/// Whether a reader cannot see the character, or it changes how its neighbours look.
pub(crate) fn is_hidden(character: char) -> bool {
    character.is_control()
        || character.is_whitespace() && character != ' '
        || matches!(u32::from(character),
            0xAD | 0x34F | 0x61C | 0x115F | 0x1160 | 0x17B4 | 0x17B5 | 0x180B..=0x180F | 0x200B..=0x200F
            | 0x202A..=0x202E | 0x2060..=0x206F | 0x2800 | 0x3164 | 0xFE00..=0xFE0F | 0xFEFF | 0xFFA0
            | 0xFFF0..=0xFFFB | 0x1BCA0..=0x1BCA3 | 0x1D173..=0x1D17A | 0xE0000..=0xE0FFF)
}

/// The text on one line, with each hidden character spelled out.
pub fn visible(text: &str) -> String {
    spell_out(text, is_hidden)
}

/// As [`visible`], but line breaks and tabs stay.
pub(crate) fn visible_lines(text: &str) -> String {
    spell_out(&text.replace("\r\n", "\n"), |character| {
        is_hidden(character) && !matches!(character, '\n' | '\t')
    })
}

fn spell_out(text: &str, hidden: impl Fn(char) -> bool) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if hidden(character) {
            shown += &format!("<U+{:04X}>", u32::from(character));
        } else {
            shown.push(character);
        }
    }
    shown
}
