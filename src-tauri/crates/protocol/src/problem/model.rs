use serde::Serialize;
use ts_rs::TS;

#[derive(Clone, Debug, PartialEq, Serialize, TS, thiserror::Error)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum ModelError {
    #[error("No model is set up. Choose one in the window, or pass -M provider:model.")]
    NoModel,
}
