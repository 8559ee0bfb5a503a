//! Assembles the tool calls of a Chat Completions stream, whose fragments each vendor labels differently.

use std::collections::HashMap;

use serde_json::Value;

use super::{arguments, text};
use crate::ToolCall;

#[derive(Debug, Default)]
pub(super) struct Assembler {
    pub calls: Vec<ToolCall>,
    /// For each call, its `extra_content`, in which Gemini's compatible API signs it.
    pub extras: Vec<Value>,
    by_index: HashMap<Option<u64>, usize>,
    by_id: HashMap<String, usize>,
}

impl Assembler {
    pub fn add(&mut self, fragment: &Value) {
        let (id, name) = (text(&fragment["id"]), text(&fragment["function"]["name"]));
        let more = arguments(&fragment["function"]["arguments"]);
        let index = fragment["index"].as_u64();
        let position = match self.continued(index, id, name, &more) {
            Some(position) => position,
            None if id.is_empty() && name.is_empty() && more.is_empty() => return,
            None => {
                self.calls.push(ToolCall::default());
                self.extras.push(Value::Null);
                self.calls.len() - 1
            }
        };
        self.by_index.insert(index, position);
        self.by_index.insert(None, position);
        let call = &mut self.calls[position];
        if call.id.is_empty() && !id.is_empty() {
            call.id = id.to_owned();
            self.by_id.insert(id.to_owned(), position);
        }
        if call.name.is_empty() {
            call.name = name.to_owned();
        }
        call.arguments += &more;
        if !fragment["extra_content"].is_null() {
            self.extras[position] = fragment["extra_content"].clone();
        }
    }

    /// The call that a fragment goes on with, if it does not start one.
    fn continued(&self, index: Option<u64>, id: &str, name: &str, more: &str) -> Option<usize> {
        let position = *self.by_index.get(&index)?;
        let call = &self.calls[position];
        if !id.is_empty() && !call.id.is_empty() && id != call.id {
            // Some servers make up a fresh id for each fragment, and those have no name.
            return self.by_id.get(id).copied().or(name.is_empty().then_some(position));
        }
        // With no ids to go by, a name is either said again or the start of the next call.
        let is_next = !name.is_empty()
            && !call.name.is_empty()
            && (name != call.name || (more.trim_start().starts_with('{') && is_whole(&call.arguments)));
        (!is_next).then_some(position)
    }
}

fn is_whole(arguments: &str) -> bool {
    arguments.trim_end().ends_with('}') && serde_json::from_str::<serde::de::IgnoredAny>(arguments).is_ok()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    fn assemble(fragments: &[Value]) -> Vec<ToolCall> {
        let mut assembler = Assembler::default();
        fragments.iter().for_each(|fragment| assembler.add(fragment));
        assembler.calls
    }

    #[derive(Clone, Copy, Debug)]
    enum Index {
        From(usize),
        AlwaysZero,
        Absent,
    }

    #[derive(Clone, Copy, Debug, PartialEq)]
    enum Id {
        First,
        Every,
        ThenEmpty,
        Never,
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default()
        })]

        #[test]
        fn every_way_of_labelling_gives_the_same_calls(
            calls in prop::collection::vec(("[ab]", "[a{}\"\\\\酒 ]{0,8}"), 1..5),
            index in prop::sample::select(vec![Index::From(0), Index::From(1), Index::AlwaysZero, Index::Absent]),
            id in prop::sample::select(vec![Id::First, Id::Every, Id::ThenEmpty, Id::Never]),
            size in 1..30_usize,
            repeat_name: bool,
            interleave: bool,
        ) {
            let mut expected = Vec::new();
            let mut fragments = Vec::new();
            for (number, (name, value)) in calls.into_iter().enumerate() {
                let call = ToolCall {
                    id: if id == Id::Never { String::new() } else { format!("id{number}") },
                    name,
                    arguments: json!({ "value": { "text": value } }).to_string(),
                };
                let characters: Vec<char> = call.arguments.chars().collect();
                for (place, piece) in characters.chunks(size).enumerate() {
                    let fragment = json!({
                        "index": match index {
                            Index::From(first) => Some(first + number),
                            Index::AlwaysZero => Some(0),
                            Index::Absent => None,
                        },
                        "id": match (id, place) {
                            (Id::Never, _) | (Id::First, 1..) => None,
                            (Id::ThenEmpty, 1..) => Some(""),
                            _ => Some(call.id.as_str()),
                        },
                        "function": {
                            "name": (place == 0 || repeat_name).then_some(&call.name),
                            "arguments": piece.iter().collect::<String>(),
                        },
                    });
                    fragments.push((place, fragment));
                }
                expected.push(call);
            }
            if interleave && (matches!(index, Index::From(_)) || id == Id::Every) {
                fragments.sort_by_key(|(place, _)| *place);
            }
            let fragments: Vec<Value> = fragments.into_iter().map(|(_, fragment)| fragment).collect();
            prop_assert_eq!(assemble(&fragments), expected);
        }
    }

    #[test]
    fn arguments_may_be_an_object_and_empty_fragments_start_nothing() {
        let calls = assemble(&[
            json!({ "index": 4_000_000_000_u64, "id": "a", "function": { "name": "f", "arguments": { "x": 1 } } }),
            json!({ "index": 1, "id": "", "function": { "arguments": "" } }),
            json!(null),
        ]);
        assert_eq!(calls, [ToolCall { id: "a".into(), name: "f".into(), arguments: r#"{"x":1}"#.into() }]);
    }
}
