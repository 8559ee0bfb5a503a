//! What a turn did to the project's files, and taking it back.
