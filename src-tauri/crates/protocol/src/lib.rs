//! What the host and its front ends say to each other. Types only: no logic and no I/O.
//!
//! A front end sends a [`Request`], and learns of every change through [`Event`]s that follow one
//! [`Snapshot`]. All text here has had its secrets masked, unless a field says otherwise.

mod approval;
mod apps;
mod changes;
mod chat;
mod compose;
mod editing;
mod event;
mod extras;
mod history;
mod model;
mod pins;
mod problem;
mod request;
mod server;
mod settings;
mod sign_in;
mod trust;

pub use approval::*;
pub use apps::*;
pub use changes::*;
pub use chat::*;
pub use compose::*;
pub use editing::*;
pub use event::*;
pub use extras::*;
pub use history::*;
pub use model::*;
pub use pins::*;
pub use problem::*;
pub use request::*;
pub use server::*;
pub use settings::*;
pub use sign_in::*;
pub use trust::*;
