//! Each work's share in a weave: its edits, the amendments to those, and what they come to.

use super::containment::Containment;
use super::{BODY, EditId, LineEvent, LineId, Means, Party, Presence, Role, Weave};
use crate::model::work::WorkId;
use std::collections::BTreeSet;
use std::ops::Range;

/// How far a line number may be from the hunk that it picks: as far as a patch's context reaches.
const NEAR: usize = 3;

/// What git has of the file.
#[derive(Default)]
pub struct Committed {
    /// The version in HEAD, or in whatever is being committed to.
    pub tip: Presence,
    /// The file before and after each commit that led there, as far back as matters.
    pub commits: Vec<(Presence, Presence)>,
}

/// Which changes are meant.
#[derive(Clone, Copy)]
pub struct Pick<'p> {
    pub works: &'p [WorkId],
    /// The lines of today's file, counting from 1, whose hunks are meant. With none, all are.
    pub lines: &'p [usize],
    /// Whether to include what the works discarded of their own.
    pub with_discarded: bool,
    /// Whether to leave out what has been committed, undone or discarded.
    pub only_uncommitted: bool,
}

impl<'p> Pick<'p> {
    /// Picks all the changes of some works.
    pub fn of(works: &'p [WorkId]) -> Self {
        Self {
            works,
            lines: &[],
            with_discarded: false,
            only_uncommitted: false,
        }
    }
}

/// What keeps a change from being made.
#[derive(Clone, Debug, PartialEq)]
pub struct Conflict {
    /// Whose change is in the way. `None` if it is on no step.
    pub party: Option<Party>,
    /// Where, in today's file and counting from 1. It is empty for the file as a whole.
    pub lines: Range<usize>,
}

/// What some edits come to on one line.
#[derive(Clone, Copy)]
pub(super) struct Toggle {
    pub line: LineId,
    /// The first and the last of the edits, as places among the line's events.
    pub first: usize,
    pub last: usize,
    /// Whether the line was there before the first, and after the last.
    pub found: bool,
    pub left: bool,
}

/// A weave, read beside what git has.
pub struct Shares<'w> {
    pub(super) weave: &'w Weave,
    pub(super) git: &'w Committed,
    /// Whose each edit counts as: its step's, unless it amends a work.
    pub(super) credits: Vec<Party>,
    /// Each line's place in the order of all.
    pub(super) places: Vec<usize>,
    /// For each line, how many of today's lines of text come before it.
    numbers: Vec<usize>,
    pub(super) is_ancestor: Vec<bool>,
    pub(super) in_tip: Containment<'w>,
    pub(super) in_now: Containment<'w>,
}

impl<'w> Shares<'w> {
    pub fn new(weave: &'w Weave, git: &'w Committed) -> Self {
        let (mut places, mut numbers) = (vec![0; weave.lines.len()], vec![0; weave.lines.len()]);
        for (place, line) in weave.in_order().enumerate() {
            places[line] = place;
        }
        let mut number = 0;
        for &line in &weave.strands[BODY] {
            numbers[line] = number;
            number += usize::from(weave.now.has(line));
        }

        let mut shares = Self {
            weave,
            git,
            credits: Vec::new(),
            places,
            numbers,
            is_ancestor: weave.ancestry(),
            in_tip: Containment::new(weave, &git.tip),
            in_now: Containment::new(weave, &weave.now),
        };
        for edit in 0..weave.edits.len() {
            let credit = shares.credit(edit);
            shares.credits.push(credit);
        }
        shares
    }

    /// Returns the party that an edit counts for. The person amends the work whose uncommitted
    /// lines they change, and so does a git hook.
    fn credit(&self, edit: EditId) -> Party {
        let provenance = self.weave.provenance_of(edit);
        let may_amend = provenance.party == Party::Person || provenance.means == Means::GitHook;
        if !may_amend || self.weave.edits[edit].role == Role::Reverts {
            return provenance.party;
        }

        let mut amended = Vec::new();
        for (line, place) in self.events_of(edit) {
            let was_there = !self.weave.lines[line].events[place].adds;
            if !self.was_ever_committed(line, was_there) {
                amended.extend(self.maker_before(line, place));
            }
        }
        let between = self.weave.edits[edit].between;
        let parent = self.weave.edits[edit].parent;
        if between.is_some_and(|(above, below)| {
            ![above, below]
                .iter()
                .any(|&line| self.was_ever_committed(line, true))
        }) {
            amended.extend(parent);
        }

        let credits = amended
            .into_iter()
            .map(|earlier| (self.credits[earlier].work().is_some(), earlier));
        match credits.max().map(|(_, earlier)| self.credits[earlier]) {
            Some(Party::Git) | None => provenance.party,
            Some(party) if provenance.party == Party::Person && party.work().is_none() => {
                provenance.party
            }
            Some(party) => party,
        }
    }

