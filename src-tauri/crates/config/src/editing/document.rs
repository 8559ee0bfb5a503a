//! Changing an MCP config file so that its comments, order, spacing and unknown keys stay.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};

use berth_platform::files::{Access, write_atomic};
use berth_protocol::{ConfigError, EditingError, Scope, ServerInfo};
use jsonc_parser::cst::{CstArray, CstInputValue, CstObject, CstObjectProp, CstRootNode};
use serde_json::Value;

use super::dialects::is_entry;
use super::{Result, id_of, name_taken};
use crate::context::Inputs;
use crate::name::server_id;
use crate::source::{self, Declared, SYNTAX, WRAPPERS};
use crate::text::{CONFIG_LIMIT_KIB, path_text, read_text, unreadable, unwritable, write_text};

/// The entry as its file has it now, provided that it is still the one that was shown.
pub(super) fn declared(shown: &ServerInfo) -> Result<Declared> {
    let entries = source::read(Path::new(&shown.source), shown.scope)?.unwrap_or_default().entries;
    let found = entries.into_iter().rfind(|declared| declared.id == shown.id);
    let unchanged = found.filter(|declared| declared.fingerprint == shown.fingerprint);
    Ok(unchanged.ok_or_else(|| EditingError::EditOutdated { file: shown.source.clone() })?)
}

/// Other Berth processes wait until it is dropped.
pub(super) struct Document {
    path: PathBuf,
    scope: Scope,
    saved: String,
    root: CstRootNode,
    /// The ids that were added, changed or removed.
    touched: BTreeSet<String>,
    entries: Vec<Declared>,
    _lock: File,
}

/// A document whose new text has been read back, and is ready to save.
pub(super) struct Edited {
    document: Document,
    text: String,
    entries: Vec<Declared>,
}

impl Document {
    /// Fails on a file that does not parse, which is therefore never overwritten.
    pub fn lock(inputs: &Inputs, path: &Path, scope: Scope) -> Result<Self> {
        // A repository must not steer a write to a file of the user's, nor to one that does not exist yet.
        if let Some(project) = inputs.project.filter(|_| scope == Scope::Project)
            && (!project.contains(path) || path.is_symlink() && !path.exists())
        {
            return Err(EditingError::EditLeavesProject { file: path_text(path) }.into());
        }
        let lock = inputs.home.lock("servers")?;
        let saved = read_text(path, CONFIG_LIMIT_KIB)?.unwrap_or_default();
        let text = source::with_line_feeds(&saved);
        let entries = source::parse(path, scope, &text)?.entries;
        let root = CstRootNode::parse(&text, &SYNTAX).map_err(|error| unreadable(path, error))?;
        Ok(Self { path: path.to_owned(), scope, saved, root, touched: BTreeSet::new(), entries, _lock: lock })
    }

    pub fn free_id(&self, name: &str) -> Result<String> {
        let id = id_of(name)?;
        let taken = self.touched.contains(&id) || self.entries.iter().any(|declared| declared.id == id);
        if taken { Err(name_taken(name, &self.path)) } else { Ok(id) }
    }

    pub fn add(&mut self, name: &str, id: &str, entry: &Value) {
        // An entry that is `null` declares nothing, but would make the new one a duplicate.
        self.remove(id);
        let top = self.root.object_value_or_set();
        let holder = match wrappers(&top).pop() {
            Some(wrapper) => wrapper.object_value_or_set(),
            None if self.entries.is_empty() => top.object_value_or_set("mcpServers"),
            None => top,
        };
        holder.append(name, input(entry));
    }

    pub fn change(&mut self, old: &Declared, name: &str, id: &str, entry: &Value) {
        self.touched.extend([old.id.clone(), id.to_owned()]);
        let mut properties = self.properties(&old.id);
        let Some(property) = properties.pop() else { return };
        // Earlier entries of the same name never counted, and must not start to.
        if id != old.id {
            properties.into_iter().for_each(CstObjectProp::remove);
        }
        if let Some(key) = property.name().and_then(|key| key.as_string_lit()).filter(|_| name != old.name) {
            key.set_raw_value(Value::from(name).to_string());
        }
        update(&property, &old.written, entry);
    }

    pub fn remove(&mut self, id: &str) {
        self.touched.insert(id.to_owned());
        self.properties(id).into_iter().for_each(CstObjectProp::remove);
    }

