//! Known secret values, and finding them in text.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use aho_corasick::AhoCorasick;
use serde_json::Value;

pub(crate) const MASK: &str = "********";
/// A shorter value, such as the `ollama` that local servers take for a key, would match ordinary text.
const SHORTEST: usize = 8;

/// Named secret values. Cheap to clone, and it prints only the names.
#[derive(Clone, Default)]
pub struct Secrets(Arc<Known>);

#[derive(Default)]
struct Known {
    names_by_value: BTreeMap<String, String>,
    /// Built at the first search.
    searcher: OnceLock<Searcher>,
}

struct Searcher {
    spellings: AhoCorasick,
    /// For each spelling.
    names: Vec<String>,
}

impl Secrets {
    /// These and one more. A value of under eight characters is left out.
    #[must_use]
    pub fn with(&self, name: impl Into<String>, value: impl AsRef<str>) -> Self {
        self.merge(&Self::from_iter([(name, value)]))
    }

    #[must_use]
    pub fn merge(&self, other: &Self) -> Self {
        if other.pairs().all(|(_, value)| self.holds(value)) {
            self.clone()
        } else {
            other.pairs().chain(self.pairs()).collect()
        }
    }

    /// Those whose values `other` does not hold, under whatever name.
    #[must_use]
    pub fn without(&self, other: &Self) -> Self {
        self.pairs().filter(|(_, value)| !other.holds(value)).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.0.names_by_value.is_empty()
    }

    /// The names of the secrets in `text`, sorted.
    pub fn find(&self, text: &str) -> Vec<String> {
        let mut names: Vec<_> = self.matches(text).map(|(_, name)| name).collect();
        names.sort_unstable();
        names.dedup();
        names.into_iter().map(str::to_owned).collect()
    }

    /// Also masks the percent-encoded and JSON-escaped spellings.
    pub fn mask<'a>(&self, text: &'a str) -> Cow<'a, str> {
        mask_ranges(text, self.ranges(text))
    }

    pub(crate) fn ranges(&self, text: &str) -> Vec<Range<usize>> {
        self.matches(text).map(|(range, _)| range).collect()
    }

    pub fn mask_json(&self, value: &Value) -> Value {
        match value {
            Value::String(text) => self.mask(text).into(),
            Value::Array(items) => items.iter().map(|item| self.mask_json(item)).collect(),
            Value::Object(fields) => {
                fields.iter().map(|(key, value)| (self.mask(key), self.mask_json(value))).collect()
            }
            Value::Number(number) if self.holds(&number.to_string()) => MASK.into(),
            other => other.clone(),
        }
    }

    fn holds(&self, value: &str) -> bool {
        self.0.names_by_value.contains_key(value)
    }

    fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.names_by_value.iter().map(|(value, name)| (name.as_str(), value.as_str()))
    }

    /// Overlapping, so that no end of one secret shows where it runs into another.
    fn matches<'a>(&'a self, text: &'a str) -> impl Iterator<Item = (Range<usize>, &'a str)> {
        let searcher = (!self.is_empty()).then(|| self.0.searcher.get_or_init(|| self.searcher()));
        searcher.into_iter().flat_map(move |searcher| {
            let found = searcher.spellings.find_overlapping_iter(text);
            found.map(|found| (found.range(), searcher.names[found.pattern().as_usize()].as_str()))
        })
    }

    fn searcher(&self) -> Searcher {
        let named: BTreeMap<String, &str> = self
            .pairs()
            .flat_map(|(name, value)| spellings(value).map(|spelling| (spelling, name)))
            .collect();
        Searcher {
            spellings: AhoCorasick::new(named.keys()).expect("it fails only past 2 GiB of patterns"),
            names: named.into_values().map(str::to_owned).collect(),
        }
    }
}

fn spellings(value: &str) -> [String; 8] {
    let quoted = Value::from(value).to_string();
    let json = &quoted[1..quoted.len() - 1];
    let form: String = url::form_urlencoded::byte_serialize(value.as_bytes()).collect();
    let component = form.replace('+', "%20").replace("%7E", "~");
    let strict = component.replace('*', "%2A");
    let javascript =
        component.replace("%21", "!").replace("%27", "'").replace("%28", "(").replace("%29", ")");
    let path = strict.replace("%2F", "/");
    [value.into(), json.into(), json.replace('/', "\\/"), form, component, strict, javascript, path]
}

pub(crate) fn mask_ranges(text: &str, mut ranges: Vec<Range<usize>>) -> Cow<'_, str> {
    if ranges.is_empty() {
        return text.into();
    }
    ranges.sort_by_key(|range| range.start);
    let (mut masked, mut copied) = (String::new(), 0);
    for range in ranges {
        if range.start >= copied {
            masked += &text[copied..range.start];
            masked += MASK;
        }
        copied = copied.max(range.end);
    }
    (masked + &text[copied..]).into()
}

impl<N: Into<String>, V: AsRef<str>> FromIterator<(N, V)> for Secrets {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(pairs: I) -> Self {
        let pairs = pairs.into_iter().map(|(name, value)| (value.as_ref().trim().to_owned(), name.into()));
        let names_by_value = pairs.filter(|(value, _)| value.len() >= SHORTEST).collect();
        Self(Arc::new(Known { names_by_value, searcher: OnceLock::new() }))
    }
}

impl PartialEq for Secrets {
    fn eq(&self, other: &Self) -> bool {
        self.0.names_by_value == other.0.names_by_value
    }
}

impl fmt::Debug for Secrets {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_set().entries(self.0.names_by_value.values()).finish()
    }
}
