//! The ways in which a run ends badly, and their exit statuses.

use std::process::ExitCode;

use berth_protocol::Problem;

use crate::terminal;

pub enum Failure {
    Failed(String),
    Usage(String),
    Limit(String),
    Interrupted,
}

impl Failure {
    pub fn report(self) -> ExitCode {
        let (status, message) = match self {
            Self::Failed(message) => (1, message),
            Self::Usage(message) => (2, message),
            Self::Limit(message) => (124, message),
            Self::Interrupted => (130, "Interrupted.".into()),
        };
        terminal::note(format!("berth: {message}"));
        ExitCode::from(status)
    }
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        Self::Failed(problem.message)
    }
}
