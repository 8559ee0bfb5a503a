//! Every scenario, in one program because linking is slow. `src/lib.rs` says how to run them.

mod kit;
mod pool;
mod providers;
