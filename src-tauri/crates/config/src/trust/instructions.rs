//! The project's `AGENTS.md`. It is accepted or denied once for the project, and later edits ask nothing.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use berth_protocol::{ConfigError, InstructionsCard};
use serde_json::json;

use crate::context::Inputs;
use crate::fingerprint::hash;
use crate::home::Home;
use crate::project::Project;
use crate::text::{path_text, read_record, read_text, visible, visible_lines, write_record};

pub(super) const FILE_NAME: &str = "AGENTS.md";
const LIMIT_KIB: u32 = 256;

pub(crate) enum Verdict {
    Accepted(String),
    Ask(InstructionsCard),
    None,
}

pub(crate) fn path(project: &Project) -> PathBuf {
    project.root().join(FILE_NAME)
}

pub(crate) fn decide(inputs: &Inputs, project: &Project) -> Result<Verdict, ConfigError> {
    let path = path(project);
    let saved = saved(inputs.home)?.remove(&path_text(project.root()));
    if saved == Some(false) {
        return Ok(Verdict::None);
    }
    project.confine(&path)?;
    let Some(text) = read_text(&path, LIMIT_KIB)?.filter(|text| !text.trim().is_empty()) else {
        return Ok(Verdict::None);
    };
    if saved == Some(true) || inputs.flags.trust_project_mcp || inputs.grants.accepts_instructions(project) {
        return Ok(Verdict::Accepted(text));
    }
    let file = path_text(&path);
    Ok(Verdict::Ask(InstructionsCard {
        seal: hash(&json!([file, text])),
        file: visible(&file),
        text: visible_lines(&text),
    }))
}

/// By project root: whether its file is accepted, or else denied.
pub(super) fn saved(home: &Home) -> Result<BTreeMap<String, bool>, ConfigError> {
    Ok(read_record(&record(home))?.unwrap_or_default())
}

/// `None` forgets the answer.
pub(super) fn save(home: &Home, root: &Path, accepted: Option<bool>) -> Result<(), ConfigError> {
    let _lock = home.lock("settings")?;
    let mut answers = saved(home)?;
    match accepted {
        Some(accepted) => answers.insert(path_text(root), accepted),
        None => answers.remove(&path_text(root)),
    };
    write_record(&record(home), &answers)
}

fn record(home: &Home) -> PathBuf {
    home.berth_dir().join("instructions.json")
}
