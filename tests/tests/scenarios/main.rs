//! Every scenario, in one program because linking is slow. `src/lib.rs` says how to run them.

#![cfg(target_os = "linux")]

mod apps;
mod changes;
mod cli;
mod compose;
mod conformance;
mod editing;
mod everywhere;
mod extras;
mod gate;
mod history;
mod kit;
mod package;
mod pins;
mod pool;
mod providers;
mod rough;
mod sandbox;
mod showcase;
mod sign_in;
mod turn;
mod unruly;
mod window;
