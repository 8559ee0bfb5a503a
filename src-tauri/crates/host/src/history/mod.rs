//! Finding and arranging past conversations.

mod upkeep;

use std::path::Path;

use berth_agent::transcript;
use berth_config::Secrets;
use berth_platform::now_ms;
use berth_protocol::{
    ConversationId, ConversationSummary, Event, HistoryError, HistoryReply, HistoryRequest, ItemId, Page,
    Reply, SearchHit,
};
use berth_store::{Query, Scope};

use crate::state::State;
use crate::{Host, Result, blocking};

/// The window is sent this many at a time, so that a long history costs its launch nothing.
const LIST_STEP: u32 = 60;
const WINDOW_HITS: usize = 40;
const TITLE_CHARACTERS: u32 = 200;

impl Host {
    pub(crate) async fn history_request(&self, request: HistoryRequest) -> Result<Reply> {
        let store = &self.0.store;
        match request {
            HistoryRequest::SearchHistory { text } => {
                let hits = self.search_history(&text, true, WINDOW_HITS).await?;
                return Ok(Reply::History(HistoryReply::Found(hits)));
            }
            HistoryRequest::GoToConversation { conversation, item } => {
                self.go_to(conversation, item).await?;
                return Ok(Reply::Done);
            }
            HistoryRequest::RenameConversation { conversation, title } => {
                store.rename(&conversation, &self.secrets().mask(&checked_title(&title)?))?;
            }
            HistoryRequest::PinConversation { conversation, pinned } => store.pin(&conversation, pinned)?,
            HistoryRequest::DeleteConversation { conversation } => self.delete(&conversation).await?,
            HistoryRequest::RestoreConversation { conversation } => store.restore(&conversation)?,
            HistoryRequest::EraseConversation { conversation } => self.erase(vec![conversation]).await?,
            HistoryRequest::OlderConversations => self.0.state.lock().older_listed += LIST_STEP,
        }
        self.publish_conversations()?;
        Ok(Reply::Done)
    }

    /// Those of the project on show, newest first.
    pub fn conversations(&self) -> Result<Vec<ConversationSummary>> {
        let key = self.0.state.lock().shown_key();
        self.conversations_in(Scope::Project(key.as_deref()))
    }

    /// Those of every project, newest first.
    pub fn all_conversations(&self) -> Result<Vec<ConversationSummary>> {
        self.conversations_in(Scope::Everywhere)
    }

    pub fn conversation(&self, id: &str) -> Result<ConversationSummary> {
        Ok(masked(self.0.store.get(id)?, &self.secrets()))
    }

    pub fn is_on_show(&self, conversation: &str) -> bool {
        self.0.state.lock().shown_conversation.as_deref() == Some(conversation)
    }

    /// Searches the project on show, or every project.
    pub async fn search_history(&self, text: &str, everywhere: bool, limit: usize) -> Result<Vec<SearchHit>> {
        let query = Query::parse(text)?;
        let key = self.0.state.lock().shown_key();
        let (store, secrets) = (self.0.store.clone(), self.secrets());
        let search = move || {
            let scope = if everywhere { Scope::Everywhere } else { Scope::Project(key.as_deref()) };
            store.search(&query, scope, limit, |text| secrets.mask(text).into_owned())
        };
        Ok(blocking(search).await?)
    }

    /// The sidebar's list, which always has the conversation on show, and whether there are older ones.
    pub(crate) fn listed(&self, state: &State) -> Result<(Vec<ConversationSummary>, bool)> {
        let (store, secrets, limit) = (&self.0.store, state.secrets(), LIST_STEP + state.older_listed);
        let mut listed = store.list_start(state.shown_key().as_deref(), limit + 1)?;
        let has_older = listed.len() > limit as usize;
        listed.truncate(limit as usize);
        if let Some(shown) = &state.shown_conversation
            && listed.iter().all(|summary| summary.id != *shown)
        {
            listed.push(store.get(shown)?);
        }
        Ok((listed.into_iter().map(|summary| masked(summary, &secrets)).collect(), has_older))
    }

