//! Reading TOML, and editing it so that comments, order and unknown keys stay.

use std::ops::Range;
use std::path::Path;

use berth_protocol::ConfigError;
use serde::Serialize;
use serde::de::DeserializeOwned;
use toml_edit::{DocumentMut, Item, Table, TableLike};

use crate::home::Home;
use crate::text::{CONFIG_LIMIT_KIB, Lines, path_text, read_text, unwritable, write_text};

/// A missing file reads as an empty one.
pub(crate) fn read<T: DeserializeOwned>(path: &Path) -> Result<T, ConfigError> {
    parse(path, &read_text(path, CONFIG_LIMIT_KIB)?.unwrap_or_default())
}

pub(crate) fn parse<T: DeserializeOwned>(path: &Path, text: &str) -> Result<T, ConfigError> {
    toml::from_str(text).map_err(|error| invalid(path, text, error.span(), error.message()))
}

fn invalid(path: &Path, text: &str, span: Option<Range<usize>>, detail: &str) -> ConfigError {
    let before = &text[..text.floor_char_boundary(span.map_or(0, |span| span.start))];
    ConfigError::TomlInvalid {
        file: path_text(path),
        line: Lines::new(text).at(before.len()),
        column: before.chars().rev().take_while(|&character| character != '\n').count() as u32 + 1,
        detail: detail.trim().to_owned(),
    }
}

pub(crate) struct Editor<'a> {
    path: &'a Path,
    document: DocumentMut,
}

/// Leaves a file that does not parse as it is, and one that `change` does not change.
pub(crate) fn edit(
    home: &Home,
    path: &Path,
    change: impl FnOnce(&mut Editor) -> Result<(), ConfigError>,
) -> Result<(), ConfigError> {
    let _lock = home.lock("settings")?;
    let saved = read_text(path, CONFIG_LIMIT_KIB)?.unwrap_or_default();
    let text = saved.replace("\r\n", "\n");
    let document: DocumentMut = text
        .parse()
        .map_err(|error: toml_edit::TomlError| invalid(path, &text, error.span(), error.message()))?;
    let before = document.to_string();
    let mut editor = Editor { path, document };
    change(&mut editor)?;
    let after = editor.document.to_string();
    if after == before {
        return Ok(());
    }
    write_text(path, &if saved == text { after } else { after.replace('\n', "\r\n") })
}

impl Editor<'_> {
    /// The table under `keys`, which is made if need be.
    pub fn table(&mut self, keys: &[&str]) -> Result<&mut dyn TableLike, ConfigError> {
        let mut item = self.document.as_item_mut();
        for key in keys {
            // Within braces, only another table in braces can follow.
            let empty = if item.is_inline_table() {
                toml_edit::value(toml_edit::InlineTable::new())
            } else {
                let mut table = Table::new();
                table.set_implicit(true);
                Item::Table(table)
            };
            item = item
                .as_table_like_mut()
                .ok_or_else(|| wrong_type(self.path, keys))?
                .entry(key)
                .or_insert(empty);
        }
        item.as_table_like_mut().ok_or_else(|| wrong_type(self.path, keys))
    }

    /// Makes the table under `keys` say `new`, touching only the keys in which that differs from `old`.
    pub fn update<T: Serialize>(&mut self, keys: &[&str], old: &T, new: &T) -> Result<(), ConfigError> {
        let as_table = |value| toml::Table::try_from(value).map_err(|error| unwritable(self.path, error));
        let (old, new) = (as_table(old)?, as_table(new)?);
        self.update_table(keys, &old, &new)
    }

    fn update_table(
        &mut self,
        keys: &[&str],
        old: &toml::Table,
        new: &toml::Table,
    ) -> Result<(), ConfigError> {
        for key in old.keys().filter(|key| !new.contains_key(*key)) {
            self.table(keys)?.remove(key);
        }
        for (key, value) in new.iter().filter(|(key, value)| old.get(*key) != Some(value)) {
            if let toml::Value::Table(new) = value {
                let old = old.get(key).and_then(toml::Value::as_table).cloned().unwrap_or_default();
                self.update_table(&[keys, &[key.as_str()]].concat(), &old, new)?;
                continue;
            }
            let mut value: toml_edit::Value =
                value.to_string().parse().map_err(|error| unwritable(self.path, error))?;
            let item = self.table(keys)?.entry(key).or_insert(Item::None);
            if let Some(replaced) = item.as_value() {
                *value.decor_mut() = replaced.decor().clone();
            }
            *item = Item::Value(value);
        }
        Ok(())
    }

    /// The file as it reads now.
    pub fn current<T: DeserializeOwned>(&self) -> Result<T, ConfigError> {
        parse(self.path, &self.document.to_string())
    }
}

pub(crate) fn wrong_type(path: &Path, keys: &[&str]) -> ConfigError {
    ConfigError::TomlWrongType { file: path_text(path), key: keys.join(".") }
}
