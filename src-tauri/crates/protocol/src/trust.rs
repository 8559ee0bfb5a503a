//! The trust dialog. Its text is whole, with invisible and direction-changing characters spelled out.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{PinChange, PinsView, Problem, ServerOptions, Transport};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct TrustPrompt {
    pub servers: Vec<TrustCard>,
    /// The project's `AGENTS.md`, if it has one that is not yet accepted.
    pub instructions: Option<InstructionsCard>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct TrustCard {
    pub id: String,
    pub name: String,
    pub source: String,
    pub transport: Transport,
    /// Stands for all that the card shows. The answer repeats it, so a later edit is not approved by the click.
    pub seal: String,
    pub facts: Vec<TrustFact>,
    /// The host of a remote server, to stress within its address.
    pub host: Option<String>,
    pub variables: Vec<VariableUse>,
    /// Whether a different version of it was approved before.
    pub changed: bool,
    /// Against that version. Empty if it was approved in another program, which keeps no text.
    pub diff: Vec<DiffLine>,
    /// The scripts that differ from that version's.
    pub script_changes: Vec<PinChange>,
    pub pins: PinsView,
    pub cautions: Vec<Problem>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct TrustFact {
    pub kind: FactKind,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum FactKind {
    Runs,
    Contacts,
    Folder,
    Env,
    EnvFile,
    Header,
    SignIn,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct VariableUse {
    pub name: String,
    pub source: VariableSource,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum VariableSource {
    Environment,
    Typed,
    ProjectEnv,
    HomeEnv,
    Default,
    Missing,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct InstructionsCard {
    pub file: String,
    pub text: String,
    pub seal: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct DiffLine {
    pub kind: DiffKind,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum DiffKind {
    Same,
    Removed,
    Added,
}

/// One choice for each card that was shown. "Not now" is `Skip` for all.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct TrustAnswer {
    pub servers: Vec<ServerChoice>,
    pub instructions: Option<SealedChoice>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ServerChoice {
    pub id: String,
    #[serde(flatten)]
    pub answer: SealedChoice,
    /// Saved with a yes. If absent, they stay as they are.
    #[ts(optional)]
    pub options: Option<ServerOptions>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct SealedChoice {
    pub seal: String,
    pub choice: TrustChoice,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum TrustChoice {
    Skip,
    /// Until the app closes.
    Once,
    /// Until it changes.
    Remember,
    /// For good.
    Deny,
}

/// The approvals and denials in `config.toml`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct SavedTrust {
    pub approvals: Vec<SavedApproval>,
    pub denied: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct SavedApproval {
    pub project_root: String,
    pub name: String,
    pub fingerprint: String,
}
