//! Finds tools by what they do, in English or Chinese. It is BM25 over weighted fields; Chinese words
//! also count as their English meaning, in tools and queries alike, which makes it work in both directions.

mod blurb;
mod lexicon;
mod words;

use std::collections::{BTreeMap, HashMap};

use serde_json::Value;

pub use blurb::server_blurb;
use lexicon::Lexicon;
use words::{Word, words};

/// What a word counts for in each field, and how much a long field weakens it (BM25's `b`).
const FIELDS: [(f32, f32); 5] = [
    (2.5, 0.5),  // the tool's name
    (2.0, 0.3),  // the server's name
    (1.0, 0.6),  // the description
    (0.4, 0.5),  // names of parameters
    (0.25, 0.6), // descriptions and choices of parameters
];
/// How soon repeats of a word stop counting (BM25's `k1`).
const SATURATION: f32 = 1.2;
const SYNONYM_WEIGHT: f32 = 0.5;
const BREADTH_POWER: f32 = 0.2;
const WHOLE_NAME_BONUS: f32 = 0.5;
/// For a pair of Chinese characters in a query, by how many of the two the glossary explains. Counting
/// those twice would rank any tool described in Chinese above the right one described in English.
const PAIR_WEIGHTS: [f32; 3] = [1.0, 0.3, 0.1];
const MAX_FIELD_BYTES: usize = 4 << 10;
const MAX_SCHEMA_DEPTH: usize = 5;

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
    /// Each document's name, in lower case and as terms.
    names: Vec<(String, Vec<usize>)>,
    /// The documents of each server.
    servers: Vec<Vec<usize>>,
}

