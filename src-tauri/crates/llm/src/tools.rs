//! A tool list in the form that one provider takes, made once and reused while the list stays the same.

use std::borrow::Cow;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::Value;

use crate::ToolSpec;
use crate::schema::{self, Dialect};
use crate::wire::Wire;

pub(crate) struct Offer {
    source: Vec<ToolSpec>,
    /// The request's `tools`, absent when there are none.
    pub json: Option<Value>,
}

impl Offer {
    pub fn new(tools: &[ToolSpec], wire: Wire, dialect: Dialect) -> Self {
        let cleaned = tools.iter().map(|tool| ToolSpec {
            name: wire_name(&tool.name).into_owned(),
            description: tool.description.clone(),
            schema: schema::clean(&tool.schema, dialect),
        });
        Self { source: tools.to_vec(), json: (!tools.is_empty()).then(|| wire.tools(cleaned)) }
    }

    pub fn is_of(&self, tools: &[ToolSpec]) -> bool {
        self.source == tools
    }

    /// Undoes [`wire_name`].
    pub fn real_name(&self, called: &str) -> Option<&str> {
        self.source.iter().map(|tool| tool.name.as_str()).find(|name| wire_name(name) == called)
    }
}

/// The name itself if every provider accepts it, or else a stable alias. Qwen reserves `search`.
pub(crate) fn wire_name(name: &str) -> Cow<'_, str> {
    let starts_well = name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_');
    if starts_well && (3..=64).contains(&name.len()) && name.chars().all(is_plain) && name != "search" {
        return name.into();
    }
    let stem: String = name.chars().take(44).map(|each| if is_plain(each) { each } else { '_' }).collect();
    format!("{}{stem}_{:016x}", if starts_well { "" } else { "t_" }, digest(name)).into()
}

/// Some providers' call ids are too long for others, or have characters that they refuse.
pub(crate) fn portable_id(id: &str) -> Cow<'_, str> {
    if (1..=40).contains(&id.len()) && id.chars().all(is_plain) {
        return id.into();
    }
    format!("call_{:016x}", digest(id)).into()
}

fn is_plain(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '-')
}

fn digest(text: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    hasher.finish()
}
