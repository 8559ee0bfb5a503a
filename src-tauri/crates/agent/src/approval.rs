//! Takes a call through the gate, and puts the gate's questions to the user.

use std::path::{Path, PathBuf};

use berth_config::{Launch, Target};
use berth_mcp::PooledServer;
use berth_protocol::{
    AgentError, AllowedBy, Answer, ApprovalMode, Ask, CallCard, CallDetail, CallOutcome, Effect, Event,
    FileChange, NewRule, Problem, Reach, Rule, ServerStatus,
};
use berth_toolbox::{Builtin, ChangeTool, preview_change, resolve_path};
use serde_json::Value;

use crate::calls::{Call, Failure, object};
use crate::gate::{Bases, Gate, Operands, Owner, Subject, Verdict, checked_rule, suggestions};
use crate::masking::Mask;
use crate::tool::Tool;
use crate::turn::Turn;
use crate::{Attendance, execute};

impl Turn {
    /// Starts the call's server if need be, so that the call is judged by the server's live list of tools.
    pub(crate) async fn prepare(&self, call: &mut Call) -> Result<Tool, Failure> {
        let tool = self.look_up(call)?;
        let Some(server) = call.server().and_then(|id| self.server(&id)) else { return Ok(tool) };
        if server.status == ServerStatus::Ok {
            return Ok(tool);
        }
        // A call that is refused anyway starts nothing.
        if let Verdict::Refuse(reason) = self.decide(&self.subject(call, &tool)?)? {
            return Err(Failure::new(CallOutcome::Denied, reason));
        }
        let id = server.launch.id();
        let reason = AgentError::WaitingForServer { server: id.to_owned() };
        let started = self.journal.waiting(reason, self.setup.pool.ready(id)).await;
        self.journal.learn_secrets();
        started.map_err(|error| execute::call_failure(&self.setup.pool, id, error.into()))?;
        self.look_up(call)
    }

    /// Each answer leads back to the top: the user may have edited the call, and while a question was open
    /// the rules, the files or the server may have changed.
    pub(crate) async fn approve(
        &self,
        call: &mut Call,
        later: &[Call],
    ) -> Result<(Tool, AllowedBy), Failure> {
        let mut accepted: Option<(Owner, AgentError)> = None;
        loop {
            let tool = self.prepare(call).await?;
            self.validators.check(&tool.schema(), &call.arguments)?;
            let subject = self.subject(call, &tool)?;
            let verdict = self.decide(&subject)?;
            let shown =
                accepted.as_ref().filter(|(owner, _)| *owner == subject.owner).map(|(_, reason)| reason);
            let reason = match verdict {
                Verdict::Refuse(reason) => return Err(Failure::new(CallOutcome::Denied, reason)),
                Verdict::Insist(reason)
                    if shown.is_none_or(|shown| *shown != reason && !rule_would_help(&reason)) =>
                {
                    reason
                }
                _ if shown.is_some() => return Ok((tool, AllowedBy::User { edited: call.edited })),
                Verdict::Allow(by) => {
                    if let AllowedBy::Rule { id } = by {
                        *self.rule_uses.lock().entry(id).or_default() += 1;
                    }
                    return Ok((tool, by));
                }
                _ if self.setup.settings.approval_mode == ApprovalMode::Manual => AgentError::NotReadOnly,
                _ => match self.judgements.get(call, &subject.owner) {
                    Some(Ok(reason)) => return Ok((tool, AllowedBy::Classifier { reason })),
                    Some(Err(reason)) => reason,
                    None => {
                        self.classify(call, subject.owner, later).await?;
                        continue;
                    }
                },
            };
            self.ask_about(call, &tool, &subject, &reason).await?;
            accepted = Some((subject.owner, reason));
        }
    }

    /// A result is never altered, since a masked file could be written back. It goes whole or not at all.
    pub(crate) async fn release(
        &self,
        call: &Call,
        detail: &CallDetail,
        held: Vec<String>,
    ) -> Result<(), Problem> {
        // Only a result that was released is stored for paging.
        if held.is_empty() || matches!(call.tool, Some(Tool::ReadResult)) {
            return Ok(());
        }
        let withheld = AgentError::ResultWithheld { names: held.join(", ") };
        if !matches!(self.setup.attendance, Attendance::Attended) {
            return Err(withheld.into());
        }
        let view = call.view(CallOutcome::Open, &self.journal.secrets());
        let ask = Ask::SendSecret {
            item: call.item,
            server: call.server(),
            tool: view.tool.clone(),
            secret_names: held,
        };
        self.journal.update_call(call, view, Some(detail), None)?;
        match self.halt.run_until_cancelled(self.ask(ask, &call.arguments)).await {
            Some(Answer::Allow { .. }) => Ok(()),
            _ => Err(withheld.into()),
        }
    }

    pub(crate) fn decide(&self, subject: &Subject) -> Result<Verdict, AgentError> {
        let conversation = &self.setup.conversation;
        let rules = self.setup.store.rules_for(conversation.project.as_deref(), &conversation.id)?;
        let uses = self.rule_uses.lock();
        Ok(Gate { guard: &self.guard, attendance: &self.setup.attendance, rules: &rules, uses: &uses }
            .decide(subject))
    }

