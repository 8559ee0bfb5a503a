//! Servers inside the sandbox.
