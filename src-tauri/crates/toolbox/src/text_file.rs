//! Reading a file as text, and what must survive when it is written back.

use std::fs;

use encoding_rs::{GB18030, UTF_8};

use crate::ToolError;
use crate::paths::Inside;

const MAX_MEGABYTES: usize = 32;
pub(crate) const BYTE_ORDER_MARK: char = '\u{feff}';

pub(crate) struct TextFile {
    /// All of the file, with its line ends and any UTF-8 byte-order mark.
    pub text: String,
    pub fidelity: Fidelity,
}

#[derive(PartialEq)]
pub(crate) enum Fidelity {
    /// Writing the text gives the same bytes again.
    Exact,
    /// Read from UTF-16.
    Converted,
    /// Some bytes were not text and were replaced.
    Lossy,
}

pub(crate) fn check_size(file: &Inside, bytes: u64) -> Result<(), ToolError> {
    if bytes > (MAX_MEGABYTES as u64) << 20 {
        return Err(ToolError::TooLarge { path: file.given.clone(), megabytes: MAX_MEGABYTES });
    }
    Ok(())
}

pub(crate) fn read(file: &Inside) -> Result<TextFile, ToolError> {
    // Looked at before it is opened, since opening a pipe waits for a writer.
    let metadata = file.metadata()?;
    if metadata.is_dir() {
        return Err(ToolError::IsFolder(file.given.clone()));
    }
    if !metadata.is_file() {
        return Err(ToolError::NotRegular(file.given.clone()));
    }
    check_size(file, metadata.len())?;
    let bytes = fs::read(&file.real).map_err(|error| ToolError::io(&file.given, error))?;
    let read = match String::from_utf8(bytes) {
        Ok(text) => TextFile { text, fidelity: Fidelity::Exact },
        Err(error) => {
            let (text, _, lossy) = UTF_8.decode(error.as_bytes());
            let fidelity = if lossy { Fidelity::Lossy } else { Fidelity::Converted };
            TextFile { text: text.into_owned(), fidelity }
        }
    };
    if read.text.contains('\0') {
        return Err(ToolError::Binary(file.given.clone()));
    }
    Ok(read)
}

/// The text that the bytes spell in UTF-8, UTF-16 with its mark, or the encoding of Chinese Windows.
pub fn as_text(bytes: &[u8]) -> Option<String> {
    let (text, ..) =
        [UTF_8, GB18030].into_iter().map(|encoding| encoding.decode(bytes)).find(|(.., lossy)| !lossy)?;
    (!text.contains('\0')).then(|| text.into_owned())
}

/// The text of a file that is about to change, or `None` if there is no such file yet.
pub(crate) fn read_for_change(file: &Inside) -> Result<Option<String>, ToolError> {
    match read(file) {
        Ok(TextFile { text, fidelity: Fidelity::Exact }) => Ok(Some(text)),
        Ok(_) => Err(ToolError::NotUtf8(file.given.clone())),
        Err(ToolError::NotFound(_)) => Ok(None),
        Err(error) => Err(error),
    }
}

pub(crate) fn without_mark(text: &str) -> &str {
    text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text)
}

pub(crate) fn with_line_feeds(text: &str) -> String {
    text.replace("\r\n", "\n")
}

/// How many lines end in CRLF, and how many in a bare LF.
pub(crate) fn count_line_ends(text: &str) -> (usize, usize) {
    let windows = text.matches("\r\n").count();
    (windows, text.matches('\n').count() - windows)
}

/// `new` with the line ends that most of `old` has.
pub(crate) fn with_line_ends_of(old: &str, new: &str) -> String {
    match count_line_ends(old) {
        (0, 0) => new.into(),
        (windows, unix) if windows > unix => with_line_feeds(new).replace('\n', "\r\n"),
        _ => with_line_feeds(new),
    }
}
