//! Splitting a step in two, so that one hunk of it can have another owner.

use super::{Pick, Presence, Shares};
use std::collections::{BTreeMap, BTreeSet};

impl Shares<'_> {
    /// Finds the hunks at some lines of today's file, among the steps to the versions that
    /// `is_meant`.
    ///
    /// For each step that has some of them, it returns the file with just those made. That is
    /// `None` if they are all that the step did.
    pub fn split_off(
        &self,
        lines: &[usize],
        is_meant: impl Fn(usize) -> bool,
    ) -> BTreeMap<usize, Option<Presence>> {
        let weave = self.weave;
        let are_meant: Vec<bool> = weave
            .edits
            .iter()
            .map(|edit| is_meant(edit.version))
            .collect();
        let toggles = self.toggles(
            &are_meant,
            Pick {
                lines,
                ..Pick::of(&[])
            },
        );
        let events = toggles
            .iter()
            .flat_map(|toggle| &weave.lines[toggle.line].events);
        let picked: BTreeSet<_> = events
            .map(|event| event.edit)
            .filter(|&edit| are_meant[edit])
            .collect();

        let mut halfway = BTreeMap::new();
        for edit in picked.into_iter().map(|edit| &weave.edits[edit]) {
            let presence: &mut Presence = halfway
                .entry(edit.version)
                .or_insert_with(|| weave.at(edit.version - 1));
            for &line in edit.removed.iter().chain(&edit.added) {
                presence.flip(line);
            }
        }
        let splits = halfway.into_iter().map(|(version, presence)| {
            (
                version,
                Some(presence).filter(|presence| *presence != weave.at(version)),
            )
        });
        splits.collect()
    }
}
