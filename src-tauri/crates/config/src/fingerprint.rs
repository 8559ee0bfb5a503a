//! Hashes of JSON, spelled as dcode spells it so that each program honours the other's approvals.

use serde_json::Value;
use sha2::{Digest, Sha256};

pub(crate) fn fingerprint(entry: &Value) -> String {
    format!("sha256:{}", hash(entry))
}

pub(crate) fn hash(value: &Value) -> String {
    hex::encode(Sha256::digest(canonical(value)))
}

/// Compact, with keys sorted at every depth.
pub(crate) fn canonical(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("[{}]", items.iter().map(canonical).collect::<Vec<_>>().join(",")),
        Value::Object(fields) => {
            let mut fields: Vec<_> = fields.iter().collect();
            fields.sort_by_key(|(key, _)| *key);
            let pair =
                |(key, value): (&String, _)| format!("{}:{}", Value::from(key.as_str()), canonical(value));
            format!("{{{}}}", fields.into_iter().map(pair).collect::<Vec<_>>().join(","))
        }
        Value::Number(number) if number.is_f64() => python_float(number.as_f64().unwrap_or_default()),
        other => other.to_string(),
    }
}

/// Rust and Python turn to an exponent at the same sizes, but Python gives it a sign and two digits.
fn python_float(number: f64) -> String {
    let text = format!("{number:?}");
    match text.split_once('e').and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?))) {
        Some((digits, exponent)) => format!("{digits}e{exponent:+03}"),
        None => text,
    }
}
