//! Conversations in SQLite.
