//! The rule and the life cycle, with no disk and no clock.

use super::config::{Config, Reach};
use super::lifecycle::{Lifecycle, Mistake, Works};
use super::plan::{Act, Plan, Timing, WhyForbidden, WorkCommand};
use super::rule::{Facts, Reason};
use super::verdict::{self, Decision, Hint, Verdict};
use crate::model::effects::Kind;
use crate::model::globs::Globs;
use crate::model::target::Target;
use crate::model::work::{ActiveWork, LifeStep, Request, WorkId};
use std::path::Path;

const ROOT: &str = "/project";

/// A journal that has work 1, "Old", with the scope `web`.
struct OneWork;

impl Works for OneWork {
    fn free_id(&self, after: Option<WorkId>) -> WorkId {
        after.unwrap_or(WorkId(1)).next()
    }

    fn find(&self, id: WorkId) -> Result<Option<ActiveWork>, Mistake> {
        Ok((id == WorkId(1)).then(old_work))
    }

    fn is_unfinished(&self, id: WorkId) -> bool {
        id == WorkId(1)
    }
}

fn old_work() -> ActiveWork {
    ActiveWork {
        id: WorkId(1),
        title: "Old".into(),
        scope: vec!["web".into()],
        opened_by: None,
    }
}

fn write(path: &str) -> Act {
    Act::Write(target(path))
}

fn forbidden(why: WhyForbidden) -> Act {
    Act::Forbidden(target("theirs"), why)
}

fn target(path: &str) -> Target {
    Target {
        checkout: ROOT.into(),
        path: path.into(),
        kind: Kind::File,
        exact: true,
        by: "touch".into(),
        program: "touch".into(),
    }
}

fn start(title: &str) -> Request {
    Request::Start {
        title: title.into(),
        scope: Vec::new(),
    }
}

fn end() -> Request {
    Request::End {
        outcome: None,
        work: None,
    }
}

fn command(request: Request, timing: Timing) -> Act {
    Act::Work(WorkCommand {
        verb: request.verb(),
        request: Some(request),
        timing,
    })
}

fn leading(request: Request) -> Act {
    command(request, Timing::Leading)
}

fn following(request: Request) -> Act {
    command(request, Timing::Following)
}

fn replaced() -> LifeStep {
    LifeStep::Parked {
        why: Some("other work was taken up".into()),
    }
}

fn decide(
    situation: &Situation,
    plan: &Plan,
    remedy: Result<(), &'static str>,
) -> Decision<&'static str> {
    situation.judge(plan).decide(|| remedy)
}

fn plan(acts: impl Into<Vec<Act>>) -> Plan {
    Plan {
        acts: acts.into(),
        ..Plan::default()
    }
}

#[derive(Default)]
struct Situation {
    config: Config,
    active: Option<ActiveWork>,
    subagent: Option<&'static str>,
    is_off: bool,
}

impl Situation {
    fn with_old_work() -> Self {
        Self {
            active: Some(old_work()),
            ..Self::default()
        }
    }

    fn judge<'p>(&self, plan: &'p Plan) -> Verdict<'p> {
        let facts = Facts {
            config: &self.config,
            root: Path::new(ROOT),
            is_off: self.is_off,
            subagent: self.subagent,
            last_work: None,
            is_harness_file: &|target| target.path.known() == Some("plan.md"),
        };
        verdict::judge(plan, self.active.clone(), &OneWork, &facts)
    }

    fn reasons(&self, acts: impl Into<Vec<Act>>) -> Vec<Reason> {
        let plan = plan(acts);
        let rulings = self.judge(&plan).rulings;
        rulings.iter().map(|ruling| ruling.reason).collect()
    }

    /// Returns what each request comes to, in turn.
    fn steps(&self, requests: &[Request]) -> Vec<Result<Vec<(u64, LifeStep)>, Mistake>> {
        let mut lifecycle = Lifecycle {
            works: &OneWork,
            config: &self.config,
            root: Path::new(ROOT),
            subagent: self.subagent,
            active: self.active.clone(),
            done: Vec::new(),
        };
        let mut outcomes = Vec::new();
        for request in requests {
            outcomes.push(lifecycle.apply(request).map(|transitions| {
                transitions
                    .into_iter()
                    .map(|done| (done.work.id.0, done.step))
                    .collect()
            }));
        }
        outcomes
    }
}

#[test]
fn the_first_part_of_the_rule_that_applies_decides() {
    let mut situation = Situation::with_old_work();
    situation.config.protect = Globs::new(&["web/keys".into()], Default::default()).unwrap();
    situation.config.exempt = Globs::new(&["*.log".into()], Default::default()).unwrap();
    for (path, reason) in [
        ("web/keys/a.log", Reason::Protected),
        ("a.log", Reason::NotProjectWork),
        (".jj/state", Reason::NotProjectWork),
        ("plan.md", Reason::NotProjectWork),
        ("src/a", Reason::OutOfScope),
        ("web/a", Reason::WorkOpen),
    ] {
        assert_eq!(situation.reasons([write(path)]), [reason], "{path}");
    }
    situation.is_off = true;
    assert_eq!(
        situation.reasons([
            forbidden(WhyForbidden::Own),
            forbidden(WhyForbidden::OthersProtected)
        ]),
        [Reason::GateOff, Reason::Protected]
    );
    assert_eq!(situation.reasons([write("web/keys")]), [Reason::GateOff]);
}

