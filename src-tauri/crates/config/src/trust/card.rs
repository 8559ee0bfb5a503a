//! What the trust dialog shows for one server.

use std::collections::BTreeMap;

use berth_platform::Sandbox;
use berth_protocol::{
    ConfigError, FactKind, PinChange, PinChangeKind, PinError, PinsView, Problem, TrustCard, TrustFact,
    VariableUse,
};

use super::cautions;
use super::pins::Approval;
use super::review::{ENV_FILE_VALUES, Review};
use crate::context::Context;
use crate::diff::diff;
use crate::entry::{Kind, Remote, Stdio};
use crate::invocation::Invocation;
use crate::launch::web_address;
use crate::pins::Records;
use crate::pins::scripts::differing;
use crate::redact::secrets_of_variables;
use crate::sandbox;
use crate::text::{is_hidden, path_text, visible};

/// An entry is shown whole, and a script by its changed parts.
const ENTRY_CONTEXT: usize = 1 << 20;
const SCRIPT_CONTEXT: usize = 3;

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

        let earlier = self.earlier(context);
        if let Some(earlier) = earlier.as_ref().filter(|earlier| earlier.fingerprint == declared.fingerprint)
        {
            let variables = self.changed_values(earlier).join(", ");
            cautions
                .extend((!variables.is_empty()).then_some(ConfigError::CautionValuesChanged { variables }));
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
            script_changes: earlier
                .as_ref()
                .map(|earlier| self.script_changes(earlier, context))
                .unwrap_or_default(),
            diff: earlier
                .map(|earlier| diff(&earlier.text, &self.approval().text, ENTRY_CONTEXT))
                .unwrap_or_default(),
            pins: self.pins_view(context),
            cautions: cautions.into_iter().map(Problem::from).collect(),
        }
    }

    /// Why the server does not run.
    pub(crate) fn problem(&self, context: &Context) -> ConfigError {
        let server = self.declared.id.clone();
        match self.earlier(context).filter(|earlier| earlier.fingerprint == self.declared.fingerprint) {
            Some(earlier) => {
                PinError::PinChanged { server, changed: self.changed_since(&earlier).join(", ") }.into()
            }
            None => ConfigError::TrustNeeded { server },
        }
    }

    /// The approved version that this one differs from.
    fn earlier(&self, context: &Context) -> Option<Approval> {
        let saved = || {
            // A history that cannot be read is reported with the server. Here it only costs the diff.
            let history = self.history(context).read().ok()?;
            history.into_iter().max_by_key(|approval| approval.fingerprint == self.declared.fingerprint)
        };
        let earlier = context.inputs.grants.allowed_once(self.project, self.declared).or_else(saved);
        earlier.filter(|earlier| !self.is_covered_by(earlier))
    }

    fn script_changes(&self, earlier: &Approval, context: &Context) -> Vec<PinChange> {
        let record = Records::of(self.declared, context).scripts;
        let texts: BTreeMap<String, String> = record.read().ok().flatten().unwrap_or_default();
        // Only the user's own secrets are masked. The repository could declare any of its code to be one.
        let secrets = secrets_of_variables(context.variables.home_file());
        let change = |name: &str| {
            let (before, now) = (earlier.pins.scripts.get(name), self.pins.scripts.get(name));
            let old = before.map_or(Some(""), |digest| texts.get(digest).map(String::as_str));
            let new = now.and_then(|_| self.scripts.as_ref()?.text(name));
            let diff =
                old.zip(new).map(|(old, new)| diff(&secrets.mask(old), &secrets.mask(&new), SCRIPT_CONTEXT));
            let kind = match (before, now) {
                (None, _) => PinChangeKind::New,
                (_, None) => PinChangeKind::Removed,
                _ => PinChangeKind::Changed,
            };
            PinChange { name: visible(name), kind, diff: diff.unwrap_or_default() }
        };
        differing(&self.pins.scripts, &earlier.pins.scripts).into_iter().map(change).collect()
    }

    fn pins_view(&self, context: &Context) -> PinsView {
        let view = PinsView { options: self.options, ..PinsView::default() };
        let Kind::Stdio(stdio) = &self.entry.kind else { return view };
        let folder = context.working_folder(self.declared, stdio);
        let records = Records::of(self.declared, context);
        // A folder elsewhere is not looked into before the server is approved.
        let folder = if self.project.contains(&folder) { &folder } else { self.project.root() };
        let package = records.package(&stdio.command, &stdio.args, folder, context);
        PinsView {
            package: package.filter(|package| !package.is_exact).map(|package| package.name),
            scripts: self.pins.scripts.keys().map(|name| visible(name)).collect(),
            sandbox: stdio.sandbox.as_ref().map(|rules| sandbox::shown(self.declared, rules, context)),
            can_sandbox: Sandbox::EXISTS_HERE,
            ..view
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
