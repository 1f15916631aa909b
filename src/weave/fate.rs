//! What has become of a work's lines: in the working file, and in git.

use super::containment::Containment;
use super::share::Toggle;
use super::{EditId, Means, Origin, Party, Pick, Role, Shares};
use crate::model::work::WorkId;
use std::collections::BTreeSet;

/// What has become of a work's change to one line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    /// In the working file, and not committed.
    Pending,
    /// Not committed, and rewritten by a later change.
    Rewritten,
    /// Not committed, and taken back by this later work.
    Cancelled(Option<WorkId>),
    /// A reversal of another work's uncommitted change.
    Cancels,
    Committed,
    /// Already so in git without any commit, as when a removed line of the person's was never
    /// committed.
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
    /// Returns the later edit that took a toggle back, or `None` if the toggle stands.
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

    /// Says whether an edit removes a line, which the toggle also removed, by taking back the edit
    /// that made the line.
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

    /// Returns `Discarded` or `Undone` if a discard took back a toggle, or what had been made of it
    /// since.
    pub(super) fn discard_of(&self, toggle: &Toggle) -> Option<Fate> {
        let mut edit = self.taker(toggle)?;
        while !self.weave.discards(edit) {
            let Some(&line) = self.weave.edits[edit].added.first() else {
                let is_abandoned =
                    !self.is_ancestor[self.weave.edits[self.last_edit(toggle)].version];
                return (is_abandoned && self.credits[edit] != Party::Git)
                    .then_some(Fate::Discarded);
            };
            if self.in_now.has_edit(edit) || self.weave.now.has(line) {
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

        let is_undo = self.weave.provenance_of(edit).means == Means::Undo;
        Some(if is_undo {
            Fate::Undone
        } else {
            Fate::Discarded
        })
    }

    /// Returns what has become of a toggle, or `None` if the edits left the line as they found it
    /// and git has it so too.
    pub(super) fn fate(&self, toggle: &Toggle) -> Option<Fate> {
        let Toggle {
            line, found, left, ..
        } = *toggle;
        let is_in_tip = self.git.tip.has(line) == left;
        let taker = self.taker(toggle);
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

        let mut kept = Vec::new();
        for (toggle, fate) in fated {
            let stays = match fate {
                Fate::Moot if self.only_brings_back(&toggle) => false,
                Fate::Moot => {
                    toggle.left || !has_committed || open_edits.contains(&self.last_edit(&toggle))
                }
                _ => fate.is_uncommitted(),
            };
            if stays {
                kept.push(toggle);
            }
        }
        kept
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

    /// Returns the fate of a toggle whose line git has as the toggle left it. That may be because
    /// git never had it otherwise.
    fn fate_in_tip(&self, toggle: &Toggle) -> Fate {
        let line = toggle.line;
        let is_new = self.weave.lines[line].origin != Origin::Base && toggle.first == 0;
        if is_new || self.has_commit(line, toggle.left) {
            return Fate::Committed;
        }
        match self.maker_before(line, toggle.first) {
            Some(maker) if self.in_tip.has_edit(maker) => Fate::Committed,
            Some(maker) if !self.weave.discards(self.last_edit(toggle)) => self.credits[maker]
                .work()
                .map_or(Fate::Moot, |_| Fate::Cancels),
            _ => Fate::Moot,
        }
    }

    /// Returns the fate of a toggle whose line, because of `taker`, neither git nor the working
    /// file has as the toggle left it.
    fn fate_under(&self, toggle: &Toggle, taker: EditId) -> Fate {
        let own = self.last_edit(toggle);
        let party = self.weave.provenance_of(taker).party;
        if party == Party::Git || self.in_tip.has_edit(taker) || self.in_tip.has_edit(own) {
            Fate::Committed
        } else if party == Party::Person {
            Fate::Moot
        } else if self.in_now.has_edit(own) || self.in_now.has_edit(taker) {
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
    pub fn containing_commits(&self, works: &[WorkId]) -> Vec<BTreeSet<usize>> {
        let commits = self.git.commits.iter().map(|(before, after)| {
            (
                Containment::new(self.weave, before),
                Containment::new(self.weave, after),
            )
        });
        let commits: Vec<(Containment, Containment)> = commits.collect();

        let mut places = Vec::with_capacity(works.len());
        for work in works {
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
            places.push(firsts.collect());
        }
        places
    }

    /// Returns the place of the first commit that brought a toggle in.
    fn first_to_bring(
        &self,
        toggle: &Toggle,
        commits: &[(Containment, Containment)],
    ) -> Option<usize> {
        let line = toggle.line;
        let edit = self.last_edit(toggle);
        if toggle.left {
            let as_it_is = commits
                .iter()
                .position(|(before, after)| !before.version.has(line) && after.version.has(line));
            return as_it_is.or_else(|| {
                commits
                    .iter()
                    .position(|(before, after)| !before.has_line(line) && after.has_line(line))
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
                    after.has_edit(edit)
                } else {
                    !is_discarded
                }
        })
    }

    /// Says whether a toggle was discarded, and the line is as it left it only through another's
    /// typing.
    fn is_retyped(&self, toggle: &Toggle) -> bool {
        self.taker(toggle).is_some() && self.weave.now.has(toggle.line) == toggle.left
    }
}
