use serde::Serialize;
use ts_rs::TS;

#[derive(Clone, Debug, PartialEq, Serialize, TS, thiserror::Error)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum HistoryError {
    #[error("A title needs between 1 and {limit} characters.")]
    TitleLength { limit: u32 },
    #[error("A search can have at most {limit} characters.")]
    SearchTooLong { limit: u32 },
}
