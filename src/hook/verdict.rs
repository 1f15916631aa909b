//! Judging a call: classify it, place its writes, and put each act to the gate. Changes nothing.

use super::Hook;
use crate::call::Tool;
use crate::classify::{self, Effects, Limit, OwnCommand, Step, limits};
use crate::cli::args::{Args, Command};
use crate::gate::{self, Act, Facts, Reason};
use crate::journal::{InHand, Session};
use crate::machine;
use crate::project::{self, Project};
use crate::provider::{claude, transcript};
use crate::target::{self, Target};
use std::cell::LazyCell;
use std::path::Path;
use std::time::Instant;

/// What a call does to the project, before any state is read.
#[derive(Default)]
pub struct Plan {
    pub steps: Vec<Planned>,
    pub background: bool,
    /// A work command runs in a folder from which it would not find the project.
    pub strays: bool,
}

pub struct Planned {
    pub act: Act,
    /// For a work command.
    pub who_applies: Applier,
    pub follows_program: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Applier {
    Hook,
    /// The command, if the program before it succeeds.
    CommandLater,
    /// The command: the hook cannot know its arguments, or whether it runs.
    CommandUnforeseen,
}

pub struct Ruling<'p> {
    pub act: &'p Act,
    pub reason: Reason,
    pub hand: Option<InHand>,
}

pub struct Verdict<'p> {
    pub rulings: Vec<Ruling<'p>>,
    /// Why a work command in the line does not open the gate.
    pub hint: Option<String>,
    pub subagent: Option<String>,
}

impl Verdict<'_> {
    /// The ruling that speaks for the call: the refusal that is hardest to lift, else the pass of its first write.
    pub fn deciding(&self) -> Option<&Ruling<'_>> {
        let rank = |ruling: &&Ruling| {
            (!ruling.reason.is_final(), !ruling.reason.refuses(), !matches!(ruling.act, Act::Write(_)))
        };
        self.rulings.iter().min_by_key(rank)
    }

    pub fn reason(&self) -> Reason {
        self.deciding().map_or(Reason::OnlyReads, |ruling| ruling.reason)
    }
}

