//! Taking some works' lines out of the working file, for an undo.

use super::containment::Containment;
use super::share::Toggle;
use super::{BODY, Conflict, EditId, MODE, NAME, Party, Pick, Presence, Role, Shares};
use std::collections::BTreeSet;

/// The working file, without some works' change.
pub struct TakenOut {
    pub version: Presence,
    /// What keeps the change from being taken out. If there is any, `version` is unusable.
    pub conflicts: Vec<Conflict>,
}

impl Shares<'_> {
    /// Takes the picked changes out of the working file. With `is_forced`, what is in the way goes
    /// too, unless it is another work's.
    pub fn take_out(&self, pick: Pick, is_forced: bool) -> TakenOut {
        let mut are_own = self.own_edits(pick.works, false);
        loop {
            let (version, obstacles) = self.try_to_take_out(&are_own, pick);

            let yielding: Vec<EditId> = obstacles
                .iter()
                .copied()
                .filter(|&edit| {
                    !are_own[edit] && self.weave.provenance_of(edit).party.work().is_none()
                })
                .collect();

            if !is_forced || yielding.is_empty() {
                let conflicts = obstacles.iter().map(|&edit| Conflict {
                    party: Some(self.weave.provenance_of(edit).party),
                    ..self.conflict(None, edit)
                });
                return TakenOut {
                    version,
                    conflicts: conflicts.collect(),
                };
            }

            for edit in yielding {
                self.with_its_file(edit)
                    .for_each(|edit| are_own[edit] = true);
            }
        }
    }

    /// Returns an edit, or all of its step's if it makes or removes the file.
    fn with_its_file(&self, edit: EditId) -> impl Iterator<Item = EditId> {
        let edits = &self.weave.edits;
        let is_of_file = self
            .events_of(edit)
            .any(|(line, _)| self.weave.is_absence(line));
        (0..edits.len()).filter(move |&other| {
            other == edit || (is_of_file && edits[other].version == edits[edit].version)
        })
    }

    /// Returns the working file without the edits that `are_own`, and the later edits that are in
    /// the way.
    fn try_to_take_out(&self, are_own: &[bool], pick: Pick) -> (Presence, BTreeSet<EditId>) {
        let mut toggles = self.toggles(are_own, pick);
        toggles.retain(|toggle| toggle.found != toggle.left);
        let mut version = self.weave.now.clone();
        let mut standing = BTreeSet::new();
        let mut taken = Vec::new();
        for toggle in &toggles {
            let respaced = self.respaced(toggle);
            match self.taker(&respaced) {
                Some(taker) => taken.push((respaced, self.last_edit(toggle), taker)),
                None => {
                    version.set(respaced.line, toggle.found);
                    standing.insert(self.last_edit(toggle));
                }
            }
        }

        self.bring_back_file(&mut version, are_own);
        let mut obstacles = BTreeSet::new();
        let containment = Containment::new(self.weave, &version);
        for (toggle, own, taker) in taken {
            let has_new_lines = containment.has_edit(taker);
            let is_deleted_by_person = self.weave.provenance_of(taker).party == Party::Person
                && self.weave.edits[taker].strand == BODY;
            let is_gone = self.discard_of(&toggle).is_some()
                || (!has_new_lines && (is_deleted_by_person || !standing.contains(&own)));
            if !is_gone {
                obstacles.insert(taker);
            }
        }

        obstacles.extend(self.stranded(&containment, are_own));
        if obstacles.is_empty() {
            let kept = self
                .weave
                .misfits(&version)
                .into_iter()
                .filter(|&line| self.weave.now.has(line));
            obstacles.extend(kept.filter_map(|line| self.maker(line, true)));
        }
        (version, obstacles)
    }

    /// Follows an added line through later changes of its spacing, other than its indentation.
    fn respaced(&self, toggle: &Toggle) -> Toggle {
        let mut toggle = *toggle;
        while let Some(edit) = self.taker(&toggle).filter(|_| toggle.left)
            && self.weave.edits[edit].role == (Role::Respaces { indents: false })
            && let Some((line, place)) = self.events_of(edit).find(|(line, _)| *line != toggle.line)
        {
            (toggle.line, toggle.first, toggle.last) = (line, place, place);
        }
        toggle
    }

    /// Restores the file's name and mode where a work made the file and then removed it with
    /// another's lines in it, as those lines need the file back.
    fn bring_back_file(&self, version: &mut Presence, are_own: &[bool]) {
        if self.weave.name_in(version).is_some()
            || self.weave.present_in(BODY, version).next().is_none()
        {
            return;
        }
        for strand in [NAME, MODE] {
            let absence = self
                .weave
                .present_in(strand, &self.weave.now)
                .find(|&line| self.weave.is_absence(line));
            let removal = absence.and_then(|line| self.weave.lines[line].events.last());
            if let Some(removal) = removal.filter(|removal| are_own[removal.edit]) {
                self.events_of(removal.edit)
                    .for_each(|(line, _)| version.set(line, !self.weave.now.has(line)));
            }
        }
    }

    /// Returns the later edits that would be left with nothing around them, or with a line in their
    /// midst.
    fn stranded(&self, containment: &Containment, are_own: &[bool]) -> Vec<EditId> {
        let now = &self.weave.now;
        let version = containment.version;

        let mut stranded = Vec::new();
        let others = self
            .weave
            .edits
            .iter()
            .enumerate()
            .filter(|(id, _)| !are_own[*id]);
        for (id, edit) in others {
            let loses_neighbours = edit.between.is_some_and(|(above, below)| {
                [above, below]
                    .iter()
                    .any(|&line| now.has(line) && !version.has(line))
                    && edit.parent.is_some()
                    && ![above, below]
                        .iter()
                        .any(|&line| containment.has_line(line))
            });
            let is_stranded = (loses_neighbours && containment.has_edit(id))
                || (!edit.removed.iter().any(|&line| version.has(line))
                    && self.enclosed(id).any(|line| {
                        !now.has(line) && version.has(line) && self.maker(line, false) < Some(id)
                    }));
            if is_stranded {
                stranded.push(id);
            }
        }
        stranded
    }

    /// Takes the same lines out of another version, such as the index's, where the tip lacks them.
    pub fn unstage(&self, taken_out: &TakenOut, staged: &Presence) -> Option<Presence> {
        let mut version = staged.clone();
        for line in self.weave.in_order() {
            let wanted = taken_out.version.has(line);
            if wanted != self.weave.now.has(line) && wanted == self.git.tip.has(line) {
                version.set(line, wanted);
            }
        }
        (version != *staged && self.weave.misfits(&version).is_empty()).then_some(version)
    }
}
