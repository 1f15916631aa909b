//! Which step wrote each line.

use super::{BODY, EditId, LineId, Party, Role, Weave};

impl Weave {
    /// Returns, for each line that the file has now, the version whose step wrote it. It is 0 for a
    /// line that the file had from the start.
    pub fn blame(&self) -> Vec<usize> {
        let is_ancestor = self.ancestry();
        let lines = self.present_in(BODY, &self.now);
        let writers = lines.map(|line| self.writer(line, &is_ancestor));
        writers
            .map(|edit| edit.map_or(0, |edit| self.edits[edit].version))
            .collect()
    }

    /// Returns the edit that wrote a line's words, whoever has respaced them since.
    fn writer(&self, mut line: LineId, is_ancestor: &[bool]) -> Option<EditId> {
        let mut before = self.edits.len();
        loop {
            let edit = self.last_claim(line, before, is_ancestor)?;
            let Role::Respaces { .. } = self.edits[edit].role else {
                return Some(edit);
            };
            (line, before) = (self.edits[edit].removed[0], edit);
        }
    }

    /// Returns the last edit that typed a line. One that has been discarded, or left on another
    /// branch, counts only if there is no other.
    fn last_claim(&self, line: LineId, before: EditId, is_ancestor: &[bool]) -> Option<EditId> {
        let events = &self.lines[line].events;
        let retyped = events.windows(2).filter(|pair| {
            let remover = self.provenance_of(pair[0].edit).party;
            let party = self.provenance_of(pair[1].edit).party;
            let puts_back = party == remover || matches!(party, Party::Person | Party::Git);
            pair[1].adds && !puts_back && self.edits[pair[1].edit].role != Role::Reverts
        });

        let claims = self
            .birth(line)
            .into_iter()
            .chain(retyped.map(|pair| pair[1].edit));
        let claims = claims.filter(|&edit| edit < before);
        let last = claims.max_by_key(|&edit| is_ancestor[self.edits[edit].version])?;
        (self.birth(line).is_some() || is_ancestor[self.edits[last].version]).then_some(last)
    }
}
