//! Telling the secrets in an entry by where they stand: under a name like key, token, secret or password.

use std::ops::Range;

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use berth_platform::Environment;
use serde_json::Value;

use crate::expand::{Reference, references};
use crate::secrets::{Secrets, mask_ranges};

/// A shorter configured value is masked where it stands, but is not sought in other text.
const SHORTEST_SOUGHT: usize = 12;

pub(crate) fn is_secret_name(name: &str) -> bool {
    #[rustfmt::skip]
    const ENDINGS: &[&str] = &[
        "token", "secret", "password", "passwd", "passphrase", "apikey", "accesskey", "secretkey", "privatekey",
        "authorization", "cookie", "credential",
    ];
    const WORDS: &[&str] = &["key", "pass", "pat", "credentials"];
    /// `TOKEN_URL` and `KEY_FILE` say where a secret is, and `TOKEN_LIMIT` is about another kind of token.
    const NO_SECRET: &[&str] = &[
        "file", "path", "dir", "url", "uri", "endpoint", "name", "type", "env", "header", "limit", "prefix",
    ];
    let words = words(name);
    let Some(last) = words.last().map(String::as_str) else { return false };
    let secret =
        |word: &String| WORDS.contains(&word.as_str()) || ENDINGS.iter().any(|end| word.ends_with(end));
    !NO_SECRET.contains(&last) && (matches!(last, "auth" | "sig") || words.iter().any(secret))
}

/// The words of `X-Api-Key`, `API_KEY` or `apiKey`, in lower case.
fn words(name: &str) -> Vec<String> {
    let (mut spaced, mut after_lower) = (String::new(), false);
    for character in name.chars() {
        if after_lower && character.is_ascii_uppercase() {
            spaced.push(' ');
        }
        after_lower = character.is_ascii_lowercase();
        spaced.push(if character.is_ascii_alphabetic() { character.to_ascii_lowercase() } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// The secrets in `text`, each with its name. `name` is the key or the flag that the text stands under.
fn spans<'a>(name: &'a str, text: &'a str) -> Vec<(&'a str, Range<usize>)> {
    let mut found = url_spans(text);
    if is_secret_name(name) {
        found.push((name, 0..text.len()));
    } else {
        found.extend(assignment_spans(text));
    }
    found
        .into_iter()
        .flat_map(|(name, range)| literal_parts(text, range).into_iter().map(move |part| (name, part)))
        .collect()
}

/// `--api-key=…`, `API_KEY=…`, `Authorization: …`, and the `Password=…;` of a connection string.
fn assignment_spans(text: &str) -> Vec<(&str, Range<usize>)> {
    let assigned = |part: Range<usize>| {
        let (name, value) = text[part.clone()].split_once(['=', ':'])?;
        let name = name.trim();
        let plain =
            name.chars().all(|character| character.is_ascii_alphanumeric() || "_-.".contains(character));
        (plain && is_secret_name(name)).then(|| (name, part.end - value.len()..part.end))
    };
    match assigned(0..text.len()) {
        Some(whole) => vec![whole],
        None => parts(text, 0..text.len(), &[';']).filter_map(assigned).collect(),
    }
}

/// The password of an address, and the secrets of its query. The address may still hold `${VARIABLES}`.
fn url_spans(text: &str) -> Vec<(&str, Range<usize>)> {
    let Some(start) = text.find("://").map(|scheme_end| scheme_end + 3) else { return Vec::new() };
    let password = user_info(text).and_then(|info| {
        let (user, password) = info.split_once(':').unwrap_or((info, ""));
        if !matches!(password, "" | "x-oauth-basic") {
            return Some(start + user.len() + 1..start + info.len());
        }
        // Some services take a token in place of the user. A name with a dot may pose as a host, so it shows.
        (user.len() >= SHORTEST_SOUGHT && !user.contains('.')).then_some(start..start + user.len())
    });
    let query = text[start..].find('?').map_or(text.len(), |mark| start + mark + 1)..text.len();
    let parameters = parts(text, query, &['&', '#', ' ']).filter_map(|part| {
        let (name, value) = text[part.clone()].split_once('=')?;
        is_secret_name(name).then(|| (name, part.end - value.len()..part.end))
    });
    password.map(|range| ("password", range)).into_iter().chain(parameters).collect()
}

/// What stands between `://` and `@`.
fn user_info(text: &str) -> Option<&str> {
    let authority = text.split_once("://")?.1.split(['/', '?', '#', '\\', ' ']).next()?;
    Some(authority.rsplit_once('@')?.0)
}

fn parts<'a>(
    text: &'a str,
    within: Range<usize>,
    separators: &'a [char],
) -> impl Iterator<Item = Range<usize>> + 'a {
    text[within.clone()].split(separators).scan(within.start, |start, part| {
        let range = *start..*start + part.len();
        *start = range.end + 1;
        Some(range)
    })
}