    /// The newest items of a conversation, reaching back to the one that a search led to.
    pub(crate) fn opening_page(&self, conversation: &str, state: &State) -> Result<Page> {
        let secrets = state.secrets();
        let (mut pages, mut before) = (Vec::new(), None);
        loop {
            let Page { items, has_earlier } =
                transcript::page(&self.0.store, conversation, before, &secrets)?;
            before = items.first().map(|item| item.id);
            // One page more, or the window would fetch it at once and move the item as it scrolls there.
            let newest = items.last().map(|item| item.id);
            pages.push(items);
            if !has_earlier || state.found_item.is_none_or(|found| newest < Some(found)) {
                return Ok(Page { items: pages.into_iter().rev().flatten().collect(), has_earlier });
            }
        }
    }

    fn conversations_in(&self, scope: Scope) -> Result<Vec<ConversationSummary>> {
        let secrets = self.secrets();
        Ok(self.0.store.list(scope)?.into_iter().map(|summary| masked(summary, &secrets)).collect())
    }

    fn publish_conversations(&self) -> Result {
        let mut state = self.0.state.lock();
        let (conversations, has_older) = self.listed(&state)?;
        state.emit(&Event::Conversations { conversations, has_older });
        Ok(())
    }

    async fn go_to(&self, conversation: ConversationId, item: Option<ItemId>) -> Result {
        let project = self.0.store.get(&conversation)?.project;
        if self.0.state.lock().shown_key() != project {
            self.open(project.as_deref().map(Path::new), None).await?;
        }
        if let Some(item) = item {
            self.show_branch(&conversation, item)?;
        }
        let mut state = self.0.state.lock();
        // Unless the user has gone on to another project meanwhile.
        if state.shown_key() == project {
            state.found_item = item;
            self.show_conversation(&mut state, Some(conversation));
            state.found_item = None;
        }
        Ok(())
    }

    async fn delete(&self, conversation: &str) -> Result {
        let _no_new_turn = self.0.starting_turn.lock().await;
        let ending = self.0.state.lock().turns.get(conversation).map(|turn| turn.stop());
        if let Some(ending) = ending {
            ending.await;
        }
        let mut state = self.0.state.lock();
        self.0.store.delete(conversation, now_ms())?;
        if state.shown_conversation.as_deref() == Some(conversation) {
            self.show_conversation(&mut state, None);
        }
        Ok(())
    }

    async fn erase(&self, conversations: Vec<ConversationId>) -> Result {
        if conversations.is_empty() {
            return Ok(());
        }
        let host = self.clone();
        blocking(move || host.erase_now(&conversations)).await?;
        // The rules that held in those conversations went with them.
        self.publish_rules()
    }

    fn erase_now(&self, conversations: &[ConversationId]) -> Result {
        for ConversationSummary { id, project, .. } in self.0.store.erase(conversations)? {
            // Copies that cannot be removed now are still pruned in time, so the others go on.
            if let Some(folder) = project
                && let Err(error) = self.recorder(Path::new(&folder)).forget(&id)
            {
                self.report(error);
            }
        }
        Ok(())
    }
}

/// A title was masked when it was stored, but not for the secrets learnt since.
fn masked(summary: ConversationSummary, secrets: &Secrets) -> ConversationSummary {
    ConversationSummary { title: secrets.mask(&summary.title).into_owned(), ..summary }
}

fn checked_title(typed: &str) -> Result<String> {
    let title = typed.replace(char::is_control, " ").trim().to_owned();
    if title.is_empty() || title.chars().count() > TITLE_CHARACTERS as usize {
        return Err(HistoryError::TitleLength { limit: TITLE_CHARACTERS }.into());
    }
    Ok(title)
}
