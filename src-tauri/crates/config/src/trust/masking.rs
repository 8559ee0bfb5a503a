//! Which secrets a trust card may hide.
//!
//! The repository chooses the names, so a name like "token" is not enough. A value is hidden only if it also looks
//! like a token and stands where it cannot be the program or the host. In doubt it is shown.

use std::ops::Range;

use serde_json::Value;

use crate::entry::{Entry, Kind, URL_FIELDS};
use crate::expand::references;
use crate::invocation::Invocation;
use crate::redact::{Slot, map_strings};
use crate::secrets::{Secrets, mask_ranges};

/// `entry` is `value`, parsed. `known` are the secrets that went into it from the project's `.env`.
pub(super) fn mask_for_card(value: &Value, entry: &Entry, known: &Secrets) -> Value {
    let (program, scripted) = match &entry.kind {
        Kind::Stdio(stdio) => {
            let invocation = Invocation::new(&stdio.command, &stdio.args);
            (invocation.program_position(), invocation.has_inline_script())
        }
        Kind::Remote(_) => (None, false),
    };
    map_strings(value, &mut |slot| {
        let is_header = slot.field == "headers" && !slot.name.eq_ignore_ascii_case("host");
        let may_be_run = match slot.field {
            "command" | "cwd" | "envFile" | "sandbox" => true,
            "args" => program.is_none_or(|position| position > slot.index),
            _ => false,
        };
        // A script may run any argument or variable.
        if may_be_run || scripted {
            return slot.text.to_owned();
        }
        let mut ranges = slot.secret_ranges();
        if is_header || URL_FIELDS.contains(&slot.field) {
            ranges.extend(known.ranges(slot.text));
        }
        let host_end = host_end(slot);
        ranges.retain(|range| {
            is_header
                || is_token(&slot.text[range.clone()])
                    && (range.start >= host_end || is_before_host(slot.text, range))
        });
        mask_ranges(slot.text, ranges).into_owned()
    })
}

fn is_token(secret: &str) -> bool {
    secret.chars().all(|character| character.is_ascii_graphic() && !";|`<>\\".contains(character))
        && !["://", "$(", "${", "&&"].iter().any(|mark| secret.contains(mark))
}

/// An offset that is surely past the host, however odd the address and whatever its variables hold. 0 for other text.
fn host_end(slot: &Slot) -> usize {
    let lower = slot.text.to_ascii_lowercase();
    if !URL_FIELDS.contains(&slot.field)
        && !["://", "http:", "https:"].iter().any(|mark| lower.contains(mark))
    {
        return 0;
    }
    let mut bytes = lower.into_bytes();
    references(slot.text).into_iter().for_each(|variable| bytes[variable.range].fill(b'$'));
    let text = String::from_utf8_lossy(&bytes);
    let path = text.split_once("://").and_then(|(scheme, rest)| {
        rest.starts_with(char::is_alphanumeric).then_some(scheme.len() + 3 + rest.find('/')?)
    });
    path.into_iter().chain(text.find(['?', '#'])).min().unwrap_or(text.len())
}

/// Whether it is the password in `user:password@host`.
fn is_before_host(text: &str, range: &Range<usize>) -> bool {
    text[range.end..].starts_with('@') && !text[range.clone()].contains(['/', '?', '#'])
}