/// What is secret within a value: not the word `Bearer`, not a path, and of a `${VARIABLE}` only its default.
fn literal_parts(text: &str, range: Range<usize>) -> Vec<Range<usize>> {
    let value = text[range.clone()].trim_start();
    let value = match value.split_once(' ') {
        Some((scheme, rest)) if ["bearer", "basic", "token"].contains(&scheme.to_lowercase().as_str()) => {
            rest.trim_start()
        }
        _ => value,
    };
    let start = range.end - value.len();
    let variables = references(value);
    let is_path = ["/", "./", "~/"].iter().any(|lead| value.starts_with(lead)) && value[1..].contains('.');
    let ranges: Vec<_> = if variables.is_empty() {
        (!is_path).then_some(start..range.end).into_iter().collect()
    } else {
        let default = |variable: &Reference| {
            let end = start + variable.range.end - 1;
            Some(end - variable.default?.len()..end)
        };
        variables.iter().filter_map(default).collect()
    };
    ranges.into_iter().filter(|range| !range.is_empty()).collect()
}

/// A string within an entry.
pub(crate) struct Slot<'a> {
    /// The entry's field that holds it.
    pub field: &'a str,
    /// Its position, if it is in a list.
    pub index: usize,
    /// The key that it stands under, or the flag before it.
    pub name: &'a str,
    pub text: &'a str,
}

impl Slot<'_> {
    pub fn secret_ranges(&self) -> Vec<Range<usize>> {
        spans(self.name, self.text).into_iter().map(|(_, range)| range).collect()
    }
}

/// A copy of the entry with each string replaced.
pub(crate) fn map_strings(entry: &Value, change: &mut impl FnMut(&Slot) -> String) -> Value {
    fn walk(
        value: &Value,
        field: &str,
        index: usize,
        name: &str,
        change: &mut impl FnMut(&Slot) -> String,
    ) -> Value {
        match value {
            Value::String(text) => change(&Slot { field, index, name, text }).into(),
            Value::Array(items) => {
                let flag_before = |index: usize| {
                    let before = items.get(index.checked_sub(1)?)?.as_str()?;
                    let is_flag = |word: &str| word.starts_with('-') && !word.contains('=');
                    (is_flag(before) && !items[index].as_str()?.starts_with("--")).then_some(before)
                };
                let item =
                    |(index, item)| walk(item, field, index, flag_before(index).unwrap_or_default(), change);
                items.iter().enumerate().map(item).collect()
            }
            Value::Object(fields) => fields
                .iter()
                .map(|(key, value)| (key.clone(), walk(value, field, index, key, change)))
                .collect(),
            other => other.clone(),
        }
    }
    match entry {
        // The field `auth` only says "oauth".
        Value::Object(fields) => fields
            .iter()
            .map(|(key, value)| {
                (key.clone(), walk(value, key, 0, if key == "auth" { "" } else { key }, change))
            })
            .collect(),
        other => walk(other, "", 0, "", change),
    }
}

pub(crate) fn redact(entry: &Value) -> Value {
    map_strings(entry, &mut |slot| mask_ranges(slot.text, slot.secret_ranges()).into_owned())
}

pub(crate) fn secrets_of_entry(entry: &Value) -> Secrets {
    let mut found = Vec::new();
    map_strings(entry, &mut |slot| {
        found.extend(sought(slot.name, slot.text));
        String::new()
    });
    found.into_iter().collect()
}

pub(crate) fn secrets_of_variables(variables: &Environment) -> Secrets {
    variables.iter().flat_map(|(name, value)| sought(name, value)).collect()
}

pub fn secrets_of_address(address: &str) -> Secrets {
    sought("", address).into_iter().collect()
}

fn sought(name: &str, text: &str) -> Vec<(String, String)> {
    let mut found: Vec<(String, String)> = spans(name, text)
        .into_iter()
        .filter(|(_, range)| text[range.clone()].chars().count() >= SHORTEST_SOUGHT)
        .map(|(name, range)| (name.trim_start_matches('-').to_owned(), text[range].to_owned()))
        .collect();
    if found.is_empty() || !text.contains("://") {
        return found;
    }
    // A server gets the parts of an address decoded, and its user and password as one Basic header.
    found.extend(found.clone().into_iter().map(|(name, value)| (name, decoded(&value))));
    if let Some(info) = user_info(text) {
        let pair = decoded(info) + if info.contains(':') { "" } else { ":" };
        found.push(("password".into(), BASE64_STANDARD_NO_PAD.encode(pair)));
    }
    found
}

fn decoded(text: &str) -> String {
    let whole = text.replace('+', "%2B").replace('=', "%3D").replace('&', "%26");
    url::form_urlencoded::parse(whole.as_bytes()).map(|(text, _)| text).collect()
}
