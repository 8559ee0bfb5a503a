//! A project's entry as the user is asked to approve it: the project's own values in place, the user's left out.

use std::collections::BTreeMap;

use berth_platform::Environment;
use berth_protocol::{ConfigError, VariableSource};
use serde_json::{Value, json};

use super::pins::{Approval, Pins};
use crate::context::{Context, Found};
use crate::entry::{Entry, Kind};
use crate::fingerprint::hash;
use crate::invocation::Invocation;
use crate::project::Project;
use crate::redact::{Slot, redact};
use crate::source::Declared;
use crate::text::{path_text, visible_lines};

/// Where the values of the `envFile` are put in the entry that is shown.
pub(super) const ENV_FILE_VALUES: &str = "envFile values";

pub(crate) struct Review<'a> {
    pub(super) declared: &'a Declared,
    pub(super) project: &'a Project,
    pub(super) variables: BTreeMap<String, VariableSource>,
    pub(super) pins: Pins,
    /// The entry to show, with its secrets masked.
    pub(super) shown: Value,
    /// The same, parsed.
    pub(super) entry: Entry,
}

impl<'a> Review<'a> {
    pub(super) fn new(
        declared: &'a Declared,
        project: &'a Project,
        env_file: &Environment,
        context: &Context,
    ) -> Result<Self, ConfigError> {
        let pin = |name: &str, value: &str| {
            (name.to_owned(), hash(&json!([path_text(project.root()), name, value])))
        };
        let mut pins = Pins {
            env_file: env_file.iter().map(|(name, value)| pin(name, value)).collect(),
            ..Pins::default()
        };
        let mut variables = BTreeMap::new();
        let mut filled = context.expand(declared, |reference| {
            let (source, value) = match context.find(declared, reference.name) {
                Found::BuiltIn(path) => return Some(path),
                Found::Value(source, value) => (source, Some(value)),
                Found::Typed(_) => {
                    variables.insert(reference.name.to_owned(), VariableSource::Typed);
                    return None;
                }
                Found::Nowhere => (VariableSource::Missing, None),
            };
            let default = reference.default_for(value.as_deref());
            let from_project = value.filter(|_| source == VariableSource::ProjectEnv);
            pins.variables.extend(from_project.as_ref().map(|value| pin(reference.name, value)));
            variables.insert(reference.name.to_owned(), default.map_or(source, |_| VariableSource::Default));
            default.map(str::to_owned).or(from_project)
        })?;
        let unmasked = Entry::parse(declared, &filled)?;
        if let Some(fields) = filled.as_object_mut() {
            fields.shift_remove(ENV_FILE_VALUES);
            if !pins.env_file.is_empty() {
                fields.insert(ENV_FILE_VALUES.into(), env_file.iter().collect());
            }
        }
        let shown = redact(&filled, may_mask(&unmasked));
        Ok(Self { declared, project, variables, pins, entry: Entry::parse(declared, &shown)?, shown })
    }

    /// Stands for all that the card shows.
    pub(super) fn seal(&self) -> String {
        let declared = self.declared;
        let place = [path_text(self.project.root()), path_text(&declared.file)];
        hash(&json!([place, declared.name, declared.fingerprint, self.pins, self.variables]))
    }

    pub(super) fn approval(&self) -> Approval {
        // Sorted like the fingerprint, so that moving a key makes no difference.
        let mut sorted = self.shown.clone();
        sorted.sort_all_objects();
        let text = visible_lines(&format!("{sorted:#}\n"));
        Approval { fingerprint: self.declared.fingerprint.clone(), pins: self.pins.clone(), text }
    }

    pub(super) fn is_covered_by(&self, approval: &Approval) -> bool {
        approval.fingerprint == self.declared.fingerprint && self.changes_since(approval).is_empty()
    }

    pub(super) fn changes_since(&self, approval: &Approval) -> Vec<ConfigError> {
        let overridden = |name: &str| {
            matches!(self.variables.get(name), Some(VariableSource::Environment | VariableSource::Typed))
        };
        self.pins.changes_since(&approval.pins, overridden)
    }
}

/// The repository chooses the names, so a name like "token" is not enough to hide a value from the user.
/// It must also look like a token, and stand where it cannot be the program or the host.
fn may_mask(entry: &Entry) -> impl Fn(&Slot, &str) -> bool {
    let program = match &entry.kind {
        Kind::Stdio(stdio) => {
            let invocation = Invocation::new(&stdio.command, &stdio.args);
            // A script may run any argument or variable.
            invocation.program_position().filter(|_| !invocation.has_inline_script())
        }
        Kind::Remote(_) => None,
    };
    let remote = matches!(entry.kind, Kind::Remote(_));
    let scripted = matches!(&entry.kind, Kind::Stdio(stdio) if Invocation::new(&stdio.command, &stdio.args).has_inline_script());
    move |slot, secret| {
        let is_token =
            secret.chars().all(|character| character.is_ascii_graphic() && !";|`<>\\".contains(character))
                && !["://", "$(", "${", "&&"].iter().any(|mark| secret.contains(mark));
        match slot.field {
            "command" | "cwd" | "envFile" => false,
            "args" => is_token && program.is_some_and(|position| position <= slot.index),
            "headers" | "oauth" if remote => !secret.contains("${"),
            "env" | ENV_FILE_VALUES => is_token && !scripted,
            _ => is_token && keeps_host(slot.text, secret),
        }
    }
}

/// Whether the text, if it is an address, leads to the same host with and without the secret.
fn keeps_host(text: &str, secret: &str) -> bool {
    let host = |text: &str| url::Url::parse(text).ok().map(|url| url.origin().ascii_serialization());
    // The length is bounded because this is asked for each secret in the text.
    text.len() < 16 * 1024 && host(text) == host(&text.replace(secret, "0"))
}