    /// Returns the lines of an edit, each with the edit's place among its events.
    pub(super) fn events_of(&self, edit: EditId) -> impl Iterator<Item = (LineId, usize)> {
        let lines = self.weave.edits[edit]
            .removed
            .iter()
            .chain(&self.weave.edits[edit].added);
        lines.filter_map(move |&line| {
            let events = &self.weave.lines[line].events;
            Some((
                line,
                events
                    .binary_search_by_key(&edit, |event| event.edit)
                    .ok()?,
            ))
        })
    }

    /// Returns the edit that made a line as it was before one of its events. One that only brought
    /// that state back counts if there is no other, unless the person had left it so.
    pub(super) fn maker_before(&self, line: LineId, place: usize) -> Option<EditId> {
        let earlier = self.weave.lines[line].events[..place].iter().rev();
        let mut same_way = earlier.step_by(2).map(|event| event.edit);
        let claim = same_way
            .clone()
            .find(|&edit| self.weave.edits[edit].role != Role::Reverts);
        let is_as_found = place.is_multiple_of(2);
        claim.or(same_way
            .next()
            .filter(|_| !(is_as_found && self.was_found_uncommitted(line))))
    }

    /// Says whether the first version had a line, or lacked it, by a change that was never
    /// committed.
    fn was_found_uncommitted(&self, line: LineId) -> bool {
        let first = self.weave.lines[line].events[0];
        self.weave.versions[0].provenance.party == Party::Person
            && !self.has_commit(line, first.adds)
    }

    /// Returns the edit that made a line present, or absent, when it last was.
    pub(super) fn maker(&self, line: LineId, is_present: bool) -> Option<EditId> {
        let events = &self.weave.lines[line].events;
        let last = events.iter().rposition(|event| event.adds == is_present)?;
        self.maker_before(line, last + 1)
    }

    /// Says whether some commit added the line, or removed it.
    pub(super) fn has_commit(&self, line: LineId, adds: bool) -> bool {
        let mut commits = self.git.commits.iter();
        commits.any(|(before, after)| before.has(line) != adds && after.has(line) == adds)
    }

    /// Says whether the tip or a commit has had a line present, or absent.
    fn was_ever_committed(&self, line: LineId, is_present: bool) -> bool {
        let mut earlier = self.git.commits.iter().map(|(before, _)| before);
        self.git.tip.has(line) == is_present
            || self.has_commit(line, is_present)
            || (is_present && earlier.any(|version| version.has(line)))
    }

    /// Says whether an edit is the person's, and counts for someone else.
    pub(super) fn is_amendment(&self, edit: EditId) -> bool {
        self.weave.provenance_of(edit).party == Party::Person && self.credits[edit] != Party::Person
    }

    /// Says of each edit whether it is one of the works', with or without the person's amendments.
    pub(super) fn own_edits(&self, works: &[WorkId], with_amendments: bool) -> Vec<bool> {
        let edits = self.credits.iter().enumerate();
        edits
            .map(|(edit, credit)| {
                credit.is_among(works) && (with_amendments || !self.is_amendment(edit))
            })
            .collect()
    }

    /// Returns what the edits that `are_own` come to, in the order of the lines.
    pub(super) fn toggles(&self, are_own: &[bool], pick: Pick) -> Vec<Toggle> {
        let edits = (0..are_own.len()).filter(|&edit| are_own[edit]);
        let lines = edits
            .flat_map(|edit| self.events_of(edit))
            .map(|(line, _)| line);
        let mut toggles: Vec<Toggle> = Vec::new();
        for (_, line) in BTreeSet::from_iter(lines.map(|line| (self.places[line], line))) {
            let events = &self.weave.lines[line].events;
            let counts = |event: &LineEvent| {
                are_own[event.edit] && !(pick.with_discarded && self.weave.discards(event.edit))
            };
            if let (Some(first), Some(last)) = (
                events.iter().position(counts),
                events.iter().rposition(counts),
            ) {
                // Where its last word on the line has been taken back, the one before stands again.
                let reverts = events[last + 1..]
                    .iter()
                    .take_while(|event| self.weave.discards(event.edit));
                let earlier = events[..last].iter().rposition(counts);
                let last = earlier.filter(|_| reverts.count() % 2 == 1).unwrap_or(last);
                let (found, left) = (!events[first].adds, events[last].adds);
                toggles.push(Toggle {
                    line,
                    first,
                    last,
                    found,
                    left,
                });
            }
        }

        if pick.only_uncommitted {
            toggles = self.uncommitted(toggles);
        }
        if pick.lines.is_empty() {
            toggles
        } else {
            self.narrow(&toggles, pick.lines)
        }
    }

