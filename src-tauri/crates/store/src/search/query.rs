//! What the user typed: words, and phrases in quotes, all of which must be there. Nothing else is syntax.

use std::ops::Range;

use berth_protocol::{ExcerptPart, HistoryError};

use super::tokens::{Tokens, folded};

const MOST_CHARACTERS: u32 = 200;
/// A shorter beginning is shared by so many words that it would be slow, and find nothing in particular.
const SHORTEST_PREFIX: usize = 3;
const BYTES_BEFORE_MATCH: usize = 36;
const BYTES_FROM_MATCH: usize = 180;

pub struct Query(Vec<Phrase>);

/// Folded tokens that must follow one another.
struct Phrase {
    tokens: Vec<String>,
    /// The last token also matches longer words that begin with it.
    open_ended: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reach {
    WholeWords,
    Prefixes,
}

impl Query {
    pub fn parse(text: &str) -> Result<Self, HistoryError> {
        if text.chars().nth(MOST_CHARACTERS as usize).is_some() {
            return Err(HistoryError::SearchTooLong { limit: MOST_CHARACTERS });
        }
        let mut phrases = Vec::new();
        for (index, part) in text.split(['"', '“', '”']).enumerate() {
            if index % 2 == 1 {
                phrases.extend(Phrase::new(part, Reach::WholeWords));
            } else {
                phrases.extend(part.split_whitespace().filter_map(|word| Phrase::new(word, Reach::Prefixes)));
            }
        }
        Ok(Self(phrases))
    }

    /// In FTS5's language, if there is anything to look for. A token never holds a quote.
    pub(super) fn expression(&self, reach: Reach) -> Option<String> {
        let phrases = self.0.iter().map(|phrase| {
            let star = if phrase.open_ended && reach == Reach::Prefixes { "*" } else { "" };
            format!("\"{}\"{star}", phrase.tokens.join(" "))
        });
        phrases.reduce(|all, next| format!("{all} AND {next}"))
    }

    /// One line around the first phrase, with the matches marked. `None` unless the text has every phrase.
    pub(super) fn excerpt(&self, text: &str) -> Option<Vec<ExcerptPart>> {
        let firsts: Vec<_> =
            self.0.iter().map(|phrase| phrase.matches(text).next()).collect::<Option<_>>()?;
        let first = firsts.first()?;
        let mut start = text.floor_char_boundary(first.start.saturating_sub(BYTES_BEFORE_MATCH));
        if start > 0 {
            start += text[start..first.start].find(' ').map_or(0, |space| space + 1);
        }
        let end = text.floor_char_boundary(first.end.max(first.start + BYTES_FROM_MATCH));
        let words = text[start..end].split(|sign: char| sign.is_whitespace() || sign.is_control());
        let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        let ellipsis = |cut: bool| if cut { "…" } else { "" };
        Some(self.marked(&format!(
            "{}{}{}",
            ellipsis(start > 0),
            words.join(" "),
            ellipsis(end < text.len())
        )))
    }

    fn marked(&self, line: &str) -> Vec<ExcerptPart> {
        let mut matches: Vec<_> = self.0.iter().flat_map(|phrase| phrase.matches(line)).collect();
        matches.sort_by_key(|found| found.start);
        let (mut parts, mut copied) = (Vec::new(), 0);
        let mut copy_to = |end: usize, matched: bool| {
            if end > copied {
                parts.push(ExcerptPart { text: line[copied..end].to_owned(), matched });
                copied = end;
            }
        };
        for found in matches {
            copy_to(found.start, false);
            copy_to(found.end, true);
        }
        copy_to(line.len(), false);
        parts
    }
}

impl Phrase {
    fn new(text: &str, reach: Reach) -> Option<Self> {
        let tokens: Vec<String> = Tokens::of(text).map(|token| folded(&text[token]).collect()).collect();
        let long_enough = tokens.last()?.chars().count() >= SHORTEST_PREFIX;
        Some(Self { tokens, open_ended: long_enough && reach == Reach::Prefixes })
    }

    fn matches(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        let mut rest = Tokens::of(text);
        let attempts = std::iter::from_fn(move || {
            let first = rest.next()?;
            Some(self.match_from(text, std::iter::once(first).chain(rest.clone())))
        });
        attempts.flatten()
    }

    fn match_from(&self, text: &str, mut found: impl Iterator<Item = Range<usize>>) -> Option<Range<usize>> {
        let mut whole: Option<Range<usize>> = None;
        for (index, wanted) in self.tokens.iter().enumerate() {
            let token = found.next()?;
            let mut letters = folded(&text[token.clone()]);
            let may_go_on = self.open_ended && index + 1 == self.tokens.len();
            let begins = wanted.chars().all(|letter| letters.next() == Some(letter));
            if !begins || (!may_go_on && letters.next().is_some()) {
                return None;
            }
            whole = Some(whole.map_or(token.start, |whole| whole.start)..token.end);
        }
        whole
    }
}
