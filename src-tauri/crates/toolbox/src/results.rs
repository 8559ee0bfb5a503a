//! Showing the model a large result a part at a time. Offsets count bytes, so that one enormous line is
//! paged like any other text.

use std::ops::Range;

use regex::RegexBuilder;

/// A result longer than this is stored, and the model gets an [`excerpt`].
pub const LARGE_RESULT_BYTES: usize = 16 << 10;
/// Leaves room for a footer, so that a page is never itself a large result.
pub(crate) const PAGE_BYTES: usize = 15 << 10;
const HEAD_BYTES: usize = 6 << 10;
const TAIL_BYTES: usize = 2 << 10;
const MAX_FINDS: usize = 40;
const FIND_BYTES: usize = 320;
const MAX_PATTERN_BYTES: usize = 1_000;

/// The start and end of a large result; `None` if it is small enough to send whole.
pub fn excerpt(text: &str) -> Option<String> {
    let total = text.len();
    if total <= LARGE_RESULT_BYTES {
        return None;
    }
    let head = text.floor_char_boundary(HEAD_BYTES);
    let tail = text.ceil_char_boundary(total - TAIL_BYTES);
    Some(format!(
        "{}\n[Left out: offset {head} to {tail}, of {total} bytes.]\n{}",
        &text[..head],
        &text[tail..]
    ))
}

/// The part that starts at byte `offset`, then a line that says where the next one starts.
pub fn page(text: &str, offset: usize) -> String {
    let total = text.len();
    if offset >= total {
        return format!("[Nothing is at offset {offset}: the result has {total} bytes.]");
    }
    let start = text.floor_char_boundary(offset);
    let end = text.floor_char_boundary(start + PAGE_BYTES);
    let next = if end < total { format!("Continue with offset {end}.") } else { "This is the end.".into() };
    format!("{}\n[Bytes {start} to {end} of {total}. {next}]", &text[start..end])
}

/// The places where `pattern` occurs, in any case, each with its offset and the text around it.
/// It is taken literally, and as a regular expression if that finds nothing.
pub fn find(text: &str, pattern: &str) -> String {
    if pattern.is_empty() || pattern.len() > MAX_PATTERN_BYTES {
        return format!("[Give a pattern of 1 to {MAX_PATTERN_BYTES} bytes.]");
    }
    let compile =
        |source: &str| RegexBuilder::new(source).case_insensitive(true).multi_line(true).crlf(true).build();
    let expression = match compile(&regex::escape(pattern)) {
        Ok(literal) if literal.is_match(text) => literal,
        _ => match compile(pattern) {
            Ok(expression) => expression,
            Err(error) => {
                return format!("[No matches as plain text, and it is no regular expression. {error}]");
            }
        },
    };

    let mut places = Vec::new();
    let mut from = 0;
    while let Some(found) = expression.find_at(text, from) {
        if places.len() == MAX_FINDS {
            places
                .push(format!("[More matches from offset {}. Narrow the pattern, or page.]", found.start()));
            break;
        }
        let part = around(text, found.start(), FIND_BYTES);
        places.push(format!("[offset {}] {}", part.start, &text[part.clone()]));
        if part.end == text.len() {
            break;
        }
        // Matches on show are passed over, but not those near the end of the part, which may be cut.
        from = text.floor_char_boundary(part.end - FIND_BYTES / 3).max(found.end());
    }
    if places.is_empty() { "[No matches.]".into() } else { places.join("\n") }
}

/// At most `bytes` of `text`, a third of them before `position`.
pub(crate) fn around(text: &str, position: usize, bytes: usize) -> Range<usize> {
    let start = text.ceil_char_boundary(position.saturating_sub(bytes / 3));
    start..text.floor_char_boundary(start + bytes)
}
