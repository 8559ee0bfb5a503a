//! Errors and notices. Each has a code and parameters, so that a front end can translate it and offer the fix.

mod agent;
mod apps;
mod changes;
mod compose;
mod config;
mod editing;
mod extras;
mod history;
mod host;
mod model;
mod pins;
mod server;
mod sign_in;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use ts_rs::TS;

pub use agent::AgentError;
pub use apps::AppError;
pub use changes::ChangesError;
pub use compose::ComposeError;
pub use config::ConfigError;
pub use editing::EditingError;
pub use extras::ExtrasError;
pub use history::HistoryError;
pub use host::HostError;
pub use model::ModelError;
pub use pins::PinError;
pub use server::ServerError;
pub use sign_in::SignInError;

/// Every kind of problem. Codes are unique across the kinds.
#[derive(Clone, Debug, PartialEq, Serialize, TS, thiserror::Error)]
#[serde(untagged)]
pub enum Cause {
    #[error(transparent)]
    Agent(#[from] AgentError),
    #[error(transparent)]
    Config(#[from] ConfigError),
    #[error(transparent)]
    App(#[from] AppError),
    #[error(transparent)]
    Changes(#[from] ChangesError),
    #[error(transparent)]
    Compose(#[from] ComposeError),
    #[error(transparent)]
    Editing(#[from] EditingError),
    #[error(transparent)]
    Extras(#[from] ExtrasError),
    #[error(transparent)]
    History(#[from] HistoryError),
    #[error(transparent)]
    Pin(#[from] PinError),
    #[error(transparent)]
    Host(#[from] HostError),
    #[error(transparent)]
    Model(#[from] ModelError),
    #[error(transparent)]
    Server(#[from] ServerError),
    #[error(transparent)]
    SignIn(#[from] SignInError),
}

/// A [`Cause`] as it is sent and stored. The loose form still reads after its code has been retired.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS, thiserror::Error)]
#[error("{message}")]
pub struct Problem {
    pub code: String,
    #[ts(type = "Record<string, unknown>")]
    pub params: Map<String, Value>,
    /// The English sentence.
    pub message: String,
}

impl<E: Into<Cause>> From<E> for Problem {
    fn from(error: E) -> Self {
        let cause: Cause = error.into();
        let Ok(Value::Object(mut params)) = serde_json::to_value(&cause) else {
            unreachable!("each cause is an internally tagged enum of plain fields");
        };
        let code = params.shift_remove("code").and_then(|code| code.as_str().map(str::to_owned));
        Self { code: code.unwrap_or_default(), params, message: cause.to_string() }
    }
}

/// A problem at a place in a file that the user can open.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct FileProblem {
    pub file: String,
    pub line: Option<u32>,
    pub severity: Severity,
    pub problem: Problem,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// Something did not load.
    Error,
    /// Everything loaded, but the user may have meant something else.
    Notice,
}
