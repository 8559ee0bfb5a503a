//! The loop: stream the model, run the calls that it asks for, and repeat until it answers.

use std::collections::HashMap;
use std::future::pending;
use std::sync::Arc;
use std::time::{Duration, Instant};

use berth_llm::{Answer, Finish, Message, Prompt};
use berth_mcp::PooledServer;
use berth_protocol::{AgentError, ModelError, Problem, RuleId, TurnEnd};
use berth_toolbox::Workspace;
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::briefing::Briefing;
use crate::calls::Call;
use crate::classifier::Judgements;
use crate::draft::Drafter;
use crate::gate::Guard;
use crate::history::History;
use crate::journal::Journal;
use crate::limits::{Clock, Tally};
use crate::offer::Offer;
use crate::summary::Pressure;
use crate::validation::Validators;
use crate::{TurnSetup, UserMessage, transcript};

/// How often one step is summarised and sent again after the provider found it too long.
const MAX_OVERFLOWS: u32 = 3;

/// What the parts of one turn share.
pub(crate) struct Turn {
    pub setup: TurnSetup,
    pub journal: Arc<Journal>,
    /// Fires on Stop, and at the time limit.
    pub halt: CancellationToken,
    pub clock: Clock,
    pub guard: Guard,
    pub workspace: Option<Workspace>,
    pub offer: Mutex<Option<Arc<Offer>>>,
    /// Kept until the pool reports a change, so that a call does not pay for describing every server.
    pub servers: Mutex<(watch::Receiver<()>, Vec<PooledServer>)>,
    pub validators: Validators,
    pub judgements: Judgements,
    pub tally: Mutex<Tally>,
    pub rule_uses: Mutex<HashMap<RuleId, u32>>,
}

/// Runs one turn to its end, which it also stores and emits. With no message it goes on where the last one ended.
pub async fn run_turn(setup: TurnSetup, message: Option<UserMessage>) -> TurnEnd {
    let turn = Turn::new(setup);
    let ended = tokio::select! {
        biased;
        never = turn.keep_time() => never,
        ended = turn.run(message) => ended,
        never = turn.journal.relay_changes() => never,
    };
    turn.journal.end(ended.unwrap_or_else(|problem| TurnEnd::Failed { problem }))
}

impl Turn {
    async fn run(&self, message: Option<UserMessage>) -> Result<TurnEnd, Problem> {
        let (journal, control) = (&self.journal, &self.setup.control);
        let waits = message.as_ref().is_some_and(|message| message.wait_for_servers);
        let mut history = self.begin(message)?;
        if self.pick_up_tasks().await? {
            history = History::load(&self.setup.store, &journal.conversation)?;
        }
        if waits {
            let settled = journal.waiting(AgentError::WaitingForServers, self.setup.pool.settled());
            self.halt.run_until_cancelled(settled).await;
        }
        let mut briefing = Briefing::load(self)?;
        loop {
            if let Some(end) = self.reason_to_end() {
                return Ok(end);
            }
            if let Some(change) = briefing.refresh(self, &history)? {
                history.push(journal.add_note(change)?);
            }
            for message in control.take() {
                history.push(journal.add_user(message)?);
            }
            journal.begin_step();

            let Some((answer, took)) = self.ask_model(&briefing.system(), &mut history).await? else {
                continue;
            };
            let (finish, is_empty) = (answer.finish, answer.text.trim().is_empty());
            let mut calls: Vec<Call> =
                answer.calls.iter().map(|call| Call::new(self, call, finish)).collect();
            history.push(journal.add_answer(answer, took, &mut calls)?);
            for result in self.run_calls(&mut calls).await? {
                history.push(result);
            }

            if finish == Finish::Refused {
                return Err(AgentError::AnswerDeclined.into());
            }
            if calls.is_empty() && control.close_if_empty() {
                return match finish {
                    Finish::Length => Ok(TurnEnd::Limit { problem: AgentError::AnswerCutOff.into() }),
                    _ if is_empty && journal.step() == 1 => Err(AgentError::AnswerEmpty.into()),
                    _ => Ok(TurnEnd::Answered),
                };
            }
        }
    }

