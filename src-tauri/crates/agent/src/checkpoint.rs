//! Puts a call to the gate, and the gate's questions to the user, for a turn and for a view alike.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use berth_config::{Home, Launch, Secrets, Target};
use berth_protocol::{
    AgentError, AllowedBy, Answer, Ask, CallCard, CallOutcome, ConversationSummary, Effect, Event,
    FileChange, NewRule, Problem, Reach, Rule, RuleId,
};
use berth_store::Store;
use berth_toolbox::{Builtin, ChangeTool, preview_change, resolve_path};
use parking_lot::Mutex;
use serde_json::Value;

use crate::calls::{Call, Failure, object};
use crate::gate::{Bases, Gate, Guard, Operands, Owner, Subject, Verdict, checked_rule, suggestions};
use crate::masking::Mask;
use crate::tool::Tool;
use crate::{Attendance, Front};

pub(crate) struct Checkpoint<'a> {
    pub store: &'a Store,
    pub conversation: &'a ConversationSummary,
    pub home: &'a Home,
    pub folder: Option<&'a Path>,
    pub guard: &'a Guard,
    pub attendance: &'a Attendance,
    pub front: &'a dyn Front,
    pub rule_uses: &'a Mutex<HashMap<RuleId, u32>>,
    pub secrets: Secrets,
}

pub(crate) enum Next {
    Run(AllowedBy),
    Ask(AgentError),
    /// Nothing speaks for or against the call.
    Undecided,
}

