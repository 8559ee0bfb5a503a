//! Cuts text into tokens, in one way for the index, the query and the excerpt.
//!
//! Chinese has no spaces, and SQLite's own tokenizers miss a word such as 酒店 inside a sentence. Here each
//! character is a token, and a word is found as a phrase.

use std::ops::Range;

/// Stands between two Chinese characters that are not neighbours, so that 酒，店 is not taken for 酒店.
const GAP: char = '·';

/// Where the tokens are. An empty range is a gap.
#[derive(Clone)]
pub struct Tokens<'a> {
    text: &'a str,
    at: usize,
    after_unspaced: bool,
}

impl<'a> Tokens<'a> {
    pub fn of(text: &'a str) -> Self {
        Self { text, at: 0, after_unspaced: false }
    }
}

impl Iterator for Tokens<'_> {
    type Item = Range<usize>;

    fn next(&mut self) -> Option<Range<usize>> {
        let (skipped, first) =
            self.text[self.at..].char_indices().find(|(_, sign)| sign.is_alphanumeric())?;
        let start = self.at + skipped;
        let rest = &self.text[start..];
        let length = if !is_unspaced(first) {
            rest.find(|sign: char| !sign.is_alphanumeric() || is_unspaced(sign)).unwrap_or(rest.len())
        } else if self.after_unspaced && skipped > 0 {
            0
        } else {
            first.len_utf8()
        };
        (self.at, self.after_unspaced) = (start + length, is_unspaced(first));
        Some(start..self.at)
    }
}

/// A token as it is compared: in lower case, and with full-width letters and digits as plain ones.
pub fn folded(token: &str) -> impl Iterator<Item = char> {
    let narrow = |sign: char| match sign {
        '！'..='～' => char::from((u32::from(sign) - 0xfee0) as u8),
        other => other,
    };
    token.chars().map(narrow).flat_map(char::to_lowercase).chain(token.is_empty().then_some(GAP))
}

/// The text as the index takes it.
pub fn spaced(text: &str) -> String {
    let mut spaced = String::with_capacity(text.len());
    for token in Tokens::of(text) {
        spaced.extend(folded(&text[token]));
        spaced.push(' ');
    }
    spaced
}

/// Chinese characters and Japanese kana.
fn is_unspaced(sign: char) -> bool {
    matches!(sign, '\u{3005}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}')
}
