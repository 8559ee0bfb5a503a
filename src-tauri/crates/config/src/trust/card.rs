//! What the trust dialog shows for one server.

use std::time::Duration;

use berth_protocol::{ConfigError, DiffKind, DiffLine, FactKind, Problem, TrustCard, TrustFact, VariableUse};
use similar::{ChangeTag, TextDiff};

use super::cautions;
use super::pins::History;
use super::review::{ENV_FILE_VALUES, Review};
use crate::context::Context;
use crate::entry::{Kind, Remote, Stdio};
use crate::invocation::Invocation;
use crate::launch::web_address;
use crate::text::{is_hidden, path_text, visible};

impl Review<'_> {
    pub(crate) fn card(&self, context: &Context, replaces_own: bool) -> TrustCard {
        let (declared, project) = (self.declared, self.project);
        let (facts, host, mut cautions) = match &self.entry.kind {
            Kind::Stdio(stdio) => {
                (self.stdio_facts(stdio, context), None, cautions::of_command(self, stdio, context))
            }
            Kind::Remote(remote) => {
                // With one of the user's variables in it, the host is not known yet.
                let url = web_address(&remote.url).filter(|url| !url.authority().contains('$'));
                let host = url.as_ref().and_then(|url| url.host_str()).map(str::to_owned);
                (remote_facts(remote, url.as_ref()), host, cautions::of_address(&remote.url, url.as_ref()))
            }
        };
        if facts.iter().any(|(_, text)| text.contains(is_hidden)) {
            cautions.push(ConfigError::CautionHiddenCharacters);
        }
        cautions.extend(replaces_own.then_some(ConfigError::CautionReplacesOwn));

        // A history that cannot be read is reported with the server. Here it only costs the diff.
        let saved = || History::of(context.inputs.home, project.root(), &declared.name).read().ok()?.pop();
        let earlier = context.inputs.grants.allowed_once(project, declared).or_else(saved);
        let earlier = earlier.filter(|earlier| !self.is_covered_by(earlier));
        if let Some(earlier) = earlier.as_ref().filter(|earlier| earlier.fingerprint == declared.fingerprint)
        {
            cautions.extend(self.changes_since(earlier));
        }
        let elsewhere =
            context.policy.as_ref().is_some_and(|policy| policy.approved_another_version(project, declared));
        TrustCard {
            id: declared.id.clone(),
            name: visible(&declared.name),
            source: visible(&path_text(&declared.file)),
            transport: self.entry.transport,
            seal: self.seal(),
            facts: facts.into_iter().map(|(kind, text)| TrustFact { kind, text: visible(&text) }).collect(),
            host,
            variables: self
                .variables
                .iter()
                .map(|(name, &source)| VariableUse { name: visible(name), source })
                .collect(),
            changed: earlier.is_some() || elsewhere,
            diff: earlier.map(|earlier| diff(&earlier.text, &self.approval().text)).unwrap_or_default(),
            cautions: cautions.into_iter().map(Problem::from).collect(),
        }
    }

    fn stdio_facts(&self, stdio: &Stdio, context: &Context) -> Vec<(FactKind, String)> {
        let mut facts = vec![
            (FactKind::Runs, Invocation::new(&stdio.command, &stdio.args).line()),
            (FactKind::Folder, path_text(&context.working_folder(self.declared, stdio))),
        ];
        facts.extend(stdio.env.iter().map(|(name, value)| (FactKind::Env, format!("{name}={value}"))));
        facts.extend(stdio.env_file.clone().map(|file| (FactKind::EnvFile, file)));
        let from_file = self.shown[ENV_FILE_VALUES].as_object().into_iter().flatten();
        facts.extend(
            from_file.map(|(name, value)| {
                (FactKind::Env, format!("{name}={}", value.as_str().unwrap_or_default()))
            }),
        );
        facts
    }
}

fn remote_facts(remote: &Remote, url: Option<&url::Url>) -> Vec<(FactKind, String)> {
    // Letters that only look like the host, or a number that stands for it, are replaced by the real one.
    let disguised = url.filter(|url| !remote.url.contains(url.host_str().unwrap_or_default()));
    let mut facts =
        vec![(FactKind::Contacts, disguised.map_or_else(|| remote.url.clone(), ToString::to_string))];
    facts.extend(remote.headers.iter().map(|(name, value)| (FactKind::Header, format!("{name}: {value}"))));
    let scopes = (!remote.scopes.is_empty()).then(|| remote.scopes.join(" "));
    let settings = [
        ("client_id", &remote.client_id),
        ("client_secret", &remote.client_secret),
        ("scopes", &scopes),
        ("callbackPort", &remote.callback_port),
        ("client_metadata_url", &remote.client_metadata_url),
    ];
    let settings: String =
        settings.iter().filter_map(|(name, value)| Some(format!(", {name}: {}", value.as_ref()?))).collect();
    if remote.wants_oauth || !settings.is_empty() {
        facts.push((FactKind::SignIn, format!("OAuth{settings}")));
    }
    facts
}

fn diff(old: &str, new: &str) -> Vec<DiffLine> {
    // Past the time limit the diff is coarser, but still whole.
    let diff = TextDiff::configure().timeout(Duration::from_millis(200)).diff_lines(old, new);
    let line = |change: similar::Change<&str>| DiffLine {
        kind: match change.tag() {
            ChangeTag::Equal => DiffKind::Same,
            ChangeTag::Delete => DiffKind::Removed,
            ChangeTag::Insert => DiffKind::Added,
        },
        text: change.value().trim_end_matches('\n').to_owned(),
    };
    diff.iter_all_changes().map(line).collect()
}
