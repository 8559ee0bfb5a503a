//! How two texts differ, line by line.

use std::time::Duration;

use berth_protocol::{DiffKind, DiffLine};
use similar::{ChangeTag, TextDiff};

use crate::text::visible_lines;

/// Every changed line, with `context` unchanged ones around it and `⋯` between the parts.
pub fn diff(old: &str, new: &str, context: usize) -> Vec<DiffLine> {
    // Past the time limit the diff is coarser, but still whole.
    let diff = TextDiff::configure().timeout(Duration::from_millis(200)).diff_lines(old, new);
    let line = |change: similar::Change<&str>| DiffLine {
        kind: match change.tag() {
            ChangeTag::Equal => DiffKind::Same,
            ChangeTag::Delete => DiffKind::Removed,
            ChangeTag::Insert => DiffKind::Added,
        },
        text: visible_lines(change.value()).trim_end_matches('\n').to_owned(),
    };
    let part = |steps: &Vec<_>| steps.iter().flat_map(|step| diff.iter_changes(step)).map(line).collect();
    let parts: Vec<Vec<_>> = diff.grouped_ops(context).iter().map(part).collect();
    parts.join(&DiffLine { kind: DiffKind::Same, text: "⋯".into() })
}
