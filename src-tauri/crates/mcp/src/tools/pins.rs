//! Compares a server's tools with what they were when the user last saw them.

use std::collections::BTreeMap;

use berth_config::{Launch, ToolPolicy, diff, visible};
use berth_protocol::{ConfigError, PinChange, PinChangeKind, PinError, ToolReview};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::listing::{ListedTool, ToolList};

const DIFF_CONTEXT: usize = 3;
const MOST_NAMED: usize = 8;
/// A tool that is gone stays pinned, in case it comes back changed. Past this many, only those seen do.
const MOST_PINS: usize = 10_000;

/// How a tool stands to its pin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ToolPin {
    #[default]
    Holds,
    /// Rules for its whole server do not allow it.
    New,
    /// Of the user's own server, with its annotations unchanged. It loses nothing.
    Reworded,
    /// It is not read-only, and no rule allows it.
    Changed,
}

#[derive(Serialize, Deserialize)]
struct Pins {
    /// Of the entry. Another entry is approved afresh, and its tools with it.
    fingerprint: String,
    tools: BTreeMap<String, Pinned>,
}

#[derive(Serialize, Deserialize)]
struct Pinned {
    digest: String,
    annotations: String,
    text: String,
    /// False for one that came after the first list, until the user has seen it.
    seen: bool,
}

impl Pinned {
    fn new(tool: &ListedTool, seen: bool) -> Self {
        Self { digest: tool.digest.clone(), annotations: tool.annotations.clone(), text: text(tool), seen }
    }
}

/// All of a tool that its pin covers, laid out for a diff.
pub(super) fn text(tool: &ListedTool) -> String {
    let title = tool.title.as_ref().map(|title| format!("title: {title}\n")).unwrap_or_default();
    let (description, schema) = (&tool.description, in_fixed_order(tool.input_schema.clone()));
    format!("{title}description: {description}\nannotations: {}\ninputSchema: {schema:#}\n", tool.annotations)
}

/// Some servers build these from sets, whose order differs at each start.
pub(super) fn in_fixed_order(mut value: Value) -> Value {
    fn sort_lists(value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(sort_lists),
            Value::Object(fields) => {
                for (key, field) in fields {
                    sort_lists(field);
                    if let ("required" | "enum", Value::Array(items)) = (key.as_str(), field) {
                        items.sort_by_cached_key(Value::to_string);
                    }
                }
            }
            _ => {}
        }
    }
    value.sort_all_objects();
    sort_lists(&mut value);
    value
}

fn read(launch: &Launch) -> Result<Option<Pins>, ConfigError> {
    Ok(launch.pins().tools().read::<Pins>()?.filter(|pins| pins.fingerprint == launch.fingerprint()))
}

fn no_pins(launch: &Launch) -> Pins {
    Pins { fingerprint: launch.fingerprint().to_owned(), tools: BTreeMap::new() }
}

impl ToolList {
    /// Sets each tool's `pin`, and pins those that have none. It blocks.
    pub fn compare_with_pins(&mut self, launch: &Launch) {
        if launch.pins().tool_policy != ToolPolicy::Unpinned
            && let Err(error) = self.compare(launch)
        {
            // Accepting the tools mends a damaged file, or reports why it cannot be written.
            tracing::warn!("{error}");
            self.tools.iter_mut().for_each(|tool| tool.pin = ToolPin::Changed);
        }
    }

    fn compare(&mut self, launch: &Launch) -> Result<(), ConfigError> {
        let (policy, saved) = (launch.pins().tool_policy, read(launch)?);
        let takes_all = saved.is_none() || policy == ToolPolicy::Editing;
        let mut must_save = saved.is_none();
        let mut pins = saved.unwrap_or_else(|| no_pins(launch));
        for tool in self.tools.iter_mut().filter(|tool| launch.filter().excludes(&tool.name).is_none()) {
            tool.pin = match pins.tools.get(&tool.name) {
                Some(pinned) if pinned.digest == tool.digest && pinned.seen => ToolPin::Holds,
                Some(pinned) if !takes_all => {
                    let is_minor = policy == ToolPolicy::Own && pinned.annotations == tool.annotations;
                    match (is_minor || pinned.digest == tool.digest, pinned.seen) {
                        (false, _) => ToolPin::Changed,
                        (true, true) => ToolPin::Reworded,
                        (true, false) => ToolPin::New,
                    }
                }
                _ => {
                    pins.tools.insert(tool.name.clone(), Pinned::new(tool, takes_all));
                    must_save = true;
                    if takes_all { ToolPin::Holds } else { ToolPin::New }
                }
            };
        }
        if pins.tools.len() > MOST_PINS {
            pins.tools.retain(|name, pinned| pinned.seen || self.find(name).is_some());
        }
        if must_save { launch.pins().tools().write(&pins) } else { Ok(()) }
    }

    pub fn unseen(&self) -> impl Iterator<Item = &ListedTool> {
        self.tools.iter().filter(|tool| tool.pin != ToolPin::Holds)
    }

    pub fn seal(&self) -> String {
        crate::digest(&self.unseen().flat_map(|tool| [&tool.name[..], &tool.digest]).collect::<Vec<_>>())
    }

    pub fn review(&self, launch: &Launch) -> ToolReview {
        let pins = read(launch).ok().flatten().unwrap_or_else(|| no_pins(launch));
        let change = |tool: &ListedTool| {
            let seen = pins.tools.get(&tool.name).filter(|pinned| pinned.seen);
            PinChange {
                name: visible(&tool.name),
                kind: if seen.is_some() { PinChangeKind::Changed } else { PinChangeKind::New },
                diff: diff(seen.map_or("", |pinned| &pinned.text), &text(tool), DIFF_CONTEXT),
            }
        };
        ToolReview { changes: self.unseen().map(change).collect(), seal: self.seal() }
    }

    pub fn accept(&self, launch: &Launch) -> Result<(), ConfigError> {
        let mut pins = read(launch).ok().flatten().unwrap_or_else(|| no_pins(launch));
        pins.tools.extend(self.unseen().map(|tool| (tool.name.clone(), Pinned::new(tool, true))));
        launch.pins().tools().write(&pins)
    }

    /// One for all its changes, since one review shows them all.
    pub(super) fn pin_warning(&self, launch: &Launch) -> Option<PinError> {
        let names = |wanted: fn(&&ListedTool) -> bool| {
            let mut tools = self.unseen().filter(wanted);
            let mut names: Vec<_> = tools.by_ref().take(MOST_NAMED).map(|tool| visible(&tool.name)).collect();
            names.extend(tools.next().map(|_| "…".into()));
            (!names.is_empty()).then(|| names.join(", "))
        };
        let server = || launch.id().to_owned();
        let changed = names(|tool| tool.pin == ToolPin::Changed);
        (changed.map(|tools| PinError::ToolsChanged { server: server(), tools }))
            .or_else(|| names(|_| true).map(|tools| PinError::ToolsNoticed { server: server(), tools }))
    }
}
