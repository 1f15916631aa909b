//! One call's claims on a change: whether it was running then, and how clearly it points at the
//! file.

use super::respelling;
use crate::classify::programs::output;
use crate::model::path::ProjectPath;
use crate::model::text::Text;
use crate::model::version::{Change, Version};
use crate::store::{
    CallState, Claim, FileChange, Owner, PendingCall, Run, Strength, Wait, Watch, WriteTarget, age,
};
use jiff::{SignedDuration, Timestamp};
use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

/// How long a call may be silent before it is more likely dead than running.
pub const STALE: SignedDuration = SignedDuration::from_hours(1);
/// The time under which a call is expected to have made whatever changed meanwhile.
const QUICK: Duration = Duration::from_secs(10);
/// How long after its call a formatter hook has finished.
const FORMATTING: SignedDuration = SignedDuration::from_secs(10);
/// How long a command that is stopped may go on writing.
const DYING: SignedDuration = SignedDuration::from_secs(1);

/// A call, as a possible cause of changes.
pub struct Claimant {
    pub call: PendingCall,
    /// The watches that name each path, since a call may name thousands.
    by_path: HashMap<ProjectPath, Vec<usize>>,
    /// The watches that name no one path.
    others: Vec<usize>,
}

/// Whether a call was running when a file changed.
#[derive(Clone, Copy, PartialEq)]
enum WasRunning {
    No,
    Maybe,
    Yes,
}

impl Claimant {
    pub fn new(mut call: PendingCall) -> Self {
        call.watches.extend(Vec::from_iter(
            call.watches.iter().filter_map(respelling::follow),
        ));

        let mut by_path: HashMap<_, Vec<_>> = HashMap::new();
        let mut others = Vec::new();
        for (index, watch) in call.watches.iter().enumerate() {
            match &watch.target {
                WriteTarget::File(path) | WriteTarget::Tree(path) => {
                    by_path.entry(path.clone()).or_default().push(index)
                }
                _ => others.push(index),
            }
        }
        Self {
            call,
            by_path,
            others,
        }
    }

    /// Says whether the call names this very file.
    pub fn names(&self, path: &ProjectPath) -> bool {
        let mut watches = self.by_path.get(path).into_iter().flatten();
        watches.any(|&at| matches!(self.call.watches[at].target, WriteTarget::File(_)))
    }

    /// Says whether one of the call's claims can be filed without waiting for word of the call.
    pub fn is_sure_of(&self, claim: &Claim) -> bool {
        let is_named = claim.strength == Strength::Named;
        // What git takes away in the middle of a call, it may yet put back.
        let has_run = !self.call.commands_run.is_empty() && (is_named || !self.call.runs_git());
        !self.call.state.is_open() || has_run || (is_named && self.call.state == CallState::Listed)
    }

    /// Says whether a change at this time that waits for the call is worth showing as uncertain
    /// meanwhile.
    pub fn is_likely_at(&self, time: Timestamp) -> bool {
        match self.call.state {
            CallState::Allowed | CallState::Running { .. } => true,
            CallState::Silent { since } => time <= since + DYING,
            CallState::Stale => time <= self.call.began + STALE,
            _ => false,
        }
    }

    /// Returns the call's strongest claims on a change: one for each work that it may have made the
    /// change under.
    pub fn claims_on(&self, file: &FileChange, wait: &Wait) -> Vec<Claim> {
        let was_running = self.was_running(file, wait.by);
        if was_running == WasRunning::No {
            return Vec::new();
        }

        let places = [file.path.clone()].into_iter().chain(file.path.folders());
        let naming = places
            .filter_map(|place| self.by_path.get(&place))
            .flatten();
        let watches = naming.chain(&self.others).map(|&at| &self.call.watches[at]);
        let mut claims: Vec<Claim> = watches
            .filter_map(|watch| self.claim(watch, file, wait))
            .collect();

        let strongest = claims.iter().map(|claim| claim.strength).max();
        claims.retain(|claim| Some(claim.strength) == strongest);
        // A program that merely follows `workgate end` does not cast doubt on the ones before.
        if claims
            .iter()
            .any(|claim| matches!(claim.owner, Owner::Work(_)))
        {
            claims.retain(|claim| matches!(claim.owner, Owner::Work(_)));
        }

        let mut owners = BTreeSet::new();
        claims.retain(|claim| owners.insert(claim.owner.clone()));
        for claim in claims
            .iter_mut()
            .filter(|_| was_running == WasRunning::Maybe)
        {
            (claim.strength, claim.is_doubtful) = (Strength::Unexpected, true);
        }
        claims
    }

