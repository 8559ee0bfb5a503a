//! The server pool, its transports and sign-in.
