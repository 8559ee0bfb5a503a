//! Finding and arranging past conversations.
