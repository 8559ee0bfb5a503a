//! Live processes, as Linux's `/proc` shows them. One can end, or be another user's, at any step.

use std::fs;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Process {
    pub id: i32,
    /// The program and its arguments, joined by spaces.
    pub command: String,
}

impl Process {
    pub fn all() -> Vec<Self> {
        let entries = fs::read_dir("/proc").expect("list /proc");
        entries.filter_map(|entry| Self::find(entry.ok()?.file_name().to_str()?.parse().ok()?)).collect()
    }

    /// A process and all its descendants.
    pub fn tree(id: i32) -> Vec<Self> {
        let mut tree = Vec::from_iter(Self::find(id));
        let all: Vec<_> = Self::all().into_iter().map(|one| (one.figure("status", "PPid"), one)).collect();
        let mut visited = 0;
        while let Some(parent) = tree.get(visited).map(|process| process.id as u64) {
            tree.extend(all.iter().filter(|(of, _)| *of == Some(parent)).map(|(_, child)| child.clone()));
            visited += 1;
        }
        tree
    }

    /// One that has ended and only waits for its parent has no command, and does not count.
    pub fn find(id: i32) -> Option<Self> {
        let command = Self { id, command: String::new() }.read("cmdline")?;
        (!command.is_empty()).then(|| Self { id, command: command.replace('\0', " ").trim_end().to_owned() })
    }

    /// Its time on a processor so far, in hundredths of a second.
    pub fn ticks(&self) -> Option<u64> {
        let stat = self.read("stat")?;
        stat.rsplit_once(") ")?.1.split(' ').skip(11).take(2).map(|ticks| ticks.parse::<u64>().ok()).sum()
    }

    pub fn read(&self, file: &str) -> Option<String> {
        Some(String::from_utf8_lossy(&fs::read(format!("/proc/{}/{file}", self.id)).ok()?).into_owned())
    }

    /// The number on a line such as `Threads: 4` in `status`, or `Pss: 900 kB` in `smaps_rollup`.
    pub fn figure(&self, file: &str, name: &str) -> Option<u64> {
        let text = self.read(file)?;
        let line = text.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':'))?;
        line.split_whitespace().next()?.parse().ok()
    }
}

/// Ends a process at once, or with a negative id a process group, unless it has already ended.
#[cfg(unix)]
pub fn kill(id: i32) {
    use nix::{errno::Errno, sys::signal, unistd::Pid};
    match signal::kill(Pid::from_raw(id), signal::SIGKILL) {
        Ok(()) | Err(Errno::ESRCH) => {}
        Err(error) => panic!("end process {id}: {error}"),
    }
}
