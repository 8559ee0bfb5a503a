//! One MCP config file, in any client's dialect, taken apart into entries.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use berth_protocol::{ConfigError, FileProblem, Scope};
use jsonc_parser::common::Ranged;
use jsonc_parser::errors::ParseErrorKind;
use jsonc_parser::{CollectOptions, ParseOptions, ast};
use serde_json::Value;

use crate::entry::has_entry_field;
use crate::fingerprint::fingerprint;
use crate::name::server_id;
use crate::text::{CONFIG_LIMIT_KIB, Lines, file_error, file_notice, path_text, read_text, visible};

const DEEPEST: u32 = 64;
const MOST_SERVERS: u32 = 1000;
const MOST_PROBLEMS: usize = 100;
/// In rising priority.
pub(crate) const WRAPPERS: [&str; 2] = ["servers", "mcpServers"];
const QUIET_KEYS: [&str; 3] = ["$schema", "$comment", "inputs"];

/// JSON with comments and trailing commas. Other slips are errors, since they may not mean what they seem to.
pub(crate) const SYNTAX: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// A server as a file declares it. Nobody has vouched for it yet.
pub(crate) struct Declared {
    pub name: String,
    pub id: String,
    pub scope: Scope,
    pub file: PathBuf,
    pub line: u32,
    pub fingerprint: String,
    /// As written, except that numbers and booleans in `args` and `env` have become strings.
    pub written: Value,
    pub field_lines: BTreeMap<String, u32>,
}

impl Declared {
    /// The path and line of a field, or of the entry if it has no such field.
    pub fn at(&self, field: &str) -> String {
        format!("{}:{}", self.file.display(), self.field_lines.get(field).unwrap_or(&self.line))
    }

    /// Policies may use either the name or the id.
    pub fn is_called(&self, name: &str) -> bool {
        name.trim() == self.name.trim() || name.trim() == self.id
    }
}

#[derive(Default)]
pub(crate) struct Source {
    pub entries: Vec<Declared>,
    pub problems: Vec<FileProblem>,
}

/// `None` if there is no such file. An error costs the whole file.
pub(crate) fn read(path: &Path, scope: Scope) -> Result<Option<Source>, ConfigError> {
    let Some(text) = read_text(path, CONFIG_LIMIT_KIB)? else { return Ok(None) };
    parse(path, scope, &with_line_feeds(&text)).map(Some)
}

/// The parser would let a comment run on past a lone carriage return.
pub(crate) fn with_line_feeds(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// `None` if the text holds no value.
pub(crate) fn parse_json<'a>(path: &Path, text: &'a str) -> Result<Option<ast::Value<'a>>, ConfigError> {
    let parsed = jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &SYNTAX).map_err(|error| {
        let (file, line) = (path_text(path), error.line_display() as u32);
        match error.kind() {
            ParseErrorKind::NestingDepthExceeded => ConfigError::McpTooDeep { file, line, limit: DEEPEST },
            kind => ConfigError::McpSyntax {
                file,
                line,
                column: error.column_display() as u32,
                detail: kind.to_string(),
            },
        }
    })?;
    Ok(parsed.value)
}

pub(crate) fn parse(path: &Path, scope: Scope, text: &str) -> Result<Source, ConfigError> {
    let mut reader = Reader { path, scope, lines: Lines::new(text), source: Source::default() };
    if let Some(top) = parse_json(path, text)? {
        reader.check_structure(&top, 1)?;
        reader.read_top(&top)?;
    }
    Ok(reader.source)
}

struct Reader<'a> {
    path: &'a Path,
    scope: Scope,
    lines: Lines,
    source: Source,
}

