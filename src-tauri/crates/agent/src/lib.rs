//! The loop, the gate and the built-in tools.
