//! Scenarios through the built binaries, with the scripted model and fixture servers.
