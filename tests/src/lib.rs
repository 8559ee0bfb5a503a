//! The kit for scenarios, which test Berth through its built programs.
//!
//! To run some of them, build the programs that they start and give a part of their names:
//!
//! ```text
//! cargo build -p berth-cli
//! cargo test -p berth-tests --test scenarios -- trust
//! ```
//!
//! On Linux, Cargo starts the scenarios through `tests/isolate.sh`. It installs the third-party servers on
//! first use and runs the scenarios in a network namespace that has only loopback. [`peers`] refuses to
//! start anything outside one.
//!
//! The kit panics when it cannot do its job, as that is how a test fails.

pub mod demo;
pub mod history;
pub mod model;
pub mod peers;
mod process;
pub mod sandbox;
pub mod sign_in;
#[cfg(target_os = "linux")]
pub mod window;
