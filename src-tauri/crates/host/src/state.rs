//! What the front ends see: one snapshot, then numbered events.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;

use berth_config::{Flags, Project, Secrets};
use berth_protocol::{
    ConversationId, Event, ItemId, ModelsView, NumberedEvent, Problem, ProjectInfo, ProjectView, QuestionId,
    Settings, Snapshot,
};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use crate::models::UserFiles;
use crate::project::OpenProject;
use crate::questions::OpenQuestion;
use crate::turns::RunningTurn;
use crate::{Host, Result};

const RECENT_PROJECTS: u32 = 12;

/// A project's folder, or `None` for chat with no project.
pub type ProjectKey = Option<String>;

#[derive(Default)]
pub struct State {
    pub settings: Settings,
    /// Absent until the environment is known.
    pub user_files: Option<Arc<UserFiles>>,
    pub models_view: ModelsView,
    /// Faults that no request was waiting to hear of.
    reported: Vec<Problem>,
    /// For projects that are opened without flags of their own.
    pub launch_flags: Flags,
    pub projects: HashMap<ProjectKey, Arc<OpenProject>>,
    pub shown_project: Option<Arc<OpenProject>>,
    pub shown_conversation: Option<ConversationId>,
    /// Set only while the snapshot that leads to it is made.
    pub found_item: Option<ItemId>,
    /// How many more conversations the user has asked to see.
    pub older_listed: u32,
    /// As last sent, so that an unchanged project is not sent again.
    project_view: ProjectView,
    pub turns: HashMap<ConversationId, RunningTurn>,
    pub questions: BTreeMap<QuestionId, OpenQuestion>,
    pub questions_asked: QuestionId,
    subscribers: Vec<Subscriber>,
}

struct Subscriber {
    sender: UnboundedSender<NumberedEvent>,
    sent: u64,
    takes_snapshots: bool,
}

impl Subscriber {
    /// False once nobody listens.
    fn send(&mut self, event: Event) -> bool {
        self.sent += 1;
        self.sender.send(NumberedEvent { number: self.sent, event }).is_ok()
    }
}

impl State {
    pub fn new(settings: Settings) -> Self {
        Self {
            settings,
            models_view: ModelsView { loading: true, ..ModelsView::default() },
            ..Self::default()
        }
    }

    pub fn emit(&mut self, event: &Event) {
        if !matches!(event, Event::Delta { .. }) {
            tracing::debug!("{}", serde_json::json!(event));
        }
        self.subscribers.retain_mut(|subscriber| subscriber.send(event.clone()));
    }

    pub fn shown_key(&self) -> ProjectKey {
        self.shown_project.as_ref().and_then(|project| project.key())
    }

    /// Every secret that is known, whichever project it belongs to.
    pub fn secrets(&self) -> Secrets {
        let models = self.user_files.as_ref().map(|files| files.models.secrets()).unwrap_or_default();
        self.projects.values().fold(models, |all, project| all.merge(&project.secrets()))
    }

    pub fn problems(&self) -> Vec<Problem> {
        let in_files = self.user_files.iter().flat_map(|files| &files.problems);
        in_files.chain(&self.reported).cloned().collect()
    }

    pub fn project_view(&self) -> ProjectView {
        self.shown_project.as_ref().map(|project| project.view()).unwrap_or_default()
    }

    pub fn publish_project(&mut self) {
        if self.subscribers.is_empty() {
            return;
        }
        let view = self.project_view();
        if view != self.project_view {
            self.project_view = view.clone();
            self.emit(&Event::Project { project: Box::new(view) });
        }
    }
}

impl Host {
    /// A snapshot, and then every change.
    pub fn subscribe(&self) -> UnboundedReceiver<NumberedEvent> {
        self.add_subscriber(true)
    }

    /// The same without snapshots, for a front end that shows no history.
    pub fn subscribe_to_changes(&self) -> UnboundedReceiver<NumberedEvent> {
        self.add_subscriber(false)
    }

    /// The project on show.
    pub fn project(&self) -> ProjectView {
        self.0.state.lock().project_view()
    }

    pub fn settings(&self) -> Settings {
        self.0.state.lock().settings.clone()
    }

    pub fn problems(&self) -> Vec<Problem> {
        self.0.state.lock().problems()
    }

    fn add_subscriber(&self, takes_snapshots: bool) -> UnboundedReceiver<NumberedEvent> {
        let (sender, receiver) = unbounded_channel();
        let mut subscriber = Subscriber { sender, sent: 0, takes_snapshots };
        let mut state = self.0.state.lock();
        state.publish_project();
        state.project_view = state.project_view();
        if takes_snapshots {
            subscriber.send(self.snapshot(&state));
        }
        state.subscribers.push(subscriber);
        receiver
    }

    /// After another project or conversation has gone on show.
    pub(crate) fn publish_snapshot(&self, state: &mut State) {
        if state.subscribers.iter().any(|subscriber| subscriber.takes_snapshots) {
            state.project_view = state.project_view();
            let snapshot = self.snapshot(state);
            state
                .subscribers
                .retain_mut(|subscriber| !subscriber.takes_snapshots || subscriber.send(snapshot.clone()));
        }
    }

    pub(crate) fn emit(&self, event: &Event) {
        self.0.state.lock().emit(event);
    }

    pub(crate) fn secrets(&self) -> Secrets {
        self.0.state.lock().secrets()
    }

    pub(crate) fn report(&self, problem: impl Into<Problem>) {
        let (mut state, problem) = (self.0.state.lock(), problem.into());
        if !state.reported.contains(&problem) {
            state.reported.push(problem);
            let problems = state.problems();
            state.emit(&Event::Problems { problems });
        }
    }

    fn snapshot(&self, state: &State) -> Event {
        let mut snapshot = Snapshot {
            settings: state.settings.clone(),
            models: state.models_view.clone(),
            project: state.project_view.clone(),
            conversation: state.shown_conversation.clone(),
            turns: state.turns.iter().map(|(id, turn)| (id.clone(), turn.view.clone())).collect(),
            drafts: state.turns.iter().map(|(id, turn)| (id.clone(), turn.draft.clone())).collect(),
            questions: state.questions.values().map(|open| open.question.clone()).collect(),
            problems: state.problems(),
            ..Snapshot::default()
        };
        if let Err(problem) = self.add_stored(&mut snapshot, state) {
            snapshot.problems.push(problem);
        }
        Event::Snapshot { snapshot: Box::new(snapshot) }
    }

    fn add_stored(&self, snapshot: &mut Snapshot, state: &State) -> Result {
        let store = &self.0.store;
        snapshot.rules = store.rules()?;
        snapshot.recent_projects = self.recent_projects()?;
        (snapshot.conversations, snapshot.has_older) = self.listed(state)?;
        if let Some(conversation) = &state.shown_conversation {
            snapshot.page = self.opening_page(conversation, state)?;
            snapshot.found_item = state.found_item;
            snapshot.forks = store.forks(conversation)?;
        }
        Ok(())
    }

    /// A folder that is gone is left out, but not forgotten, since its drive may come back.
    fn recent_projects(&self) -> Result<Vec<ProjectInfo>> {
        let folders = self.0.store.recent_projects(RECENT_PROJECTS)?;
        let projects = folders.iter().filter_map(|folder| Project::open(Path::new(folder)).ok());
        Ok(projects.map(|project| project.info(&self.0.options.environment)).collect())
    }
}
