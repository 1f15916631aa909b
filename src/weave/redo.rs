//! An undo that has itself been undone, and so counts for nothing.

use super::{EditId, Event, LineId, Weave};

impl Weave {
    /// Returns a line's events after one that added it, without the discards that cancel each other.
    pub(super) fn lasting_events(&self, line: LineId, after: usize) -> Vec<Event> {
        let events = &self.lines[line].events;
        let mut lasting: Vec<Event> = Vec::new();
        for &event in &events[after + 1..] {
            let cancels = |last: &mut Event| {
                self.discards(last.edit)
                    && self.discards(event.edit)
                    && (event.adds || self.redoes(event.edit, last.edit, events[after].edit))
            };
            if lasting.pop_if(cancels).is_none() {
                lasting.push(event);
            }
        }
        lasting
    }

    /// For an edit that removes a line of `maker`'s which `undo` had brought back, says whether it
    /// reverses that undo. If not, it takes back `maker`.
    fn redoes(&self, edit: EditId, undo: EditId, maker: EditId) -> bool {
        let (edit, undo, maker) = (&self.edits[edit], &self.edits[undo], &self.edits[maker]);
        match undo.removed.is_empty() {
            true => {
                edit.added.is_empty()
                    && edit.removed == undo.added
                    && (edit.removed != maker.added || !maker.removed.is_empty())
            }
            false => undo.removed.iter().any(|line| edit.added.contains(line)),
        }
    }
}
