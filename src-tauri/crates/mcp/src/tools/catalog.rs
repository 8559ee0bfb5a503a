//! The tools on offer, after filters, under their exposed names.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use berth_config::Launch;
use berth_protocol::{Problem, ToolView};
use serde_json::Value;

use super::listing::{ListedTool, ToolList};
use super::names::exposed_names;
use super::pins::ToolPin;

#[derive(Clone, Debug, PartialEq)]
pub struct Tool {
    /// The server's id.
    pub server: String,
    pub name: String,
    pub exposed_name: String,
    pub title: Option<String>,
    pub description: String,
    /// Always a schema of type `object`.
    pub input_schema: Value,
    pub read_only: bool,
    pub pin: ToolPin,
    /// The `ui://` resource that shows its result.
    pub view: Option<String>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Catalog {
    tools: Vec<Arc<Tool>>,
    by_exposed_name: HashMap<String, usize>,
}

impl Catalog {
    /// Sorted by server id, then by name.
    pub fn tools(&self) -> &[Arc<Tool>] {
        &self.tools
    }

    pub fn get(&self, exposed_name: &str) -> Option<&Arc<Tool>> {
        self.by_exposed_name.get(exposed_name).map(|&index| &self.tools[index])
    }

    pub(crate) fn of_server(&self, id: &str) -> &[Arc<Tool>] {
        let start = self.tools.partition_point(|tool| tool.server.as_str() < id);
        let end = self.tools.partition_point(|tool| tool.server.as_str() <= id);
        &self.tools[start..end]
    }

    /// Servers must be added in the order of their ids.
    pub(crate) fn add(&mut self, launch: &Launch, list: &ToolList, servers: &[&str]) {
        for (tool, exposed_name) in named(launch, list, servers) {
            if hidden(launch, tool).is_none()
                && let Entry::Vacant(free) = self.by_exposed_name.entry(exposed_name.clone())
            {
                free.insert(self.tools.len());
                self.tools.push(Arc::new(Tool::new(launch, tool, exposed_name)));
            }
        }
    }
}

impl Tool {
    pub(crate) fn is_defined_as(&self, listed: &ListedTool) -> bool {
        self.read_only == listed.is_read_only()
            && self.description == listed.description
            && self.input_schema == listed.input_schema
    }

    fn new(launch: &Launch, tool: &ListedTool, exposed_name: String) -> Self {
        Self {
            server: launch.id().to_owned(),
            name: tool.name.clone(),
            exposed_name,
            title: tool.title.clone(),
            description: tool.description.clone(),
            input_schema: tool.input_schema.clone(),
            read_only: tool.is_read_only(),
            pin: tool.pin,
            view: tool.view.uri.clone(),
        }
    }
}

/// A view knows a tool by its own name alone.
pub(crate) fn tool_for_view(launch: &Launch, list: &ToolList, name: &str) -> Option<Tool> {
    let tool = list.find(name).filter(|tool| tool.is_for_views() && launch.filter().hides(name).is_none())?;
    Some(Tool::new(launch, tool, name.to_owned()))
}

pub(crate) fn tool_views(launch: &Launch, list: &ToolList, servers: &[&str]) -> Vec<ToolView> {
    let view = |(tool, exposed_name): (&ListedTool, String)| ToolView {
        name: tool.name.clone(),
        exposed_name,
        title: tool.title.clone(),
        description: tool.description.clone(),
        read_only: tool.is_read_only(),
        input_schema: tool.input_schema.clone(),
        hidden: hidden(launch, tool),
    };
    named(launch, list, servers).map(view).collect()
}

pub(crate) fn warnings(launch: &Launch, list: &ToolList) -> Vec<Problem> {
    let unmatched = launch.filter().unmatched(names(list));
    let changed = list.pin_warning(launch).map(Problem::from);
    changed
        .into_iter()
        .chain(list.warnings().map(Problem::from))
        .chain(unmatched.into_iter().map(Problem::from))
        .collect()
}

fn names(list: &ToolList) -> Vec<&str> {
    list.tools.iter().map(|tool| tool.name.as_str()).collect()
}

fn named<'a>(
    launch: &Launch,
    list: &'a ToolList,
    servers: &[&str],
) -> impl Iterator<Item = (&'a ListedTool, String)> {
    list.tools.iter().zip(exposed_names(launch.id(), &names(list), servers))
}

fn hidden(launch: &Launch, tool: &ListedTool) -> Option<Problem> {
    launch.filter().hides(&tool.name).map(Problem::from).or_else(|| tool.set_aside().map(Problem::from))
}
