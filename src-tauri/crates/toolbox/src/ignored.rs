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
    /// Rules that ignore a folder on the way are dropped: with `*` in the `.gitignore` of a home folder that is
    /// a repository, they would hide every file in it.
    pub fn above(opened: &Path, start: &Path) -> Self {
        let top = start.ancestors().find(|ancestor| ancestor.join(".git").exists()).unwrap_or(opened);
        let way: Vec<_> = start.ancestors().take_while(|path| path.starts_with(top)).collect();
        way.iter().zip(way.iter().skip(1)).rfold(Self::default(), |rules, (folder, parent)| {
            let rules = rules.within(parent);
            if rules.ignores(folder, true) { Self::default() } else { rules }
        })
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