    /// `None` if the turn was halted first.
    async fn ask_model(
        &self,
        system: &str,
        history: &mut History,
    ) -> Result<Option<(Answer, Duration)>, Problem> {
        let offer = self.offer();
        let mut overflows = 0;
        loop {
            let pressure =
                if overflows == 0 { Pressure::near_limit(system, &offer) } else { Pressure::Overflow };
            let Some(summarised) = self.halt.run_until_cancelled(self.summarise(history, pressure)).await
            else {
                return Ok(None);
            };
            if !summarised? && overflows > 0 {
                return Err(ModelError::ContextOverflow.into());
            }

            let (mut drafter, started) = (Drafter::new(&self.journal, history), Instant::now());
            let prompt = Prompt { system, tools: &offer.specs, messages: history.messages() };
            let answering = self.setup.model.complete(prompt, |streamed| drafter.hear(streamed));
            match self.halt.run_until_cancelled(answering).await {
                Some(Ok(answer)) => {
                    drafter.flush();
                    return Ok(Some((answer, started.elapsed())));
                }
                Some(Err(ModelError::ContextOverflow)) if overflows < MAX_OVERFLOWS => {
                    drafter.discard();
                    overflows += 1;
                }
                Some(Err(error)) => return Err(error.into()),
                None => {
                    // The user has read these words, so they stay in the conversation.
                    if let Some(answer) = drafter.into_partial(self.setup.model.name()) {
                        self.journal.add_answer(answer, started.elapsed(), &mut [])?;
                    }
                    return Ok(None);
                }
            }
        }
    }

    fn reason_to_end(&self) -> Option<TurnEnd> {
        let limits = &self.setup.settings.limits;
        if self.setup.control.stop_token().is_cancelled() {
            // The user's own Stop cancels tasks. They are left only when Berth closes.
            let left_task = self.open_tasks().is_ok_and(|tasks| !tasks.is_empty());
            return Some(if left_task { TurnEnd::Interrupted } else { TurnEnd::Stopped });
        }
        let time = limits.turn_seconds.filter(|_| self.halt.is_cancelled());
        let limit = time
            .map(|seconds| AgentError::TimeLimit { seconds })
            .or_else(|| self.tally.lock().limit(limits, self.journal.step(), &self.journal.usage()))?;
        Some(TurnEnd::Limit { problem: limit.into() })
    }

    fn new(setup: TurnSetup) -> Self {
        Self {
            journal: Arc::new(Journal::new(&setup)),
            halt: setup.control.stop_token().child_token(),
            clock: Clock::default(),
            guard: Guard::new(setup.home.root(), &setup.home.berth_dir(), &setup.config_files),
            workspace: setup.folder.as_ref().map(|folder| Workspace::new(folder, &setup.environment)),
            offer: Mutex::default(),
            servers: Mutex::new((setup.pool.changes(), Vec::new())),
            validators: Validators::default(),
            judgements: Judgements::default(),
            tally: Mutex::default(),
            rule_uses: Mutex::default(),
            setup,
        }
    }

    fn begin(&self, message: Option<UserMessage>) -> Result<History, AgentError> {
        let (store, conversation) = (&self.setup.store, &self.setup.conversation.id);
        for item in transcript::recover(store, conversation)? {
            self.journal.emit_item(item);
        }
        if let Some(replaced) = message.as_ref().and_then(|message| message.replaces) {
            self.journal.replace_user(replaced, message.unwrap_or_default())?;
            return History::load(store, conversation);
        }
        let mut history = History::load(store, conversation)?;
        match message {
            Some(message) => history.push(self.journal.add_user(message)?),
            // Providers refuse a conversation that ends with the model's own words.
            None if matches!(history.messages().last(), None | Some(Message::Assistant(_))) => {
                history.push(self.journal.add_note("The user asks you to continue.".into())?);
            }
            None => {}
        }
        Ok(history)
    }

    /// Halts the turn at its time limit. It never returns, because the turn still has to close its calls.
    async fn keep_time<T>(&self) -> T {
        if let Some(seconds) = self.setup.settings.limits.turn_seconds {
            self.clock.run_down(Duration::from_secs(seconds)).await;
            self.halt.cancel();
        }
        pending().await
    }
}
