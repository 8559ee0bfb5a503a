//! The calls that ask whatever the rules and the mode say.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use berth_protocol::AgentError;
use berth_toolbox::{is_secret_file, resolve_path};

use super::Subject;
use super::conditions::folded;

const PROTECTED_FOLDERS: &[&str] = &[".git", ".deepagents"];
/// The editors' folders count too, because moving a folder into their place brings a config with it.
const CONFIG_NAMES: &[&str] = &[
    ".mcp.json",
    "mcp.json",
    "mcp_config.json",
    "claude_desktop_config.json",
    ".claude.json",
    ".cursor",
    ".vscode",
];

pub(crate) struct Guard {
    /// Holds the history and saved values, so reading there counts as reading a key file.
    private: PathBuf,
    /// Berth's home, and the config files in use.
    protected: Vec<PathBuf>,
    resolved: OnceLock<(PathBuf, Vec<PathBuf>)>,
}

impl Guard {
    pub fn new(home: &Path, private: &Path, config_files: &[PathBuf]) -> Self {
        let protected = config_files.iter().cloned().chain([home.to_owned()]).collect();
        Self { private: private.to_owned(), protected, resolved: OnceLock::new() }
    }

    pub fn objection(&self, call: &Subject) -> Option<AgentError> {
        if !call.foreign_secrets.is_empty() {
            return Some(AgentError::ArgumentsHoldSecret { names: call.foreign_secrets.join(", ") });
        }
        // A link is judged both by its own name and by where it leads.
        let mut paths =
            call.operands.paths.iter().flat_map(|path| path.readings.iter().chain([&path.written]));
        paths.find_map(|path| {
            let (private, protected) = self.resolved.get_or_init(|| {
                let real = |path: &PathBuf| folded(&resolve_path(path, "."));
                (real(&self.private), self.protected.iter().map(real).collect())
            });
            let name = folded(path);
            let is_protected = protected.iter().any(|place| name.starts_with(place))
                || name.iter().any(|part| PROTECTED_FOLDERS.iter().any(|folder| part == *folder))
                || CONFIG_NAMES.iter().any(|config| name.ends_with(config));
            let shown = || path.display().to_string();
            if is_protected && !call.read_only {
                Some(AgentError::TouchesProtectedFile { path: shown() })
            } else {
                (is_secret_file(path) || name.starts_with(private))
                    .then(|| AgentError::TouchesSecretFile { path: shown() })
            }
        })
    }
}
