use serde::Serialize;
use ts_rs::TS;

#[derive(Clone, Debug, PartialEq, Serialize, TS, thiserror::Error)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum ExtrasError {
    #[error("Berth closed while {server} was working on this. Continue to pick it up.")]
    TaskLeftRunning { server: String },
    #[error("The entry of {server} has changed or is not loaded, so its task cannot be picked up.")]
    TaskServerGone { server: String },
    #[error("This is over the limit of {mebibytes} MiB of text. Ask the model to read it in parts.")]
    ResourceTooLarge { mebibytes: u32 },
}
