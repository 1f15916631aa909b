//! Whether a version contains an edit, be it as that was made or as later edits have rewritten it.

use super::{EditId, LineId, Presence, Weave};

/// The lines and edits that one version contains, as written or as rewritten since.
pub(super) struct Containment<'w> {
    weave: &'w Weave,
    pub version: &'w Presence,
    edits: Vec<bool>,
}

impl<'w> Containment<'w> {
    pub fn new(weave: &'w Weave, version: &'w Presence) -> Self {
        let edits = vec![false; weave.edits.len()];
        let mut containment = Self {
            weave,
            version,
            edits,
        };
        for (id, edit) in weave.edits.iter().enumerate().rev() {
            let mut born = edit
                .added
                .iter()
                .filter(|&&line| weave.birth(line) == Some(id));
            containment.edits[id] = born.any(|&line| containment.has_line(line));
        }
        containment
    }

    /// Says whether the version has a line, or any that was written in its place.
    pub fn has_line(&self, line: LineId) -> bool {
        let mut removals = self.weave.lines[line]
            .events
            .iter()
            .filter(|event| !event.adds);
        self.version.has(line) || removals.any(|event| self.edits[event.edit])
    }

    /// Says whether the version has any line that an edit was the first to write, or any that was
    /// written in its place.
    pub fn has_edit(&self, edit: EditId) -> bool {
        self.edits[edit]
    }
}
