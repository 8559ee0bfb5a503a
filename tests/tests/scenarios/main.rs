//! Every scenario, in one program because linking is slow. `src/lib.rs` says how to run them.

#[cfg(target_os = "linux")]
mod cli;
#[cfg(target_os = "linux")]
mod conformance;
mod gate;
mod kit;
#[cfg(target_os = "linux")]
mod pool;
mod providers;
mod turn;
mod sign_in;
