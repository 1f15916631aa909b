//! The ignore rules that a git command is given on its command line.

use crate::model::effects::Excludes;
use crate::model::path::ProjectPath;
use gix::bstr::ByteSlice;
use gix::glob::pattern::Case;
use gix::ignore::Search;

/// Tells which files `git clean -e` removes.
pub struct ExcludeMatcher {
    search: Search,
    /// The top of the repository, where the patterns start.
    mount: ProjectPath,
    takes_ignored: bool,
    takes_unmatched: bool,
}

impl ExcludeMatcher {
    pub fn new(excludes: &Excludes, mount: &ProjectPath) -> Self {
        Self {
            search: Search::from_overrides(&excludes.patterns, Default::default()),
            mount: mount.clone(),
            takes_ignored: excludes.takes_ignored,
            takes_unmatched: excludes.takes_unmatched,
        }
    }

    /// Says whether the command removes a file or a folder.
    pub fn takes(&self, path: &ProjectPath, is_folder: bool) -> bool {
        let by_folders = path
            .folders()
            .filter_map(|folder| self.ignores(&folder, true));
        // Nothing in an ignored folder can be included again.
        let is_ignored = by_folders.chain(self.ignores(path, is_folder)).max();
        is_ignored.map_or(self.takes_unmatched, |is_ignored| {
            is_ignored == self.takes_ignored
        })
    }

    /// Says whether the last pattern that matches a path ignores it, or `None` if none matches.
    fn ignores(&self, path: &ProjectPath, is_folder: bool) -> Option<bool> {
        let own = path.below(&self.mount).filter(|own| !own.is_empty())?;
        let found = self.search.pattern_matching_relative_path(
            own.as_bstr(),
            Some(is_folder),
            Case::Sensitive,
        )?;
        Some(!found.pattern.is_negative())
    }
}