    pub(crate) fn subject(&self, call: &Call, tool: &Tool) -> Result<Subject, AgentError> {
        let gone = |id| match tool {
            Tool::ReadResource => {
                AgentError::ArgumentsInvalid { detail: format!("No server has the id {id}") }
            }
            _ => AgentError::NoSuchTool { name: call.name.clone() },
        };
        let launch =
            call.server().map(|id| self.server(&id).map(|server| server.launch).ok_or_else(|| gone(id)));
        let launch = launch.transpose()?;
        let owner = match (&launch, tool) {
            (Some(launch), _) => {
                Owner::Server { id: launch.id().into(), fingerprint: launch.fingerprint().into() }
            }
            (None, Tool::Builtin(_)) => Owner::Builtin,
            (None, _) => Owner::Berth,
        };

        let bases = self.bases(launch.as_ref());
        let mut operands =
            if owner == Owner::Berth { Operands::default() } else { Operands::of(&call.arguments, &bases) };
        let walks = matches!(tool, Tool::Builtin(Builtin::ListDir | Builtin::Glob | Builtin::Grep));
        if walks && !call.arguments["path"].is_string() {
            operands.add_path(".", true, &bases);
        }

        let (secrets, text) = (self.journal.secrets(), call.arguments.to_string());
        let mut foreign_secrets = secrets.find(&text);
        if let Some(launch) = launch.filter(|_| !foreign_secrets.is_empty()) {
            foreign_secrets = secrets.without(launch.secrets()).find(&text);
        }
        let (name, read_only) = (tool.name().to_owned(), tool.read_only());
        Ok(Subject {
            owner,
            tool: name,
            exposed_name: call.name.clone(),
            read_only,
            pin: tool.on_server().map(|tool| tool.pin).unwrap_or_default(),
            operands,
            foreign_secrets,
        })
    }

    pub(crate) fn server(&self, id: &str) -> Option<PooledServer> {
        let (changes, servers) = &mut *self.servers.lock();
        if changes.borrow_and_update().has_changed() || servers.is_empty() {
            *servers = self.setup.pool.servers();
        }
        servers.iter().find(|server| server.launch.id() == id).cloned()
    }

    fn look_up(&self, call: &mut Call) -> Result<Tool, Failure> {
        let tool = self.tool(&call.name).ok_or_else(|| AgentError::NoSuchTool { name: call.name.clone() })?;
        Ok(call.tool.insert(tool).clone())
    }

    /// A server may read a relative path from its working folder, or from a folder on its command line.
    fn bases(&self, launch: Option<&Launch>) -> Bases {
        let mut bases = Bases { folders: self.setup.folder.iter().cloned().collect(), neutral: None };
        if let Some(Target::Stdio(stdio)) = launch.map(Launch::target) {
            let named = stdio.args.iter().map(|argument| resolve_path(&stdio.cwd, argument));
            bases.folders.extend(named.filter(|path| path.is_dir()));
            if stdio.cwd.starts_with(self.setup.home.berth_dir()) {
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
    async fn ask_about(
        &self,
        call: &mut Call,
        tool: &Tool,
        subject: &Subject,
        reason: &AgentError,
    ) -> Result<(), Failure> {
        let (secrets, can_make_rule) = (self.journal.secrets(), rule_would_help(reason));
        let mut conditions = suggestions(&subject.operands, self.setup.folder.as_deref());
        let holds_secret = !secrets.find(&call.arguments.to_string()).is_empty();
        conditions.retain(|_| can_make_rule && !holds_secret);
        let mut reason = reason.clone();
        loop {
            call.change = self.preview(tool, &call.arguments).await;
            let view = call.view(CallOutcome::Open, &secrets);
            let card = CallCard {
                item: call.item,
                server: view.server,
                tool: view.tool,
                title: view.title,
                arguments: secrets.mask_json(&call.arguments),
                reason: Problem::from(reason).masked(&secrets),
                read_only: subject.read_only,
                change: call.change.clone(),
                conditions: conditions.clone(),
                can_make_rule,
            };
            let (arguments, rule) = match self.ask(Ask::Call(Box::new(card)), &call.arguments).await {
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

    async fn ask(&self, ask: Ask, real_arguments: &Value) -> Answer {
        let _pause = self.clock.pause();
        self.setup.front.ask(ask, real_arguments.clone()).await.unwrap_or(Answer::Deny { note: None })
    }

    async fn preview(&self, tool: &Tool, arguments: &Value) -> Option<FileChange> {
        let (folder, tool, arguments) = (self.setup.folder.clone()?, tool.clone(), arguments.clone());
        let previewing = tokio::task::spawn_blocking(move || change_of(&folder, &tool, &arguments));
        let change =
            previewing.await.inspect_err(|error| tracing::warn!("No diff could be made: {error}")).ok()??;
        Some(change.masked(&self.journal.secrets()))
    }

    fn rule_from(&self, new: NewRule, subject: &Subject) -> Rule {
        let conversation = &self.setup.conversation;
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
        let id = self.setup.store.add_rule(rule)?.id;
        *self.rule_uses.lock().entry(id).or_default() += 1;
        self.setup.front.emit(Event::Rules { rules: self.setup.store.rules()? });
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