    pub fn finish(self) -> Result<Edited> {
        let text = self.root.to_string();
        if text.len() > CONFIG_LIMIT_KIB as usize * 1024 {
            let file = path_text(&self.path);
            return Err(ConfigError::ConfigFileTooLarge { file, limit_kib: CONFIG_LIMIT_KIB }.into());
        }
        let entries = source::parse(&self.path, self.scope, &text)?.entries;
        let others = |entries: &[Declared]| -> Vec<(String, String)> {
            let untouched = entries.iter().filter(|declared| !self.touched.contains(&declared.id));
            untouched.map(|declared| (declared.name.clone(), declared.fingerprint.clone())).collect()
        };
        if others(&entries) != others(&self.entries) {
            return Err(EditingError::EditUnsafe { file: path_text(&self.path) }.into());
        }
        let text = if self.saved.contains("\r\n") { text.replace('\n', "\r\n") } else { text };
        Ok(Edited { document: self, text, entries })
    }

    /// All that declare this id, in rising priority.
    fn properties(&self, id: &str) -> Vec<CstObjectProp> {
        let Some(top) = self.root.object_value() else { return Vec::new() };
        let mut all: Vec<_> = match &wrappers(&top)[..] {
            [] => top.properties().into_iter().filter(holds_entry).collect(),
            found => found
                .iter()
                .filter_map(CstObjectProp::object_value)
                .flat_map(|one| one.properties())
                .collect(),
        };
        all.retain(|property| {
            property.decoded_name().and_then(|name| server_id(&name)).as_deref() == Some(id)
        });
        all
    }
}

impl Edited {
    pub fn entry(&self, id: &str) -> Result<&Declared> {
        let found = self.entries.iter().rfind(|declared| declared.id == id);
        Ok(found.ok_or_else(|| ConfigError::EntryNoTarget { at: path_text(&self.document.path) })?)
    }

    pub fn save(&self) -> Result {
        let Document { path, scope, saved, .. } = &self.document;
        // An editor takes no lock, and the keychain may have kept Berth waiting since the file was read.
        if read_text(path, CONFIG_LIMIT_KIB)?.unwrap_or_default() != *saved {
            return Err(EditingError::EditOutdated { file: path_text(path) }.into());
        }
        Ok(match scope {
            Scope::User => write_text(path, &self.text),
            _ => write_atomic(path, self.text.as_bytes(), Access::Usual)
                .map_err(|error| unwritable(path, error)),
        }?)
    }
}

/// In rising priority.
fn wrappers(top: &CstObject) -> Vec<CstObjectProp> {
    WRAPPERS.iter().filter_map(|name| named(top, name).into_iter().rfind(|one| !holds_entry(one))).collect()
}

fn holds_entry(property: &CstObjectProp) -> bool {
    property.to_serde_value().is_some_and(|value| is_entry(&value))
}

fn named(object: &CstObject, name: &str) -> Vec<CstObjectProp> {
    object
        .properties()
        .into_iter()
        .filter(|property| property.decoded_name().as_deref() == Some(name))
        .collect()
}

/// Touches only the parts in which `new` differs from `old`.
fn update(property: &CstObjectProp, old: &Value, new: &Value) {
    if old == new {
        return;
    }
    if let (Value::Object(old), Value::Object(new), Some(object)) = (old, new, property.object_value()) {
        for (key, value) in new {
            match (named(&object, key).last(), old.get(key)) {
                (Some(field), Some(before)) => update(field, before, value),
                _ => {
                    object.append(key, input(value));
                }
            }
        }
        let gone = old.keys().filter(|key| !new.contains_key(*key));
        gone.flat_map(|key| named(&object, key)).for_each(CstObjectProp::remove);
    } else if let (Value::Array(old), Value::Array(new), Some(array)) = (old, new, property.array_value()) {
        update_items(&array, old, new);
    } else {
        property.set_value(input(new));
    }
}

fn update_items(array: &CstArray, old: &[Value], new: &[Value]) {
    let same = |(old, new): &(&Value, &Value)| old == new;
    let start = old.iter().zip(new).take_while(same).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(same).count();
    let replaced: Vec<_> = array.elements().drain(start..old.len() - end).collect();
    for (offset, value) in new[start..new.len() - end].iter().enumerate() {
        array.insert(start + offset, input(value));
    }
    replaced.into_iter().for_each(|item| item.remove());
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(boolean) => CstInputValue::Bool(*boolean),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(key, value)| (key.clone(), input(value))).collect())
        }
    }
}
