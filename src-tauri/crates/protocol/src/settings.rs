//! Berth's own settings, as they are stored and as the window edits them.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::TokenStore;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Settings {
    pub theme: Theme,
    pub text_size: TextSize,
    pub language: Language,
    /// For Windows and Linux. macOS always has one.
    pub menu_bar: bool,
    pub approval_mode: ApprovalMode,
    /// The `provider:model` that judges calls in Auto mode. Absent: the conversation's model.
    pub classifier_model: Option<String>,
    pub temperature: Option<f64>,
    pub reasoning_effort: Option<ReasoningEffort>,
    /// Overrides what is known of the model's context size.
    pub context_tokens: Option<u64>,
    pub token_storage: TokenStore,
    /// Exposed names of tools that stay on offer directly when the others are behind search.
    pub pinned_tools: Vec<String>,
    pub limits: Limits,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Theme {
    #[default]
    System,
    Light,
    Dark,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum TextSize {
    Small,
    #[default]
    Normal,
    Large,
    Largest,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Language {
    #[default]
    System,
    En,
    Zh,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ApprovalMode {
    #[default]
    Manual,
    Auto,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ReasoningEffort {
    Off,
    Low,
    Medium,
    High,
    Max,
}

/// What one turn may use. Time spent waiting for the user does not count.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Limits {
    pub steps: u32,
    /// For a built-in tool. A server's calls follow its `tool_timeout_sec`.
    pub call_seconds: u64,
    pub turn_seconds: Option<u64>,
    pub tokens: Option<u64>,
    pub cost_usd: Option<f64>,
    pub calls_per_tool: Option<u32>,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            steps: 30,
            call_seconds: 120,
            turn_seconds: None,
            tokens: None,
            cost_usd: None,
            calls_per_tool: None,
        }
    }
}
