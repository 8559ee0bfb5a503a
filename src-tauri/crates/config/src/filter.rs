//! Which of a server's tools are on offer.

use berth_protocol::{Cause, ConfigError, EditingError};

use crate::switches::ToolsOff;
use crate::text::visible;

/// A name, or a pattern as Python's `fnmatch` reads it: `*`, `?`, `[a-c]` and `[!a]`, with no escapes or braces.
///
/// Glob libraries give `/`, `**` and `[^a]` other meanings, and compile a regex for each pattern at every start.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamePattern {
    text: String,
    pieces: Vec<Piece>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Piece {
    Exactly(char),
    AnyOne,
    AnyRun,
    Class { negated: bool, ranges: Vec<(char, char)> },
}

impl NamePattern {
    pub fn new(text: &str) -> Self {
        let characters: Vec<char> = text.chars().collect();
        let last_bracket = characters.iter().rposition(|&character| character == ']').unwrap_or(0);
        let (mut pieces, mut next) = (Vec::new(), 0);
        while let Some(&character) = characters.get(next) {
            next += 1;
            pieces.push(match character {
                '*' => Piece::AnyRun,
                '?' => Piece::AnyOne,
                '[' => match characters.get(next..=last_bracket).and_then(class) {
                    Some((class, length)) => {
                        next += length;
                        class
                    }
                    None => Piece::Exactly('['),
                },
                other => Piece::Exactly(other),
            });
        }
        Self { text: text.to_owned(), pieces }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn matches(&self, name: &str) -> bool {
        let (mut pieces, mut rest) = (&self.pieces[..], name.chars());
        // After a mismatch, only the latest `*` ever needs to take one more character.
        let mut latest_run = None;
        loop {
            let before = rest.clone();
            match (pieces.split_first(), rest.next()) {
                (None, None) => return true,
                (Some((Piece::AnyRun, after)), _) => {
                    latest_run = Some((after, before.clone()));
                    (pieces, rest) = (after, before);
                }
                (Some((piece, after)), Some(character)) if piece.accepts(character) => pieces = after,
                _ => {
                    let Some((after, from)) = &mut latest_run else { return false };
                    if from.next().is_none() {
                        return false;
                    }
                    (pieces, rest) = (*after, from.clone());
                }
            }
        }
    }
}

/// The class that follows a `[`, and how many characters it takes up. A `]` in first place is a member.
fn class(characters: &[char]) -> Option<(Piece, usize)> {
    let negated = characters.first() == Some(&'!');
    let start = usize::from(negated);
    let end = start + 1 + characters.get(start + 1..)?.iter().position(|&character| character == ']')?;
    let (mut ranges, mut members) = (Vec::new(), &characters[start..end]);
    loop {
        let (range, rest) = match members {
            [low, '-', high, rest @ ..] => ((*low, *high), rest),
            [one, rest @ ..] => ((*one, *one), rest),
            [] => return Some((Piece::Class { negated, ranges }, end + 1)),
        };
        ranges.push(range);
        members = rest;
    }
}

impl Piece {
    fn accepts(&self, character: char) -> bool {
        match self {
            Self::Exactly(wanted) => *wanted == character,
            Self::AnyOne | Self::AnyRun => true,
            Self::Class { negated, ranges } => {
                ranges.iter().any(|&(low, high)| (low..=high).contains(&character)) != *negated
            }
        }
    }
}

/// An entry's `allowedTools` or `disabledTools`, and the user's switches. The default hides nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ToolFilter {
    /// The server's name and id, each with a trailing `_`.
    prefixes: Vec<String>,
    allows: bool,
    patterns: Vec<NamePattern>,
    pub switched_off: ToolsOff,
}

impl ToolFilter {
    pub(crate) fn new(name: &str, id: &str, allows: bool, patterns: &[String]) -> Self {
        let mut prefixes = vec![format!("{name}_"), format!("{id}_")];
        prefixes.dedup();
        Self {
            prefixes,
            allows,
            switched_off: ToolsOff::default(),
            patterns: patterns.iter().map(|pattern| NamePattern::new(pattern)).collect(),
        }
    }

    /// Why the tool is not on offer, if it is not.
    pub fn hides(&self, tool: &str) -> Option<Cause> {
        let switched_off = || self.switched_off.contains(tool).then(|| EditingError::ToolSwitchedOff.into());
        self.excludes(tool).map(Cause::from).or_else(switched_off)
    }

    pub(crate) fn with_switches(self, switched_off: ToolsOff) -> Self {
        Self { switched_off, ..self }
    }

    /// As [`Self::hides`], by the entry alone.
    pub fn excludes(&self, tool: &str) -> Option<ConfigError> {
        match self.patterns.iter().find(|pattern| self.covers(pattern, tool)) {
            None if self.allows => Some(ConfigError::FilterNotAllowed),
            Some(pattern) if !self.allows => {
                Some(ConfigError::FilterDisabled { pattern: visible(&pattern.text) })
            }
            _ => None,
        }
    }

    /// A warning for each pattern that matches none of `tools`.
    pub fn unmatched(&self, tools: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<ConfigError> {
        let tools: Vec<_> = tools.into_iter().collect();
        let field = if self.allows { "allowedTools" } else { "disabledTools" };
        self.patterns
            .iter()
            .filter(|pattern| !tools.iter().any(|tool| self.covers(pattern, tool.as_ref())))
            .map(|pattern| ConfigError::FilterUnmatched {
                field: field.into(),
                pattern: visible(&pattern.text),
            })
            .collect()
    }

    fn covers(&self, pattern: &NamePattern, tool: &str) -> bool {
        pattern.matches(tool)
            || self.prefixes.iter().any(|prefix| pattern.matches(&format!("{prefix}{tool}")))
    }
}
