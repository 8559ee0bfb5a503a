//! Starting and following turns. Any number run at once, one to a conversation.

use std::sync::Arc;

use berth_agent::{Attendance, Front, TurnControl, TurnSetup, UserMessage, transcript};
use berth_config::{NamePattern, Plan};
use berth_platform::now_ms;
use berth_protocol::{
    Answer, Ask, ComposeError, ConversationId, ConversationSummary, Draft, Event, ExportFormat, HostError,
    ItemBody, TurnView,
};
use futures::future::BoxFuture;
use serde_json::Value;
use tokio::sync::oneshot;
use tokio_util::sync::{CancellationToken, WaitForCancellationFutureOwned};

use crate::changes::TurnRecorder;
use crate::project::Ready;
use crate::{Host, Result};

const MAX_MESSAGE_MIB: u32 = 16;

pub struct RunningTurn {
    pub view: TurnView,
    pub draft: Draft,
    control: TurnControl,
    over: CancellationToken,
}

impl RunningTurn {
    /// The future ends when the turn has.
    pub fn stop(&self) -> WaitForCancellationFutureOwned {
        self.control.stop();
        self.over.clone().cancelled_owned()
    }
}

impl Host {
    pub fn export(&self, conversation: &str, format: ExportFormat) -> Result<String> {
        Ok(transcript::export(&self.0.store, conversation, format, &self.secrets())?)
    }

    /// With no message, the conversation goes on from where it is.
    pub(crate) async fn send(
        &self,
        conversation: Option<ConversationId>,
        mut message: Option<UserMessage>,
    ) -> Result<ConversationId> {
        match &message {
            Some(message) if message.is_empty() => return Err(HostError::MessageEmpty.into()),
            Some(message) if message.text.len() > (MAX_MESSAGE_MIB as usize) << 20 => {
                return Err(HostError::MessageTooLarge { limit_mib: MAX_MESSAGE_MIB }.into());
            }
            _ => {}
        }
        let ready = self.shown().await;
        let _starting = self.0.starting_turn.lock().await;
        if let Some(id) = &conversation
            && self.join(id, message.as_ref()).await?
        {
            return Ok(id.clone());
        }
        let gist = message.as_ref().map(UserMessage::gist).unwrap_or_default();
        let recorder = TurnRecorder::new(self, &ready.open);
        let setup = self.set_up(ready, recorder.clone(), conversation.as_deref(), &gist).await?;
        let id = setup.conversation.id.clone();
        if let Some(message) = &mut message {
            message.accept(&setup.store, &id, &setup.secrets)?;
        }
        self.register(&setup, conversation.is_none())?;

        let ending = Ending { host: self.clone(), conversation: id.clone() };
        self.0.tasks.spawn(async move {
            berth_agent::run_turn(setup, message).await;
            recorder.finish().await;
            drop(ending);
        });
        Ok(id)
    }

    pub(crate) fn stop(&self, conversation: &str) {
        if let Some(turn) = self.0.state.lock().turns.get(conversation) {
            turn.control.stop();
        }
    }

    /// Hands the message to the conversation's turn. False if it has none, or once one that was ending has ended.
    async fn join(&self, conversation: &str, message: Option<&UserMessage>) -> Result<bool> {
        let running =
            self.0.state.lock().turns.get(conversation).map(|turn| (turn.control.clone(), turn.over.clone()));
        let Some((control, over)) = running else { return Ok(false) };
        let Some(message) = message else { return Ok(true) };
        if message.replaces.is_some() {
            return Err(ComposeError::TurnRunning.into());
        }
        let secrets = self.secrets();
        if control.join(message, |message| message.accept(&self.0.store, conversation, &secrets))? {
            return Ok(true);
        }
        over.cancelled().await;
        Ok(false)
    }

