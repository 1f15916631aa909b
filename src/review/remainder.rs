//! What is left to commit of a work's change to a file, when some of it is committed already.

use super::contents::Contents;
use super::net::Trace;
use crate::model::version::{Change, Version};

impl Trace<'_> {
    /// The changes that came after the last one that `committed` holds.
    pub fn remainder(&self, committed: Version, contents: &Contents) -> Self {
        self.with_changes(&self.changes[self.count_held(committed, contents)..])
    }

    fn count_held(&self, committed: Version, contents: &Contents) -> usize {
        if let Some(last) = self.changes.iter().rposition(|it| it.after == committed) {
            return last + 1;
        }
        if self.changes.first().is_none_or(|it| it.before == committed) {
            return 0;
        }
        let Ok(file) = contents.get(self.worktree, self.path, committed) else {
            return 0;
        };
        let holds = |changes: &[Change]| {
            let edits = self.with_changes(changes).edits(contents);
            edits.is_ok_and(|it| it.last().is_none_or(|it| it.is_held_by(file.as_ref())))
        };
        // Changes that cancel out are held by any version, so the last must be held by itself too.
        let holds_first = |&count: &usize| {
            holds(&self.changes[count - 1..count]) && holds(&self.changes[..count])
        };
        (1..=self.changes.len()).rfind(holds_first).unwrap_or(0)
    }

    fn with_changes(&self, changes: &[Change]) -> Self {
        Self {
            changes: changes.to_vec(),
            ..*self
        }
    }
}
