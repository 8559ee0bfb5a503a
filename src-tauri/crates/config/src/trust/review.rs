//! A project's entry as the user is asked to approve it: the project's own values in place, the user's left out.

use std::collections::BTreeMap;

use berth_platform::Environment;
use berth_protocol::{ConfigError, ServerOptions, VariableSource};
use serde_json::{Value, json};

use super::masking::mask_for_card;
use super::pins::{Approval, History, Pins};
use crate::context::{Context, Found};
use crate::entry::{Entry, Kind};
use crate::fingerprint::hash;
use crate::pins::Records;
use crate::pins::scripts::{Scripts, differing};
use crate::project::Project;
use crate::redact::{secrets_of_entry, secrets_of_variables};
use crate::secrets::Secrets;
use crate::source::Declared;
use crate::text::{path_text, visible, visible_lines};

/// Where the values of the `envFile` are put in the entry that is shown.
pub(super) const ENV_FILE_VALUES: &str = "envFile values";

pub(crate) struct Review<'a> {
    pub(super) declared: &'a Declared,
    pub(super) project: &'a Project,
    pub(super) variables: BTreeMap<String, VariableSource>,
    pub(super) pins: Pins,
    /// `None` for a remote server.
    pub(crate) scripts: Option<Scripts>,
    pub(super) options: ServerOptions,
    /// The entry to show, with its secrets masked.
    pub(super) shown: Value,
    /// The same, parsed.
    pub(super) entry: Entry,
    /// All of its secrets, also those that the card has to show.
    secrets: Secrets,
}

impl<'a> Review<'a> {
    pub(super) fn new(
        declared: &'a Declared,
        project: &'a Project,
        env_file: &Environment,
        options: ServerOptions,
        context: &Context,
    ) -> Result<Self, ConfigError> {
        let (mut variables, mut taken) = (BTreeMap::new(), Environment::default());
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
            if let Some(value) = &from_project {
                taken.set(reference.name, value);
            }
            variables.insert(reference.name.to_owned(), default.map_or(source, |_| VariableSource::Default));
            default.map(str::to_owned).or(from_project)
        })?;
        let hashes = |values: &Environment| {
            let root = path_text(project.root());
            values.iter().map(|(name, value)| (name.to_owned(), hash(&json!([root, name, value])))).collect()
        };
        let scripts = find_scripts(declared, project, context)?;
        let digests = scripts.as_ref().map(|scripts| scripts.digests.clone()).unwrap_or_default();
        let pins = Pins { variables: hashes(&taken), env_file: hashes(env_file), scripts: digests };
        let unmasked = Entry::parse(declared, &filled)?;
        if let Some(fields) = filled.as_object_mut() {
            fields.shift_remove(ENV_FILE_VALUES);
            if !pins.env_file.is_empty() {
                fields.insert(ENV_FILE_VALUES.into(), env_file.iter().collect());
            }
        }
        let known = secrets_of_variables(&taken);
        let (shown, secrets) =
            (mask_for_card(&filled, &unmasked, &known), known.merge(&secrets_of_entry(&filled)));
        Ok(Self {
            declared,
            project,
            variables,
            pins,
            scripts,
            options,
            entry: Entry::parse(declared, &shown)?,
            shown,
            secrets,
        })
    }

    /// Stands for all that the card shows.
    pub(super) fn seal(&self) -> String {
        let declared = self.declared;
        let place = [path_text(self.project.root()), path_text(&declared.file)];
        hash(&json!([place, declared.name, declared.fingerprint, self.pins, self.variables]))
    }

    pub(super) fn approval(&self) -> Approval {
        // It is stored, so every secret is masked. It is sorted, so that moving a key makes no difference.
        let mut sorted = self.secrets.mask_json(&self.shown);
        sorted.sort_all_objects();
        let text = visible_lines(&format!("{sorted:#}\n"));
        Approval { fingerprint: self.declared.fingerprint.clone(), pins: self.pins.clone(), text }
    }

    pub(super) fn is_covered_by(&self, approval: &Approval) -> bool {
        approval.fingerprint == self.declared.fingerprint && self.changed_since(approval).is_empty()
    }

    /// The names of the scripts and variables whose pins no longer hold.
    pub(super) fn changed_since(&self, approval: &Approval) -> Vec<String> {
        let scripts = differing(&self.pins.scripts, &approval.pins.scripts).into_iter();
        scripts.filter(|_| !self.options.editing).map(visible).chain(self.changed_values(approval)).collect()
    }

    pub(super) fn changed_values(&self, approval: &Approval) -> Vec<String> {
        let overridden = |name: &str| {
            matches!(self.variables.get(name), Some(VariableSource::Environment | VariableSource::Typed))
        };
        self.pins.changed_values(&approval.pins, overridden)
    }

    pub(super) fn history(&self, context: &Context) -> History {
        History::of(context.inputs.home, self.project.root(), &self.declared.name)
    }

    /// Keeps the scripts' texts by their digests, to compare later versions with.
    pub(super) fn keep_scripts(&self, context: &Context) -> Result<(), ConfigError> {
        let Some(scripts) = self.scripts.as_ref().filter(|scripts| !scripts.digests.is_empty()) else {
            return Ok(());
        };
        let record = Records::of(self.declared, context).scripts;
        // Damage to either file only costs a diff, and approving is how it is mended.
        let mut texts: BTreeMap<String, String> = record.read().ok().flatten().unwrap_or_default();
        let saved = self.history(context).read().unwrap_or_default();
        texts
            .retain(|digest, _| saved.iter().any(|one| one.pins.scripts.values().any(|kept| kept == digest)));
        texts.extend(
            scripts.digests.iter().filter_map(|(name, digest)| Some((digest.clone(), scripts.text(name)?))),
        );
        record.write(&texts)
    }
}

/// The user's variables count here, as in `${PWD}/server.js`. They only lead to files, and are not shown.
fn find_scripts(
    declared: &Declared,
    project: &Project,
    context: &Context,
) -> Result<Option<Scripts>, ConfigError> {
    let located = context.expand(declared, |reference| {
        let value = match context.find(declared, reference.name) {
            Found::BuiltIn(value) | Found::Value(_, value) => Some(value),
            Found::Typed(_) | Found::Nowhere => None,
        };
        reference.default_for(value.as_deref()).map(str::to_owned).or(value)
    });
    let Kind::Stdio(stdio) = Entry::parse(declared, &located?)?.kind else { return Ok(None) };
    let folder = context.working_folder(declared, &stdio);
    Ok(Some(Scripts::find(&stdio, &folder, project, context.inputs.home, &context.variables.environment())))
}
