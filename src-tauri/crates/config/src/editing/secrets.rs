//! Keeping secrets out of config files: each goes to the vault, and a `${VARIABLE}` takes its place.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use berth_platform::Environment;
use berth_protocol::{EditingError, Scope, ServerDraft};
use serde_json::{Value, json};

use super::Result;
use crate::context::Context;
use crate::entry::expands;
use crate::expand::references;
use crate::redact::{Slot, is_secret_name, map_strings};
use crate::secrets::{MASK, mask_ranges};
use crate::source::Declared;
use crate::text::visible;

/// How well-known services begin their keys, which are secret under any name.
const KEY_PREFIXES: &[&str] = &[
    "sk-",
    "sk_",
    "rk_",
    "ghp_",
    "gho_",
    "github_pat_",
    "glpat-",
    "xoxb-",
    "xoxp-",
    "lsv2_",
    "ntn_",
    "hf_",
    "AIza",
];
const SHORTEST_KEY: usize = 24;

/// By variable.
pub(super) type Values = BTreeMap<String, String>;

impl Context<'_> {
    /// Where a secret is kept that was saved with its entry. That of the user's own server serves every project.
    fn saved_name(&self, declared: &Declared, variable: &str) -> String {
        match declared.scope {
            Scope::User => json!(["secret", declared.id, variable]).to_string(),
            Scope::Project | Scope::Explicit => self.typed_name(declared, variable),
        }
    }

    /// All the places of a variable's value, in falling priority.
    pub(crate) fn vault_names(&self, declared: &Declared, variable: &str) -> [String; 2] {
        [self.saved_name(declared, variable), self.typed_name(declared, variable)]
    }
}

/// The variables and headers that are secret from end to end, for a form to hide. A placeholder stays in sight.
pub(super) fn recognised(entry: &Value) -> Vec<String> {
    let mut names = Vec::new();
    map_strings(entry, &mut |slot| {
        let is_secret = is_known_key(slot.text) || slot.secret_ranges().contains(&(0..slot.text.len()));
        if is_secret && ["env", "headers"].contains(&slot.field) && !is_placeholder(slot.text) {
            names.push(slot.name.to_owned());
        }
        String::new()
    });
    names
}

/// The entry to write, and the values to keep. A secret that was in the file `before`, and came back masked, stays.
pub(super) fn take_out(
    draft: &ServerDraft,
    id: &str,
    before: Option<&Value>,
    environment: &Environment,
) -> Result<(Value, Values)> {
    let mut masked = before.map(masked_in).unwrap_or_default();
    let mut taker = Taker { id, environment, in_use: variables_of(&draft.entry), values: Values::new() };
    let mut mask_left = None;
    let entry = map_strings(&draft.entry, &mut |slot| {
        let whole =
            draft.secrets.iter().any(|name| !name.is_empty() && name == slot.name) || is_known_key(slot.text);
        // No variable is filled in there. A setting that Berth does not use still gives up its secret.
        let is_prose = !expands(&draft.entry, slot.field)
            && !["args", "env", "headers"].contains(&slot.field)
            && !whole
            && !is_secret_name(slot.name);
        let mut ranges = slot.secret_ranges();
        ranges.extend(
            (whole && !slot.text.is_empty() && !slot.text.contains("${")).then_some(0..slot.text.len()),
        );
        let (mut text, mut copied, mut restored) = (String::new(), 0, 0);
        for range in merged(ranges) {
            let original =
                (slot.text[range.clone()] == *MASK).then(|| unmask(&mut masked, slot, &range)).flatten();
            restored += usize::from(original.is_some());
            let (range, replacement) = match original {
                Some(original) => (range, original),
                None if is_prose => (range.clone(), slot.text[range].to_owned()),
                None => taker.take(slot, range),
            };
            text += &slot.text[copied.min(range.start)..range.start];
            text += &replacement;
            copied = range.end;
        }
        if slot.text.matches(MASK).count() > restored {
            mask_left = Some(visible(if slot.name.is_empty() { slot.field } else { slot.name }));
        }
        text + &slot.text[copied..]
    });
    match mask_left {
        Some(name) => Err(EditingError::EditMaskLeft { name }.into()),
        None => Ok((entry, taker.values)),
    }
}

struct Taker<'a> {
    id: &'a str,
    environment: &'a Environment,
    in_use: BTreeSet<String>,
    values: Values,
}

