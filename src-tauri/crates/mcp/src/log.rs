//! Each server's log: two files of JSON lines, so that it stays bounded and another process can read it.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use berth_config::{Home, Secrets};
use berth_platform::{files, now_ms};
use berth_protocol::{LogLine, LogSource};
use parking_lot::{Mutex, RwLock};

const FILE_BYTES: u64 = 256 * 1024;
const LINE_BYTES: usize = 2000;
const TAIL_LINES: usize = 12;

/// The secrets of all the pool's servers, since one server's key can pass through another's calls.
pub(crate) type SharedSecrets = Arc<RwLock<Secrets>>;

pub(crate) struct Log {
    path: PathBuf,
    secrets: SharedSecrets,
    /// Opened at the first line, so that an idle server costs nothing.
    file: Mutex<Option<File>>,
    stderr_tail: Mutex<VecDeque<String>>,
}

/// A server's log, oldest line first.
pub fn read_log(home: &Home, project_key: &str, id: &str) -> Vec<LogLine> {
    read(&log_path(home, project_key, id))
}

fn read(path: &Path) -> Vec<LogLine> {
    let mut lines = Vec::new();
    for path in [&older(path), path] {
        match fs::read(path) {
            // The last line may be half written.
            Ok(bytes) => lines.extend(
                bytes
                    .split(|byte| *byte == b'\n')
                    .filter_map(|line| serde_json::from_slice::<LogLine>(line).ok()),
            ),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => tracing::warn!(%error, ?path, "could not read a server's log"),
        }
    }
    lines
}

pub(crate) fn log_path(home: &Home, project_key: &str, id: &str) -> PathBuf {
    home.log_dir().join("servers").join(format!("{}.jsonl", crate::digest(&[project_key, id])))
}

fn older(path: &Path) -> PathBuf {
    path.with_extension("older.jsonl")
}

impl Log {
    pub fn new(path: PathBuf, secrets: SharedSecrets) -> Self {
        Self { path, secrets, file: Mutex::default(), stderr_tail: Mutex::default() }
    }

    pub fn secrets(&self) -> &SharedSecrets {
        &self.secrets
    }

    /// Output is logged a line at a time, so a secret of several lines, such as a private key, is never seen whole.
    pub fn mask_each_line(&self, value: &str) {
        if value.contains('\n') {
            let mut secrets = self.secrets.write();
            if let Some(name) = secrets.find(value).first() {
                *secrets = secrets.merge(&value.lines().map(|line| (name, line.trim())).collect());
            }
        }
    }

    /// A server's text made fit to show. It is masked before it is cut, or half a secret would stay.
    pub fn clean(&self, text: &str) -> String {
        let secrets = self.secrets.read();
        let masked = secrets.mask(text);
        let kept = &masked[..masked.floor_char_boundary(LINE_BYTES)];
        // Colour codes can split a secret, so mask again once they are gone.
        let mut line = secrets.mask(without_controls(kept).trim_end()).into_owned();
        if kept.len() < masked.len() {
            line.push('…');
        }
        line
    }

    pub fn write(&self, source: LogSource, text: &str) {
        let text = self.clean(text);
        if text.is_empty() {
            return;
        }
        if source == LogSource::Stderr {
            let mut tail = self.stderr_tail.lock();
            if tail.len() == TAIL_LINES {
                tail.pop_front();
            }
            tail.push_back(text.clone());
        }
        if let Err(error) = self.append(&LogLine { at_ms: now_ms(), source, text }) {
            tracing::debug!(%error, path = ?self.path, "could not write a server's log");
        }
    }

    pub fn stderr_tail(&self) -> String {
        self.stderr_tail.lock().make_contiguous().join("\n")
    }

    pub fn last_stderr(&self) -> Option<String> {
        self.stderr_tail.lock().back().cloned()
    }

    pub fn forget_stderr(&self) {
        self.stderr_tail.lock().clear();
    }

    fn append(&self, line: &LogLine) -> io::Result<()> {
        let mut bytes = serde_json::to_vec(line)?;
        bytes.push(b'\n');
        let mut slot = self.file.lock();
        let mut file = match slot.take() {
            Some(file) if file.metadata()?.len() < FILE_BYTES => file,
            _ => self.open()?,
        };
        file.write_all(&bytes)?;
        *slot = Some(file);
        Ok(())
    }

    /// Goes by the size at the path, since another process may have moved the full file aside already.
    fn open(&self) -> io::Result<File> {
        if let Some(folder) = self.path.parent() {
            files::create_private_dir(folder)?;
        }
        if fs::metadata(&self.path).is_ok_and(|file| file.len() >= FILE_BYTES) {
            fs::rename(&self.path, older(&self.path))?;
        }
        files::private_options().append(true).open(&self.path)
    }
}

/// Drops colour codes and whatever else could drive a terminal.
fn without_controls(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        if character == '\u{1b}' && characters.next_if_eq(&'[').is_some() {
            characters.find(|end| ('@'..='~').contains(end));
        } else if matches!(character, '\n' | '\t') {
            plain.push(' ');
        } else if !character.is_control() {
            plain.push(character);
        }
    }
    plain
}

#[cfg(test)]
mod tests {
    use super::*;

    const KEY: &str = "sk-0123456789abcdef";

    fn log_in(folder: &Path) -> Log {
        Log::new(folder.join("a.jsonl"), Arc::new(RwLock::new(Secrets::default().with("KEY", KEY))))
    }

    #[test]
    fn a_secret_is_masked_wherever_the_line_is_cut() {
        let log = log_in(Path::new("unused"));
        for before in LINE_BYTES - KEY.len()..=LINE_BYTES {
            assert!(!log.clean(&format!("{}{KEY} end", "x".repeat(before))).contains("sk-"));
        }
        assert!(!log.clean("\u{1b}[1msk-01234\u{1b}[0m56789abcdef").contains("sk-"));
        assert_eq!(log.clean("\u{1b}[31m红\u{1b}[0m\u{7}\r\n"), "红");
    }

    #[test]
    fn two_writers_keep_the_newest_lines_within_the_bound() {
        let folder = tempfile::tempdir().unwrap();
        let logs = [log_in(folder.path()), log_in(folder.path())];
        for number in 0..3000 {
            logs[number % 2].write(LogSource::Stderr, &format!("{number} {}", "x".repeat(500)));
        }
        let size: u64 =
            fs::read_dir(folder.path()).unwrap().map(|file| file.unwrap().metadata().unwrap().len()).sum();
        assert!(size < 2 * (FILE_BYTES + 1000), "{size}");
        let numbers: Vec<usize> = read(&logs[0].path)
            .iter()
            .map(|line| line.text.split(' ').next().unwrap().parse().unwrap())
            .collect();
        assert!(numbers.len() > 400);
        assert_eq!(numbers, (3000 - numbers.len()..3000).collect::<Vec<_>>());
    }
}
