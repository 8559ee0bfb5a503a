//! The fields of one entry, checked. The same code reads it as written, as shown and as expanded.

use std::time::Duration;

use berth_protocol::{ConfigError, SandboxRules, Transport};
use serde_json::Value;

use crate::expand::unknown_placeholder;
use crate::filter::ToolFilter;
use crate::invocation::Invocation;
use crate::redact::map_strings;
use crate::source::Declared;
use crate::text::visible;

/// In falling priority.
pub(crate) const URL_FIELDS: [&str; 4] = ["url", "serverUrl", "httpUrl", "baseUrl"];
#[rustfmt::skip]
const COMMON_FIELDS: &[&str] = &[
    "type", "transport", "allowedTools", "disabledTools", "disabled", "enabled", "startup_timeout_sec",
    "tool_timeout_sec", "description", "$comment",
];
const STDIO_FIELDS: &[&str] = &["command", "args", "env", "cwd", "envFile", "sandbox"];
const REMOTE_FIELDS: &[&str] = &["headers", "auth", "oauth"];
const GRANTING_FIELDS: &[&str] = &["alwaysAllow", "autoApprove", "trust"];

pub(crate) struct Entry {
    pub transport: Transport,
    pub kind: Kind,
    pub filter: ToolFilter,
    pub startup_timeout: Option<Duration>,
    pub tool_timeout: Option<Duration>,
}

pub(crate) enum Kind {
    Stdio(Stdio),
    Remote(Remote),
}

pub(crate) struct Stdio {
    pub command: String,
    pub args: Vec<String>,
    pub env: Vec<(String, String)>,
    pub cwd: Option<String>,
    pub env_file: Option<String>,
    pub sandbox: Option<SandboxRules>,
}

pub(crate) struct Remote {
    pub url: String,
    pub headers: Vec<(String, String)>,
    pub wants_oauth: bool,
    pub client_id: Option<String>,
    pub client_secret: Option<String>,
    pub scopes: Vec<String>,
    /// Text, because it may be a variable.
    pub callback_port: Option<String>,
    pub client_metadata_url: Option<String>,
    pub omits_resource: bool,
}

impl Entry {
    /// `value` is `declared.written`, or a copy with its strings changed.
    pub fn parse(declared: &Declared, value: &Value) -> Result<Self, ConfigError> {
        let fields = Fields { declared, value, parent: None };
        let (command, url_field) = (fields.text("command")?, url_field(value));
        let kind = match (command, url_field) {
            (Some(command), None) => Kind::Stdio(fields.stdio(command)?),
            (None, Some(field)) => Kind::Remote(fields.remote(field)?),
            (Some(_), Some(field)) => return Err(ConfigError::EntryBothTargets { at: declared.at(field) }),
            (None, None) => return Err(ConfigError::EntryNoTarget { at: declared.at("") }),
        };
        for field in ["disabled", "enabled"] {
            fields.read(field, "true", Value::as_bool)?;
        }
        Ok(Self {
            transport: fields.transport(&kind)?,
            kind,
            filter: fields.filter()?,
            startup_timeout: fields.read("startup_timeout_sec", "120", seconds)?,
            tool_timeout: fields.read("tool_timeout_sec", "120", seconds)?,
        })
    }
}

pub(crate) fn is_disabled(written: &Value) -> bool {
    written["disabled"] == true || written["enabled"] == false
}

/// Whether variables are replaced in this field.
pub(crate) fn expands(written: &Value, field: &str) -> bool {
    match url_field(written) {
        Some(url) => field == url || matches!(field, "headers" | "oauth"),
        None => matches!(field, "command" | "args" | "env" | "cwd" | "sandbox"),
    }
}

pub(crate) fn url_field(value: &Value) -> Option<&'static str> {
    URL_FIELDS.into_iter().find(|field| !is_blank(&value[field]))
}

/// The command line or the address of an entry whose secrets are masked.
pub(crate) fn target_line(masked: &Value) -> String {
    let text = |field: &str| masked[field].as_str().unwrap_or_default();
    let words = masked["args"].as_array().into_iter().flatten();
    let args: Vec<String> = words.filter_map(|word| Some(word.as_str()?.into())).collect();
    match text("command") {
        "" => visible(url_field(masked).map(text).unwrap_or_default()),
        command => visible(&Invocation::new(command, &args).line()),
    }
}

