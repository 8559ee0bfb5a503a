//! What search knows about words: stems, filler, synonyms and the English for Chinese words.

use std::collections::{HashMap, HashSet};
use std::sync::OnceLock;

use rust_stemmers::{Algorithm, Stemmer};

use super::words::Word;

const FILLER: &str = "a about after also am an and any are as at be been before being both but by can could do does \
    e eg etc for from g had has have he her his how i if in into is it its just may me must my of on only or other \
    our please s she should so some such t than that the their them then there these they this those through to too \
    until us use used uses using very via want was we were what when where whether which while who will with would \
    you your mcp";
/// Longer than any word: a hash or a blob, which stemming would only waste time on.
const MAX_STEMMED_BYTES: usize = 40;

/// The word lists are parsed on first use, since much text needs neither.
pub(super) struct Lexicon {
    stemmer: Stemmer,
    filler: HashSet<&'static str>,
    glossary: OnceLock<HashMap<&'static str, &'static str>>,
    synonyms: OnceLock<Vec<Vec<String>>>,
}

impl Lexicon {
    pub fn new() -> Self {
        Self {
            stemmer: Stemmer::create(Algorithm::English),
            filler: FILLER.split(' ').collect(),
            glossary: OnceLock::new(),
            synonyms: OnceLock::new(),
        }
    }

    pub fn meaning(&self, chinese: &str) -> Option<&'static str> {
        let glossary = self.glossary.get_or_init(|| {
            let entries = entries(include_str!("glossary.txt")).filter_map(|line| line.split_once(": "));
            entries.flat_map(|(english, words)| words.split(' ').map(move |word| (word, english))).collect()
        });
        glossary.get(chinese).copied()
    }

    /// The terms that a word is indexed and searched under. Filler has none.
    pub fn terms(&self, word: Word) -> Vec<String> {
        match word {
            Word::Spelled(word) | Word::Joined(word) => self.stem(word).into_iter().collect(),
            Word::Pair { text, .. } => vec![text.into()],
            Word::Glossed(word) => self.meaning(word).map(|english| self.stems(english)).unwrap_or_default(),
        }
    }

    pub fn synonyms<'a>(&'a self, term: &'a str) -> impl Iterator<Item = &'a str> {
        let groups = self
            .synonyms
            .get_or_init(|| entries(include_str!("synonyms.txt")).map(|line| self.stems(line)).collect());
        let groups = groups.iter().filter(move |group| group.iter().any(|member| member == term));
        groups.flatten().map(String::as_str).filter(move |&member| member != term)
    }

    pub fn stem(&self, word: &str) -> Option<String> {
        let word = word.chars().map(to_half_width).collect::<String>().to_lowercase();
        if self.filler.contains(word.as_str()) {
            return None;
        }
        // The stemmer leaves the plural of a word with no vowel, such as `pdfs`.
        let word = match word.strip_suffix('s') {
            Some(short) if short.len() > 2 && !short.contains(['a', 'e', 'i', 'o', 'u', 'y']) => short,
            _ => &word,
        };
        Some(if word.len() > MAX_STEMMED_BYTES { word.into() } else { self.stemmer.stem(word).into_owned() })
    }

    fn stems(&self, words: &str) -> Vec<String> {
        words.split(' ').filter_map(|word| self.stem(word)).collect()
    }
}

fn entries(file: &'static str) -> impl Iterator<Item = &'static str> {
    file.lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}

/// Chinese keyboards can type `ＰＤＦ`.
fn to_half_width(sign: char) -> char {
    match sign {
        '！'..='～' => char::from((u32::from(sign) - 0xfee0) as u8),
        _ => sign,
    }
}
