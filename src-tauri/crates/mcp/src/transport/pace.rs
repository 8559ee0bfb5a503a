//! Keeps a server that writes without pause from taking the time of the others.

use std::time::Duration;

use tokio::time::{Instant, sleep_until};

/// 40,000 lines a second. A server that writes faster has to wait, as its pipe or socket fills.
const LINE_TIME: Duration = Duration::from_micros(25);
/// A server that has been quiet may write this much ahead, so that one burst does not slow its call.
const BURST: Duration = Duration::from_millis(250);
const LINES_AT_ONCE: u32 = 200;
/// So that a line with no end is not skipped at full speed for ever.
const LINE_BYTES: usize = 2048;

/// What this many bytes of an overlong line count as.
pub(super) fn as_lines(bytes: usize) -> u32 {
    (bytes / LINE_BYTES) as u32
}

pub(super) struct Pace {
    lines: u32,
    /// When the lines so far would have been read at the steady rate.
    due: Instant,
}

impl Pace {
    pub fn new() -> Self {
        Self { lines: 0, due: Instant::now() }
    }

    pub async fn count(&mut self, lines: u32) {
        self.lines += lines;
        if self.lines >= LINES_AT_ONCE {
            tokio::task::yield_now().await;
            let now = Instant::now();
            self.due = self.due.max(now) + LINE_TIME * std::mem::take(&mut self.lines);
            if self.due > now + BURST {
                sleep_until(self.due - BURST).await;
            }
        }
    }
}