/// Whether an object is an entry rather than a holder of entries. `has_text` says if a field of it is a string.
pub(crate) fn has_entry_field(has_text: impl Fn(&str) -> bool) -> bool {
    ["command", "type", "transport"].into_iter().chain(URL_FIELDS).any(has_text)
}

/// Some clients write every field, and leave the unused ones empty.
fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.trim().is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty(),
        Value::Bool(_) | Value::Number(_) => false,
    }
}

pub(crate) fn seconds(value: &Value) -> Option<Duration> {
    // A longer time means "no limit", and could overflow a clock.
    const YEAR: f64 = 365.0 * 24.0 * 3600.0;
    let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok())?;
    (number > 0.0).then(|| Duration::from_secs_f64(number.min(YEAR)))
}

/// What the user may have meant otherwise.
pub(crate) fn notices(written: &Value) -> Vec<ConfigError> {
    let url = url_field(written);
    let used = |key: &str| {
        COMMON_FIELDS.contains(&key)
            || Some(key) == url
            || url.map_or(STDIO_FIELDS, |_| REMOTE_FIELDS).contains(&key)
    };
    let unused =
        written.as_object().into_iter().flatten().filter(|(key, value)| !used(key) && !is_blank(value));
    let mut notices: Vec<_> = unused
        .map(|(key, _)| match GRANTING_FIELDS.contains(&key.as_str()) {
            true => ConfigError::EntryGrantIgnored { key: key.clone() },
            false => ConfigError::EntryUnusedKey { key: visible(key) },
        })
        .collect();
    map_strings(written, &mut |slot| {
        let text = unknown_placeholder(slot.text).filter(|_| expands(written, slot.field));
        notices.extend(text.map(|text| ConfigError::EntryUnknownPlaceholder { text }));
        String::new()
    });
    notices.truncate(20);
    notices
}

struct Fields<'a> {
    declared: &'a Declared,
    value: &'a Value,
    /// The field that holds these, if they are not the entry's own.
    parent: Option<&'a str>,
}

