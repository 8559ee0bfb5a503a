//! What turns did to the project's files, and taking it back. Paths are for showing, from the opened folder.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{ConversationId, DiffLine, Problem};

pub type ChangeSetId = i64;

/// These concern the project on show.
#[derive(Clone, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ChangesRequest {
    /// Those of one conversation, or of the whole project, newest first. Replies `ChangeSets`.
    ChangeSets { conversation: Option<ConversationId> },
    /// Replies `ChangeDiff`.
    ChangeDiff { set: ChangeSetId, file: u32 },
    /// What undoing one file, or all, would do now. Replies `UndoPlan`.
    PlanUndo { set: ChangeSetId, file: Option<u32> },
    /// Replies `Undone`.
    Undo { set: ChangeSetId, files: Vec<ConfirmedFile> },
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(tag = "type", content = "value", rename_all = "snake_case")]
pub enum ChangesReply {
    ChangeSets(Vec<ChangeSet>),
    ChangeDiff(ChangeDiff),
    UndoPlan(Vec<PlannedFile>),
    Undone(Undone),
}

/// What one turn, or one undo, changed.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct ChangeSet {
    pub id: ChangeSetId,
    pub origin: ChangeOrigin,
    pub conversation: ConversationId,
    /// The turn's trace id. An undo has that of the turn that it concerns.
    pub turn: String,
    pub at_ms: u64,
    /// Its files are known only when it ends.
    pub running: bool,
    /// Why the files are not known, or may not all be this turn's work.
    pub problem: Option<Problem>,
    /// The first of `file_count`.
    pub files: Vec<ChangedFile>,
    pub file_count: u32,
    pub all_undone: bool,
    /// The first of `uncovered_count`.
    pub uncovered: Vec<UncoveredFile>,
    pub uncovered_count: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ChangeOrigin {
    #[default]
    Turn,
    Undo,
    /// The undoing of an undo.
    Redo,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct ChangedFile {
    /// Within its set.
    pub id: u32,
    /// A folder's ends with `/`.
    pub path: String,
    pub kind: ChangeKind,
    pub renamed_from: Option<String>,
    pub undone: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    Created,
    Edited,
    Deleted,
    Renamed,
}

/// It changed, but Undo leaves it alone.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct UncoveredFile {
    pub path: String,
    pub kind: ChangeKind,
    pub reason: Unrecorded,
}

/// Why no copy was kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Unrecorded {
    Ignored,
    TooLarge,
    /// The recording had run out of space or time.
    OverLimit,
    Unreadable,
    /// A pipe, socket or device.
    Special,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
pub struct ChangeDiff {
    pub lines: Vec<DiffLine>,
    pub hidden: Option<HiddenDiff>,
    /// Before and after, in octal, if they differ.
    pub modes: Option<(String, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum HiddenDiff {
    Secret,
    Binary,
    TooLong,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct PlannedFile {
    pub file: ChangedFile,
    pub state: UndoState,
    /// Stands for the file as it is now.
    pub seal: String,
}

/// From least to most in need of attention.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum UndoState {
    /// It is as it was before, so there is nothing to do.
    Restored,
    /// It is as the turn left it.
    Ready,
    /// Berth ended during the turn, so a later edit cannot be told from the turn's own. Needs its own yes.
    Uncertain,
    /// It came from a place that is not recorded, so it may be the only copy. Needs its own yes.
    MovedIn,
    /// Needs its own yes.
    EditedSince,
    /// No copy can be kept of what is there now, so it is never replaced.
    Blocked,
}

/// The user's yes for one file. It holds only while the file is as it was in the plan.
#[derive(Clone, Debug, Deserialize, TS)]
pub struct ConfirmedFile {
    pub id: u32,
    pub seal: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
pub struct Undone {
    pub restored: u32,
    /// One for each confirmed file that was not restored.
    pub failures: Vec<Problem>,
}