    /// Returns the hunk that is nearest to each of these lines. A file that is made or removed
    /// comes with any of its hunks.
    fn narrow(&self, toggles: &[Toggle], lines: &[usize]) -> Vec<Toggle> {
        let first_of_body = self.weave.strands[..BODY].iter().map(Vec::len).sum();
        let (header, body) = toggles
            .split_at(toggles.partition_point(|toggle| self.places[toggle.line] < first_of_body));

        let hunks: Vec<&[Toggle]> = body
            .chunk_by(|one, next| self.are_adjacent(one.line, next.line))
            .collect();

        let mut picked = BTreeSet::new();
        for &line in lines {
            let distances = hunks
                .iter()
                .map(|hunk| distance(&self.span(hunk[0].line, hunk[hunk.len() - 1].line), line))
                .zip(0..);
            picked.extend(
                distances
                    .min()
                    .filter(|(distance, _)| *distance <= NEAR)
                    .map(|(_, hunk)| hunk),
            );
        }

        let with_header = !picked.is_empty()
            && header
                .iter()
                .any(|toggle| self.weave.is_absence(toggle.line));
        let header = if with_header { header } else { &[] };
        header
            .iter()
            .chain(picked.into_iter().flat_map(|hunk: usize| hunks[hunk]))
            .copied()
            .collect()
    }

    /// Says whether today's file has no line between two lines.
    pub(super) fn are_adjacent(&self, one: LineId, next: LineId) -> bool {
        self.span(one, one).end == self.numbers[next] + 1
    }

    /// Returns today's numbers of the lines from one to another. It is empty if none of them is
    /// there.
    pub(super) fn span(&self, first: LineId, last: LineId) -> Range<usize> {
        self.numbers[first] + 1..self.numbers[last] + 1 + usize::from(self.weave.now.has(last))
    }

    /// Returns a conflict with the edit `with`, located at the lines of the edit `at`.
    pub(super) fn conflict(&self, with: Option<EditId>, at: EditId) -> Conflict {
        let edit = &self.weave.edits[at];
        let lines = edit.removed.iter().chain(&edit.added).copied();
        let ends = lines
            .clone()
            .min_by_key(|&line| self.places[line])
            .zip(lines.max_by_key(|&line| self.places[line]));
        let span = ends
            .filter(|_| edit.strand == BODY)
            .map(|(first, last)| self.span(first, last));
        Conflict {
            party: with.map(|edit| self.credits[edit]),
            lines: span.map_or(0..0, |span| span.start..span.end.max(span.start + 1)),
        }
    }

    pub(super) fn last_edit(&self, toggle: &Toggle) -> EditId {
        self.weave.lines[toggle.line].events[toggle.last].edit
    }

    /// Returns the parties whose changes make one version differ from another.
    pub fn parties_between(&self, before: &Presence, after: &Presence) -> BTreeSet<Party> {
        let lines = self
            .weave
            .in_order()
            .filter(|&line| before.has(line) != after.has(line));
        lines
            .map(|line| {
                self.maker(line, after.has(line))
                    .map_or(Party::Person, |edit| self.credits[edit])
            })
            .collect()
    }

    /// Returns who made the changes by which two versions differ. Unlike in `parties_between`, an
    /// amendment is the person's.
    pub fn authors_between(&self, before: &Presence, after: &Presence) -> BTreeSet<Party> {
        let lines = self
            .weave
            .in_order()
            .filter(|&line| before.has(line) != after.has(line));
        let makers = lines.map(|line| self.maker(line, after.has(line)));
        makers
            .map(|edit| edit.map_or(Party::Person, |edit| self.weave.provenance_of(edit).party))
            .collect()
    }

    /// Returns the works that have edits, or amendments.
    pub fn works(&self) -> BTreeSet<WorkId> {
        self.credits
            .iter()
            .filter_map(|party| party.work())
            .collect()
    }
}

/// Returns how far a line is from some lines, or from the gap where they would be.
fn distance(lines: &Range<usize>, line: usize) -> usize {
    lines
        .start
        .saturating_sub(line)
        .max((line + 1).saturating_sub(lines.end))
}
