//! The promises of the loop. Attended turns run through the host, and headless ones through `berth -n`.

mod context;
mod limits;
mod recovery;
pub mod stage;
mod steps;