#[test]
fn a_subagent_is_gated_only_if_the_reach_says_so() {
    let mut situation = Situation {
        subagent: Some("a1"),
        ..Situation::default()
    };
    assert_eq!(situation.reasons([write("a")]), [Reason::OutOfReach]);
    situation.config.reach = Reach::Both;
    assert_eq!(situation.reasons([write("a")]), [Reason::NoWork]);
}

#[test]
fn a_subagent_may_close_only_the_work_that_it_opened() {
    let mut situation = Situation::with_old_work();
    situation.subagent = Some("a1");
    assert_eq!(situation.reasons([leading(end())]), [Reason::ParentsWork]);
    situation.active = None;
    assert_eq!(
        situation.reasons([leading(start("Own")), leading(end())]),
        [Reason::WorkCommand, Reason::WorkCommand]
    );
}

#[test]
fn each_write_meets_the_work_that_is_active_by_then() {
    let acts = [
        write("a"),
        command(start("New"), Timing::Leading),
        write("b"),
        command(end(), Timing::Following),
        write("c"),
    ];
    let plan = plan(acts);
    let verdict = Situation::default().judge(&plan);
    let refused: Vec<String> = verdict.deciding_targets().map(Target::shown_path).collect();
    assert_eq!(
        (verdict.reason(), refused, verdict.hint),
        (
            Reason::NoWork,
            vec!["a".into(), "c".into()],
            Some(Hint::ClosedEarlier)
        )
    );
}

#[test]
fn a_start_that_cannot_be_foreseen_opens_nothing() {
    let plan = plan([command(start("New"), Timing::Unforeseen), write("a")]);
    let verdict = Situation::default().judge(&plan);
    assert_eq!(
        (verdict.reason(), verdict.hint),
        (Reason::NoWork, Some(Hint::Unforeseen))
    );
}

#[test]
fn only_a_refusal_that_work_would_lift_gives_way_to_the_mode_or_a_fault() {
    let mut situation = Situation::default();
    let plain = plan([write("a")]);
    let own = plan([forbidden(WhyForbidden::Own)]);
    assert_eq!(decide(&situation, &plain, Ok(())), Decision::Refuse);
    assert_eq!(
        decide(&situation, &plain, Err("full")),
        Decision::FailOpen("full")
    );
    situation.config.only_warn = true;
    assert_eq!(decide(&situation, &plain, Ok(())), Decision::Warn);
    assert_eq!(decide(&situation, &own, Err("full")), Decision::Refuse);
}

#[test]
fn new_work_parks_the_old_and_can_be_resumed_before_it_is_stored() {
    let resume = Request::Resume { id: WorkId(2) };
    let requests = [start("Old"), start("New"), start("Newer"), end(), resume];
    assert_eq!(
        Situation::with_old_work().steps(&requests),
        [
            Ok(vec![(1, LifeStep::Continued)]),
            Ok(vec![(1, replaced()), (2, LifeStep::Started)]),
            Ok(vec![(2, replaced()), (3, LifeStep::Started)]),
            Ok(vec![(3, LifeStep::Ended { outcome: None })]),
            Ok(vec![(2, LifeStep::Resumed)]),
        ]
    );
}

#[test]
fn a_mistake_leaves_the_active_work_as_it_was() {
    let missing = Request::Resume { id: WorkId(9) };
    assert_eq!(
        Situation::with_old_work().steps(&[missing, start(""), end(), end()]),
        [
            Err(Mistake::NoSuchWork(WorkId(9))),
            Err(Mistake::EmptyTitle),
            Ok(vec![(1, LifeStep::Ended { outcome: None })]),
            Err(Mistake::NoActiveWork),
        ]
    );
}

#[test]
fn a_scope_gains_only_new_patterns_and_those_from_the_root() {
    let globs = vec!["web".into(), "/project/docs".into()];
    let added = vec!["docs".into()];
    assert_eq!(
        Situation::with_old_work().steps(&[Request::Scope { globs }]),
        [Ok(vec![(1, LifeStep::Scoped { added })])]
    );
}

#[test]
fn the_hook_applies_a_command_early_only_if_it_will_hear_no_more() {
    let remedy = Plan {
        only_own_commands: true,
        ..plan([
            command(end(), Timing::Leading),
            command(start("A"), Timing::Leading),
        ])
    };
    assert_eq!(
        (remedy.early_commands(true), remedy.early_commands(false)),
        (0, 2)
    );

    let line = plan([
        following(start("A")),
        write("a"),
        following(end()),
        following(start("B")),
    ]);
    assert_eq!(
        (line.early_commands(true), line.early_commands(false)),
        (0, 1)
    );
}
