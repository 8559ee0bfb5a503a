//! Berth's own settings.

use berth_protocol::{ConfigError, FileProblem, Settings};
use serde::Serialize;
use serde_json::{Value, json};

use crate::home::Home;
use crate::text::{file_error, unwritable};
use crate::toml_file;

pub fn load_settings(home: &Home) -> Result<Settings, FileProblem> {
    let path = home.settings_file();
    toml_file::read(&path).map_err(|error| file_error(&path, error))
}

/// `change` has some or all of the fields of [`Settings`]. Only what differs is written, so that a default the
/// user never chose is not frozen into the file.
pub fn save_settings(home: &Home, change: &impl Serialize) -> Result<(), ConfigError> {
    let path = home.settings_file();
    toml_file::edit(home, &path, |editor| {
        let current: Settings = editor.current()?;
        let mut changed = json!(current);
        lay_over(&mut changed, json!(change));
        editor.update(
            &[],
            &current,
            &serde_json::from_value(changed).map_err(|error| unwritable(&path, error))?,
        )
    })
}

fn lay_over(value: &mut Value, change: Value) {
    match change {
        Value::Object(fields) if value.is_object() => {
            fields.into_iter().for_each(|(name, field)| lay_over(&mut value[name], field));
        }
        change => *value = change,
    }
}
