//! The user's own variables. A project's `.env` never gets in here.

use berth_platform::Environment;
use berth_protocol::{FileProblem, VariableSource};

use crate::dotenv::{self, DotEnv};
use crate::home::Home;
use crate::text::file_error;

/// The process's environment over `<home>/.env`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Variables {
    process: Environment,
    home: Environment,
    home_unreadable: bool,
}

impl Variables {
    pub fn load(home: &Home, environment: &Environment) -> (Self, Vec<FileProblem>) {
        let path = home.env_file();
        let file = dotenv::read(&path, environment);
        let home_unreadable = file.is_err();
        let DotEnv { values, problems } = match file {
            Ok(file) => file.unwrap_or_default(),
            Err(error) => DotEnv { problems: vec![file_error(&path, error)], ..DotEnv::default() },
        };
        (Self { process: environment.clone(), home: values, home_unreadable }, problems)
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.process.get(name).or_else(|| self.home.get(name))
    }

    /// `Environment`, `HomeEnv` or `Missing`.
    pub fn source(&self, name: &str) -> VariableSource {
        match (self.process.get(name), self.home.get(name)) {
            (Some(_), _) => VariableSource::Environment,
            (None, Some(_)) => VariableSource::HomeEnv,
            (None, None) => VariableSource::Missing,
        }
    }

    /// Both layers as one, so that a proxy set in `<home>/.env` takes effect.
    pub fn environment(&self) -> Environment {
        self.home.iter().chain(self.process.iter()).collect()
    }

    pub(crate) fn home_unreadable(&self) -> bool {
        self.home_unreadable
    }

    pub(crate) fn home_file(&self) -> &Environment {
        &self.home
    }
}
