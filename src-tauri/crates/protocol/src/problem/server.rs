use serde::Serialize;
use ts_rs::TS;

#[derive(Clone, Debug, PartialEq, Serialize, TS, thiserror::Error)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum ServerError {
    #[error("The command {command} was not found. Looked in: {}", searched.join(", "))]
    CommandNotFound { command: String, searched: Vec<String> },
}