impl Reader<'_> {
    fn check_structure(&mut self, value: &ast::Value, depth: u32) -> Result<(), ConfigError> {
        match value {
            ast::Value::Object(_) | ast::Value::Array(_) if depth > DEEPEST => Err(ConfigError::McpTooDeep {
                file: path_text(self.path),
                line: self.lines.at(value.start()),
                limit: DEEPEST,
            }),
            ast::Value::Array(array) => {
                array.elements.iter().try_for_each(|item| self.check_structure(item, depth + 1))
            }
            ast::Value::Object(object) => {
                let mut seen = HashSet::new();
                object.properties.iter().try_for_each(|property| {
                    if !seen.insert(property.name.as_str()) {
                        self.report(property, file_notice, |at, key| ConfigError::McpDuplicateKey {
                            at,
                            key,
                        });
                    }
                    self.check_structure(&property.value, depth + 1)
                })
            }
            _ => Ok(()),
        }
    }

    fn read_top(&mut self, top: &ast::Value) -> Result<(), ConfigError> {
        let properties = self.properties(top)?;
        let is_wrapper = |property: &ast::ObjectProp| {
            WRAPPERS.contains(&property.name.as_str()) && !looks_like_entry(&property.value)
        };
        let wrappers: Vec<_> = WRAPPERS
            .iter()
            .filter_map(|name| {
                properties.iter().rfind(|property| property.name.as_str() == *name && is_wrapper(property))
            })
            .collect();
        for wrapper in &wrappers {
            self.properties(&wrapper.value)?.iter().try_for_each(|entry| self.declare(entry))?;
        }
        for property in properties.iter().filter(|property| !is_wrapper(property)) {
            if wrappers.is_empty() && looks_like_entry(&property.value) {
                self.declare(property)?;
            } else if !QUIET_KEYS.contains(&property.name.as_str()) {
                self.report(property, file_notice, |at, key| ConfigError::McpUnknownKey { at, key });
            }
        }
        Ok(())
    }

    fn properties<'v, 't>(
        &self,
        value: &'v ast::Value<'t>,
    ) -> Result<&'v [ast::ObjectProp<'t>], ConfigError> {
        match value {
            ast::Value::Object(object) => Ok(&object.properties),
            ast::Value::NullKeyword(_) => Ok(&[]),
            ast::Value::Array(array) if array.elements.is_empty() => Ok(&[]),
            other => Err(ConfigError::McpNotAnObject {
                file: path_text(self.path),
                line: self.lines.at(other.start()),
            }),
        }
    }

    fn declare(&mut self, property: &ast::ObjectProp) -> Result<(), ConfigError> {
        if self.source.entries.len() >= MOST_SERVERS as usize {
            return Err(ConfigError::McpTooManyServers { file: path_text(self.path), limit: MOST_SERVERS });
        }
        let name = property.name.as_str();
        let Some(id) = server_id(name) else {
            self.report(property, file_error, |at, name| ConfigError::EntryBadName { at, name });
            return Ok(());
        };
        let mut written = Value::from(property.value.clone());
        if written.is_null() {
            return Ok(());
        }
        let fingerprint = fingerprint(&written);
        let mut field_lines = BTreeMap::new();
        for field in property.value.as_object().into_iter().flat_map(|object| &object.properties) {
            let key = field.name.as_str();
            field_lines.insert(key.to_owned(), self.lines.at(field.start()));
            if matches!(key, "args" | "env") {
                written[key] = with_scalars_as_text(&field.value);
            }
        }
        let (file, line) = (self.path.to_owned(), self.lines.at(property.start()));
        self.source.entries.push(Declared {
            name: name.into(),
            id,
            scope: self.scope,
            file,
            line,
            fingerprint,
            written,
            field_lines,
        });
        Ok(())
    }

    fn report(
        &mut self,
        property: &ast::ObjectProp,
        severity: fn(&Path, ConfigError) -> FileProblem,
        error: fn(String, String) -> ConfigError,
    ) {
        if self.source.problems.len() < MOST_PROBLEMS {
            let line = self.lines.at(property.start());
            let error = error(format!("{}:{line}", self.path.display()), visible(property.name.as_str()));
            self.source.problems.push(FileProblem { line: Some(line), ..severity(self.path, error) });
        }
    }
}

fn looks_like_entry(value: &ast::Value) -> bool {
    value.as_object().is_some_and(|object| has_entry_field(|field| object.get_string(field).is_some()))
}

/// A number keeps its spelling, so that the version `1.10` does not become `1.1`.
pub(crate) fn with_scalars_as_text(list_or_map: &ast::Value) -> Value {
    let text = |value: &ast::Value| match value {
        ast::Value::NumberLit(number) => number.value.into(),
        ast::Value::BooleanLit(boolean) => boolean.value.to_string().into(),
        other => Value::from(other.clone()),
    };
    match list_or_map {
        ast::Value::Array(array) => array.elements.iter().map(text).collect(),
        ast::Value::Object(object) => {
            object.properties.iter().map(|field| (field.name.as_str(), text(&field.value))).collect()
        }
        other => other.clone().into(),
    }
}
