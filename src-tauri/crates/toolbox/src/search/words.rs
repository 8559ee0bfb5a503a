//! Cuts text into words: at signs, at changes of case, and through Chinese, which has no spaces.

use super::lexicon::Lexicon;

const LONGEST_CHINESE_WORD: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Word<'a> {
    /// A word of a script that has spaces, or a number.
    Spelled(&'a str),
    /// The whole of a word that was cut at its capitals, so that `GitHub` still matches `github`.
    Joined(&'a str),
    /// Two neighbouring Chinese characters, or one that stands alone. Pairs match words that the glossary lacks.
    Pair {
        text: &'a str,
        /// How many of its characters belong to a word that the glossary has.
        glossed: usize,
    },
    /// A Chinese word that the glossary has.
    Glossed(&'a str),
}

pub(super) fn words<'a>(text: &'a str, lexicon: &Lexicon, mut found: impl FnMut(Word<'a>)) {
    let mut rest = text;
    while let Some(start) = rest.find(char::is_alphanumeric) {
        rest = &rest[start..];
        let chinese = rest.starts_with(is_unspaced);
        let end = rest.find(|sign: char| !sign.is_alphanumeric() || is_unspaced(sign) != chinese);
        let (run, after) = rest.split_at(end.unwrap_or(rest.len()));
        if chinese {
            chinese_words(run, lexicon, &mut found);
        } else {
            spelled_words(run, &mut found);
        }
        rest = after;
    }
}

/// Chinese characters and Japanese kana.
pub(super) fn is_unspaced(sign: char) -> bool {
    matches!(sign, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}')
}

/// `getHTTPStatus` gives its three parts, and then itself.
fn spelled_words<'a>(run: &'a str, found: &mut impl FnMut(Word<'a>)) {
    let bytes = run.as_bytes();
    let mut start = 0;
    for at in 1..bytes.len() {
        let (before, here) = (bytes[at - 1], bytes[at]);
        // Two small letters must follow, or `URLs` would be cut.
        let opens_word =
            || bytes.get(at + 1..at + 3).is_some_and(|next| next.iter().all(u8::is_ascii_lowercase));
        if here.is_ascii_uppercase() && (before.is_ascii_lowercase() || opens_word()) {
            found(Word::Spelled(&run[start..at]));
            start = at;
        }
    }
    found(Word::Spelled(&run[start..]));
    if start > 0 {
        found(Word::Joined(run));
    }
}

fn chinese_words<'a>(run: &'a str, lexicon: &Lexicon, found: &mut impl FnMut(Word<'a>)) {
    let edges: Vec<usize> = run.char_indices().map(|(at, _)| at).chain([run.len()]).collect();
    let length = edges.len() - 1;
    let mut glossed = vec![0; length];
    // The longest word wins, so that 数据库 is a database and not data.
    let mut at = 0;
    while at < length {
        let ends = (at + 1..=length.min(at + LONGEST_CHINESE_WORD)).rev();
        match ends
            .map(|end| (end, &run[edges[at]..edges[end]]))
            .find(|(_, word)| lexicon.meaning(word).is_some())
        {
            Some((end, word)) => {
                found(Word::Glossed(word));
                glossed[at..end].fill(1);
                at = end;
            }
            None => at += 1,
        }
    }
    if length == 1 {
        found(Word::Pair { text: run, glossed: glossed[0] });
    }
    for at in 1..length {
        found(Word::Pair {
            text: &run[edges[at - 1]..edges[at + 1]],
            glossed: glossed[at - 1] + glossed[at],
        });
    }
}

#[cfg(test)]
mod tests {
    use std::sync::LazyLock;

    use berth_fuzz::{mutated_text, seeded};
    use proptest::prelude::*;

    use super::*;

    const TEXTS: &[&str] = &[
        "getHTTPStatus of URLs, in GitHub's repo_v2",
        "查询数据库里的酒店，和PDF文件。",
        "ホテルÉtéStraße 12.5km dying skies",
    ];

    static LEXICON: LazyLock<Lexicon> = LazyLock::new(Lexicon::new);

    proptest! {
        #![proptest_config(seeded())]

        /// Every letter is in a word, in order, and no word holds anything else.
        #[test]
        fn fuzz_tool_search(text in mutated_text(TEXTS)) {
            let (mut spelled, mut paired) = (String::new(), String::new());
            words(&text, &LEXICON, |word| {
                let (Word::Spelled(part) | Word::Joined(part) | Word::Glossed(part) | Word::Pair { text: part, .. }) = word;
                assert!(!part.is_empty() && part.chars().all(char::is_alphanumeric), "{word:?}");
                assert!(LEXICON.terms(word).iter().all(|term| !term.is_empty()), "{word:?}");
                match word {
                    Word::Spelled(_) => spelled += part,
                    Word::Pair { .. } => paired += part,
                    Word::Joined(_) | Word::Glossed(_) => {}
                }
            });
            let (unspaced, spaced): (String, String) =
                text.chars().filter(|sign| sign.is_alphanumeric()).partition(|sign| is_unspaced(*sign));
            prop_assert_eq!(spelled, spaced);
            prop_assert!(unspaced.chars().all(|sign| paired.contains(sign)));
        }
    }
}