    /// Says whether the call was running when a file changed. `by` is the latest that the change
    /// can have happened.
    fn was_running(&self, file: &FileChange, by: Timestamp) -> WasRunning {
        match &self.call.state {
            CallState::Over => WasRunning::No,
            CallState::Asked { until: start } | CallState::Running { since: start }
                if self.was_at_prompt(by, *start) =>
            {
                WasRunning::No
            }
            CallState::Returned(returned) if by > returned.at + FORMATTING => WasRunning::No,
            CallState::Ended(run) => self.was_in_run(run, file, by),
            _ => WasRunning::Yes,
        }
    }

    /// Says whether a file changed during the run of a call that has ended.
    fn was_in_run(&self, run: &Run, file: &FileChange, by: Timestamp) -> WasRunning {
        if let Some((earliest, latest)) = run.start {
            if self.was_at_prompt(by, earliest) {
                return WasRunning::No;
            }
            if self.was_at_prompt(by, latest) {
                return WasRunning::Maybe;
            }
        }
        if run.end.is_some_and(|end| by > end + DYING) {
            // A later change may hide one of the call's, and a removed file has no time of its own.
            let may_be_hidden = file.change.after == Version::Absent || self.names(&file.path);
            return if may_be_hidden {
                WasRunning::Maybe
            } else {
                WasRunning::No
            };
        }
        if run.is_unconfirmed {
            WasRunning::Maybe
        } else {
            WasRunning::Yes
        }
    }

    /// Says whether `time` lies after the call was let through, and before it ran at `start`.
    ///
    /// A time from before the call began says only that the file came with its folder.
    fn was_at_prompt(&self, time: Timestamp, start: Timestamp) -> bool {
        (self.call.began..start).contains(&time)
    }

    /// Returns the claim that one watch gives the call on a change, if it gives any.
    fn claim(&self, watch: &Watch, file: &FileChange, wait: &Wait) -> Option<Claim> {
        let call = &self.call;
        let is_file = matches!(watch.target, WriteTarget::File(_));
        let is_in_target = match &watch.target {
            _ if watch.checkout != wait.checkout => return None,
            WriteTarget::File(path) if *path == file.path => true,
            WriteTarget::File(_) => return None,
            // Only a call that names an ignored file is known to have meant it.
            _ if is_ignored(file.change) => return None,
            WriteTarget::Tree(_) => true,
            WriteTarget::Pattern(pattern) => {
                !watch.target.is_named()
                    || Text::from(pattern.as_str()).takes_in(&file.path.to_str_lossy())
            }
            WriteTarget::Repository | WriteTarget::Anything => false,
        };

        let is_named = is_in_target && watch.target.is_named();
        let is_expected =
            is_file || self.is_quick() || self.makes_such_changes(watch, file, wait, is_in_target);
        let strength = match call.state {
            CallState::Returned(_) => is_file.then_some(Strength::Afterwards)?,
            CallState::InBackground { .. } | CallState::Unreported => {
                (is_named && is_expected).then_some(Strength::NamedEarlier)?
            }
            CallState::Listed if call.began_unseen && !is_named => return None,
            _ if !is_expected => Strength::Unexpected,
            _ if is_named => Strength::Named,
            _ => Strength::Present,
        };
        Some(Claim {
            owner: call.owner_of(watch),
            strength,
            is_doubtful: !is_expected
                || (call.began_unseen && !is_file)
                || call.state == CallState::Unreported,
            author: call.author(watch),
        })
    }

    /// Says whether the call ran no checker, and was over so soon that the person is unlikely to
    /// have saved anything meanwhile. One that is not over yet may prove so.
    fn is_quick(&self) -> bool {
        let took = match &self.call.state {
            CallState::Ended(run) => run.took,
            open if open.is_open() && self.call.commands_run.is_empty() => Some(Duration::ZERO),
            // It is filed as it goes, so it counts as far as it has come.
            open if open.is_open() => Some(age(self.call.began)),
            _ => None,
        };
        !self.call.checks && took.is_some_and(|took| took < QUICK)
    }

    /// Says whether a change is of a kind that a watch's program makes.
    fn makes_such_changes(
        &self,
        watch: &Watch,
        file: &FileChange,
        wait: &Wait,
        is_in_target: bool,
    ) -> bool {
        let path = file.path.to_str_lossy();
        let is_new = file.change.before == Version::Absent;
        let is_its_kind = match output::is_made_by(&watch.program, &path) {
            Some(is_its_kind) => is_its_kind || (is_new && watch.target.is_named()),
            None => watch.target.is_named() || (is_new && !self.call.checks),
        };
        (is_in_target && is_its_kind)
            || (watch.target == WriteTarget::Repository && wait.is_committed)
            || output::is_lock_file(&path)
            || (self.call.checks && output::is_snapshot(&path))
    }
}

fn is_ignored(Change { before, after }: Change) -> bool {
    after.is_ignored() || (before.is_ignored() && after == Version::Absent)
}
