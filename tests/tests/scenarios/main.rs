//! Every scenario, in one program because linking is slow. `src/lib.rs` says how to run them.

#[cfg(target_os = "linux")]
mod cli;
mod gate;
mod kit;
mod pool;
mod providers;
mod turn;
