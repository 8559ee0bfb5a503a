//! `grep`. It runs without asking, so it must never show a line of a secret file.

use std::fs::File;
use std::io::{self, Read};
use std::ops::ControlFlow;
use std::path::Path;

use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::{BinaryDetection, Searcher, SearcherBuilder, sinks};
use regex::RegexBuilder;
use serde::Deserialize;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use crate::paths::Folder;
use crate::results::around;
use crate::walk::{self, FileFilter};
use crate::{ToolError, is_secret_file};

const MAX_MATCHES: usize = 500;
const SHOWN_LINE_BYTES: usize = 400;
const MAX_LINE_BYTES: usize = 32 << 20;

#[derive(Deserialize)]
struct GrepArguments {
    pattern: String,
    path: Option<String>,
    glob: Option<String>,
    ignore_case: Option<bool>,
}

pub(crate) fn grep(
    folder: &Folder,
    arguments: &Value,
    cancel: &CancellationToken,
) -> Result<String, ToolError> {
    let GrepArguments { pattern, path, glob, ignore_case } = Deserialize::deserialize(arguments)?;
    let start = folder.locate(path.as_deref().unwrap_or("."))?;
    let mut search = Search::new(&pattern, ignore_case.unwrap_or_default(), cancel)?;

    let metadata = start.metadata()?;
    if start.is_secret() && !metadata.is_dir() {
        return Err(ToolError::Secret(start.given));
    }
    if metadata.is_file() {
        search
            .file(&folder.show(&start.real), &start.real)
            .map_err(|error| ToolError::io(&start.given, error))?;
        return Ok(walk::report(search.lines, 0));
    }
    if !metadata.is_dir() {
        return Err(ToolError::NotRegular(start.given));
    }

    let glob = glob.filter(|glob| !glob.is_empty());
    let filter = glob.map(|glob| FileFilter::new(folder, &start, &glob)).transpose()?;
    let (mut secret, mut failed) = (0, 0);
    let unreadable = walk::files(folder, &start, cancel, |path, real| {
        if filter.as_ref().is_some_and(|filter| !filter.matches(path)) {
            return ControlFlow::Continue(());
        }
        if is_secret_file(path) || is_secret_file(real) {
            secret += 1;
        } else if search.file(&folder.show(path), real).is_err() {
            failed += 1;
        }
        if search.lines.len() > MAX_MATCHES { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    let mut report = walk::report(search.lines, unreadable + failed);
    if secret > 0 {
        report += &format!("\n[Secret files that were not searched: {secret}.]");
    }
    Ok(report)
}

struct Search<'a> {
    matcher: RegexMatcher,
    searcher: Searcher,
    /// Finds the match within a line too long to show whole.
    locator: Option<regex::Regex>,
    cancel: &'a CancellationToken,
    lines: Vec<String>,
}

impl<'a> Search<'a> {
    fn new(pattern: &str, ignore_case: bool, cancel: &'a CancellationToken) -> Result<Self, ToolError> {
        let matcher = RegexMatcherBuilder::new()
            .case_insensitive(ignore_case)
            .multi_line(true)
            .crlf(true)
            .line_terminator(Some(b'\n'))
            .build(pattern)?;
        let searcher = SearcherBuilder::new()
            .binary_detection(BinaryDetection::quit(0))
            .heap_limit(Some(MAX_LINE_BYTES))
            .build();
        let locator = RegexBuilder::new(pattern).case_insensitive(ignore_case).build().ok();
        Ok(Self { matcher, searcher, locator, cancel, lines: Vec::new() })
    }

    fn file(&mut self, name: &str, real: &Path) -> io::Result<()> {
        let reader = Cancellable { file: File::open(real)?, cancel: self.cancel };
        let sink = sinks::Lossy(|number, line| {
            if self.lines.len() == MAX_MATCHES {
                self.lines
                    .push(format!("[Stopped at {MAX_MATCHES} matches. Narrow the pattern, path or glob.]"));
                return Ok(false);
            }
            let line = line.trim_end_matches(['\r', '\n']);
            self.lines.push(if line.len() <= SHOWN_LINE_BYTES {
                format!("{name}:{number}:{line}")
            } else {
                let found = self.locator.as_ref().and_then(|locator| locator.find(line));
                let part = around(line, found.map_or(0, |found| found.start()), SHOWN_LINE_BYTES);
                format!("{name}:{number}:…{}…", &line[part])
            });
            Ok(true)
        });
        self.searcher.search_reader(&self.matcher, reader, sink)
    }
}

/// Lets Stop reach into one very large file.
struct Cancellable<'a> {
    file: File,
    cancel: &'a CancellationToken,
}

impl Read for Cancellable<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.cancel.is_cancelled() {
            return Err(io::Error::other("cancelled"));
        }
        self.file.read(buffer)
    }
}
