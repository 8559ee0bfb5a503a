//! Where the user's files are.

use std::path::{Path, PathBuf};

use berth_platform::Environment;
use berth_platform::files::create_private_dir;
use berth_protocol::ConfigError;

use crate::text::unwritable;

/// The folder shared with dcode. Berth's own files are in `berth/` inside it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Home {
    root: PathBuf,
}

impl Home {
    pub fn locate(environment: &Environment) -> Result<Self, ConfigError> {
        let Some(value) = environment.get("DEEPAGENTS_HOME").filter(|value| !value.is_empty()) else {
            return Ok(Self {
                root: environment.user_home().ok_or(ConfigError::HomeUnknown)?.join(".deepagents"),
            });
        };
        // A relative path would let the folder that Berth starts in supply the trusted files.
        let root = expand_tilde(value, environment);
        if root.is_absolute() {
            Ok(Self { root })
        } else {
            Err(ConfigError::HomeNotAbsolute { value: value.into() })
        }
    }

    /// Creates Berth's own folders, for the user alone.
    pub fn create(&self) -> Result<(), ConfigError> {
        [self.cache_dir(), self.log_dir()].iter().try_for_each(|folder| create_folder(folder))
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn berth_dir(&self) -> PathBuf {
        self.root.join("berth")
    }

    pub fn cache_dir(&self) -> PathBuf {
        self.berth_dir().join("cache")
    }

    pub fn log_dir(&self) -> PathBuf {
        self.berth_dir().join("logs")
    }

    pub fn token_dir(&self) -> PathBuf {
        self.root.join(".state").join("mcp-tokens")
    }

    pub fn database(&self) -> PathBuf {
        self.berth_dir().join("berth.db")
    }

    pub fn mcp_json(&self) -> PathBuf {
        self.root.join(".mcp.json")
    }

    pub fn config_toml(&self) -> PathBuf {
        self.root.join("config.toml")
    }

    pub fn env_file(&self) -> PathBuf {
        self.root.join(".env")
    }

    pub fn settings_file(&self) -> PathBuf {
        self.berth_dir().join("settings.toml")
    }

    /// Held while a file is read, changed and written, so that two writers lose nothing.
    pub(crate) fn lock(&self, purpose: &str) -> Result<std::fs::File, ConfigError> {
        create_folder(&self.berth_dir())?;
        let path = self.berth_dir().join(format!("{purpose}.lock"));
        berth_platform::files::lock(&path).map_err(|error| unwritable(&path, error))
    }
}

pub(crate) fn create_folder(folder: &Path) -> Result<(), ConfigError> {
    create_private_dir(folder).map_err(|error| unwritable(folder, error))
}

pub(crate) fn expand_tilde(text: &str, environment: &Environment) -> PathBuf {
    match (Path::new(text).strip_prefix("~"), environment.user_home()) {
        (Ok(rest), Some(home)) if rest.as_os_str().is_empty() => home,
        (Ok(rest), Some(home)) => home.join(rest),
        _ => text.into(),
    }
}
