//! Opening, showing and closing projects and conversations. A project stays open when another goes on show.

use std::path::Path;
use std::sync::Arc;

use berth_config::{Flags, Project};
use berth_platform::now_ms;
use berth_protocol::{ConversationId, HostError, Problem};

use crate::project::{OpenProject, Ready};
use crate::state::{ProjectKey, State};
use crate::{Host, McpFlags, Result};

/// Keys in the store, for what the window showed last.
const LAST_PROJECT: &str = "last_project";
const LAST_CONVERSATION: &str = "last_conversation";

impl Host {
    /// Shows a folder, or no project, and waits until its files have been read. `flags` replace those that it has.
    pub async fn open(&self, folder: Option<&Path>, flags: Option<McpFlags>) -> Result {
        let flags = flags.filter(|flags| *flags != McpFlags::default());
        let open = self.show_project(folder, flags.map(Flags::from))?;
        self.reload(&open).await;
        Ok(())
    }

    /// At the window's launch: shows `folder`, or what was shown last, and reads its files in the background.
    pub fn resume(&self, folder: Option<&Path>, flags: McpFlags) {
        let flags = Flags::from(flags);
        // Trust is given to the folder named with the flag, and to no other.
        self.0.state.lock().launch_flags = Flags { trust_project_mcp: false, ..flags.clone() };
        match self.0.store.take_set_aside() {
            Ok(None) => {}
            Ok(Some(problem)) | Err(problem) => self.report(problem),
        }
        let remembered = |key| self.0.store.get_state(key).map_err(|error| self.report(error)).ok().flatten();
        let (last_project, last_conversation) = (remembered(LAST_PROJECT), remembered(LAST_CONVERSATION));

        let shown = match folder {
            Some(folder) => self.show_project(Some(folder), Some(flags)),
            None => {
                self.show_project(last_project.as_deref().map(Path::new).filter(|last| last.is_dir()), None)
            }
        };
        let open = shown.unwrap_or_else(|problem| {
            self.report(problem);
            self.show(None, None)
        });
        // It is no fault if that conversation is gone, or is another project's.
        self.open_conversation(last_conversation).ok();
        self.start_history_upkeep();
        let host = self.clone();
        tokio::spawn(async move {
            if let Err(problem) = host.continue_tasks(&host.ready(&open).await).await {
                tracing::info!("Left a task for later. {problem}");
            }
        });
    }

    /// Why the file given with `--mcp-config` did not load.
    pub fn bad_explicit_config(&self) -> Option<Problem> {
        let ready = self.0.state.lock().shown_project.as_ref()?.ready()?;
        ready.loaded.bad_mcp_config.clone().map(|found| found.problem)
    }

    pub(crate) async fn shown(&self) -> Ready {
        let shown = self.0.state.lock().shown_project.clone();
        self.ready(&shown.unwrap_or_else(|| self.show(None, None))).await
    }

    pub(crate) fn open_conversation(&self, conversation: Option<ConversationId>) -> Result {
        let summary = conversation.as_deref().map(|id| self.0.store.get(id)).transpose()?;
        let mut state = self.0.state.lock();
        if let Some(summary) = summary.filter(|summary| summary.project != state.shown_key()) {
            let Some(open) = state.projects.get(&summary.project) else {
                return Err(HostError::ConversationElsewhere { folder: summary.project }.into());
            };
            state.shown_project = Some(open.clone());
        }
        self.show_conversation(&mut state, conversation);
        Ok(())
    }

    pub(crate) fn show_conversation(&self, state: &mut State, conversation: Option<ConversationId>) {
        state.shown_conversation = conversation;
        self.publish_snapshot(state);
        if self.headless().is_none()
            && let Err(error) = self.remember_shown(state)
        {
            tracing::warn!("could not remember what is on show: {error}");
        }
    }

    pub(crate) async fn close_shown(&self) -> Result {
        let key = self.0.state.lock().shown_key();
        self.close(&key);
        self.open(None, None).await
    }

    /// Stops its turns and then its servers, in the background.
    pub(crate) fn close(&self, key: &ProjectKey) {
        let mut state = self.0.state.lock();
        let Some(open) = state.projects.remove(key) else { return };
        open.closed.cancel();
        let turns = state.turns.values().filter(|turn| turn.view.project == *key);
        let endings: Vec<_> = turns.map(|turn| turn.stop()).collect();
        self.0.tasks.spawn(async move {
            futures::future::join_all(endings).await;
            open.stop_servers().await;
        });
    }

    pub(crate) async fn reload_all(&self) {
        let open: Vec<_> = self.0.state.lock().projects.values().cloned().collect();
        if open.is_empty() {
            self.read_user_files().await;
        }
        futures::future::join_all(open.iter().map(|open| self.reload(open))).await;
    }

    fn show_project(&self, folder: Option<&Path>, flags: Option<Flags>) -> Result<Arc<OpenProject>> {
        let project = folder.map(Project::open).transpose()?;
        if let (Some(project), None) = (&project, self.headless()) {
            self.0.store.touch_project(&project.info(&self.0.options.environment).folder, now_ms())?;
        }
        Ok(self.show(project, flags))
    }

    fn show(&self, project: Option<Project>, flags: Option<Flags>) -> Arc<OpenProject> {
        let info = project.as_ref().map(|project| project.info(&self.0.options.environment));
        let key = info.as_ref().map(|info| info.folder.clone());
        let state = &mut *self.0.state.lock();
        let new = || Arc::new(OpenProject::new(project, info, state.launch_flags.clone()));
        let open = state.projects.entry(key.clone()).or_insert_with(new).clone();
        if let Some(flags) = flags {
            *open.flags.lock() = flags;
        }
        let conversation = state.shown_conversation.clone().filter(|_| state.shown_key() == key);
        state.shown_project = Some(open.clone());
        self.show_conversation(state, conversation);
        open
    }

    fn remember_shown(&self, state: &State) -> Result {
        self.0.store.set_state(LAST_PROJECT, state.shown_key().as_deref())?;
        Ok(self.0.store.set_state(LAST_CONVERSATION, state.shown_conversation.as_deref())?)
    }
}
