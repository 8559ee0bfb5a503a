//! A few words on what a server is for, when it does not say so itself.

use std::collections::HashMap;

use super::clip;
use super::lexicon::Lexicon;
use super::words::{Word, is_unspaced, words};

const MAX_BYTES: usize = 90;
const MAX_WORDS: usize = 10;
/// A description says what the tool is for first, and how to call it later.
const OPENING_BYTES: usize = 200;
/// Words that any server's tools might use.
const GENERAL: &str = "all allow args available based between call comprehensive current data default detail \
    different each existing first function get given include info information input list more multiple name new \
    not one optional out output parameter perform provide query required result retrieve return server set show \
    specific specified specify support tool type user value various";

/// The words that most of the descriptions share, as a list of at most 90 bytes. Words shaped like a
/// tool's name are left out. It is empty when the descriptions say nothing.
pub fn server_blurb<'a>(descriptions: impl IntoIterator<Item = &'a str>) -> String {
    let lexicon = Lexicon::new();
    let general: Vec<String> = GENERAL.split(' ').filter_map(|word| lexicon.stem(word)).collect();
    let mut topics: Vec<Topic> = Vec::new();
    let mut positions: HashMap<String, usize> = HashMap::new();
    for (tool, description) in descriptions.into_iter().enumerate() {
        for word in plain_words(opening(description), &lexicon) {
            let Some(stem) = lexicon.stem(word).filter(|stem| !general.contains(stem)) else { continue };
            let position = *positions.entry(stem).or_insert(topics.len());
            match topics.get_mut(position) {
                None => topics.push(Topic { word, tools: 1, last_tool: tool }),
                Some(topic) if topic.last_tool != tool => {
                    topic.tools += 1;
                    topic.last_tool = tool;
                }
                Some(_) => {}
            }
        }
    }
    topics.sort_by_key(|topic| std::cmp::Reverse(topic.tools));

    let mut blurb = String::new();
    for topic in topics.iter().take(MAX_WORDS) {
        let separator = if blurb.is_empty() { "" } else { ", " };
        let word = topic.word.to_lowercase();
        if blurb.len() + separator.len() + word.len() <= MAX_BYTES {
            blurb.extend([separator, &word]);
        }
    }
    blurb
}

struct Topic<'a> {
    word: &'a str,
    tools: usize,
    last_tool: usize,
}

fn opening(description: &str) -> &str {
    let description = description.trim_start();
    let paragraph = description.split("\n\n").next().unwrap_or(description);
    let opening = clip(paragraph, OPENING_BYTES);
    if opening.len() < paragraph.len() {
        opening.trim_end_matches(|sign: char| sign.is_ascii_alphabetic())
    } else {
        opening
    }
}

/// Ordinary words, with Chinese ones in English where the glossary has them.
fn plain_words<'a>(text: &'a str, lexicon: &Lexicon) -> Vec<&'a str> {
    let is_in_name = |sign: char| (sign.is_alphanumeric() && !is_unspaced(sign)) || "_-./".contains(sign);
    let mut plain: Vec<&str> = text
        .split(|sign| !is_in_name(sign))
        .map(|word| word.trim_end_matches('.'))
        .filter(|word| word.len() > 2 && word.chars().all(char::is_alphabetic))
        .filter(|word| !(word.starts_with(char::is_lowercase) && word.contains(char::is_uppercase)))
        .collect();
    let mut pairs = Vec::new();
    words(text, lexicon, |word| match word {
        Word::Glossed(word) => {
            plain.extend(lexicon.meaning(word).into_iter().flat_map(|english| english.split(' ')))
        }
        Word::Pair { text, .. } => pairs.push(text),
        Word::Spelled(_) | Word::Joined(_) => {}
    });
    if plain.is_empty() { pairs.into_iter().step_by(2).collect() } else { plain }
}
