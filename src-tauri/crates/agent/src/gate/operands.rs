//! Finds the paths, addresses and commands in a call's arguments.
//!
//! No schema says which string is a path, or how a server will read it. So a string is judged by its key
//! and its look, and every way of reading it is kept: a permission must hold for all, a restriction for one.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use berth_toolbox::resolve_path;
use serde_json::Value;
use url::Url;

use super::command;

const TEXT_KEYS: &str = "body code comment content contents description glob html message note pattern patterns \
    prompt query regex str string subject text title";
const PATH_KEYS: &str = "cwd dir directories directory dirname dirs file filename filenames filepath files folder \
    folders path pathname paths workdir";
const PLACE_KEYS: &str =
    "dest destination dst from input location out output root source sources src target to";
const URL_KEYS: &str = "domain endpoint host hostname href link links uri uris url urls";
const COMMAND_KEYS: &str = "cmd command commandline commands script";
const MAX_PATH_BYTES: usize = 4096;

/// The folders from which a tool may read a relative path.
pub(crate) struct Bases {
    /// Never empty.
    pub folders: Vec<PathBuf>,
    /// A server's working folder that holds nothing. It matters only to a path that climbs out of it.
    pub neutral: Option<PathBuf>,
}

#[derive(Debug, Default)]
pub(crate) struct Operands {
    pub paths: Vec<NamedPath>,
    pub urls: Vec<Url>,
    pub commands: Vec<String>,
    /// Something stands where a path does, and we cannot tell where it leads.
    pub unclear_path: bool,
    /// Something stands where an address does, and parsers may disagree on its host.
    pub unclear_url: bool,
}

#[derive(Debug)]
pub(crate) struct NamedPath {
    pub written: PathBuf,
    /// Absolute, with links resolved.
    pub readings: BTreeSet<PathBuf>,
    /// False for a string that may be no path at all, such as the value of `to`.
    pub certain: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Text,
    Path,
    /// A path for some tools, and something else for others.
    Place,
    Url,
    Command,
    Unknown,
}

impl Operands {
    pub fn of(arguments: &Value, bases: &Bases) -> Self {
        let mut operands = Self::default();
        operands.add_value(arguments, Role::Unknown, bases);
        operands
    }

    pub fn readings(&self) -> impl Iterator<Item = &PathBuf> {
        self.paths.iter().flat_map(|path| &path.readings)
    }

    pub fn add_path(&mut self, text: &str, certain: bool, bases: &Bases) {
        // Servers trim, unquote and turn backslashes round. Some drop `..` before they follow links.
        let cleaned = text.trim().trim_matches(['"', '\'']).replace('\\', "/");
        self.unclear_path |= cleaned.starts_with(['$', '%'])
            || cleaned.contains("${")
            || cleaned.contains(char::is_control)
            || (cleaned.starts_with('~') && cleaned != "~" && !cleaned.starts_with("~/"));
        let spellings =
            BTreeSet::from([text.to_owned(), without_dots(text), without_dots(&cleaned), cleaned.clone()]);
        let folders = bases.folders.iter().chain(bases.neutral.iter().filter(|_| text.contains("..")));
        let readings: BTreeSet<PathBuf> =
            folders.flat_map(|base| spellings.iter().map(|spelling| resolve_path(base, spelling))).collect();
        let certain = certain || Path::new(text).has_root() || exists(text, bases);
        self.paths.push(NamedPath { written: without_dots(&cleaned).into(), readings, certain });
    }

    fn add_value(&mut self, value: &Value, role: Role, bases: &Bases) {
        match value {
            Value::String(text) => self.add_text(text, role, bases),
            Value::Array(items) => items.iter().for_each(|item| self.add_value(item, role, bases)),
            Value::Object(fields) => {
                for (key, value) in fields {
                    if role == Role::Path && value.is_string() && key.contains('.') || looks_like_path(key) {
                        self.add_path(key, false, bases);
                    }
                    match (role_of(key), value, fields.get("args")) {
                        (Role::Command, Value::String(program), Some(Value::Array(rest))) => {
                            self.add_text(&format!("{program} {}", joined(rest)), Role::Command, bases);
                        }
                        (Role::Command, Value::Array(words), _) if !key.ends_with('s') => {
                            self.add_text(&joined(words), Role::Command, bases);
                        }
                        (role, ..) => self.add_value(value, role, bases),
                    }
                }
            }
            _ => {}
        }
    }