impl<'a> Fields<'a> {
    fn stdio(&self, command: String) -> Result<Stdio, ConfigError> {
        if !is_blank(&self.value["auth"]) {
            return Err(ConfigError::EntryAuthOnStdio { at: self.declared.at("auth") });
        }
        let settable = |(name, _): &(String, String)| !name.is_empty() && !name.contains(['=', '\0']);
        let env = |value| pairs(value).filter(|pairs| pairs.iter().all(settable));
        Ok(Stdio {
            command,
            args: self.read("args", r#"["-y", "package"]"#, strings)?.unwrap_or_default(),
            env: self.read("env", r#"{"NAME": "value"}"#, env)?.unwrap_or_default(),
            cwd: self.text("cwd")?,
            env_file: self.text("envFile")?,
            sandbox: self.sandbox()?,
        })
    }

    /// A misspelled key is an error, because it would leave open what it was meant to close.
    fn sandbox(&self) -> Result<Option<SandboxRules>, ConfigError> {
        let value = &self.value["sandbox"];
        let known = |value: &Value| {
            let is_known = |key: &String| ["network", "read", "write"].contains(&key.as_str());
            (value.is_boolean() || value.as_object()?.keys().all(is_known)).then_some(())
        };
        self.read("sandbox", r#"{"network": false, "read": ["…"], "write": ["…"]}"#, known)?;
        if *value != true && !value.is_object() {
            return Ok(None);
        }
        let rules = Fields { value, parent: Some("sandbox"), ..*self };
        Ok(Some(SandboxRules {
            network: rules.read("network", "false", Value::as_bool)?.unwrap_or(true),
            read: rules.read("read", r#"["~/notes"]"#, strings)?.unwrap_or_default(),
            write: rules.read("write", r#"["~/notes"]"#, strings)?.unwrap_or_default(),
        }))
    }

    fn remote(&self, url_field: &str) -> Result<Remote, ConfigError> {
        let headers = self.read("headers", r#"{"X-Version": "2"}"#, pairs)?.unwrap_or_default();
        let oauth_word = |value: &Value| value.as_str()?.eq_ignore_ascii_case("oauth").then_some(());
        let wants_oauth = self.read("auth", r#""oauth""#, oauth_word)?.is_some();
        if wants_oauth && headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("authorization")) {
            return Err(ConfigError::EntryAuthWithHeader { at: self.declared.at("auth") });
        }
        self.read("oauth", r#"{"client_id": "…"}"#, Value::as_object)?;
        let oauth = Fields { value: &self.value["oauth"], parent: Some("oauth"), ..*self };
        let words = |value: &Value| match value.as_str() {
            Some(text) => Some(text.split_whitespace().map(str::to_owned).collect()),
            None => strings(value),
        };
        let port = |value: &Value| {
            value.as_u64().map(|port| port.to_string()).or_else(|| Some(value.as_str()?.into()))
        };
        Ok(Remote {
            url: self.text(url_field)?.unwrap_or_default(),
            headers,
            wants_oauth,
            client_id: oauth.text("client_id")?.or(oauth.text("clientId")?),
            client_secret: oauth.text("client_secret")?.or(oauth.text("clientSecret")?),
            scopes: oauth.read("scopes", r#"["read"]"#, words)?.unwrap_or_default(),
            callback_port: oauth.read("callbackPort", "8765", port)?.or(oauth.read(
                "callback_port",
                "8765",
                port,
            )?),
            client_metadata_url: oauth.text("client_metadata_url")?,
            omits_resource: oauth.read("send_resource", "false", Value::as_bool)? == Some(false),
        })
    }

    fn transport(&self, kind: &Kind) -> Result<Transport, ConfigError> {
        let field = if is_blank(&self.value["type"]) { "transport" } else { "type" };
        let Some(named) = self.read(field, r#""http""#, Value::as_str)? else {
            let Kind::Remote(Remote { url, .. }) = kind else { return Ok(Transport::Stdio) };
            let mut segments = url.split(['?', '#']).next().unwrap_or_default().split('/').skip(3);
            let sse = url_field(self.value) != Some("httpUrl") && segments.any(|segment| segment == "sse");
            return Ok(if sse { Transport::Sse } else { Transport::Http });
        };
        let (at, value) = (self.declared.at(field), visible(named));
        let transport = match named.trim().to_lowercase().as_str() {
            "stdio" => Transport::Stdio,
            "sse" => Transport::Sse,
            "http" | "streamable_http" | "streamable-http" | "streamablehttp" => Transport::Http,
            _ => return Err(ConfigError::EntryUnknownType { at, value }),
        };
        match (transport == Transport::Stdio, kind) {
            (true, Kind::Remote(_)) => {
                Err(ConfigError::EntryTypeMismatch { at, value, field: "command".into() })
            }
            (false, Kind::Stdio(_)) => Err(ConfigError::EntryTypeMismatch { at, value, field: "url".into() }),
            _ => Ok(transport),
        }
    }

    fn filter(&self) -> Result<ToolFilter, ConfigError> {
        let field = match (&self.value["allowedTools"], &self.value["disabledTools"]) {
            (Value::Null, Value::Null) => return Ok(ToolFilter::default()),
            (_, Value::Null) => "allowedTools",
            (Value::Null, _) => "disabledTools",
            _ => return Err(ConfigError::EntryBothFilters { at: self.declared.at("disabledTools") }),
        };
        match self.read(field, r#"["read_*"]"#, strings)? {
            Some(patterns) => Ok(ToolFilter::new(
                &self.declared.name,
                &self.declared.id,
                field == "allowedTools",
                &patterns,
            )),
            None => Err(ConfigError::EntryEmptyFilter { at: self.declared.at(field), field: field.into() }),
        }
    }

    fn text(&self, field: &str) -> Result<Option<String>, ConfigError> {
        Ok(self.read(field, r#""…""#, Value::as_str)?.map(|text| text.trim().to_owned()))
    }

    fn read<T>(
        &self,
        field: &str,
        example: &str,
        convert: impl FnOnce(&'a Value) -> Option<T>,
    ) -> Result<Option<T>, ConfigError> {
        let value = &self.value[field];
        if is_blank(value) {
            return Ok(None);
        }
        convert(value).map(Some).ok_or_else(|| ConfigError::EntryWrongValue {
            at: self.declared.at(self.parent.unwrap_or(field)),
            field: field.into(),
            example: example.into(),
        })
    }
}

fn strings(value: &Value) -> Option<Vec<String>> {
    value.as_array()?.iter().map(|item| item.as_str().map(str::to_owned)).collect()
}

fn pairs(value: &Value) -> Option<Vec<(String, String)>> {
    let present = value.as_object()?.iter().filter(|(_, value)| !value.is_null());
    present.map(|(name, value)| Some((name.clone(), value.as_str()?.to_owned()))).collect()
}
