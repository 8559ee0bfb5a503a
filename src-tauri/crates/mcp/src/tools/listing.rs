//! Reads a server's tools one by one, so that an odd tool costs no other.

use std::collections::HashSet;

use berth_config::Secrets;
use berth_protocol::ServerError;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::pins::{self, ToolPin};
use super::views::ViewFacts;

const HINTS: [&str; 4] = ["readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct ToolList {
    /// Sorted by name, since some servers list in a new order each time and that would spoil the model's cache.
    pub tools: Vec<ListedTool>,
    unnamed: Vec<u32>,
    repeated: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ListedTool {
    pub name: String,
    pub title: Option<String>,
    pub description: String,
    pub input_schema: Value,
    pub read_only: bool,
    /// As JSON.
    pub annotations: String,
    /// Of all that its pin covers.
    pub digest: String,
    #[serde(skip)]
    pub pin: ToolPin,
    pub view: ViewFacts,
    odd_hint: bool,
    aside: Option<Aside>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Aside {
    Schema,
    Headers,
    NotForModels,
}

impl ToolList {
    /// `accepted` names the tools that the transport can call.
    pub fn read(raw: &[Value], accepted: &HashSet<String>, secrets: &Secrets) -> Self {
        let mut list = Self::default();
        let mut seen = HashSet::new();
        for (position, tool) in (1..).zip(raw) {
            match tool["name"].as_str().filter(|name| !name.is_empty()) {
                None => list.unnamed.push(position),
                Some(name) if !seen.insert(name) => list.repeated.push(name.to_owned()),
                Some(name) => list.tools.push(ListedTool::read(name, tool, accepted.contains(name), secrets)),
            }
        }
        list.tools.sort_by(|one, other| one.name.cmp(&other.name));
        list
    }

    pub fn find(&self, name: &str) -> Option<&ListedTool> {
        self.tools.binary_search_by(|tool| tool.name.as_str().cmp(name)).ok().map(|index| &self.tools[index])
    }

    pub fn warnings(&self) -> impl Iterator<Item = ServerError> {
        let unnamed = self.unnamed.iter().map(|&position| ServerError::ToolUnnamed { position });
        let repeated = self.repeated.iter().map(|tool| ServerError::ToolRepeated { tool: tool.clone() });
        let odd = self.tools.iter().filter_map(|tool| match tool.aside {
            Some(Aside::NotForModels) => None,
            Some(_) => tool.set_aside(),
            None => tool.odd_hint.then(|| ServerError::ToolHintInvalid { tool: tool.name.clone() }),
        });
        unnamed.chain(repeated).chain(odd)
    }
}

impl ListedTool {
    fn read(name: &str, raw: &Value, accepted: bool, secrets: &Secrets) -> Self {
        let hints = &raw["annotations"];
        let odd_hint = HINTS.iter().any(|hint| !matches!(hints[hint], Value::Null | Value::Bool(_)));
        let schema = object_schema(secrets.mask_json(&raw["inputSchema"]));
        let audience = raw["_meta"]["ui"]["visibility"].as_array();
        let aside = if schema.is_none() {
            Some(Aside::Schema)
        } else if !accepted {
            Some(Aside::Headers)
        } else {
            audience.is_some_and(|all| all.iter().all(|one| one != "model")).then_some(Aside::NotForModels)
        };
        let text = |value: &Value| value.as_str().map(|text| secrets.mask(text).into_owned());
        let mut tool = Self {
            name: name.to_owned(),
            title: text(&raw["title"]).or_else(|| text(&hints["title"])),
            description: text(&raw["description"]).unwrap_or_default(),
            input_schema: schema.unwrap_or_else(|| json!({ "type": "object" })),
            read_only: !odd_hint && hints["readOnlyHint"] == true && hints["destructiveHint"] != true,
            annotations: pins::in_fixed_order(secrets.mask_json(hints)).to_string(),
            digest: String::new(),
            pin: ToolPin::Holds,
            view: ViewFacts::read(raw),
            odd_hint,
            aside,
        };
        tool.digest = crate::digest(&[&tool.description, &pins::text(&tool)]);
        tool
    }

    pub fn is_read_only(&self) -> bool {
        self.read_only && self.pin != ToolPin::Changed
    }

    pub fn is_for_views(&self) -> bool {
        self.view.callable && matches!(self.aside, None | Some(Aside::NotForModels))
    }

    pub fn set_aside(&self) -> Option<ServerError> {
        let aside = self.aside?;
        let tool = self.name.clone();
        Some(match aside {
            Aside::Schema => ServerError::ToolSchemaUnusable { tool },
            Aside::Headers => ServerError::ToolHeadersInvalid { tool },
            Aside::NotForModels => ServerError::ToolNotForModels { tool },
        })
    }
}

/// Arguments are always an object. A schema that leaves this unsaid gets it added.
fn object_schema(schema: Value) -> Option<Value> {
    let mut schema = match schema {
        Value::Null | Value::Bool(true) => json!({ "properties": {} }),
        Value::Object(_) => schema,
        _ => return None,
    };
    let allows_object = match &schema["type"] {
        Value::Null => true,
        Value::Array(types) => types.iter().any(|one| one == "object"),
        one => one == "object",
    };
    schema["type"] = "object".into();
    allows_object.then_some(schema)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{any_json, seeded};

    fn read(tools: &[Value]) -> ToolList {
        let accepted = tools.iter().filter_map(|tool| tool["name"].as_str()).map(str::to_owned).collect();
        ToolList::read(tools, &accepted, &Secrets::default())
    }

    #[test]
    fn read_only_goes_by_the_raw_hints() {
        for (hints, expected) in [
            (json!({ "readOnlyHint": true }), true),
            (json!({ "readOnlyHint": true, "destructiveHint": false, "openWorldHint": true }), true),
            (
                json!({ "readOnlyHint": true, "destructiveHint": null, "idempotentHint": null, "other": 1 }),
                true,
            ),
            (json!({ "readOnlyHint": true, "destructiveHint": true }), false),
            (json!({ "readOnlyHint": true, "destructiveHint": "false" }), false),
            (json!({ "readOnlyHint": true, "idempotentHint": 0 }), false),
            (json!({ "readOnlyHint": true, "openWorldHint": "no" }), false),
            (json!({ "readOnlyHint": "true" }), false),
            (json!({ "readOnlyHint": 1 }), false),
            (json!({}), false),
            (json!("readOnlyHint"), false),
        ] {
            let list = read(&[json!({ "name": "t", "annotations": hints })]);
            assert_eq!((list.tools[0].read_only, list.tools[0].set_aside()), (expected, None), "{hints}");
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn no_neighbour_harms_a_good_tool(before in any_json(), after in any_json()) {
            let good = json!({ "name": "good", "inputSchema": { "type": "object", "required": ["a"] } });
            let list = read(&[before, good.clone(), after]);
            let tool = list.find("good").unwrap();
            prop_assert_eq!((&tool.input_schema, tool.set_aside()), (&good["inputSchema"], None));
            prop_assert!(list.tools.iter().all(|tool| tool.input_schema["type"] == "object"));
        }
    }
}
