//! Rewrites a tool's JSON Schema into the part of the language that providers accept.
//!
//! The result may allow more than the original, against which arguments are checked before a call runs.

use std::collections::HashSet;

use serde_json::{Map, Value, json};

type Schema = Map<String, Value>;

const MAX_DEPTH: usize = 24;
/// References can make a small schema unfold exponentially, so they are left closed past this size.
const MAX_NODES: usize = 2000;
/// Text counts too, or one long description could be copied for every reference to it.
const NODE_BYTES: usize = 256;
/// llama.cpp cannot build a grammar for longer repetitions.
const MAX_REPETITIONS: u64 = 1000;
const TYPES: [&str; 7] = ["string", "number", "integer", "boolean", "object", "array", "null"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Dialect {
    #[default]
    Standard,
    /// Every schema needs a type.
    Typed,
    /// The server drops `default`, so it goes into the description.
    Sparse,
}

pub(crate) fn clean(schema: &Value, dialect: Dialect) -> Value {
    let mut root = Reader { root: schema, open: vec!["#"], nodes: 0 }.read(schema, 0);
    flatten_union(&mut root);
    root.retain(|key, _| {
        matches!(key.as_str(), "description" | "properties" | "required" | "additionalProperties")
    });
    root.shift_insert(0, "type".into(), "object".into());
    root.entry("properties").or_insert_with(|| json!({}));
    complete(&mut root, dialect);
    root.into()
}

/// The first pass: unfolds references and `allOf`, and keeps the keywords that are safe and well formed.
struct Reader<'a> {
    root: &'a Value,
    open: Vec<&'a str>,
    nodes: usize,
}

impl<'a> Reader<'a> {
    fn read(&mut self, node: &'a Value, depth: usize) -> Schema {
        let mut schema = Schema::new();
        self.nodes += 1;
        let Some(node) = node.as_object().filter(|_| depth < MAX_DEPTH) else { return schema };
        for (key, value) in node {
            self.nodes += own_bytes(key, value) / NODE_BYTES;
            if let Some((key, value)) = self.keyword(key, value, depth + 1) {
                schema.insert(key.into(), value);
            }
        }
        if let Some(reference) = node.get("$ref").and_then(Value::as_str) {
            let target = self.follow(reference, depth + 1);
            merge(&mut schema, target);
        }
        for part in node.get("allOf").and_then(Value::as_array).into_iter().flatten() {
            let part = self.read(part, depth + 1);
            merge(&mut schema, part);
        }
        if let Some(pattern) = node.get("pattern").and_then(Value::as_str) {
            describe(&mut schema, &format!("Pattern: {pattern}"));
        }
        schema
    }

    fn keyword(&mut self, key: &'a str, value: &'a Value, depth: usize) -> Option<(&'a str, Value)> {
        let mut read_all =
            |list: &'a [Value]| -> Value { list.iter().map(|node| self.read(node, depth)).collect() };
        let is_type = |name: &&Value| name.as_str().is_some_and(|name| TYPES.contains(&name));
        Some(match (key, value) {
            ("type", Value::String(_)) if is_type(&value) => (key, value.clone()),
            ("type", Value::Array(names)) => match distinct(names.iter().filter(is_type).cloned()).as_slice()
            {
                [] => return None,
                [name] => (key, name.clone()),
                names => (key, names.into()),
            },
            ("const", _) => ("enum", json!([value])),
            ("enum", Value::Array(list)) if !list.is_empty() => (key, value.clone()),
            ("anyOf" | "oneOf", Value::Array(list)) if !list.is_empty() => ("anyOf", read_all(list)),
            ("items" | "prefixItems", Value::Array(list)) if !list.is_empty() => {
                ("items", json!({ "anyOf": read_all(list) }))
            }
            ("items" | "additionalProperties", Value::Object(_)) => (key, self.read(value, depth).into()),
            ("properties", Value::Object(properties)) => {
                (key, properties.iter().map(|(name, node)| (name.clone(), self.read(node, depth))).collect())
            }
            ("minLength" | "maxLength" | "minItems" | "maxItems", _)
                if value.as_u64()? <= MAX_REPETITIONS =>
            {
                (key, value.clone())
            }
            ("description" | "format", Value::String(_))
            | ("minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum", Value::Number(_))
            | ("additionalProperties", Value::Bool(_))
            | ("required", Value::Array(_))
            | ("default", _) => (key, value.clone()),
            _ => return None,
        })
    }

    fn follow(&mut self, reference: &'a str, depth: usize) -> Schema {
        let Some(target) = reference.strip_prefix('#').and_then(|pointer| self.root.pointer(pointer)) else {
            return Schema::new();
        };
        if self.open.contains(&reference) || self.nodes > MAX_NODES {
            return target
                .get("type")
                .and_then(|kind| self.keyword("type", kind, depth))
                .map_or_else(Schema::new, |(key, kind)| Schema::from_iter([(key.to_owned(), kind)]));
        }
        self.open.push(reference);
        let schema = self.read(target, depth);
        self.open.pop();
        schema
    }
}

/// What a keyword copies into the result, apart from the schemas inside it.
fn own_bytes(key: &str, value: &Value) -> usize {
    match (key, value) {
        (_, Value::String(text)) => text.len(),
        ("properties", Value::Object(properties)) => properties.keys().map(String::len).sum(),
        ("enum" | "const" | "default" | "required", _) => value.to_string().len(),
        _ => 0,
    }
}

