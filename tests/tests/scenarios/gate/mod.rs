//! The gate as a user meets it. Its table of cases is in the agent's own tests.

mod auto;
mod cards;
mod secrets;
