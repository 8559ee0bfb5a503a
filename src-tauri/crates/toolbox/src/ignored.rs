//! The `.gitignore` rules in force in one folder.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use ignore::gitignore::Gitignore;

const MAX_IGNORE_FILE_BYTES: u64 = 1 << 20;

/// Cheap to clone.
#[derive(Clone, Default)]
pub struct IgnoreRules(Vec<Arc<Gitignore>>);

impl IgnoreRules {
    /// From the top of the repository, or else of the `opened` folder, down to the parent of `start`.
    pub fn above(opened: &Path, start: &Path) -> Self {
        let top = start.ancestors().find(|ancestor| ancestor.join(".git").exists()).unwrap_or(opened);
        let parents: Vec<_> = start.ancestors().skip(1).take_while(|path| path.starts_with(top)).collect();
        parents.into_iter().rfold(Self::default(), |rules, parent| rules.within(parent))
    }

    /// These and the folder's own.
    #[must_use]
    pub fn within(&self, folder: &Path) -> Self {
        let (mut all, path) = (self.clone(), folder.join(".gitignore"));
        if fs::symlink_metadata(&path).is_ok_and(|file| file.is_file() && file.len() <= MAX_IGNORE_FILE_BYTES)
        {
            let (rules, error) = Gitignore::new(&path);
            if let Some(error) = error {
                tracing::debug!(%error, "part of a .gitignore was not understood");
            }
            all.0.push(Arc::new(rules));
        }
        all
    }

    pub fn ignores(&self, path: &Path, is_folder: bool) -> bool {
        let mut verdicts = self.0.iter().rev().map(|rules| rules.matched(path, is_folder));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }
}