    fn add_text(&mut self, text: &str, role: Role, bases: &Bases) {
        if role == Role::Text || (text.is_empty() && role != Role::Path) {
            return;
        }
        if role == Role::Command {
            self.commands.push(text.to_owned());
            let words: BTreeSet<&str> =
                command::loose_words(text).flat_map(|word| [word, after_equals(word)]).collect();
            return words
                .iter()
                .for_each(|word| self.add_text(&command::unquoted(word), Role::Unknown, bases));
        }
        match Url::parse(text) {
            Ok(url) if url.scheme() == "file" => self.add_file_url(text, &url, bases),
            Ok(url) if url.has_host() => {
                self.unclear_path |= matches!(role, Role::Path | Role::Place);
                self.unclear_url |= !is_plain_web_address(text, &url);
                self.urls.push(url);
                // To a tool that opens files, `https://host/../../x` is a relative path.
                if role == Role::Path || text.contains("..") {
                    self.add_path(text, false, bases);
                }
            }
            _ => {
                if role == Role::Url {
                    self.unclear_url = true;
                    self.urls.extend(Url::parse(&format!("https://{text}")).ok());
                }
                if matches!(role, Role::Path | Role::Place) || looks_like_path(text) || exists(text, bases) {
                    self.add_path(text, role == Role::Path, bases);
                }
            }
        }
    }

    fn add_file_url(&mut self, text: &str, url: &Url, bases: &Bases) {
        self.unclear_url = true;
        let path = url.to_file_path().ok();
        if let Some(path) = &path {
            self.add_path(&path.to_string_lossy(), true, bases);
        }
        // Many servers only cut the scheme off.
        let bare = text.split_once(':').map_or(text, |(_, rest)| rest.strip_prefix("//").unwrap_or(rest));
        if path.is_none() || !bare.starts_with('/') || bare.contains("..") {
            self.unclear_path |= path.is_none();
            self.add_path(bare, true, bases);
        }
    }
}

/// The last word decides, so `content_path` is a path and `file_content` is not.
fn role_of(key: &str) -> Role {
    let mut spaced = String::new();
    let mut after_lowercase = false;
    for letter in key.chars() {
        if letter.is_uppercase() && after_lowercase {
            spaced.push(' ');
        }
        after_lowercase = letter.is_lowercase();
        spaced.push(if letter.is_alphabetic() { letter.to_ascii_lowercase() } else { ' ' });
    }
    let words: Vec<&str> = spaced.split_whitespace().collect();
    let among = |list: &str, word: &str| list.split(' ').any(|known| known == word);
    let last = words.last().copied().unwrap_or_default();
    let lists = [
        (TEXT_KEYS, Role::Text),
        (PATH_KEYS, Role::Path),
        (PLACE_KEYS, Role::Place),
        (URL_KEYS, Role::Url),
        (COMMAND_KEYS, Role::Command),
    ];
    match lists.into_iter().find(|(list, _)| among(list, last)) {
        Some((_, role)) => role,
        None if words.iter().any(|word| among(PATH_KEYS, word)) => Role::Place,
        None if words.iter().any(|word| among(COMMAND_KEYS, word)) => Role::Command,
        None => Role::Unknown,
    }
}

fn looks_like_path(text: &str) -> bool {
    let text = text.trim().trim_matches(['"', '\'']);
    let climbs = text.split(['/', '\\']).any(|part| part == "..");
    let rooted = text.starts_with(['/', '\\', '~', '.']) || Path::new(text).has_root();
    let nested = text.contains(['/', '\\']) && !text.contains(char::is_whitespace);
    !text.contains('\n') && (climbs || (text.len() <= MAX_PATH_BYTES && (rooted || nested)))
}

/// Only for a relative name: on Windows, looking at `\\host\share` sends that host the user's credentials.
fn exists(text: &str, bases: &Bases) -> bool {
    text.len() <= MAX_PATH_BYTES
        && !Path::new(text).has_root()
        && bases.folders.iter().any(|base| base.join(text).symlink_metadata().is_ok())
}

fn is_plain_web_address(text: &str, url: &Url) -> bool {
    let authority = text.split_once("://").and_then(|(_, rest)| rest.split(['/', '?', '#']).next());
    matches!(url.scheme(), "http" | "https" | "ws" | "wss")
        && !text.contains(|letter: char| letter.is_whitespace() || letter.is_control())
        && authority.is_some_and(|authority| !authority.is_empty() && !authority.contains(['@', '\\', '%']))
}

/// Drops each `..` with the name before it, without looking at the disk.
fn without_dots(text: &str) -> String {
    let mut kept: Vec<Component> = Vec::new();
    for part in Path::new(text).components() {
        match (part, kept.as_slice()) {
            (Component::ParentDir, [Component::Normal(home)]) if *home == "~" => kept.push(part),
            (Component::ParentDir, [.., Component::Normal(_)]) => drop(kept.pop()),
            _ => kept.push(part),
        }
    }
    kept.iter().collect::<PathBuf>().to_string_lossy().into_owned()
}

fn after_equals(word: &str) -> &str {
    word.split_once('=').map_or(word, |(_, value)| value).trim_start_matches('@')
}

fn joined(words: &[Value]) -> String {
    let words = words.iter().map(|word| word.as_str().map_or_else(|| word.to_string(), str::to_owned));
    words.collect::<Vec<_>>().join(" ")
}
