//! Kills, full disks, damaged files and servers that misbehave.
