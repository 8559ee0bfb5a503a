//! Parsing a message within limits, and what can still be had from one that does not parse.

use rmcp::model::RequestId;
use serde::de::Error;
use serde_json::Value;

/// How much of each end of a message is searched for its id.
pub(super) const END_BYTES: usize = 128;
/// serde_json stops at 128, and a message is wrapped and parsed again on its way to the store.
const MAX_DEPTH: usize = 100;
/// A value of two bytes takes a hundred once it is parsed, so the limit on bytes does not bound memory.
const MAX_VALUES: usize = 500_000;

/// Parses JSON, also with half a surrogate pair, which JavaScript writes when it cuts text inside an emoji.
pub(super) fn parse(text: &str) -> serde_json::Result<Value> {
    check_shape(text)?;
    serde_json::from_str(text).or_else(|_| serde_json::from_str(&without_lone_surrogates(text)))
}

fn check_shape(text: &str) -> serde_json::Result<()> {
    let (mut depth, mut values, mut in_string, mut is_escaped) = (0_usize, 0, false, false);
    for byte in text.as_bytes() {
        match byte {
            _ if is_escaped => is_escaped = false,
            b'\\' => is_escaped = true,
            b'"' => in_string = !in_string,
            _ if in_string => {}
            b'[' | b'{' if depth == MAX_DEPTH => {
                return Err(Error::custom(format!("nested over {MAX_DEPTH} levels deep")));
            }
            b'[' | b'{' => (depth, values) = (depth + 1, values + 1),
            b']' | b'}' => depth = depth.saturating_sub(1),
            b',' => values += 1,
            _ => {}
        }
    }
    if values > MAX_VALUES { Err(Error::custom(format!("over {MAX_VALUES} JSON values"))) } else { Ok(()) }
}

fn without_lone_surrogates(text: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let mut mended = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(at) = rest.find('\\') {
        mended.push_str(&rest[..at]);
        rest = &rest[at..];
        let (length, replacement) = match (unit(rest), rest.get(6..).and_then(unit)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => (12, None),
            (Some(0xD800..=0xDFFF), _) => (6, Some("\u{fffd}")),
            _ => (if rest.starts_with("\\\\") { 2 } else { 1 }, None),
        };
        mended.push_str(replacement.unwrap_or(&rest[..length]));
        rest = &rest[length..];
    }
    mended + rest
}

/// Which request a reply answers. Libraries write the id either before the result or last of all.
pub(super) fn reply_id(start: &[u8], end: &[u8]) -> Option<RequestId> {
    let compact = |bytes: &[u8]| String::from_utf8_lossy(bytes).split_whitespace().collect::<String>();
    let start = compact(&start[..start.len().min(END_BYTES)]);
    let end = compact(&end[end.len().saturating_sub(END_BYTES)..]);
    let fields = start.strip_prefix('{')?;
    // A JSON logger writes `error` too, but not `jsonrpc`.
    let failure =
        fields.find("\"error\":").filter(|_| [&start, &end].iter().any(|text| text.contains("\"jsonrpc\"")));
    let before = &fields[..fields.find("\"result\":").into_iter().chain(failure).min()?];
    let (_, after) = before.split_once("\"id\":").or_else(|| end.rsplit_once("\"id\":"))?;
    let (digits, rest) = after.split_once([',', '}'])?;
    let is_top_level = before.contains("\"id\":") || matches!(rest, "" | "\"jsonrpc\":\"2.0\"}");
    digits.parse().ok().filter(|_| is_top_level).map(RequestId::Number)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{any_json, seeded};

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn escapes_read_as_javascript_means_them(
            units in prop::collection::vec(prop_oneof![0xD7F0..0xE010u16, Just(0x5C), Just(0x75)], 0..12),
        ) {
            let escape = |unit: &u16| if *unit == 0x5C { "\\\\".to_owned() } else { format!("\\u{unit:04x}") };
            let text = format!("\"{}\"", units.iter().map(escape).collect::<String>());
            prop_assert_eq!(parse(&text).unwrap(), String::from_utf16_lossy(&units));
        }

        #[test]
        fn the_id_is_the_replys_own(id in 0..99_999i64, result in any_json()) {
            for text in [
                format!(r#"{{"jsonrpc": "2.0", "id": {id}, "result": {result}}}"#),
                format!(r#"{{"jsonrpc":"2.0","id":{id},"error":{result}}}"#),
                format!(r#"{{"result":{result},"jsonrpc":"2.0","id":{id}}}"#),
                format!(r#"{{"result":{result},"id":{id},"jsonrpc":"2.0"}}"#),
            ] {
                prop_assert_eq!(reply_id(text.as_bytes(), text.as_bytes()), Some(RequestId::Number(id)));
            }
            let nested = format!(r#"{{"result":{{"id":{id}}}}}"#);
            prop_assert_eq!(reply_id(nested.as_bytes(), nested.as_bytes()), None);
        }
    }
}