impl Hook<'_> {
    pub fn plan(&self, tool: Tool) -> Plan {
        if tool == Tool::Harmless {
            return Plan::default();
        }
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let context = classify::Context {
            folder: text(&self.call.folder),
            checkout: text(self.current_checkout()),
            home: text(machine::home()),
            temp: text(&machine::temp()),
            overrides: self.config.commands.clone(),
            tools: self.config.tools.clone(),
        };
        let Effects { steps, background } = classify::classify(tool, context);
        let mut plan = Plan { background, ..Plan::default() };
        let placing_began = Instant::now();
        for step in steps {
            let act = match step {
                Step::Write(_) if placing_began.elapsed() > limits::TIME / 2 => Some(Act::PastLimit(Limit::Time)),
                Step::Write(write) => target::locate(&write, &self.project).map(Act::Write),
                Step::PastLimit(limit) => Some(Act::PastLimit(limit)),
                Step::Opaque(opaque) => Some(Act::Opaque(opaque)),
                Step::Workgate(command) => {
                    self.plan_own_command(&command, &mut plan);
                    continue;
                }
            };
            plan.steps.extend(act.map(|act| Planned { act, who_applies: Applier::Hook, follows_program: false }));
        }
        // `cargo test && workgate end` must wait for the tests, unless a later command needs its result now.
        let last_opener =
            plan.steps.iter().rposition(|step| matches!(&step.act, Act::Work(request) if request.opens()));
        let mut order_is_known = true;
        for (index, step) in plan.steps.iter_mut().enumerate().filter(|(_, step)| matches!(step.act, Act::Work(_))) {
            order_is_known &= step.who_applies == Applier::Hook;
            if !order_is_known {
                step.who_applies = Applier::CommandUnforeseen;
            } else if step.follows_program && last_opener.is_none_or(|last| index > last) {
                step.who_applies = Applier::CommandLater;
            }
        }
        plan
    }

    /// The checkout that the call runs in.
    pub(super) fn current_checkout(&self) -> &Path {
        match self.call.folder == self.project.checkout {
            true => &self.project.checkout,
            false => self.project.checkout_of(&self.call.folder).unwrap_or(&self.project.checkout),
        }
    }

    fn plan_own_command(&self, command: &OwnCommand, plan: &mut Plan) {
        // A number that is not known yet must still parse, so that a subagent's `resume $n` is seen for what it is.
        let args = command.args.iter().map(|arg| if classify::text::is_known(arg) { arg } else { "0" });
        let Ok(args) = Args::from_words(["workgate"].into_iter().chain(args)) else { return };
        let act = match args.command {
            Command::Off { .. } => Act::Disable("off"),
            Command::Uninstall(options) if !options.dry_run => Act::Disable("uninstall"),
            Command::Work(request) => Act::Work(request),
            _ => return,
        };
        let folder = Path::new(&command.folder);
        let other_project =
            args.project.is_some_and(|named| Project::find(&folder.join(named)).root != self.project.root);
        let other_session = args.session.is_some_and(|named| named != self.call.session);
        if matches!(act, Act::Work(_)) && (other_project || other_session) {
            return;
        }
        plan.strays |= !Project::above(&project::resolve(folder)).any(|found| found.root == self.project.root);
        let who_applies = if command.certain { Applier::Hook } else { Applier::CommandUnforeseen };
        plan.steps.push(Planned { act, who_applies, follows_program: command.follows_program });
    }

    pub fn judge<'p>(&self, plan: &'p Plan, session: &Session) -> Verdict<'p> {
        let subagent = LazyCell::new(|| {
            let child_thread = || self.call.transcript.as_ref().filter(|path| transcript::has_parent_thread(path));
            self.call.agent.clone().or_else(|| child_thread().map(|path| machine::digest(&[&path.to_string_lossy()])))
        });
        let facts = Facts {
            config: &self.config,
            root: &self.project.root,
            off: self.is_off(),
            subagent: &|| subagent.as_deref(),
            is_harness_file: &|target: &Target| {
                claude::is_own_file(&target.checkout.join(&target.path), &target.checkout, self.call.planning)
            },
        };
        let mut hand = session.work.clone();
        let mut scope = hand.as_ref().and_then(gate::scope_of);
        let (mut rulings, mut hint) = (Vec::new(), None);
        for Planned { act, who_applies, .. } in &plan.steps {
            rulings.push(Ruling {
                act,
                reason: gate::judge(act, hand.as_ref(), scope.as_ref(), &facts),
                hand: hand.clone(),
            });
            match act {
                Act::Work(request) if *who_applies == Applier::CommandUnforeseen && request.opens() => {
                    hint = Some(
                        "A work command counts for its own line only if it is unconditional and has literal arguments."
                            .into(),
                    );
                }
                Act::Work(request) if *who_applies != Applier::CommandUnforeseen => {
                    match self.journal.preview(hand.as_ref(), request, subagent.as_deref(), &self.config) {
                        Ok(next) => {
                            hint = next
                                .is_none()
                                .then(|| "What follows `end` or `park` in the same line has no work open.".into());
                            (scope, hand) = (next.as_ref().and_then(gate::scope_of), next);
                        }
                        Err(error) if request.opens() => {
                            hint = Some(format!("The work command in this line fails: {error:#}"))
                        }
                        Err(_) => {}
                    }
                }
                _ => {}
            }
        }
        let subagent = LazyCell::get(&subagent).cloned().unwrap_or_else(|| self.call.agent.clone());
        Verdict { rulings, hint, subagent }
    }

    pub(super) fn is_off(&self) -> bool {
        self.journal.off().is_ok_and(|switch| switch.is_some())
    }

    /// The session as the gate sees it, for when it cannot be brought up to date on disk.
    pub fn session_as_stored(&self) -> Session {
        let mut session = self.journal.session(&self.call.session).unwrap_or_default();
        if let Some(idle) = session.work.take_if(|work| self.journal.is_idle(work.id, self.config.idle)) {
            session.last_work = Some(crate::journal::Summary { id: idle.id, title: idle.title });
        }
        session
    }

    /// Whether a reason stops the call, given the mode.
    pub fn stops(&self, reason: Reason) -> bool {
        reason.is_final() || (reason.refuses() && !self.config.only_warn)
    }
}
