//! An undo that has itself been undone, and so counts for nothing.

use super::{EditId, LineEvent, LineId, Weave};

impl Weave {
    /// Returns a line's events after one that added it, without the discards that cancel each
    /// other.
    pub(super) fn lasting_events(&self, line: LineId, after: usize) -> Vec<LineEvent> {
        let events = &self.lines[line].events;
        let mut lasting: Vec<LineEvent> = Vec::new();
        for &event in &events[after + 1..] {
            let cancels_last = lasting.last().is_some_and(|last| {
                self.discards(last.edit)
                    && self.discards(event.edit)
                    && (event.adds || self.redoes(event.edit, last.edit, events[after].edit))
            });
            if cancels_last {
                lasting.pop();
            } else {
                lasting.push(event);
            }
        }
        lasting
    }

    /// Says whether `edit` reverses `undo`, given that it removes a line of `maker`'s which `undo`
    /// had brought back. If not, it takes back `maker`.
    fn redoes(&self, edit: EditId, undo: EditId, maker: EditId) -> bool {
        let edit = &self.edits[edit];
        let undo = &self.edits[undo];
        let maker = &self.edits[maker];
        if undo.removed.is_empty() {
            edit.added.is_empty()
                && edit.removed == undo.added
                && (edit.removed != maker.added || !maker.removed.is_empty())
        } else {
            undo.removed.iter().any(|line| edit.added.contains(line))
        }
    }
}
