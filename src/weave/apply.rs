//! Putting some works' lines into a version that git has, for a commit or a patch.

use super::containment::Containment;
use super::share::Toggle;
use super::{
    BODY, Conflict, EditId, Fate, LineId, Origin, Pick, Presence, Role, Shares, WeaveLine,
};
use crate::model::work::WorkId;
use std::collections::{BTreeMap, BTreeSet};

/// The result of applying some works' change to the tip.
pub struct Applied {
    pub version: Presence,
    /// What keeps the change from being applied. If there is any, `version` is unusable.
    pub conflicts: Vec<Conflict>,
    /// Where the works take back others' uncommitted edits whole, which leaves nothing to do.
    pub cancels: Vec<Conflict>,
    /// Whether the person has amended some of the change.
    pub is_amended: bool,
    /// The works whose uncommitted lines stand right next to these.
    pub neighbours: BTreeSet<WorkId>,
    /// The lines that were switched.
    switched: Vec<LineId>,
    /// The lines that the works wrote and then removed, which the index may have all the same.
    transient: Vec<LineId>,
}

impl Applied {
    /// Says whether the result differs from the tip.
    pub fn is_change(&self) -> bool {
        !self.switched.is_empty()
    }
}

impl Shares<'_> {
    /// Switches on, in the tip, those of the picked lines whose fate `is_due`.
    pub fn apply(&self, pick: Pick, is_due: impl Fn(Fate) -> bool) -> Applied {
        let are_own = self.own_edits(pick.works, true);
        let mut version = self.git.tip.clone();
        let (mut switched, mut transient) = (Vec::new(), Vec::new());
        // An edit's lines, with their fates.
        let mut by_edit: BTreeMap<EditId, Vec<(Toggle, Fate)>> = BTreeMap::new();
        for toggle in self.toggles(&are_own, pick) {
            let Some(fate) = self.fate(&toggle) else {
                if !toggle.left && self.taker(&toggle).is_none() {
                    transient.push(toggle.line);
                }
                continue;
            };
            if version.has(toggle.line) != toggle.left && is_due(fate) {
                version.set(toggle.line, toggle.left);
                switched.push(toggle.line);
            }
            let first = self.weave.lines[toggle.line].events[toggle.first].edit;
            by_edit
                .entry(self.root_of(first, &are_own))
                .or_default()
                .push((toggle, fate));
        }

        let mut conflicts = Vec::new();
        let containment = Containment::new(self.weave, &version);
        let mut cancels = Vec::new();
        for (edit, toggles) in &by_edit {
            let cancelling = toggles.iter().find(|(_, fate)| *fate == Fate::Cancels);
            cancels.extend(cancelling.map(|(toggle, _)| {
                self.conflict(self.maker_before(toggle.line, toggle.first), *edit)
            }));
            let obstacles = self.missing_dependencies(*edit, toggles, &are_own, &containment);
            conflicts.extend(obstacles.into_iter().map(|with| self.conflict(with, *edit)));
        }

        if let Some(edit) = by_edit.keys().next().filter(|_| conflicts.is_empty()) {
            let misfit = self
                .weave
                .misfits(&version)
                .into_iter()
                .find(|line| !switched.contains(line));
            conflicts.extend(misfit.map(|line| Conflict {
                lines: 0..0,
                ..self.conflict(self.maker(line, false), *edit)
            }));
        }

        let mut amendments =
            (0..are_own.len()).filter(|&edit| are_own[edit] && self.is_amendment(edit));
        Applied {
            is_amended: amendments.any(|edit| {
                self.events_of(edit)
                    .any(|(line, _)| !self.git.tip.has(line))
            }),
            neighbours: self.neighbours(&switched, pick.works),
            version,
            conflicts,
            cancels,
            switched,
            transient,
        }
    }

    /// Returns the first of the works' own edits that led to `edit`, as they stand or fall
    /// together.
    fn root_of(&self, mut edit: EditId, are_own: &[bool]) -> EditId {
        while let Some(parent) = self.weave.edits[edit]
            .parent
            .filter(|&parent| are_own[parent] && !self.in_tip.has_edit(parent))
        {
            let mut removed = self.weave.edits[edit].removed.iter();
            if !removed.all(|&line| self.weave.birth(line).is_some_and(|birth| are_own[birth])) {
                break;
            }
            edit = parent;
        }
        edit
    }

    /// Returns the edits that `edit` needs and the result lacks. `None` stands for lines that are
    /// on no step.
    fn missing_dependencies(
        &self,
        edit: EditId,
        toggles: &[(Toggle, Fate)],
        are_own: &[bool],
        containment: &Containment,
    ) -> Vec<Option<EditId>> {
        let version = containment.version;
        let mut switched = toggles
            .iter()
            .filter(|(toggle, _)| version.has(toggle.line) != self.git.tip.has(toggle.line))
            .peekable();
        let switches = switched.peek().is_some();
        let adds = switched.any(|(toggle, _)| toggle.left);

        // It removes a line that git lacks.
        let mut needed = Vec::new();
        for (toggle, fate) in toggles {
            let maker = self.maker_before(toggle.line, toggle.first);
            let is_needed = match fate {
                Fate::Cancels => switches || maker.is_some_and(|maker| self.in_now.has_edit(maker)),
                _ if toggle.left || self.git.tip.has(toggle.line) => false,
                Fate::Committed => {
                    adds && !self.in_tip.has_edit(edit) && self.last_edit(toggle) == edit
                }
                Fate::Moot => adds || self.is_replaced_in(&self.git.tip, toggle.line),
                _ => false,
            };
            if is_needed && !needed.contains(&maker) {
                needed.push(maker);
            }
        }
        if !switches {
            return needed;
        }

        if let Some((above, below)) = self.weave.edits[edit].between
            && ![above, below]
                .iter()
                .any(|&line| containment.has_line(line) || self.has_known_place(line))
        {
            needed.push(self.weave.birth(above));
        }

        // It removes lines all around one that git still has.
        let leftover = self
            .enclosed(edit)
            .find(|&line| version.has(line) && !self.is_added_by(line, are_own));
        needed.extend(leftover.map(|line| self.maker(line, false)));
        needed
    }

    /// Says whether the tip has a line, or lacks it only through a step on the timeline.
    fn has_known_place(&self, line: LineId) -> bool {
        let WeaveLine { origin, events, .. } = &self.weave.lines[line];
        self.in_tip.has_line(line) || (*origin == Origin::Base && !events.is_empty())
    }

    fn is_added_by(&self, line: LineId, are_own: &[bool]) -> bool {
        self.maker(line, true).is_some_and(|edit| are_own[edit])
    }

    /// Says whether a version has a line from outside the timeline where this one would be.
    fn is_replaced_in(&self, version: &Presence, line: LineId) -> bool {
        let next = self
            .body_from(self.places[line])
            .iter()
            .find(|&&next| version.has(next));
        next.is_some_and(|&next| self.weave.lines[next].origin == Origin::Foreign)
    }

    /// Returns the body's lines from a place in the weave's order onwards.
    fn body_from(&self, place: usize) -> &[LineId] {
        let body = &self.weave.strands[BODY];
        &body[body.partition_point(|&line| self.places[line] < place)..]
    }

    /// Returns the lines that lie among those that an edit removed, and were gone before it.
    pub(super) fn enclosed(&self, edit: EditId) -> impl Iterator<Item = LineId> {
        let removed = &self.weave.edits[edit].removed;
        let gaps = removed
            .windows(2)
            .filter(move |_| self.weave.edits[edit].role == Role::Writes);
        let lines = gaps.flat_map(|pair| {
            let after = self.body_from(self.places[pair[0]] + 1).iter().copied();
            after.take_while(|&line| line != pair[1])
        });
        lines.filter(move |&line| self.weave.birth(line).is_none_or(|birth| birth < edit))
    }

    /// Returns the other works whose uncommitted lines are next to the switched ones.
    fn neighbours(&self, switched: &[LineId], own: &[WorkId]) -> BTreeSet<WorkId> {
        let tip = &self.git.tip;
        let now = &self.weave.now;
        let switched = BTreeSet::from_iter(switched);
        let mut works = BTreeSet::new();
        for run in self.weave.strands[BODY].split(|&line| tip.has(line) && now.has(line)) {
            let changed = run.iter().filter(|&&line| tip.has(line) != now.has(line));
            if changed.clone().any(|line| switched.contains(line)) {
                let makers = changed.filter_map(|&line| self.maker(line, now.has(line)));
                works.extend(makers.filter_map(|edit| self.credits[edit].work()));
            }
        }
        works.retain(|work| !own.contains(work));
        works
    }

    /// Makes the applied change to another version, such as the index's. Returns `None` if the
    /// change does not fit there.
    pub fn carry_over(&self, applied: &Applied, other: &Presence) -> Option<Presence> {
        let mut version = other.clone();
        let containment = Containment::new(self.weave, other);
        for &line in &applied.switched {
            if applied.version.has(line) {
                // It may have what was made of the line since, and is then left with that.
                version.set(line, other.has(line) || !containment.has_line(line));
            } else if other.has(line) || !self.is_replaced_in(other, line) {
                version.set(line, false);
            } else {
                return None;
            }
        }
        for &line in &applied.transient {
            version.set(line, false);
        }
        self.weave.misfits(&version).is_empty().then_some(version)
    }

    /// Returns the file as the works found it and as they left it, with all that others had done
    /// by then. `None` if others rewrote their lines in between, so that no one pair of versions
    /// has just their change.
    pub fn as_made(&self, pick: Pick) -> Option<(Presence, Presence)> {
        let are_own = self.own_edits(pick.works, true);
        let toggles = self.toggles(&are_own, pick);
        let made = (0..are_own.len()).rfind(|&edit| {
            are_own[edit]
                && !self.is_amendment(edit)
                && !(pick.with_discarded && self.weave.discards(edit))
        });
        let last = made.map_or(0, |edit| self.weave.edits[edit].version);
        let mut after = self.weave.at(last);
        let mut before = after.clone();
        for toggle in toggles.iter().filter(|toggle| toggle.found != toggle.left) {
            let taker = self
                .taker(toggle)
                .filter(|&taker| self.weave.edits[taker].version < last);
            if taker.is_some_and(|taker| {
                !self.weave.discards(taker) && self.has_successor_among(taker, &are_own)
            }) {
                return None;
            }
        }

        for toggle in toggles {
            before.set(toggle.line, toggle.found);
            after.set(toggle.line, toggle.left);
        }
        let fits = [&before, &after]
            .iter()
            .all(|version| self.weave.misfits(version).is_empty());
        fits.then_some((before, after))
    }

    /// Says whether the tip has every picked line as the works found it.
    pub fn fits_tip(&self, pick: Pick) -> bool {
        let toggles = self.toggles(&self.own_edits(pick.works, true), pick);
        toggles
            .iter()
            .all(|toggle| self.git.tip.has(toggle.line) == toggle.found)
    }

    /// Says whether the works' own edits, apart from any amendments, come to anything.
    pub fn has_net_change(&self, pick: Pick) -> bool {
        let toggles = self.toggles(&self.own_edits(pick.works, false), pick);
        toggles.iter().any(|toggle| toggle.found != toggle.left)
    }

    /// Says whether a later one of the works' own edits changed a line that `edit` added.
    fn has_successor_among(&self, edit: EditId, are_own: &[bool]) -> bool {
        let mut events = self.weave.edits[edit]
            .added
            .iter()
            .flat_map(|&line| &self.weave.lines[line].events);
        events.any(|event| event.edit > edit && are_own[event.edit])
    }

    /// Returns the versions before and after each run of the works' own steps.
    pub fn runs(&self, works: &[WorkId]) -> Vec<(Presence, Presence)> {
        let own: Vec<usize> = (1..=self.weave.last())
            .filter(|&version| self.weave.party_of(version).is_among(works))
            .collect();
        let runs = own.chunk_by(|one, next| one + 1 == *next);
        runs.map(|run| (self.weave.at(run[0] - 1), self.weave.at(run[run.len() - 1])))
            .collect()
    }
}
