//! The state that a front end shows, and the changes to it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{
    ConversationId, ConversationSummary, Draft, Item, ItemId, ModelsView, Page, Problem, ProjectInfo,
    ProjectView, Question, QuestionId, Rule, Settings, TurnView,
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Snapshot {
    pub settings: Settings,
    pub models: ModelsView,
    pub rules: Vec<Rule>,
    pub recent_projects: Vec<ProjectInfo>,
    /// The project on show.
    pub project: ProjectView,
    /// The first of that project's conversations, pinned and then newest, and the one on show.
    pub conversations: Vec<ConversationSummary>,
    pub has_older: bool,
    /// The conversation on show. Absent for a new chat.
    pub conversation: Option<ConversationId>,
    pub page: Page,
    /// The item in the page that a search led to.
    pub found_item: Option<ItemId>,
    /// For each message on its current branch that was edited or retried: every version, oldest first.
    pub forks: Vec<Vec<ItemId>>,
    /// Turns, drafts and questions are those of every project.
    pub turns: BTreeMap<ConversationId, TurnView>,
    pub drafts: BTreeMap<ConversationId, Draft>,
    pub questions: Vec<Question>,
    /// Faults outside any request, such as a settings file that does not parse.
    pub problems: Vec<Problem>,
}

/// Numbers rise by one within a subscription. A front end that sees a gap subscribes again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct NumberedEvent {
    pub number: u64,
    pub event: Event,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event {
    /// First in each subscription, and again when another project or conversation goes on show.
    Snapshot {
        snapshot: Box<Snapshot>,
    },
    Settings {
        settings: Settings,
    },
    Models {
        models: ModelsView,
    },
    Rules {
        rules: Vec<Rule>,
    },
    Problems {
        problems: Vec<Problem>,
    },
    /// The project on show changed.
    Project {
        project: Box<ProjectView>,
    },
    /// A conversation is new, or changed.
    Conversation {
        summary: ConversationSummary,
    },
    /// Replaces the list of conversations.
    Conversations {
        conversations: Vec<ConversationSummary>,
        has_older: bool,
    },
    /// An item is new, or replaces the one with its id. An assistant item also clears the draft.
    Item {
        conversation: ConversationId,
        item: Box<Item>,
    },
    /// Text to add to the draft.
    Delta {
        conversation: ConversationId,
        delta: Draft,
    },
    /// The draft is void, because the request is being sent again.
    DraftDropped {
        conversation: ConversationId,
    },
    /// A turn began, or changed.
    Turn {
        turn: TurnView,
    },
    /// The turn is over, and its draft is gone.
    TurnOver {
        conversation: ConversationId,
    },
    Question {
        question: Box<Question>,
    },
    QuestionClosed {
        id: QuestionId,
    },
}
