use berth_fuzz::{mutated_json, seeded};
use proptest::prelude::*;

use super::*;

fn property(schema: Value, dialect: Dialect) -> Value {
    let defs = json!({ "Place": { "type": "object", "description": "A place", "properties": { "in": { "$ref": "#/$defs/Place" } } } });
    clean(&json!({ "$defs": defs, "properties": { "p": schema } }), dialect)["properties"]["p"].take()
}

#[test]
fn each_construct_has_a_safe_form() {
    let cases = [
        (json!({ "const": "a" }), json!({ "enum": ["a"], "type": "string" })),
        (json!(true), json!({})),
        (json!({ "$ref": "#/nowhere", "description": "d" }), json!({ "description": "d" })),
        (
            json!({ "$ref": "#/$defs/Place", "description": "Home" }),
            json!({ "description": "Home", "type": "object", "properties": { "in": { "type": "object" } } }),
        ),
        (
            json!({ "oneOf": [{ "type": "array" }, { "type": "null" }], "default": null }),
            json!({ "anyOf": [{ "type": "array", "items": {} }, { "type": "null" }], "default": null }),
        ),
        (
            json!({ "type": "string", "description": "Id", "pattern": "(?!x)\\d", "maxLength": 100_000 }),
            json!({ "type": "string", "description": "Id (Pattern: (?!x)\\d)" }),
        ),
        (
            json!({ "type": "number", "minimum": 0, "exclusiveMinimum": true }),
            json!({ "type": "number", "minimum": 0 }),
        ),
        (
            json!({ "properties": { "pattern": {}, "$ref": {} }, "required": ["pattern", "gone", "pattern"] }),
            json!({ "type": "object", "properties": { "pattern": {}, "$ref": {} }, "required": ["pattern"] }),
        ),
    ];
    for (schema, expected) in cases {
        assert_eq!(property(schema, Dialect::Standard), expected);
    }
    assert_eq!(property(json!({ "default": 3 }), Dialect::Sparse), json!({ "description": "Default: 3" }));
}

#[test]
fn a_root_union_keeps_every_property_and_requires_the_shared_ones() {
    let branch = |kind: &str, extra: &str| json!({ "properties": { "kind": { "const": kind }, extra: { "type": "string" } }, "required": ["kind", extra] });
    let kind = |kind: &str| json!({ "type": "string", "enum": [kind] });
    assert_eq!(
        clean(&json!({ "anyOf": [branch("page", "title"), branch("file", "path")] }), Dialect::Standard),
        json!({
            "type": "object",
            "properties": {
                "kind": { "anyOf": [kind("page"), kind("file")] },
                "title": { "type": "string" },
                "path": { "type": "string" },
            },
            "required": ["kind"],
        })
    );
}

#[test]
fn references_that_double_at_each_level_stay_small() {
    let level = |depth: usize| {
        let next = json!({ "$ref": format!("#/$defs/{}", depth + 1) });
        json!({ "type": "object", "properties": { "a": next, "b": next, "c": next, "d": next } })
    };
    let defs: Value = (0..40).map(|depth| (depth.to_string(), level(depth))).collect();
    let size = clean(&json!({ "$defs": defs, "$ref": "#/$defs/0" }), Dialect::Standard).to_string().len();
    assert!((1_000..100_000).contains(&size), "{size}");
}

#[test]
fn one_long_text_is_not_copied_for_every_reference() {
    let properties: Value =
        (0..2000).map(|name| (name.to_string(), json!({ "$ref": "#/$defs/a" }))).collect();
    for long in [json!({ "description": "x".repeat(100_000) }), json!({ "anyOf": vec![true; 50_000] })] {
        let schema = json!({ "$defs": { "a": long }, "properties": properties });
        let size = clean(&schema, Dialect::Standard).to_string().len();
        assert!(size < 1_000_000, "{size}");
    }
}

const SCHEMAS: &[&str] = &[
    r##"{"$schema":"x","type":"object","properties":{"a":{"type":["string","null"],"pattern":"^a","default":"a","maxLength":5},"b":{"$ref":"#/$defs/B","description":"酒"}},"required":["a"],"additionalProperties":false,"$defs":{"B":{"type":"array","items":{"$ref":"#"}}}}"##,
    r##"{"oneOf":[{"properties":{"a":{"const":1}},"required":["a"]},{"allOf":[{"$ref":"#/oneOf/0"},{"properties":{"b":{"enum":["x",null]}}}]}]}"##,
    r##"{"properties":{"a":{"type":"array","prefixItems":[{"type":"integer","minimum":0},true]},"b":{"type":"object","anyOf":[{"required":["a"]},{"not":{}}],"additionalProperties":{"type":"array"}}}}"##,
];

fn any_schema() -> impl Strategy<Value = Value> {
    let leaves = json!([
        true, null, "string", {}, [],
        { "type": "array" }, { "type": ["array", "null", "array"] }, { "type": "any" }, { "type": "string", "pattern": "(?=a)" },
        { "const": 1 }, { "enum": [] }, { "enum": [1, "a"] }, { "required": ["a", "z", 3] }, { "required": true },
        { "$ref": "#" }, { "$ref": "#/$defs/a" }, { "$ref": "http://example.invalid/" }, { "$schema": "x", "not": {} },
    ]);
    prop::sample::select(leaves.as_array().cloned().unwrap_or_default()).prop_recursive(4, 40, 3, |inner| {
        let named = prop::collection::btree_map("[ab]", inner.clone(), 0..3).prop_map(|map| json!(map));
        let keyword = prop_oneof![
            ("properties|\\$defs", named),
            (
                "anyOf|oneOf|allOf|items|prefixItems",
                prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from)
            ),
            ("items|additionalProperties", inner),
            ("type", "object|array|string".prop_map(Value::from)),
        ];
        prop::collection::vec(keyword, 1..4).prop_map(Value::from_iter)
    })
}

fn assert_safe(node: &Value, dialect: Dialect) {
    let has = |key: &str| node.as_object().expect("a schema is an object").contains_key(key);
    for key in ["$ref", "$defs", "$schema", "oneOf", "allOf", "not", "const", "pattern", "prefixItems"] {
        assert!(!has(key), "{key} in {node}");
    }
    assert!(!(has("type") && has("anyOf")), "{node}");
    assert!(dialect != Dialect::Typed || has("type") || has("anyOf"), "{node}");
    assert!(!node["type"].to_string().contains("array") || has("items"), "{node}");
    assert!(node["enum"] != json!([]) && node["anyOf"] != json!([]), "{node}");
    for name in node["required"].as_array().into_iter().flatten() {
        assert!(node["properties"].get(name.as_str().unwrap()).is_some(), "{node}");
    }
    let properties = node["properties"].as_object().into_iter().flat_map(Map::values);
    let branches = node["anyOf"].as_array().into_iter().flatten();
    let others = node.get("additionalProperties").filter(|others| others.is_object());
    properties
        .chain(branches)
        .chain(node.get("items"))
        .chain(others)
        .for_each(|child| assert_safe(child, dialect));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn fuzz_schemas(schema in prop_oneof![any_schema(), mutated_json(SCHEMAS)]) {
        for dialect in [Dialect::Standard, Dialect::Typed, Dialect::Sparse] {
            let cleaned = clean(&schema, dialect);
            prop_assert_eq!(&cleaned["type"], "object");
            assert_safe(&cleaned, dialect);
            for name in schema["properties"].as_object().into_iter().flat_map(Map::keys) {
                prop_assert!(cleaned["properties"].get(name).is_some());
            }
        }
    }
}