impl SearchIndex {
    pub fn new<'a>(documents: impl IntoIterator<Item = Document<'a>>) -> Self {
        let lexicon = Lexicon::new();
        let mut terms = HashMap::new();
        // Stemming is the slow part, so it is done once for each spelling.
        let mut known: HashMap<Word, Vec<usize>> = HashMap::new();
        let mut add_terms = |word: Word<'a>, to: &mut Vec<usize>| {
            to.extend_from_slice(known.entry(word).or_insert_with(|| {
                let number = |term| {
                    let next = terms.len();
                    *terms.entry(term).or_insert(next)
                };
                lexicon.terms(word).into_iter().map(number).collect()
            }));
        };

        let (mut names, mut analysed) = (Vec::new(), Vec::new());
        let mut servers: HashMap<&str, Vec<usize>> = HashMap::new();
        for document in documents {
            let mut name_terms = Vec::new();
            words(clip(document.name, MAX_FIELD_BYTES), &lexicon, |word| {
                if !matches!(word, Word::Joined(_)) {
                    add_terms(word, &mut name_terms);
                }
            });
            servers.entry(document.server).or_default().push(names.len());
            names.push((document.name.to_lowercase(), name_terms));
            analysed.push(field_texts(&document).map(|texts| {
                let mut field = Vec::new();
                for text in texts {
                    words(text, &lexicon, |word| add_terms(word, &mut field));
                }
                field
            }));
        }
        let postings = postings(&analysed, terms.len());
        Self { lexicon, terms, postings, names, servers: servers.into_values().collect() }
    }

    /// Positions of the best documents, best first. One that shares no word with the query is left out.
    pub fn search(&self, query: &str, limit: usize) -> Vec<usize> {
        let query = clip(query, MAX_FIELD_BYTES);
        let mut terms = BTreeMap::new();
        words(query, &self.lexicon, |word| {
            let weight = match word {
                Word::Pair { glossed, .. } => PAIR_WEIGHTS[glossed],
                _ => 1.0,
            };
            terms.extend(self.lexicon.terms(word).into_iter().map(|term| (term, weight)));
        });

        let mut scores = self.own_scores(&terms);
        self.add_server_scores(&mut scores);
        let named = self.named_in(query);
        let mut found: Vec<usize> = (0..scores.len()).filter(|&at| named[at] || scores[at] > 0.0).collect();
        found.sort_by(|&left, &right| {
            named[right].cmp(&named[left]).then(scores[right].total_cmp(&scores[left]))
        });
        found.truncate(limit);
        found
    }

    /// BM25, raised for a tool that has many of the query's words, and whose name has few others.
    fn own_scores(&self, query: &BTreeMap<String, f32>) -> Vec<f32> {
        let mut scores = vec![0.0; self.names.len()];
        let mut matched = vec![0.0_f32; self.names.len()];
        let mut asked = vec![0.0_f32; self.terms.len()];
        for (term, weight) in query {
            for (document, gain) in self.gains(term).into_iter().enumerate().filter(|(_, gain)| *gain > 0.0) {
                scores[document] += weight * gain;
                matched[document] += weight;
            }
            for (number, likeness) in self.readings(term) {
                asked[number] = asked[number].max(likeness);
            }
        }
        for ((score, matched), (_, name)) in scores.iter_mut().zip(matched).zip(&self.names) {
            let share = name.iter().map(|&term| asked[term]).sum::<f32>() / name.len().max(1) as f32;
            *score *= matched.powf(BREADTH_POWER) * (1.0 + WHOLE_NAME_BONUS * share * share);
        }
        scores
    }

    /// A tool's own words often leave out what its whole server is about, so each tool that matches at all
    /// also earns the mean score of its server.
    fn add_server_scores(&self, scores: &mut [f32]) {
        for documents in &self.servers {
            let mean = documents.iter().map(|&at| scores[at]).sum::<f32>() / documents.len() as f32;
            for &at in documents {
                if scores[at] > 0.0 {
                    scores[at] += mean;
                }
            }
        }
    }

    /// What each document earns for one term: the best of the term and its synonyms, not their sum.
    fn gains(&self, term: &str) -> Vec<f32> {
        let mut gains = vec![0.0_f32; self.names.len()];
        // A rare synonym must not outweigh the common word that was asked for.
        let ceiling = self.rarity(self.terms.get(term).map_or(&[], |&number| &self.postings[number]));
        for (number, likeness) in self.readings(term) {
            let postings = &self.postings[number];
            let worth = likeness * self.rarity(postings).min(ceiling);
            for &(document, strength) in postings {
                gains[document] = gains[document].max(worth * strength);
            }
        }
        gains
    }

    /// The term and its synonyms, as far as the index has them, each with what it counts for.
    fn readings<'a>(&'a self, term: &'a str) -> impl Iterator<Item = (usize, f32)> {
        let synonyms = self.lexicon.synonyms(term).map(|synonym| (synonym, SYNONYM_WEIGHT));
        let readings = [(term, 1.0)].into_iter().chain(synonyms);
        readings.filter_map(|(term, likeness)| Some((*self.terms.get(term)?, likeness)))
    }

    fn rarity(&self, postings: &[(usize, f32)]) -> f32 {
        ((self.names.len() as f32 + 1.0) / (postings.len() as f32 + 0.5)).ln()
    }

    /// The tools asked for by name: the whole query, or a part that is clearly no ordinary word.
    fn named_in(&self, query: &str) -> Vec<bool> {
        let query = query.trim().to_lowercase();
        let parts = query.split(|sign: char| !sign.is_ascii_alphanumeric() && !matches!(sign, '_' | '-'));
        let identifiers: Vec<&str> = parts.filter(|part| part.contains(['_', '-'])).collect();
        self.names.iter().map(|(name, _)| *name == query || identifiers.contains(&name.as_str())).collect()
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
    let (Some(keywords), Some(depth)) = (schema.as_object(), depth.checked_sub(1)) else { return };
    for (keyword, value) in keywords {
        match (keyword.as_str(), value) {
            ("description", Value::String(text)) => details.push(text),
            ("enum", Value::Array(choices)) => details.extend(choices.iter().filter_map(Value::as_str)),
            ("items", _) => parameters(value, depth, names, details),
            ("anyOf" | "oneOf" | "allOf", Value::Array(options)) => {
                options.iter().for_each(|option| parameters(option, depth, names, details));
            }
            ("properties", Value::Object(properties)) => {
                for (name, property) in properties {
                    names.push(name);
                    parameters(property, depth, names, details);
                }
            }
            _ => {}
        }
    }
}

fn clip(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}
