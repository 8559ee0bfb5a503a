//! Each test writes real files into a temporary home and project, and loads them.

mod cards;
mod changes;
mod entries;
mod files;
mod fuzz;
mod pins;
mod properties;
mod storage;
mod trust;
mod variables;
mod vectors;
mod watching;

use std::fs;
use std::path::{Path, PathBuf};

use berth_platform::Environment;
use berth_protocol::*;
use serde_json::{Value, json};

use crate::*;

struct World {
    _temporary: tempfile::TempDir,
    /// The user's home folder. The project is `shop` inside it.
    top: PathBuf,
    home: Home,
    project: Option<Project>,
    environment: Environment,
    flags: Flags,
    grants: Grants,
    vault: Vault,
}

impl World {
    fn new() -> Self {
        let temporary = tempfile::tempdir().unwrap();
        let top = dunce::canonicalize(temporary.path()).unwrap();
        fs::create_dir_all(top.join("shop/.git")).unwrap();
        let environment =
            Environment::from_iter(["HOME", "USERPROFILE"].map(|name| (name, top.to_str().unwrap())));
        let home = Home::locate(&environment).unwrap();
        let (project, vault) = (Project::open(&top.join("shop")).ok(), Vault::new(&home, TokenStore::File));
        Self {
            _temporary: temporary,
            top,
            home,
            project,
            environment,
            flags: Flags::default(),
            grants: Grants::default(),
            vault,
        }
    }

    fn write(&self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        let path = self.top.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    fn open(&mut self, folder: &str) {
        self.project = Some(Project::open(&self.top.join(folder)).unwrap());
    }

    fn user_servers(&self, servers: Value) {
        self.write(".deepagents/.mcp.json", format!("{:#}", json!({ "mcpServers": servers })));
    }

    fn project_servers(&self, servers: Value) {
        self.write("shop/.mcp.json", format!("{:#}", json!({ "mcpServers": servers })));
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.top.join(path)).unwrap()
    }

    fn card(&self) -> TrustCard {
        self.load().prompt.unwrap_or_else(|| panic!("{:#?}", self.load())).servers.remove(0)
    }

    /// Gives one answer to all that the dialog shows.
    fn answer(&self, choice: TrustChoice) {
        answer_trust(&self.inputs(), &answer_to(self.load().prompt.unwrap(), choice)).unwrap();
    }

    fn restart(&mut self) {
        self.grants = Grants::default();
    }

    fn problem_codes(&self) -> Vec<String> {
        self.load().problems.into_iter().map(|problem| problem.problem.code).collect()
    }

    fn remote(&self, name: &str) -> RemoteTarget {
        let Target::Remote(remote) = self.launch(name).target().clone() else { panic!("{name} is local") };
        remote
    }

    fn inputs(&self) -> Inputs<'_> {
        let Self { home, project, environment, flags, grants, vault, .. } = self;
        Inputs { home, project: project.as_ref(), environment, flags, grants, vault }
    }

    fn load(&self) -> Loaded {
        load(&self.inputs())
    }

    fn server(&self, name: &str) -> Server {
        let loaded = self.load();
        loaded
            .servers
            .iter()
            .find(|server| server.info.name == name)
            .unwrap_or_else(|| panic!("{loaded:#?}"))
            .clone()
    }

    /// `Ok` for one that may run.
    fn status(&self, name: &str) -> ServerStatus {
        match self.server(name).plan {
            Plan::Run(_) => ServerStatus::Ok,
            Plan::Blocked { status, .. } => status,
        }
    }

    fn launch(&self, name: &str) -> Launch {
        match self.server(name).plan {
            Plan::Run(launch) => launch,
            blocked => panic!("{blocked:?}"),
        }
    }

    fn stdio(&self, name: &str) -> StdioTarget {
        let Target::Stdio(stdio) = self.launch(name).target().clone() else { panic!("{name} is remote") };
        stdio
    }

    fn problem(&self, name: &str) -> Problem {
        let Plan::Blocked { problem: Some(problem), .. } = self.server(name).plan else {
            panic!("{name} has no problem")
        };
        problem
    }
}

fn answer_to(prompt: TrustPrompt, choice: TrustChoice) -> TrustAnswer {
    let server = |card: TrustCard| ServerChoice {
        id: card.id,
        answer: SealedChoice { seal: card.seal, choice },
        options: None,
    };
    TrustAnswer {
        servers: prompt.servers.into_iter().map(server).collect(),
        instructions: prompt.instructions.map(|card| SealedChoice { seal: card.seal, choice }),
    }
}

fn codes(problems: &[Problem]) -> Vec<&str> {
    problems.iter().map(|problem| problem.code.as_str()).collect()
}
