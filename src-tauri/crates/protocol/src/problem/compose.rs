use serde::Serialize;
use ts_rs::TS;

#[derive(Clone, Debug, PartialEq, Serialize, TS, thiserror::Error)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum ComposeError {
    #[error("{name} is neither text nor a PNG, JPEG, GIF or WebP image, so it cannot be attached.")]
    AttachmentUnsupported { name: String },
    #[error("{name} is over the limit of {limit_mib} MiB for an attachment of its kind.")]
    AttachmentTooLarge { name: String, limit_mib: u32 },
    #[error("{name} could not be attached: {detail}")]
    AttachmentUnreadable { name: String, detail: String },
    #[error("{name} is not a file inside the project. Drop it on the window to attach it.")]
    AttachmentOutside { name: String },
    #[error(
        "{name} holds secrets, or is named as if it did, so it is not sent. Paste only the lines you need."
    )]
    AttachmentSecret { name: String },
    #[error("A message can have {limit} attachments at most.")]
    TooManyAttachments { limit: u32 },
    #[error("That message is not in this conversation.")]
    NoSuchMessage,
    #[error("A turn is running in this conversation. Stop it or wait for it, and try again.")]
    TurnRunning,
}
