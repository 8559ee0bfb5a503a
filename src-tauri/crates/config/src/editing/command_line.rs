//! A pasted command line: the server's own, or another client's `mcp add`.

use berth_protocol::{EditingError, ServerDraft};
use serde_json::{Map, Value, json};

use super::Result;
use super::dialects::tidy;
use super::paste::{draft, from_json};
use crate::text::visible;

pub(super) fn read(text: &str) -> Result<Vec<ServerDraft>> {
    let lines: Vec<_> =
        text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    let text = lines.join("\n").replace("\\\n", " ").replace(" `\n", " ").replace(" ^\n", " ");
    let text = text.strip_prefix("$ ").unwrap_or(&text);
    // An address alone is not shell text, and its `&` is part of it.
    let words = if is_address(text) && !text.contains(char::is_whitespace) {
        vec![text.to_owned()]
    } else {
        split(text)?
    };
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    match &words[..] {
        [] => Ok(Vec::new()),
        [_, "--add-mcp", json] => from_json(json),
        [_, "mcp", "add-json", rest @ ..] => {
            let (json, Options { words, .. }) =
                (rest.iter().find(|word| word.starts_with('{')), Options::read(rest)?);
            let name = words.first().map(|name| (*name).to_owned());
            let found = from_json(json.copied().unwrap_or_default())?;
            Ok(found.into_iter().map(|one| draft(name.clone(), one.entry)).collect())
        }
        [_, "mcp", "add", rest @ ..] => {
            let mut options = Options::read(rest)?;
            let name = (!options.words.is_empty()).then(|| options.words.remove(0).to_owned());
            Ok(options.into_entry().map(|entry| draft(name, entry)).into_iter().collect())
        }
        words => {
            let words = words.strip_prefix(&["env"]).unwrap_or(words);
            let env: Vec<_> = words.iter().map_while(|word| assignment(word)).collect();
            let options = Options {
                words: words[env.len()..].to_vec(),
                env: env.into_iter().collect(),
                ..Options::default()
            };
            Ok(options.into_entry().map(|entry| draft(None, entry)).into_iter().collect())
        }
    }
}

/// The command and arguments of a local server.
pub(super) fn words_of(entry: &Value) -> Option<(&str, Vec<String>)> {
    let args =
        entry["args"].as_array().into_iter().flatten().filter_map(|word| Some(word.as_str()?.to_owned()));
    Some((entry["command"].as_str()?, args.collect()))
}

/// The words that a shell would pass on, with `$NAME` and `~/` left as variables for Berth to fill.
fn split(line: &str) -> Result<Vec<String>> {
    let is_windows = line.contains(":\\") || line.contains(" .\\");
    let is_name = |next: &char| next.is_ascii_alphanumeric() || *next == '_';
    let (mut prepared, mut quote, mut characters) = (String::new(), None, line.chars().peekable());
    while let Some(character) = characters.next() {
        let starts_word = prepared.is_empty() || prepared.ends_with(' ');
        let next = characters.peek().copied();
        match (character, quote) {
            ('\'' | '"', None) => {
                quote = Some(character);
                prepared.push(character);
            }
            (_, Some(open)) if character == open => {
                quote = None;
                prepared.push(character);
            }
            (_, Some('\'')) => prepared.push(character),
            ('\\', _) if is_windows => prepared += "\\\\",
            ('\\', _) => prepared.extend([character].into_iter().chain(characters.next())),
            ('$', _) if next == Some('(') => return Err(EditingError::PasteNeedsShell.into()),
            ('$', _) if next.is_some_and(|next| is_name(&next) && !next.is_ascii_digit()) => {
                let name: String = std::iter::from_fn(|| characters.next_if(is_name)).collect();
                prepared += &format!("${{{name}}}");
            }
            ('~', None) if starts_word && next.is_none_or(|next| next == '/' || next == ' ') => {
                prepared += "${userHome}"
            }
            ('#', None) if starts_word => while characters.next_if(|next| *next != '\n').is_some() {},
            // Within a word, `&` is part of an address and `<…>` is a blank to fill in.
            ('&' | '>', None) if starts_word => return Err(EditingError::PasteNeedsShell.into()),
            ('\n' | '|' | ';' | '`', None) => return Err(EditingError::PasteNeedsShell.into()),
            _ => prepared.push(character),
        }
    }
    Ok(shlex::split(&prepared).ok_or(EditingError::PasteOpenQuote)?)
}

/// What follows `mcp add`, in Claude Code, Codex, Gemini CLI and Berth.
#[derive(Default)]
struct Options<'a> {
    /// The name, and the command or address.
    words: Vec<&'a str>,
    transport: Option<&'a str>,
    url: Option<&'a str>,
    env: Map<String, Value>,
    headers: Map<String, Value>,
    oauth: Map<String, Value>,
}

impl<'a> Options<'a> {
    fn read(words: &[&'a str]) -> Result<Self> {
        let (mut options, mut rest) = (Self::default(), words.iter().copied().peekable());
        while let Some(word) = rest.next() {
            let in_command = options.words.get(1).is_some_and(|target| !is_address(target));
            if word == "--" {
                options.words.extend(rest.by_ref());
            } else if !word.starts_with('-') || in_command && word != "--scope" {
                options.words.push(word);
            } else {
                let (option, value) =
                    word.split_once('=').map_or_else(|| (word, rest.next()), |(a, b)| (a, Some(b)));
                let bad = || EditingError::PasteBadOption { option: visible(option) };
                value.and_then(|value| options.set(option, value)).ok_or_else(bad)?;
                if matches!(option, "-e" | "--env") {
                    options.env.extend(std::iter::from_fn(|| {
                        assignment(rest.next_if(|word| assignment(word).is_some())?)
                    }));
                }
            }
        }
        Ok(options)
    }

    fn set(&mut self, option: &str, value: &'a str) -> Option<()> {
        match option {
            "-s" | "--scope" => {}
            "-t" | "--transport" => self.transport = Some(value),
            "--url" => self.url = Some(value),
            "-e" | "--env" => self.env.extend([assignment(value)?]),
            "-H" | "--header" => {
                let (name, value) = value.split_once(':')?;
                self.headers.insert(name.trim().into(), value.trim().into());
            }
            "--bearer-token-env-var" => {
                self.headers.extend([("Authorization".into(), format!("Bearer ${{{value}}}").into())])
            }
            "--client-id" => self.oauth.extend([("client_id".into(), value.into())]),
            "--callback-port" => self.oauth.extend([("callbackPort".into(), value.into())]),
            _ => return None,
        }
        Some(())
    }

    fn into_entry(self) -> Option<Value> {
        let first = self.url.or(self.words.first().copied())?;
        let remote =
            self.url.is_some() || is_address(first) || self.transport.is_some_and(|kind| kind != "stdio");
        let target = if remote {
            [("type", json!(self.transport)), ("url", first.into())]
        } else {
            [("command", first.into()), ("args", json!(self.words[1..]))]
        };
        let others = [("env", self.env), ("headers", self.headers), ("oauth", self.oauth)];
        let fields = target.into_iter().chain(others.map(|(key, value)| (key, Value::from(value))));
        Some(tidy(fields.map(|(key, value)| (key.to_owned(), value)).collect()))
    }
}

fn is_address(word: &str) -> bool {
    word.starts_with("https://") || word.starts_with("http://")
}

fn assignment(word: &str) -> Option<(String, Value)> {
    let (name, value) = word.split_once('=')?;
    let is_name = !name.is_empty() && name.chars().all(|next| next.is_ascii_alphanumeric() || next == '_');
    is_name.then(|| (name.to_owned(), value.into()))
}
