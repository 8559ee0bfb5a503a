use serde::Serialize;
use ts_rs::TS;

#[derive(Clone, Debug, PartialEq, Serialize, TS, thiserror::Error)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum AgentError {
    #[error(
        "The history in {path} is damaged ({detail}). Berth has left it as it is. Restore it from a backup, or move it away to start a new one."
    )]
    HistoryDamaged { path: String, detail: String },
    #[error("The history in {path} was written by a newer version of Berth. Update Berth to open it.")]
    HistoryTooNew { path: String },
    #[error(
        "Berth cannot use the history in {path}: {detail}. Check the disk's free space and the folder's permissions."
    )]
    HistoryUnusable { path: String, detail: String },
    #[error("There is no conversation with the id {id}.")]
    NoSuchConversation { id: String },
    #[error(
        "Another Berth process is running a turn in this conversation. Wait for it to end, or start a new chat."
    )]
    ConversationBusy,

    #[error("The turn reached its limit of {steps} steps.")]
    StepLimit { steps: u32 },
}
