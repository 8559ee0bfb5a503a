//! Finds tools by what they do, in English or Chinese. It is BM25 over weighted fields; Chinese words
//! also count as their English meaning, in tools and queries alike, which makes it work in both directions.

mod blurb;
mod lexicon;
mod words;

use std::collections::HashMap;

use serde_json::Value;

pub use blurb::server_blurb;
use lexicon::Lexicon;
use words::{Word, words};

/// What a word counts for in each field, and how much a long field weakens it (BM25's `b`).
const FIELDS: [(f32, f32); 5] = [
    (3.0, 0.5),  // the tool's name
    (1.0, 0.3),  // the server's name
    (1.0, 0.6),  // the description
    (0.5, 0.5),  // names of parameters
    (0.25, 0.6), // descriptions and choices of parameters
];
/// How soon repeats of a word stop counting (BM25's `k1`).
const SATURATION: f32 = 1.5;
const SYNONYM_WEIGHT: f32 = 0.5;
const MAX_FIELD_BYTES: usize = 4 << 10;
const MAX_SCHEMA_DEPTH: usize = 4;

pub struct Document<'a> {
    pub server: &'a str,
    pub name: &'a str,
    pub description: &'a str,
    pub schema: &'a Value,
}

pub struct SearchIndex {
    lexicon: Lexicon,
    terms: HashMap<String, usize>,
    /// For each term, the documents that have it and how strongly, from 0 to 1.
    postings: Vec<Vec<(usize, f32)>>,
    names: Vec<String>,
}

impl SearchIndex {
    pub fn new<'a>(documents: impl IntoIterator<Item = Document<'a>>) -> Self {
        let lexicon = Lexicon::new();
        let mut terms = HashMap::new();
        let mut names = Vec::new();
        // Stemming is the slow part, so it is done once for each spelling.
        let mut known: HashMap<Word, Vec<usize>> = HashMap::new();
        let mut analysed: Vec<[Vec<usize>; FIELDS.len()]> = Vec::new();
        for document in documents {
            names.push(document.name.to_lowercase());
            analysed.push(field_texts(&document).map(|texts| {
                let mut field = Vec::new();
                for text in texts {
                    words(text, &lexicon, |word| {
                        field.extend_from_slice(known.entry(word).or_insert_with(|| {
                            let number = |term| {
                                let next = terms.len();
                                *terms.entry(term).or_insert(next)
                            };
                            lexicon.terms(word).into_iter().map(number).collect()
                        }));
                    });
                }
                field
            }));
        }
        let postings = postings(&analysed, terms.len());
        Self { lexicon, terms, postings, names }
    }

    /// Positions of the best documents, best first. One that shares no word with the query is left out.
    pub fn search(&self, query: &str, limit: usize) -> Vec<usize> {
        let query = clip(query, MAX_FIELD_BYTES);
        let mut terms = Vec::new();
        words(query, &self.lexicon, |word| terms.extend(self.lexicon.terms(word)));
        terms.sort_unstable();
        terms.dedup();

        let mut scores = vec![0.0; self.names.len()];
        for term in &terms {
            for (score, gain) in scores.iter_mut().zip(self.gains(term)) {
                *score += gain;
            }
        }
        let named = self.named_in(query);
        let mut found: Vec<usize> = (0..scores.len()).filter(|&at| named[at] || scores[at] > 0.0).collect();
        found.sort_by(|&left, &right| {
            named[right].cmp(&named[left]).then(scores[right].total_cmp(&scores[left]))
        });
        found.truncate(limit);
        found
    }

    /// What each document earns for one term: the best of the term and its synonyms, not their sum.
    fn gains(&self, term: &str) -> Vec<f32> {
        let mut gains = vec![0.0_f32; self.names.len()];
        let synonyms = self.lexicon.synonyms(term).map(|synonym| (synonym, SYNONYM_WEIGHT));
        // A rare synonym must not outweigh the common word that was asked for.
        let ceiling = self.rarity(self.postings_of(term));
        for (term, weight) in [(term, 1.0)].into_iter().chain(synonyms) {
            let postings = self.postings_of(term);
            let worth = weight * self.rarity(postings).min(ceiling);
            for &(document, strength) in postings {
                gains[document] = gains[document].max(worth * strength);
            }
        }
        gains
    }

    fn postings_of(&self, term: &str) -> &[(usize, f32)] {
        self.terms.get(term).map_or(&[], |&number| &self.postings[number])
    }

    fn rarity(&self, postings: &[(usize, f32)]) -> f32 {
        ((self.names.len() as f32 + 1.0) / (postings.len() as f32 + 0.5)).ln()
    }

    /// The tools asked for by name: the whole query, or a part that is clearly no ordinary word.
    fn named_in(&self, query: &str) -> Vec<bool> {
        let query = query.trim().to_lowercase();
        let parts = query.split(|sign: char| !sign.is_ascii_alphanumeric() && !matches!(sign, '_' | '-'));
        let identifiers: Vec<&str> = parts.filter(|part| part.contains(['_', '-'])).collect();
        self.names.iter().map(|name| *name == query || identifiers.contains(&name.as_str())).collect()
    }
}

fn postings(documents: &[[Vec<usize>; FIELDS.len()]], term_count: usize) -> Vec<Vec<(usize, f32)>> {
    let usual_lengths: [f32; FIELDS.len()] = std::array::from_fn(|field| {
        let total: usize = documents.iter().map(|fields| fields[field].len()).sum();
        (total as f32 / documents.len() as f32).max(1.0)
    });
    let mut postings: Vec<Vec<(usize, f32)>> = vec![Vec::new(); term_count];
    for (document, fields) in documents.iter().enumerate() {
        for ((terms, (weight, damping)), usual) in fields.iter().zip(FIELDS).zip(usual_lengths) {
            let count = weight / (1.0 - damping + damping * terms.len() as f32 / usual);
            for &term in terms {
                match postings[term].last_mut() {
                    Some((last, sum)) if *last == document => *sum += count,
                    _ => postings[term].push((document, count)),
                }
            }
        }
    }
    for (_, count) in postings.iter_mut().flatten() {
        *count /= *count + SATURATION;
    }
    postings
}

fn field_texts<'a>(document: &Document<'a>) -> [Vec<&'a str>; FIELDS.len()] {
    let (mut names, mut details) = (Vec::new(), Vec::new());
    parameters(document.schema, MAX_SCHEMA_DEPTH, &mut names, &mut details);
    [vec![document.name], vec![document.server], vec![document.description], names, details].map(
        |mut texts| {
            let mut room = MAX_FIELD_BYTES;
            for text in &mut texts {
                *text = clip(text, room);
                room -= text.len();
            }
            texts
        },
    )
}

fn parameters<'a>(schema: &'a Value, depth: usize, names: &mut Vec<&'a str>, details: &mut Vec<&'a str>) {
    let list = |key| schema.get(key).and_then(Value::as_array).into_iter().flatten();
    details.extend(schema.get("description").and_then(Value::as_str));
    details.extend(list("enum").filter_map(Value::as_str));
    if depth == 0 {
        return;
    }
    for (name, property) in schema.get("properties").and_then(Value::as_object).into_iter().flatten() {
        names.push(name);
        parameters(property, depth - 1, names, details);
    }
    for inner in list("anyOf").chain(list("oneOf")).chain(list("allOf")).chain(schema.get("items")) {
        parameters(inner, depth - 1, names, details);
    }
}

fn clip(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}
