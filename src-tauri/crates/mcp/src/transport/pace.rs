//! Keeps a server that writes without pause from taking the time of the others.

use std::time::Duration;

use tokio::time::{Instant, sleep_until};

/// 40,000 lines a second. A server that writes faster has to wait, as its pipe or socket fills.
const LINE_TIME: Duration = Duration::from_micros(25);
const LINES_AT_ONCE: u32 = 200;
/// So that a line with no end is not skipped at full speed for ever.
const LINE_BYTES: usize = 2048;

/// What this many bytes of an overlong line count as.
pub(super) fn as_lines(bytes: usize) -> u32 {
    (bytes / LINE_BYTES) as u32
}

pub(super) struct Pace {
    lines: u32,
    since: Instant,
}

impl Pace {
    pub fn new() -> Self {
        Self { lines: 0, since: Instant::now() }
    }

    pub async fn count(&mut self, lines: u32) {
        self.lines += lines;
        if self.lines >= LINES_AT_ONCE {
            // A sleep that is already due would let no other task run.
            tokio::task::yield_now().await;
            sleep_until(self.since + LINE_TIME * self.lines).await;
            *self = Self::new();
        }
    }
}
