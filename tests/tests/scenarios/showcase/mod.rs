//! The hotel task, on a map server, a real browser and the filesystem server.
