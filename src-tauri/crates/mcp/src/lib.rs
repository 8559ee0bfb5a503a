//! The server pool, its transports and sign-in.

pub mod auth;
