//! Berth's own settings.

use berth_protocol::{ConfigError, FileProblem, Settings};

use crate::home::Home;
use crate::text::file_error;
use crate::toml_file;

pub fn load_settings(home: &Home) -> Result<Settings, FileProblem> {
    let path = home.settings_file();
    toml_file::read(&path).map_err(|error| file_error(&path, error))
}

/// Writes only what changed, so that a default the user never chose is not frozen into the file.
pub fn save_settings(home: &Home, settings: &Settings) -> Result<(), ConfigError> {
    toml_file::edit(home, &home.settings_file(), |editor| editor.update(&[], &editor.current()?, settings))
}
