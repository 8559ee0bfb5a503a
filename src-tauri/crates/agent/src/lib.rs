//! The loop between a model and its tools, and the gate that every call passes.
//!
//! The model only proposes: what is allowed, and how often, is decided here. Whatever leaves this crate
//! as an event, a page or an export has had its secrets masked.

mod approval;
pub mod attachments;
mod briefing;
mod by_hand;
mod calls;
mod checkpoint;
mod classifier;
mod control;
mod draft;
mod execute;
mod gate;
mod history;
mod inquiries;
mod journal;
mod limits;
mod masking;
mod offer;
mod output;
mod recording;
mod resources;
mod setup;
mod summary;
mod tasks;
mod tool;
pub mod transcript;
mod turn;
mod user_message;
mod validation;
mod view;

pub use by_hand::{run_by_hand, search_tools};
pub use control::TurnControl;
pub use gate::checked_rule;
pub use inquiries::answer_server;
pub use resources::show_fetched;
pub use setup::{Attendance, Front, TurnSetup};
pub use turn::run_turn;
pub use user_message::UserMessage;
pub use view::{ViewLine, ViewSetup};
