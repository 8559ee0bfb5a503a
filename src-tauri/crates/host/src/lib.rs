//! Projects and conversations, wired together for both front ends.
