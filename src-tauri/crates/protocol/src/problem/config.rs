use serde::Serialize;
use ts_rs::TS;

#[derive(Clone, Debug, PartialEq, Serialize, TS, thiserror::Error)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum ConfigError {
    #[error("The variable {variable} is not set.")]
    MissingVariable { variable: String },
    #[error("The keychain is locked. Unlock it and try again. ({detail})")]
    KeychainLocked { detail: String },
}
