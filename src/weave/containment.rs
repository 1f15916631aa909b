//! Whether a version holds an edit, be it as that was made or as later edits have rewritten it.

use super::{EditId, LineId, Presence, Weave};

pub(super) struct Holding<'w> {
    weave: &'w Weave,
    pub version: &'w Presence,
    edits: Vec<bool>,
}

impl<'w> Holding<'w> {
    pub fn new(weave: &'w Weave, version: &'w Presence) -> Self {
        let edits = vec![false; weave.edits.len()];
        let mut holding = Self {
            weave,
            version,
            edits,
        };
        for (id, edit) in weave.edits.iter().enumerate().rev() {
            let mut born = edit
                .added
                .iter()
                .filter(|&&line| weave.birth(line) == Some(id));
            holding.edits[id] = born.any(|&line| holding.line(line));
        }
        holding
    }

    /// Says whether the version has a line, or any that was written in its place.
    pub fn line(&self, line: LineId) -> bool {
        let mut removals = self.weave.lines[line]
            .events
            .iter()
            .filter(|event| !event.adds);
        self.version.has(line) || removals.any(|event| self.edits[event.edit])
    }

    /// Says the same of any line that an edit was the first to write.
    pub fn edit(&self, edit: EditId) -> bool {
        self.edits[edit]
    }
}
