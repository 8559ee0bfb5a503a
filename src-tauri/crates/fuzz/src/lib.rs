//! Mutates valid samples, for the parsers' tests. Input that is nearly right gets further than noise does.
//!
//! The tests are named `fuzz_…`, and run 256 cases from a fixed seed. For a longer run, or another seed:
//!
//! ```text
//! PROPTEST_CASES=100000 PROPTEST_RNG_SEED=2 cargo test --workspace --lib fuzz_
//! ```

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::Value;

/// What parsers trip on: their own signs, odd spaces, and letters whose length changes with their case.
#[rustfmt::skip]
const AWKWARD: &[&str] = &[
    "\"", "'", "\\", "`", "{", "}", "[", "]", "[!", "(", ",", ":", "=", "&", "?", "#", "*", "-", "--", "/", "//", "/*",
    "$", "${", ":-", "%", "%00", "%ff", "+", "~", "@", " ", "\t", "\n", "\r", "\r\n", "\n\n", "\0", "\u{1b}[", "\u{85}",
    "\u{a0}", "\u{feff}", "\u{202e}", "\u{2028}", "\u{301}", "\\ud83d", "\\u0000", "İ", "ß", "ǅ", "Ａ", "·", "酒", "々", "𠀀", "😀",
    "null", "true", "-1", "1e999", "18446744073709551616",
];

pub fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

/// A sample after a few cuts, repeats, stray bytes and pieces of other samples.
pub fn mutated(samples: &'static [&'static str]) -> impl Strategy<Value = Vec<u8>> {
    let edit = (0..12_u8, any::<Index>(), 0..24_usize, select(samples), any::<Index>());
    (select(samples), prop::collection::vec(edit, 0..5)).prop_map(|(sample, edits)| {
        let mut bytes = sample.as_bytes().to_vec();
        for (kind, at, length, other, pick) in edits {
            let start = at.index(bytes.len() + 1);
            let end = bytes.len().min(start + length);
            let other = &other.as_bytes()[pick.index(other.len() + 1)..];
            let (until, with) = match kind {
                0 => (bytes.len(), Vec::new()),
                1 => (bytes.len(), other.to_vec()),
                2 | 3 => (end, Vec::new()),
                4 | 5 => (start, other[..length.min(other.len())].to_vec()),
                6 => (start, bytes[start..end].repeat(1 << pick.index(8))),
                7 => (end.min(start + 1), vec![pick.index(256) as u8]),
                _ => (start, pick.get(AWKWARD).as_bytes().to_vec()),
            };
            bytes.splice(start..until, with);
        }
        bytes
    })
}

pub fn mutated_text(samples: &'static [&'static str]) -> impl Strategy<Value = String> {
    mutated(samples).prop_map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
}

/// A sample that is still JSON, with a few values replaced, removed, wrapped or taken from other samples.
pub fn mutated_json(samples: &'static [&'static str]) -> impl Strategy<Value = Value> {
    let samples: Vec<Value> = samples.iter().map(|text| serde_json::from_str(text).expect(text)).collect();
    let parts: Vec<(String, Value)> =
        samples.iter().flat_map(places).map(|(_, key, value)| (key, value.clone())).collect();
    let edit = (0..8_u8, any::<Index>(), select(parts), any::<Index>());
    (select(samples), prop::collection::vec(edit, 1..7)).prop_map(|(mut root, edits)| {
        for (kind, at, (key, part), pick) in edits {
            let pointer = at.get(&places(&root)).0.clone();
            match (kind, root.pointer_mut(&pointer).expect("the place was just listed")) {
                (0, place) => *place = Value::from_iter([(key, place.take())]),
                (1, Value::Object(fields)) if !fields.is_empty() => {
                    let key = fields.keys().nth(pick.index(fields.len())).cloned().unwrap_or_default();
                    fields.shift_remove(&key);
                }
                (1, Value::Array(items)) => items.clear(),
                (..=5, Value::Object(fields)) => fields.extend([(key, part)]),
                (..=5, Value::Array(items)) => items.push(part),
                (..=4, Value::String(text)) => {
                    let (awkward, at) =
                        (*pick.get(AWKWARD), text.floor_char_boundary(at.index(997) % (text.len() + 1)));
                    text.insert_str(at, awkward);
                }
                (_, place) => *place = part,
            }
        }
        root
    })
}

/// Every value, with its JSON pointer and its key.
fn places(root: &Value) -> Vec<(String, String, &Value)> {
    let mut places = vec![(String::new(), String::new(), root)];
    let mut visited = 0;
    while let Some((pointer, _, value)) = places.get(visited).cloned() {
        let fields = value.as_object().into_iter().flatten().map(|(key, child)| (key.clone(), child));
        let items =
            value.as_array().into_iter().flatten().enumerate().map(|(at, child)| (at.to_string(), child));
        for (key, child) in fields.chain(items) {
            places.push((format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1")), key, child));
        }
        visited += 1;
    }
    places
}
