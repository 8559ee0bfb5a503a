//! Takes a call of the model's through the gate, and its result past the user if it holds a secret.

use berth_mcp::PooledServer;
use berth_protocol::{
    AgentError, AllowedBy, Answer, ApprovalMode, Ask, CallDetail, CallOutcome, Problem, ServerStatus,
};

use crate::calls::{Call, Failure};
use crate::checkpoint::{Checkpoint, Next};
use crate::gate::{Owner, Subject, Verdict};
use crate::tool::Tool;
use crate::turn::Turn;
use crate::{Attendance, TurnSetup, execute};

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
            let checkpoint = self.checkpoint();
            let reason = match checkpoint.next(call, &subject, accepted.as_ref())? {
                Next::Run(by) => return Ok((tool, by)),
                Next::Ask(reason) => reason,
                Next::Undecided if self.setup.settings.approval_mode == ApprovalMode::Manual => {
                    AgentError::NotReadOnly
                }
                Next::Undecided => match self.judgements.get(call, &subject.owner) {
                    Some(Ok(reason)) => return Ok((tool, AllowedBy::Classifier { reason })),
                    Some(Err(reason)) => reason,
                    None => {
                        self.classify(call, subject.owner, later).await?;
                        continue;
                    }
                },
            };
            let _pause = self.clock.pause();
            checkpoint.ask_about(call, &tool, &subject, &reason).await?;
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
        let _pause = self.clock.pause();
        match self.halt.run_until_cancelled(self.setup.front.ask(ask, call.arguments.clone())).await {
            Some(Ok(Answer::Allow { .. })) => Ok(()),
            _ => Err(withheld.into()),
        }
    }

    pub(crate) fn decide(&self, subject: &Subject) -> Result<Verdict, AgentError> {
        self.checkpoint().decide(subject)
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
        Ok(self.checkpoint().subject(call, tool, launch.transpose()?.as_ref()))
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

    fn checkpoint(&self) -> Checkpoint<'_> {
        let TurnSetup { store, conversation, home, folder, attendance, front, .. } = &self.setup;
        Checkpoint {
            store,
            conversation,
            home,
            folder: folder.as_deref(),
            guard: &self.guard,
            attendance,
            front: &**front,
            rule_uses: &self.rule_uses,
            secrets: self.journal.secrets(),
        }
    }
}