    async fn set_up(
        &self,
        ready: Ready,
        recorder: Arc<TurnRecorder>,
        conversation: Option<&str>,
        text: &str,
    ) -> Result<TurnSetup> {
        let Ready { open, loaded, pool } = ready;
        let (store, project) = (self.0.store.clone(), open.key());
        // Before anything is stored, so that a missing key leaves no empty conversation behind.
        let (model, classifier) = self.models_for_turn().await?;
        let secrets = self.secrets();
        pool.mask(&secrets);
        let conversation = match conversation {
            Some(id) => store.get(id)?,
            None => store.create(project.as_deref(), &transcript::title(text, &secrets), now_ms())?,
        };
        if conversation.project != project {
            return Err(HostError::ConversationElsewhere { folder: conversation.project }.into());
        }

        let mut settings = self.0.state.lock().settings.clone();
        let mut attendance = Attendance::Attended;
        if let Some(headless) = self.headless() {
            let patterns = |texts: &[String]| texts.iter().map(|text| NamePattern::new(text)).collect();
            attendance = Attendance::Headless {
                allow: patterns(&headless.allow_tools),
                deny: patterns(&headless.deny_tools),
            };
            settings.limits.steps = headless.max_steps.unwrap_or(settings.limits.steps);
        }
        let blocked = loaded.servers.iter().filter(|server| matches!(server.plan, Plan::Blocked { .. }));
        Ok(TurnSetup {
            claim: store.claim(&conversation.id)?,
            front: Arc::new(TurnFront {
                host: self.clone(),
                recorder,
                conversation: conversation.id.clone(),
            }),
            home: self.0.home.clone(),
            environment: self.shell_environment().await,
            folder: open.project.as_ref().map(|project| project.folder().to_owned()),
            unavailable: blocked.map(|server| open.server_view(server, None)).collect(),
            config_files: loaded.watched.clone(),
            instructions: loaded.instructions.clone(),
            control: TurnControl::default(),
            store,
            conversation,
            model,
            classifier,
            pool,
            secrets,
            settings,
            attendance,
        })
    }

    fn register(&self, setup: &TurnSetup, is_new: bool) -> Result {
        let summary = ConversationSummary { updated_ms: now_ms(), ..setup.conversation.clone() };
        let mut state = self.0.state.lock();
        if !state.projects.contains_key(&summary.project) {
            return Err(HostError::ProjectClosed { folder: summary.project.unwrap_or_default() }.into());
        }
        let view = TurnView {
            conversation: summary.id.clone(),
            project: summary.project.clone(),
            max_steps: setup.settings.limits.steps,
            ..TurnView::default()
        };
        let (control, over) = (setup.control.clone(), CancellationToken::new());
        state.turns.insert(
            summary.id.clone(),
            RunningTurn { view: view.clone(), draft: Draft::default(), control, over },
        );
        if is_new && state.shown_key() == summary.project && state.shown_conversation.is_none() {
            self.show_conversation(&mut state, Some(summary.id.clone()));
        }
        state.emit(&Event::Conversation { summary });
        state.emit(&Event::Turn { turn: view });
        Ok(())
    }
}

/// Takes a turn off the books when it is dropped, so even a panic leaves none that seems to run.
struct Ending {
    host: Host,
    conversation: ConversationId,
}

impl Drop for Ending {
    fn drop(&mut self) {
        let mut state = self.host.0.state.lock();
        if let Some(turn) = state.turns.remove(&self.conversation) {
            state.emit(&Event::TurnOver { conversation: self.conversation.clone() });
            turn.over.cancel();
        }
    }
}

struct TurnFront {
    host: Host,
    recorder: Arc<TurnRecorder>,
    conversation: ConversationId,
}

impl Front for TurnFront {
    /// Keeps what a snapshot needs and the store does not have.
    fn emit(&self, event: Event) {
        let mut state = self.host.0.state.lock();
        if let Some(running) = state.turns.get_mut(&self.conversation) {
            match &event {
                Event::Turn { turn } => running.view.clone_from(turn),
                Event::Delta { delta, .. } => {
                    running.draft.text += &delta.text;
                    running.draft.reasoning += &delta.reasoning;
                }
                Event::DraftDropped { .. } => running.draft = Draft::default(),
                Event::Item { item, .. } if matches!(item.body, ItemBody::Assistant { .. }) => {
                    running.draft = Draft::default();
                }
                _ => {}
            }
        }
        state.emit(&event);
    }

    fn branch_changed(&self) {
        self.host.publish_branch(&self.conversation);
    }

    fn ask(&self, ask: Ask, real_arguments: Value) -> oneshot::Receiver<Answer> {
        self.host.ask(self.conversation.clone(), ask, real_arguments)
    }

    fn before_change(&self, trace_id: &str, halt: &CancellationToken) -> BoxFuture<'static, ()> {
        Box::pin(self.recorder.begin(&self.conversation, trace_id, halt))
    }
}
