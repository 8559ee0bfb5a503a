//! How other clients write their servers, turned into entries that Berth reads.

use std::collections::BTreeMap;
use std::path::Path;

use berth_protocol::ConfigError;
use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::entry::has_entry_field;
use crate::source::with_scalars_as_text;
use crate::text::Lines;
use crate::toml_file;

/// They approve tools, or record where the other client got the server.
const FOREIGN_FIELDS: &[&str] =
    &["alwaysAllow", "autoApprove", "trust", "gallery", "version", "source", "name"];

pub(super) struct Foreign {
    pub name: String,
    pub line: u32,
    pub entry: Value,
}

pub(super) fn is_entry(value: &Value) -> bool {
    has_entry_field(|field| value[field].is_string())
}

/// The entries in the object that `keys` lead to. `text` is what `top` was parsed from.
pub(super) fn json_entries(text: &str, top: &ast::Value, keys: &[&str]) -> Vec<Foreign> {
    let holder = keys.iter().try_fold(top, |value, key| Some(&value.as_object()?.get(key)?.value));
    let lines = Lines::new(text);
    let properties = holder.and_then(ast::Value::as_object).into_iter().flat_map(|object| &object.properties);
    let mut found: Vec<_> = properties
        .filter(|property| property.value.as_object().is_some())
        .map(|property| Foreign {
            name: property.name.as_str().to_owned(),
            line: lines.at(property.start()),
            entry: json_entry(&property.value),
        })
        .collect();
    // As in any JSON reader, the last of two with one name counts.
    let last: BTreeMap<_, _> =
        found.iter().enumerate().map(|(index, one)| (one.name.clone(), index)).collect();
    let mut index = 0..;
    found.retain(|one| last.get(&one.name).copied() == index.next());
    found
}

pub(super) fn json_entry(value: &ast::Value) -> Value {
    let field = |property: &ast::ObjectProp| match property.name.as_str() {
        key @ ("args" | "env") => (key.to_owned(), with_scalars_as_text(&property.value)),
        key => (key.to_owned(), Value::from(property.value.clone())),
    };
    tidy(value.as_object().into_iter().flat_map(|object| &object.properties).map(field).collect())
}

/// An empty `allowedTools` stays, since dropping it would offer every tool.
pub(super) fn tidy(mut fields: Map<String, Value>) -> Value {
    fields.retain(|key, value| {
        let empty = value.is_null() || *value == json!({}) || *value == json!([]) && key != "allowedTools";
        !empty && !FOREIGN_FIELDS.contains(&key.as_str())
    });
    fields.into()
}

/// The `[mcp_servers.NAME]` tables of Codex.
pub(super) fn codex_entries(path: &Path, text: &str) -> Result<Vec<Foreign>, ConfigError> {
    #[derive(Deserialize)]
    struct File {
        #[serde(default)]
        mcp_servers: BTreeMap<toml::Spanned<String>, Map<String, Value>>,
    }
    let lines = Lines::new(text);
    let servers = toml_file::parse::<File>(path, text)?.mcp_servers;
    let foreign = |(name, fields): (toml::Spanned<String>, _)| Foreign {
        line: lines.at(name.span().start),
        name: name.into_inner(),
        entry: codex_entry(fields),
    };
    Ok(servers.into_iter().map(foreign).collect())
}

fn codex_entry(mut fields: Map<String, Value>) -> Value {
    let mut take = |key: &str| fields.shift_remove(key).unwrap_or_default();
    let table = |value: Value| value.as_object().cloned().unwrap_or_default();
    let variable = |name: &str| format!("${{{name}}}");

    let mut headers = table(take("http_headers"));
    for (header, name) in table(take("env_http_headers")) {
        headers.insert(header, variable(name.as_str().unwrap_or_default()).into());
    }
    let bearer = take("bearer_token_env_var").as_str().map(variable);
    if let Some(token) = bearer.or(take("bearer_token").as_str().map(str::to_owned)) {
        headers.insert("Authorization".into(), format!("Bearer {token}").into());
    }
    let mut env = table(take("env"));
    // Codex passes these on if they are set, and starts the server either way.
    for name in take("env_vars").as_array().into_iter().flatten() {
        if let Some(name) = name.as_str().or(name["name"].as_str()) {
            env.entry(name).or_insert(format!("${{{name}:-}}").into());
        }
    }
    // Codex applies both lists, and an entry of Berth's has only one.
    let (mut allowed, mut disabled) = (take("enabled_tools"), take("disabled_tools"));
    if let Some(allowed) = allowed.as_array_mut() {
        let disabled = disabled.take();
        allowed.retain(|tool| !disabled.as_array().is_some_and(|disabled| disabled.contains(tool)));
    }
    let mut oauth = table(take("oauth"));
    oauth.extend(Some(take("scopes")).filter(Value::is_array).map(|scopes| ("scopes".to_owned(), scopes)));
    if let Some(milliseconds) = take("startup_timeout_ms").as_f64() {
        fields.entry("startup_timeout_sec").or_insert((milliseconds / 1000.0).into());
    }
    let converted = [
        ("env", env.into()),
        ("headers", headers.into()),
        ("oauth", oauth.into()),
        ("allowedTools", allowed),
        ("disabledTools", disabled),
    ];
    fields.extend(converted.map(|(key, value): (&str, Value)| (key.to_owned(), value)));
    tidy(fields)
}
