//! Checks a call's arguments against its tool's own schema.

use std::collections::HashMap;

use berth_protocol::AgentError;
use jsonschema::Validator;
use parking_lot::Mutex;
use serde_json::Value;

const MAX_FAULTS: usize = 5;

/// By the schema's text, so a schema that a server changes gets a new validator.
#[derive(Default)]
pub(crate) struct Validators(Mutex<HashMap<String, Option<Validator>>>);

impl Validators {
    pub fn check(&self, schema: &Value, arguments: &Value) -> Result<(), AgentError> {
        let mut validators = self.0.lock();
        let Some(validator) = validators.entry(schema.to_string()).or_insert_with(|| compile(schema)) else {
            return Ok(());
        };
        // A value may be long, and the model has it already.
        let faults = validator.iter_errors(arguments).take(MAX_FAULTS).map(|fault| {
            let place = format!("arguments{}", fault.instance_path());
            let text = fault.masked_with(place.as_str()).to_string();
            if text.contains(&place) { text } else { format!("{text} in {place}") }
        });
        let detail = faults.collect::<Vec<_>>().join("; ");
        if detail.is_empty() { Ok(()) } else { Err(AgentError::ArgumentsInvalid { detail }) }
    }
}

/// A schema that does not compile is the server's fault, and the server checks its arguments anyway.
fn compile(schema: &Value) -> Option<Validator> {
    let built = jsonschema::options().should_validate_formats(false).build(schema);
    built.inspect_err(|error| tracing::info!("A schema does not compile, at {}.", error.instance_path())).ok()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_fault_names_its_place() {
        let schema = json!({ "properties": { "count": { "type": "integer" } }, "required": ["name"] });
        let fault = Validators::default().check(&schema, &json!({ "count": "two" })).unwrap_err().to_string();
        assert!(fault.contains("arguments/count is not of type \"integer\""), "{fault}");
        assert!(fault.contains("\"name\" is a required property"), "{fault}");
    }

    #[test]
    fn a_broken_schema_blocks_nothing() {
        for broken in [
            json!({ "$ref": "#/missing" }),
            json!({ "$ref": "file:///x.json" }),
            json!({ "type": "text" }),
            json!({ "$ref": "#/properties/a" }),
        ] {
            let schema = json!({ "type": "object", "properties": { "a": broken } });
            assert_eq!(Validators::default().check(&schema, &json!({ "a": 1 })), Ok(()), "{schema}");
        }
    }
}
