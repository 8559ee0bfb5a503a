//! `${NAME}`, `${NAME:-default}`, `${env:NAME}` and `${input:id}`, replaced in one pass.

use std::ops::Range;

/// How much text the variables of one entry or one file may add. Without a limit, a small file could ask for gigabytes.
pub(crate) const EXPANSION_LIMIT_KIB: u32 = 256;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Reference<'a> {
    pub range: Range<usize>,
    /// Without `env:`, but with `input:`.
    pub name: &'a str,
    pub default: Option<&'a str>,
}

pub(crate) fn references(text: &str) -> Vec<Reference<'_>> {
    // Cutting at the last brace keeps the search for a closing one linear.
    let text = &text[..text.rfind('}').map_or(0, |last| last + 1)];
    let mut found: Vec<Reference> = Vec::new();
    for (start, _) in text.match_indices("${") {
        if found.last().is_none_or(|last| last.range.end <= start) {
            found.extend(reference_at(text, start));
        }
    }
    found
}

fn reference_at(text: &str, start: usize) -> Option<Reference<'_>> {
    let body = &text[start + 2..];
    let (name, rest) = match body.strip_prefix("input:").filter(|id| !id.starts_with('-')) {
        Some(id) => {
            let length = id.find(|next: char| !next.is_alphanumeric() && !"_-.".contains(next))?;
            body.split_at((length > 0).then_some("input:".len() + length)?)
        }
        None => {
            let body = body.strip_prefix("env:").filter(|name| !name.starts_with('-')).unwrap_or(body);
            let length = body.find(|next: char| !next.is_ascii_alphanumeric() && next != '_')?;
            let named = length > 0 && !body.starts_with(|first: char| first.is_ascii_digit());
            body.split_at(named.then_some(length)?)
        }
    };
    let (default, after) = match rest.strip_prefix(":-") {
        Some(rest) => rest.split_once('}').map(|(default, after)| (Some(default), after))?,
        None => (None, rest.strip_prefix('}')?),
    };
    Some(Reference { range: start..text.len() - after.len(), name, default })
}

impl<'a> Reference<'a> {
    /// The default, if it applies: as in a shell, also to a variable that is set but empty.
    pub fn default_for(&self, value: Option<&str>) -> Option<&'a str> {
        self.default.filter(|_| value.is_none_or(str::is_empty))
    }
}

#[derive(Debug)]
pub(crate) struct TooLong;

/// What is left of the limit.
pub(crate) struct Budget(usize);

impl Budget {
    pub fn new() -> Self {
        Self(EXPANSION_LIMIT_KIB as usize * 1024)
    }

    /// Replaces each reference for which `value` gives some text, and leaves the others as written.
    pub fn expand(
        &mut self,
        text: &str,
        mut value: impl FnMut(&Reference) -> Option<String>,
    ) -> Result<String, TooLong> {
        let (mut expanded, mut copied) = (String::new(), 0);
        for reference in references(text) {
            let Some(value) = value(&reference) else { continue };
            self.0 = self.0.checked_sub(value.len()).ok_or(TooLong)?;
            expanded += &text[copied..reference.range.start];
            expanded += &value;
            copied = reference.range.end;
        }
        Ok(expanded + &text[copied..])
    }
}

/// The first thing that looks like a variable but is none, such as VS Code's `${config:editor}`.
pub(crate) fn unknown_placeholder(text: &str) -> Option<String> {
    let known = references(text);
    let is_known = |start: usize| {
        known
            .get(known.partition_point(|known| known.range.end <= start))
            .is_some_and(|known| known.range.contains(&start))
    };
    let (start, _) = text.match_indices("${").find(|(start, _)| !is_known(*start))?;
    // Only its first word is quoted, because the rest may be part of a password.
    let word: String = text[start + 2..].chars().take_while(char::is_ascii_alphabetic).take(16).collect();
    text[start..].contains('}').then(|| format!("${{{word}…}}"))
}