impl Checkpoint<'_> {
    /// `accepted` is whose call the user has allowed already, and the reason that its card gave.
    pub fn next(
        &self,
        call: &Call,
        subject: &Subject,
        accepted: Option<&(Owner, AgentError)>,
    ) -> Result<Next, Failure> {
        let shown = accepted.filter(|(owner, _)| *owner == subject.owner).map(|(_, reason)| reason);
        Ok(match self.decide(subject)? {
            Verdict::Refuse(reason) => return Err(Failure::new(CallOutcome::Denied, reason)),
            Verdict::Insist(reason)
                if shown.is_none_or(|shown| *shown != reason && !rule_would_help(&reason)) =>
            {
                Next::Ask(reason)
            }
            _ if shown.is_some() => Next::Run(AllowedBy::User { edited: call.edited }),
            Verdict::Allow(by) => {
                if let AllowedBy::Rule { id } = by {
                    *self.rule_uses.lock().entry(id).or_default() += 1;
                }
                Next::Run(by)
            }
            _ => Next::Undecided,
        })
    }

    pub fn decide(&self, subject: &Subject) -> Result<Verdict, AgentError> {
        let conversation = self.conversation;
        let rules = self.store.rules_for(conversation.project.as_deref(), &conversation.id)?;
        let uses = self.rule_uses.lock();
        Ok(Gate { guard: self.guard, attendance: self.attendance, rules: &rules, uses: &uses }
            .decide(subject))
    }

    /// `launch` is that of the tool's server.
    pub fn subject(&self, call: &Call, tool: &Tool, launch: Option<&Launch>) -> Subject {
        let owner = match (launch, tool) {
            (Some(launch), _) => {
                Owner::Server { id: launch.id().into(), fingerprint: launch.fingerprint().into() }
            }
            (None, Tool::Builtin(_)) => Owner::Builtin,
            (None, _) => Owner::Berth,
        };

        let bases = self.bases(launch);
        let mut operands =
            if owner == Owner::Berth { Operands::default() } else { Operands::of(&call.arguments, &bases) };
        let walks = matches!(tool, Tool::Builtin(Builtin::ListDir | Builtin::Glob | Builtin::Grep));
        if walks && !call.arguments["path"].is_string() {
            operands.add_path(".", true, &bases);
        }

        let (secrets, text) = (&self.secrets, call.arguments.to_string());
        let mut foreign_secrets = secrets.find(&text);
        if let Some(launch) = launch.filter(|_| !foreign_secrets.is_empty()) {
            foreign_secrets = secrets.without(launch.secrets()).find(&text);
        }
        let (name, read_only) = (tool.name().to_owned(), tool.read_only());
        Subject {
            owner,
            tool: name,
            exposed_name: call.name.clone(),
            read_only,
            pin: tool.on_server().map(|tool| tool.pin).unwrap_or_default(),
            operands,
            foreign_secrets,
        }
    }

    /// A server may read a relative path from its working folder, or from a folder on its command line.
    fn bases(&self, launch: Option<&Launch>) -> Bases {
        let mut bases =
            Bases { folders: self.folder.into_iter().map(Path::to_owned).collect(), neutral: None };
        if let Some(Target::Stdio(stdio)) = launch.map(Launch::target) {
            let named = stdio.args.iter().map(|argument| resolve_path(&stdio.cwd, argument));
            bases.folders.extend(named.filter(|path| path.is_dir()));
            if stdio.cwd.starts_with(self.home.berth_dir()) {
                bases.neutral = Some(stdio.cwd.clone());
            } else {
                bases.folders.push(stdio.cwd.clone());
            }
        }
        bases.folders.sort();
        bases.folders.dedup();
        if bases.folders.is_empty() {
            bases.folders.push(PathBuf::from("/"));
        }
        bases
    }

    /// Shows the card. On Allow it takes over the user's edits and saves their rule.
    pub async fn ask_about(
        &self,
        call: &mut Call,
        tool: &Tool,
        subject: &Subject,
        reason: &AgentError,
    ) -> Result<(), Failure> {
        let (secrets, can_make_rule) = (&self.secrets, rule_would_help(reason));
        let mut conditions = suggestions(&subject.operands, self.folder);
        let holds_secret = !secrets.find(&call.arguments.to_string()).is_empty();
        conditions.retain(|_| can_make_rule && !holds_secret);
        let mut reason = reason.clone();
        loop {
            call.change = self.preview(tool, &call.arguments).await;
            let view = call.view(CallOutcome::Open, secrets);
            let card = CallCard {
                item: call.item,
                server: view.server,
                tool: view.tool,
                title: view.title,
                arguments: secrets.mask_json(&call.arguments),
                reason: Problem::from(reason).masked(secrets),
                read_only: subject.read_only,
                change: call.change.clone(),
                conditions: conditions.clone(),
                can_make_rule,
            };
            let answer = self.front.ask(Ask::Call(Box::new(card)), call.arguments.clone()).await;
            let (arguments, rule) = match answer.unwrap_or(Answer::Deny { note: None }) {
                Answer::Allow { arguments, rule } => (arguments, rule.filter(|_| can_make_rule)),
                Answer::Deny { note } => {
                    let note = note.filter(|note| !note.trim().is_empty());
                    let denial =
                        note.map_or(AgentError::UserDenied, |note| AgentError::UserDeniedWithNote { note });
                    return Err(Failure::new(CallOutcome::Denied, denial));
                }
            };
            if let Some(arguments) = arguments.filter(|edited| *edited != call.arguments) {
                (call.arguments, call.edited) = (object(arguments)?, true);
                call.change = self.preview(tool, &call.arguments).await;
            }
            match rule.map(|rule| checked_rule(self.rule_from(rule, subject))).transpose() {
                Ok(Some(rule)) => return Ok(self.save_rule(rule)?),
                Ok(None) => return Ok(()),
                // The card comes back, so that the user can mend the rule.
                Err(fault) => reason = fault,
            }
        }
    }

    async fn preview(&self, tool: &Tool, arguments: &Value) -> Option<FileChange> {
        let (folder, tool, arguments) = (self.folder?.to_owned(), tool.clone(), arguments.clone());
        let previewing = tokio::task::spawn_blocking(move || change_of(&folder, &tool, &arguments));
        let change =
            previewing.await.inspect_err(|error| tracing::warn!("No diff could be made: {error}")).ok()??;
        Some(change.masked(&self.secrets))
    }

    fn rule_from(&self, new: NewRule, subject: &Subject) -> Rule {
        let conversation = self.conversation;
        let (server, fingerprint) = match &subject.owner {
            Owner::Server { id, fingerprint } => (Some(id.clone()), Some(fingerprint.clone())),
            Owner::Builtin | Owner::Berth => (None, None),
        };
        // With no folder open, "this project" must not come to mean every project.
        let this_chat =
            new.reach == Reach::Chat || (new.reach == Reach::Project && conversation.project.is_none());
        Rule {
            id: 0,
            effect: Effect::Allow,
            server,
            tool: Some(subject.tool.clone()),
            fingerprint,
            project: conversation.project.clone().filter(|_| new.reach != Reach::Everywhere),
            conversation: this_chat.then(|| conversation.id.clone()),
            condition: new.condition,
            max_per_turn: new.max_per_turn,
        }
    }

    /// The call on the card counts as the rule's first use.
    fn save_rule(&self, rule: Rule) -> Result<(), AgentError> {
        let id = self.store.add_rule(rule)?.id;
        *self.rule_uses.lock().entry(id).or_default() += 1;
        self.front.emit(Event::Rules { rules: self.store.rules()? });
        Ok(())
    }
}

/// False when the call would ask again whatever an allow rule said.
fn rule_would_help(reason: &AgentError) -> bool {
    matches!(
        reason,
        AgentError::NotReadOnly
            | AgentError::RuleUsedUp { .. }
            | AgentError::ClassifierDoubts { .. }
            | AgentError::ClassifierUnclear
            | AgentError::ClassifierFailed { .. }
    )
}

fn change_of(folder: &Path, tool: &Tool, arguments: &Value) -> Option<FileChange> {
    match tool {
        Tool::Builtin(builtin) => preview_change(folder, ChangeTool::Builtin(*builtin), arguments),
        Tool::Server(tool) => preview_change(folder, ChangeTool::Mcp(&tool.name), arguments),
        _ => None,
    }
}