/// Adds what `other` says and `schema` does not.
fn merge(schema: &mut Schema, other: Schema) {
    for (key, value) in other {
        match (key.as_str(), schema.get_mut(&key), value) {
            ("properties", Some(Value::Object(ours)), Value::Object(theirs)) => {
                for (name, property) in theirs {
                    ours.entry(name).or_insert(property);
                }
            }
            ("required", Some(Value::Array(ours)), Value::Array(theirs)) => ours.extend(theirs),
            (_, Some(_), _) => {}
            (_, None, value) => {
                schema.insert(key, value);
            }
        }
    }
}

/// Turns a choice between objects into one object with all their properties, requiring what all require.
fn flatten_union(schema: &mut Schema) {
    let Some(Value::Array(branches)) = schema.shift_remove("anyOf") else { return };
    let mut choices = Schema::new();
    let mut required: Option<Vec<Value>> = None;
    for branch in branches {
        let Value::Object(mut branch) = branch else { continue };
        flatten_union(&mut branch);
        let theirs = branch.get("required").and_then(Value::as_array).cloned().unwrap_or_default();
        let names: HashSet<_> = theirs.iter().collect();
        required.get_or_insert_with(|| theirs.clone()).retain(|name| names.contains(name));
        let Some(Value::Object(properties)) = branch.shift_remove("properties") else { continue };
        for (name, property) in properties {
            if let Value::Array(list) = choices.entry(name).or_insert_with(|| json!([])) {
                list.push(property);
            }
        }
    }
    for choice in choices.values_mut() {
        let mut list = distinct(choice.as_array_mut().map(std::mem::take).unwrap_or_default());
        *choice = if list.len() == 1 { list.remove(0) } else { json!({ "anyOf": list }) };
    }
    let required = required.unwrap_or_default().into();
    merge(schema, Schema::from_iter([("properties".into(), choices.into()), ("required".into(), required)]));
}

/// The second pass: adds what providers insist on.
fn complete(schema: &mut Schema, dialect: Dialect) {
    settle_union(schema);
    if !schema.contains_key("type") && !schema.contains_key("anyOf") {
        if let Some(kind) = implied_type(schema) {
            schema.insert("type".into(), kind.into());
        } else if dialect == Dialect::Typed {
            let kinds = ["string", "number", "boolean", "object"];
            schema.insert("anyOf".into(), kinds.iter().map(|kind| json!({ "type": kind })).collect());
        }
    }
    let is_array = |kind: &Value| {
        kind == "array" || kind.as_array().is_some_and(|kinds| kinds.contains(&json!("array")))
    };
    if schema.get("type").is_some_and(is_array) {
        schema.entry("items").or_insert_with(|| json!({}));
    }
    if let Some(Value::Array(names)) = schema.shift_remove("required") {
        let exists =
            |name: &Value| name.as_str().and_then(|name| schema.get("properties")?.get(name)).is_some();
        let names = distinct(names.into_iter().filter(exists));
        if !names.is_empty() {
            schema.insert("required".into(), names.into());
        }
    }
    if dialect == Dialect::Sparse
        && let Some(default) = schema.shift_remove("default")
    {
        describe(schema, &format!("Default: {default}"));
    }
    for (key, value) in schema {
        let children: Vec<&mut Value> = match (key.as_str(), value) {
            ("properties", Value::Object(properties)) => properties.values_mut().collect(),
            ("anyOf", Value::Array(branches)) => branches.iter_mut().collect(),
            ("items" | "additionalProperties", child) => vec![child],
            _ => continue,
        };
        children.into_iter().filter_map(Value::as_object_mut).for_each(|child| complete(child, dialect));
    }
}

/// Leaves no `type` beside an `anyOf`.
fn settle_union(schema: &mut Schema) {
    if schema.contains_key("properties") {
        flatten_union(schema);
    } else if schema.contains_key("items") {
        schema.shift_remove("anyOf");
    } else if schema.contains_key("anyOf")
        && let Some(kind) = schema.shift_remove("type")
        && let Some(Value::Array(branches)) = schema.get_mut("anyOf")
    {
        for branch in branches.iter_mut().filter_map(Value::as_object_mut) {
            branch.entry("type").or_insert_with(|| kind.clone());
        }
    }
}

fn implied_type(schema: &Schema) -> Option<&'static str> {
    let options = schema.get("enum").and_then(Value::as_array);
    let all = |test: fn(&Value) -> bool| options.is_some_and(|options| options.iter().all(test));
    [
        (schema.contains_key("properties"), "object"),
        (schema.contains_key("items"), "array"),
        (all(Value::is_string), "string"),
        (all(Value::is_number), "number"),
        (all(Value::is_boolean), "boolean"),
    ]
    .into_iter()
    .find_map(|(holds, kind)| holds.then_some(kind))
}

fn describe(schema: &mut Schema, note: &str) {
    let description = match schema.get("description").and_then(Value::as_str) {
        Some(description) => format!("{description} ({note})"),
        None => note.to_owned(),
    };
    schema.insert("description".into(), description.into());
}

fn distinct(values: impl IntoIterator<Item = Value>) -> Vec<Value> {
    let mut seen = HashSet::new();
    values.into_iter().filter(|value| seen.insert(value.to_string())).collect()
}

#[cfg(test)]
mod tests;
