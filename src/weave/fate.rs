//! What has become of a work's lines: in the working file, and in git.

use super::containment::Holding;
use super::share::Toggle;
use super::{EditId, Means, Origin, Party, Pick, Role, Shares};
use crate::model::work::WorkId;
use std::collections::BTreeSet;

/// What has become of a work's change to one line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    /// It is in the working file, and not committed.
    Pending,
    /// It is not committed, and a later change has rewritten it.
    Rewritten,
    /// It is not committed, and this later work has taken it back.
    Cancelled(Option<WorkId>),
    /// It takes back another work's change that is not committed.
    Cancels,
    Committed,
    /// Git has it so without any commit, as when a line of the person's was never committed.
    Moot,
    Discarded,
    Undone,
}

impl Fate {
    pub fn is_uncommitted(self) -> bool {
        matches!(
            self,
            Self::Pending | Self::Rewritten | Self::Cancelled(_) | Self::Cancels
        )
    }
}

impl Shares<'_> {
    /// Returns the later edit that took a toggle back. `None` if it stands.
    pub(super) fn taker(&self, toggle: &Toggle) -> Option<EditId> {
        let later = &self.weave.lines[toggle.line].events[toggle.last + 1..];
        // What is typed again after a discard is the typist's.
        let mut pairs = later.chunks_exact(2);
        let retyped = pairs.find(|pair| {
            self.weave.discards(pair[0].edit)
                && self.weave.edits[pair[1].edit].role != Role::Reverts
        });
        let last = match later {
            [.., last] if last.adds != toggle.left => Some(last),
            // It came back, and has since gone with the work that made it.
            [.., back, gone]
                if self.weave.discards(back.edit) && self.unmakes(gone.edit, toggle) =>
            {
                Some(back)
            }
            _ => None,
        };
        let last = match last {
            Some(last) if toggle.left && self.weave.discards(last.edit) => {
                self.weave.lasting_events(toggle.line, toggle.last).pop()
            }
            _ => last.copied(),
        };
        retyped.map(|pair| pair[0]).or(last).map(|event| event.edit)
    }

    /// For a line that a toggle removed, says whether an edit removes it by taking back the edit that made it.
    fn unmakes(&self, edit: EditId, toggle: &Toggle) -> bool {
        let edits = &self.weave.edits;
        let Some(birth) = self.weave.birth(toggle.line).filter(|_| !toggle.left) else {
            return false;
        };
        let own = &edits[self.last_edit(toggle)];
        match edits[birth].removed.first() {
            Some(replaced) => edits[edit].added.contains(replaced) && !own.added.contains(replaced),
            None => {
                self.weave.discards(edit)
                    && edits[edit].removed == edits[birth].added
                    && own.removed != edits[birth].added
                    && !own
                        .added
                        .iter()
                        .any(|line| edits[edit].added.contains(line))
            }
        }
    }

    /// Returns the discard that took a toggle back, or took what had been made of it since.
    pub(super) fn discard_of(&self, toggle: &Toggle) -> Option<Fate> {
        let mut edit = self.taker(toggle)?;
        while !self.weave.discards(edit) {
            let Some(&line) = self.weave.edits[edit].added.first() else {
                let is_abandoned =
                    !self.is_ancestor[self.weave.edits[self.last_edit(toggle)].version];
                return (is_abandoned && self.credits[edit] != Party::Git)
                    .then_some(Fate::Discarded);
            };
            if self.in_now.edit(edit) || self.weave.now.has(line) {
                return None;
            }
            let place = self.weave.lines[line]
                .events
                .partition_point(|event| event.edit <= edit);
            edit = self
                .weave
                .lasting_events(line, place.checked_sub(1)?)
                .last()?
                .edit;
        }
        let is_undo = self.weave.step_of(edit).means == Means::Undo;
        Some(if is_undo {
            Fate::Undone
        } else {
            Fate::Discarded
        })
    }

    /// Returns `None` for a line that the edits left as they found it, and that git has so too.
    pub(super) fn fate(&self, toggle: &Toggle) -> Option<Fate> {
        let Toggle {
            line, found, left, ..
        } = *toggle;
        let (is_in_tip, taker) = (self.git.tip.has(line) == left, self.taker(toggle));
        if found == left {
            let is_stale =
                !is_in_tip && taker.is_none() && (!found || self.has_commit(line, false));
            return is_stale.then_some(Fate::Pending);
        }
        let discard = self.discard_of(toggle);
        Some(match taker {
            _ if discard == Some(Fate::Undone) => Fate::Undone,
            _ if is_in_tip => self.fate_in_tip(toggle),
            None if self.only_brings_back(toggle) => Fate::Moot,
            None => Fate::Pending,
            Some(_) if self.has_commit(line, left) => Fate::Committed,
            Some(taker) => discard.unwrap_or_else(|| self.fate_under(toggle, taker)),
        })
    }

    /// Leaves out the toggles that have been committed, undone or discarded. No commit shows that a
    /// line of the person's was removed, so that goes with the rest of its edit, or of the file.
    pub(super) fn uncommitted(&self, toggles: Vec<Toggle>) -> Vec<Toggle> {
        let fated = toggles
            .into_iter()
            .filter_map(|toggle| Some((toggle, self.fate(&toggle)?)));
        let fated = Vec::from_iter(fated);
        let has_committed = fated.iter().any(|(_, fate)| *fate == Fate::Committed);
        let open = fated.iter().filter(|(_, fate)| fate.is_uncommitted());
        let open_edits = BTreeSet::from_iter(open.map(|(toggle, _)| self.last_edit(toggle)));
        let stays = |(toggle, fate): &(Toggle, Fate)| match fate {
            Fate::Moot if self.only_brings_back(toggle) => false,
            Fate::Moot => {
                toggle.left || !has_committed || open_edits.contains(&self.last_edit(toggle))
            }
            _ => fate.is_uncommitted(),
        };
        fated
            .into_iter()
            .filter(stays)
            .map(|(toggle, _)| toggle)
            .collect()
    }

    /// Says whether a toggle restores another's change that is still to be committed.
    fn only_brings_back(&self, toggle: &Toggle) -> bool {
        let maker = self.maker(toggle.line, toggle.left);
        self.weave.discards(self.last_edit(toggle))
            && maker.is_none_or(|maker| {
                !self.weave.discards(maker)
                    && self.credits[maker] != self.credits[self.last_edit(toggle)]
            })
            && !self.has_commit(toggle.line, toggle.left)
    }

    /// Git has the line as the toggle left it. That may be because it never had it otherwise.
    fn fate_in_tip(&self, toggle: &Toggle) -> Fate {
        let line = toggle.line;
        let is_new = self.weave.lines[line].origin != Origin::Base && toggle.first == 0;
        if is_new || self.has_commit(line, toggle.left) {
            return Fate::Committed;
        }
        match self.maker_before(line, toggle.first) {
            Some(maker) if self.in_tip.edit(maker) => Fate::Committed,
            Some(maker) if !self.weave.discards(self.last_edit(toggle)) => self.credits[maker]
                .work()
                .map_or(Fate::Moot, |_| Fate::Cancels),
            _ => Fate::Moot,
        }
    }

    /// Neither git nor the working file has the line as the toggle left it, because of `taker`.
    fn fate_under(&self, toggle: &Toggle, taker: EditId) -> Fate {
        let own = self.last_edit(toggle);
        let party = self.weave.step_of(taker).party;
        if party == Party::Git || self.in_tip.edit(taker) || self.in_tip.edit(own) {
            Fate::Committed
        } else if party == Party::Person {
            Fate::Moot
        } else if self.in_now.edit(own) || self.in_now.edit(taker) {
            Fate::Rewritten
        } else {
            Fate::Cancelled(self.credits[taker].work())
        }
    }

    /// Returns the fates of the lines that some works changed.
    pub fn fates(&self, pick: Pick) -> BTreeSet<Fate> {
        let toggles = self.toggles(&self.own_edits(pick.works, true), pick);
        toggles
            .iter()
            .filter_map(|toggle| self.fate(toggle))
            .collect()
    }

    /// Returns the versions whose steps have taken some works' lines back, or removed their file.
    pub fn setbacks(&self, pick: Pick) -> BTreeSet<usize> {
        let mut toggles = self.toggles(&self.own_edits(pick.works, false), pick);
        toggles.retain(|toggle| toggle.found != toggle.left);
        let is_gone = self.weave.name_in(&self.weave.now).is_none();
        let takers = toggles.iter().filter_map(|toggle| self.taker(toggle));
        let setbacks = takers.filter(|&edit| {
            self.weave.discards(edit) || (is_gone && self.credits[edit] != Party::Git)
        });
        setbacks
            .map(|edit| self.weave.edits[edit].version)
            .collect()
    }

    /// Returns, for each work, the places among the commits of those that brought in some of it.
    pub fn holders(&self, works: &[WorkId]) -> Vec<BTreeSet<usize>> {
        let commits = self.git.commits.iter().map(|(before, after)| {
            (
                Holding::new(self.weave, before),
                Holding::new(self.weave, after),
            )
        });
        let commits: Vec<(Holding, Holding)> = commits.collect();
        let holders_of = |work: &WorkId| {
            let pick = Pick::of(std::slice::from_ref(work));
            let mut toggles = self.toggles(&self.own_edits(pick.works, true), pick);
            toggles.retain(|toggle| {
                toggle.found != toggle.left
                    && !self.is_retyped(toggle)
                    && !self.only_brings_back(toggle)
            });
            let firsts = toggles
                .iter()
                .filter_map(|toggle| self.first_to_bring(toggle, &commits));
            firsts.collect()
        };
        works.iter().map(holders_of).collect()
    }

    fn first_to_bring(&self, toggle: &Toggle, commits: &[(Holding, Holding)]) -> Option<usize> {
        let (line, edit) = (toggle.line, self.last_edit(toggle));
        if toggle.left {
            let as_it_is = commits
                .iter()
                .position(|(before, after)| !before.version.has(line) && after.version.has(line));
            return as_it_is.or_else(|| {
                commits
                    .iter()
                    .position(|(before, after)| !before.line(line) && after.line(line))
            });
        }
        // Anyone may have removed the line, so what was put in its place must be there too.
        let is_replaced = self.weave.edits[edit]
            .added
            .iter()
            .any(|&added| self.weave.birth(added) == Some(edit));
        let is_discarded = self.discard_of(toggle) == Some(Fate::Discarded);
        commits.iter().position(|(before, after)| {
            before.version.has(line)
                && !after.version.has(line)
                && if is_replaced {
                    after.edit(edit)
                } else {
                    !is_discarded
                }
        })
    }

    /// Says whether a toggle was discarded, and the line is as it left it only through another's typing.
    fn is_retyped(&self, toggle: &Toggle) -> bool {
        self.taker(toggle).is_some() && self.weave.now.has(toggle.line) == toggle.left
    }
}