impl Taker<'_> {
    /// The part of the text to replace, and what with.
    fn take(&mut self, slot: &Slot, range: Range<usize>) -> (Range<usize>, String) {
        let value = &slot.text[range.clone()];
        if ["true", "false"].contains(&value) || slot.name.starts_with("--no-") {
            return (range, value.to_owned());
        }
        let around =
            references(slot.text).into_iter().find(|reference| reference.range.contains(&range.start));
        let (range, variable) = match around {
            // The secret is a default, so it is kept as that variable's value.
            Some(reference) => (reference.range, reference.name.to_owned()),
            None => (range.clone(), self.free_variable(slot, &range)),
        };
        // With no value kept, the server asks for one.
        if !is_placeholder(value) {
            self.values.insert(variable.clone(), value.to_owned());
        }
        (range, format!("${{{variable}}}"))
    }

    fn free_variable(&self, slot: &Slot, range: &Range<usize>) -> String {
        let value = &slot.text[range.clone()];
        let own_name = slot.field == "env" && range.len() == slot.text.len();
        let wanted =
            if own_name { slot.name.to_owned() } else { format!("{}_{}", self.id, label(slot, range)) };
        let words = wanted.split(|character: char| !character.is_ascii_alphanumeric());
        let mut stem = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_").to_uppercase();
        if !stem.starts_with(|first: char| first.is_ascii_alphabetic()) {
            stem.insert_str(0, "MCP_");
        }
        // The name is what gets a value masked in logs and results.
        if !is_secret_name(&stem) {
            stem += "_SECRET";
        }
        // The environment wins over the vault, so a name that it holds would replace what the user typed.
        let is_free = |name: &str| {
            !self.in_use.contains(name)
                && self.values.get(name).is_none_or(|kept| kept == value)
                && self.environment.get(name).is_none_or(|set| set == value || is_placeholder(value))
        };
        let (mut name, mut number) = (stem.clone(), 1);
        while !is_free(&name) {
            number += 1;
            name = format!("{stem}_{number}");
        }
        name
    }
}

/// What the secret is called where it stands.
fn label<'a>(slot: &Slot<'a>, range: &Range<usize>) -> &'a str {
    let mut words =
        slot.text[..range.start].rsplit(|next: char| !next.is_ascii_alphanumeric() && !"_-".contains(next));
    match words.find(|word| !word.is_empty()) {
        _ if slot.text[range.end..].starts_with('@') => "password",
        Some(word) if is_secret_name(word) => word,
        Some(_) => "token",
        None if slot.name.is_empty() => "key",
        None => slot.name,
    }
}

fn is_known_key(text: &str) -> bool {
    text.len() >= SHORTEST_KEY
        && KEY_PREFIXES.iter().any(|prefix| text.starts_with(prefix))
        && text.chars().all(|character| character.is_ascii_alphanumeric() || "_-".contains(character))
}

/// A README's `<token>` or `YOUR_API_KEY`.
fn is_placeholder(value: &str) -> bool {
    let lower = value.to_lowercase();
    value.starts_with('<') && value.ends_with('>')
        || ["your_", "your-", "your "].iter().any(|start| lower.starts_with(start))
}

fn merged(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, last| {
        let overlaps = next.start < last.end;
        if overlaps {
            last.end = last.end.max(next.end);
        }
        overlaps
    });
    ranges
}

/// A secret that is written out in the file.
struct Masked {
    place: [String; 3],
    /// The string around it, as the form showed it.
    shown: String,
    value: String,
}

fn place(slot: &Slot, range: &Range<usize>) -> [String; 3] {
    [slot.field, slot.name, label(slot, range)].map(str::to_owned)
}

fn masked_in(entry: &Value) -> Vec<Masked> {
    let mut found = Vec::new();
    map_strings(entry, &mut |slot| {
        let shown = mask_ranges(slot.text, slot.secret_ranges());
        for range in merged(slot.secret_ranges()) {
            found.push(Masked {
                place: place(slot, &range),
                shown: shown.to_string(),
                value: slot.text[range].into(),
            });
        }
        String::new()
    });
    found
}

/// The secret that a mask stands for, if there is no doubt about which.
fn unmask(masked: &mut Vec<Masked>, slot: &Slot, range: &Range<usize>) -> Option<String> {
    let place = place(slot, range);
    let candidates: Vec<_> = (0..masked.len()).filter(|&index| masked[index].place == place).collect();
    let unchanged = candidates.iter().find(|&&index| masked[index].shown == slot.text);
    let index = unchanged.or(candidates.first().filter(|_| candidates.len() == 1))?;
    Some(masked.remove(*index).value)
}

fn variables_of(entry: &Value) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    map_strings(entry, &mut |slot| {
        found.extend(references(slot.text).iter().map(|reference| reference.name.to_owned()));
        String::new()
    });
    found
}

pub(super) fn keep(context: &Context, declared: &Declared, values: &Values) -> Result {
    for (variable, value) in values {
        context.inputs.vault.set(&context.saved_name(declared, variable), &value.as_str().into())?;
    }
    Ok(())
}

/// Lets a server that is renamed keep its values.
pub(super) fn copy(context: &Context, old: &Declared, new: &Declared) -> Result {
    for variable in variables_of(&new.written) {
        for (from, to) in context.vault_names(old, &variable).iter().zip(context.vault_names(new, &variable))
        {
            if let Some(value) = context.inputs.vault.get(from)? {
                context.inputs.vault.set(&to, &value)?;
            }
        }
    }
    Ok(())
}

/// Deletes the values that `old` used and `new` does not.
pub(super) fn forget(context: &Context, old: &Declared, new: &Value) -> Result {
    for variable in variables_of(&old.written).difference(&variables_of(new)) {
        context.vault_names(old, variable).iter().try_for_each(|name| context.inputs.vault.remove(name))?;
    }
    Ok(())
}
