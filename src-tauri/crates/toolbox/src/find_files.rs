//! Finds a project's files by a few letters of their path, as a person types them.

use std::ops::ControlFlow;
use std::path::Path;
use std::time::{Duration, Instant};

use tokio_util::sync::CancellationToken;

use crate::paths::Folder;
use crate::{ToolError, is_secret_file, walk};

const MAX_FOUND: usize = 20;
/// Someone is waiting, so in a huge folder they get the best of what has been seen by then.
const SEARCH_TIME: Duration = Duration::from_millis(500);

/// Paths relative to the folder, best first. Ignored and secret files are left out.
pub fn find_files(folder: &Path, query: &str) -> Result<Vec<String>, ToolError> {
    let folder = Folder::open(folder)?;
    let (query, started) = (query.to_lowercase().replace('\\', "/"), Instant::now());
    let mut found = Vec::new();
    walk::files(&folder, &folder.locate(".")?, &CancellationToken::new(), |path, real| {
        let shown = folder.show(path);
        if let Some(rank) = rank(&shown.to_lowercase(), &query)
            && !is_secret_file(path)
            && !is_secret_file(real)
        {
            found.push((rank, shown.len(), shown));
        }
        if started.elapsed() < SEARCH_TIME { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    })?;
    found.sort_unstable();
    Ok(found.into_iter().take(MAX_FOUND).map(|(_, _, path)| path).collect())
}

/// Lower is better.
fn rank(path: &str, query: &str) -> Option<usize> {
    let name = path.rsplit('/').next().unwrap_or(path);
    [name.starts_with(query), name.contains(query), path.contains(query)].iter().position(|holds| *holds)
}
