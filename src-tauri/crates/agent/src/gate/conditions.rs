//! A rule's condition against a call. Doubt always counts against the call.

use std::path::{Component, Path, PathBuf};

use berth_protocol::{AgentError, Condition, Rule};
use berth_toolbox::resolve_path;
use url::Url;

use super::{Operands, command};

/// For an allow rule: the call has something of this kind, and all of it lies within the condition.
pub(super) fn covers(condition: &Condition, call: &Operands) -> bool {
    match condition {
        // The folder is not resolved again, so replacing it with a link does not widen the rule.
        Condition::PathsUnder { folder } => {
            Path::new(folder).is_absolute()
                && !call.unclear_path
                && call.commands.is_empty()
                && call.paths.iter().any(|path| path.certain)
                && call.readings().all(|path| {
                    path.starts_with(folder) && !path.components().any(|part| part == Component::ParentDir)
                })
        }
        Condition::UrlsOn { host } => Site::parse(host).is_some_and(|site| {
            !call.unclear_url
                && call.commands.is_empty()
                && !call.urls.is_empty()
                && call.urls.iter().all(|url| host_of(url) == site.host && site.has_port_of(url))
        }),
        Condition::CommandPrefix { prefix } => command::plain_words(prefix).is_some_and(|prefix| {
            let begins =
                |text: &String| command::plain_words(text).is_some_and(|words| words.starts_with(&prefix));
            !call.commands.is_empty() && call.commands.iter().all(begins)
        }),
    }
}

/// For a deny or ask rule: anything in the call lies within the condition.
pub(super) fn touches(condition: &Condition, call: &Operands) -> bool {
    match condition {
        Condition::PathsUnder { folder } => spellings(folder)
            .iter()
            .any(|folder| call.readings().any(|path| folded(path).starts_with(folder))),
        Condition::UrlsOn { host } => Site::parse(host).is_some_and(|site| {
            let on_site = |url: &Url| format!(".{}", host_of(url)).ends_with(&format!(".{}", site.host));
            call.urls.iter().any(|url| on_site(url) && site.has_port_of(url))
        }),
        Condition::CommandPrefix { prefix } => {
            call.commands.iter().any(|text| command::mentions(text, prefix))
        }
    }
}

/// The condition's folder, if the call names one above it. A search, move or delete there reaches into it.
pub(super) fn enclosed<'a>(condition: &'a Condition, call: &Operands) -> Option<&'a str> {
    let Condition::PathsUnder { folder } = condition else { return None };
    let above = |inner: &PathBuf| call.readings().any(|path| inner.starts_with(folded(path)));
    spellings(folder).iter().any(above).then_some(folder)
}

fn spellings(folder: &str) -> [PathBuf; 2] {
    [folded(Path::new(folder)), folded(&resolve_path(Path::new(folder), "."))]
}

/// One spelling for the names that macOS or Windows take to be the same.
pub(super) fn folded(path: &Path) -> PathBuf {
    let fold = |part: Component| match part {
        Component::Normal(name) => {
            let name = name.to_string_lossy().to_lowercase();
            name.split("::$").next().unwrap_or_default().trim_end_matches(['.', ' ']).into()
        }
        other => other.as_os_str().to_ascii_lowercase(),
    };
    path.components().map(fold).collect()
}

/// A host, and a port if the rule names one.
struct Site {
    host: String,
    port: Option<u16>,
}

impl Site {
    /// People also paste a whole address.
    fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let authority = text.split_once("://").map_or(text, |(_, rest)| rest).split('/').next()?;
        let url =
            Url::parse(&format!("http://{authority}")).ok().filter(|_| !authority.contains(['*', '@']))?;
        Some(Self { host: host_of(&url), port: url.port().or(authority.ends_with(":80").then_some(80)) })
    }

    fn has_port_of(&self, url: &Url) -> bool {
        self.port.is_none() || self.port == url.port_or_known_default()
    }
}

fn host_of(url: &Url) -> String {
    url.host_str().unwrap_or_default().trim_end_matches('.').to_ascii_lowercase()
}

/// The conditions under which a rule would allow this call, narrowest first.
pub(crate) fn suggestions(call: &Operands, project: Option<&Path>) -> Vec<Condition> {
    let mut found = Vec::new();
    if let Some(words) = call.commands.first().and_then(|text| command::plain_words(text)) {
        let prefixes = [words.len(), 2, 1].into_iter().filter_map(|count| words.get(..count));
        let prefixes = prefixes.filter_map(|words| shlex::try_join(words.iter().map(String::as_str)).ok());
        found.extend(prefixes.map(|prefix| Condition::CommandPrefix { prefix }));
    }
    if let Some(url) = call.urls.first() {
        let hosts =
            url.port().map(|port| format!("{}:{port}", host_of(url))).into_iter().chain([host_of(url)]);
        found.extend(hosts.map(|host| Condition::UrlsOn { host }));
    }
    if let Some(first) = call.readings().next() {
        let start = if first.is_dir() { Some(first.as_path()) } else { first.parent() };
        let shared = |folder: &&Path| call.readings().all(|path| path.starts_with(folder));
        let narrowest = start.and_then(|start| start.ancestors().find(shared));
        let folders = narrowest.into_iter().chain(project).filter(|folder| folder.parent().is_some());
        found.extend(folders.map(|folder| Condition::PathsUnder { folder: folder.display().to_string() }));
    }
    found.dedup();
    found.retain(|condition| covers(condition, call));
    found
}

/// Puts a rule's condition in the form that is stored, or says why it could never match.
pub fn checked_rule(mut rule: Rule) -> Result<Rule, AgentError> {
    match &mut rule.condition {
        Some(Condition::PathsUnder { folder }) => {
            let text = folder.trim();
            let resolved = resolve_path(Path::new(rule.project.as_deref().unwrap_or_default()), text);
            let rooted = rule.project.is_some() || text.starts_with('~') || Path::new(text).is_absolute();
            if text.is_empty() || !rooted || !resolved.is_absolute() {
                return Err(AgentError::RuleBadFolder { text: folder.clone() });
            }
            *folder = resolved.display().to_string();
        }
        Some(Condition::UrlsOn { host }) => {
            let site = Site::parse(host).ok_or_else(|| AgentError::RuleBadHost { text: host.clone() })?;
            *host = site.port.map_or_else(|| site.host.clone(), |port| format!("{}:{port}", site.host));
        }
        Some(Condition::CommandPrefix { prefix }) if command::plain_words(prefix).is_none() => {
            return Err(AgentError::RuleBadPrefix { text: prefix.clone() });
        }
        _ => {}
    }
    Ok(rule)
}
