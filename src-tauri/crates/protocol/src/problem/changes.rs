use serde::Serialize;
use ts_rs::TS;

#[derive(Clone, Debug, PartialEq, Serialize, TS, thiserror::Error)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum ChangesError {
    #[error("Recording the project's files, so that changes can be undone…")]
    UndoRecording,
    #[error("Changes are not recorded in your home folder or above it. Open a project's own folder.")]
    UndoHomeFolder,
    #[error(
        "This turn's changes were not recorded: the folder has over {files} files, or took over {seconds} s to list. Open a smaller folder, or add the large parts to .gitignore."
    )]
    UndoFolderTooLarge { files: usize, seconds: u64 },
    #[error("This turn's changes were not recorded, because the folder could not be read: {detail}")]
    UndoFolderUnreadable { detail: String },
    #[error("Berth ended during this turn, so the list may hold edits that were made afterwards.")]
    UndoInterrupted,
    #[error("Another chat worked in this folder at the same time, so the list may hold its changes too.")]
    UndoOverlapped,
    #[error(
        "The record of changes in {path} could not be used: {detail}. Check the disk's free space, or delete that folder to start afresh."
    )]
    UndoStoreFailed { path: String, detail: String },
    #[error("Changes are recorded only when a folder is open.")]
    UndoNoFolder,
    #[error("Those changes are no longer kept.")]
    UndoGone,
    #[error("A turn is still changing this folder. Stop it or wait for it, then undo.")]
    UndoWhileRunning,
    #[error("{path} changed after the list was shown, and was left as it is. Undo again to review it.")]
    UndoFileChanged { path: String },
    #[error(
        "{path} was left as it is, because no copy can be kept of what is there now. Move it away, then undo again."
    )]
    UndoFileBlocked { path: String },
    #[error("{path} was left, because it holds files that are not being undone.")]
    UndoFolderNotEmpty { path: String },
    #[error(
        "{path} was not restored, because {folder} is now a link or a file. Move that away, then undo again."
    )]
    UndoNotAFolder { path: String, folder: String },
    #[error("{path} could not be restored: {detail}")]
    UndoFileFailed { path: String, detail: String },
}
