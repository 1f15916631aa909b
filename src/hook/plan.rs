//! From a tool call to the acts in it that concern this project and session.

use super::losses::{self, Hazard};
use super::overlap::{self, OverlapRisk};
use super::{Context, judge, undo};
use crate::classify;
use crate::classify::workgate::{self, Intent, Invocation};
use crate::harness;
use crate::model::call::Tool;
use crate::model::effects::{Effect, Kind, Opaque, OwnCommand, Write};
use crate::model::limits::{self, Limit};
use crate::model::text::Text;
use crate::model::work::{Number, Verb};
use crate::platform;
use crate::policy::plan::{Act, Plan, Timing, WorkCommand};
use crate::policy::rule::Reason;
use crate::repo::locate::{Resolved, locate};
use crate::repo::project::Project;
use crate::repo::protections::Protections;
use crate::repo::resolve::resolve;
use crate::review::RESTORE;
use std::path::Path;
use std::time::Instant;

/// Returns the plan of a tool call: its acts, with the overlaps and losses that they lead to.
pub fn plan(context: &Context, tool: Tool) -> Plan {
    if tool == Tool::Harmless {
        return Plan::default();
    }
    let is_edit = matches!(tool, Tool::File { .. } | Tool::Patch(_));
    let effects = classify::classify(tool, environment(context));
    let mut planner = Planner {
        context,
        protections: Protections::new(&context.project, context.config.paths),
        overlap_risks: Vec::new(),
        hazards: Vec::new(),
        deadline: Instant::now() + limits::TIME / 2,
        plan: Plan {
            background: effects.background,
            checks: effects.checks,
            is_edit,
            only_own_commands: effects.only_own_commands,
            ..Plan::default()
        },
    };

    for effect in effects.list {
        match effect {
            Effect::Write(write) => planner.write(&write),
            Effect::Take(take) => {
                planner.hazards.push(Hazard::Take(take.clone()));
                planner.note_overlap_risk(OverlapRisk::Take(take));
            }
            Effect::PastLimit(limit) => planner.plan.acts.push(Act::PastLimit(limit)),
            Effect::Opaque(opaque) => planner.plan.acts.push(Act::Opaque(opaque)),
            Effect::Workgate(command) => planner.own_command(&command),
        }
    }

    let Planner {
        mut plan,
        overlap_risks,
        hazards,
        ..
    } = planner;
    plan.settle_timing();
    if (!overlap_risks.is_empty() || !hazards.is_empty()) && !lacks_work(context, &plan) {
        overlap::add_to(&mut plan, overlap_risks, context);
        if !hazards.is_empty() && context.can_store() && !context.is_off() {
            losses::add_to(&mut plan, hazards, context);
        }
    }
    plan
}

/// Says whether the call will be refused for having no work open, whatever else it does.
fn lacks_work(context: &Context, plan: &Plan) -> bool {
    let Context {
        call,
        store,
        config,
        ..
    } = context;
    store.session(&call.session).is_ok_and(|session| {
        session.work.is_none()
            && !config.only_warn
            && judge(context, plan, &session).reason() == Reason::NoWork
            && store.letters(&session).is_empty()
    })
}

/// Builds a plan from a call's effects.
struct Planner<'c> {
    context: &'c Context<'c>,
    protections: Protections<'c>,
    /// Where the call may meet others' work, each with the number of acts before it.
    overlap_risks: Vec<(usize, OverlapRisk)>,
    hazards: Vec<Hazard>,
    deadline: Instant,
    plan: Plan,
}

impl Planner<'_> {
    fn write(&mut self, write: &Write) {
        if Instant::now() > self.deadline {
            return self.plan.acts.push(Act::PastLimit(Limit::Time));
        }
        let resolved = Resolved::of(write);
        let target = locate(write, &resolved, &self.context.project);
        let act = match self.protections.check(write, &resolved, target.as_ref()) {
            Some((target, why)) => Some(Act::Forbidden(target, why)),
            None => target.map(Act::Write),
        };
        if let Some(Act::Write(target)) = &act {
            self.note_overlap_risk(OverlapRisk::Write(target.clone()));
            self.hazards
                .extend(losses::may_destroy(target).then(|| Hazard::Write(target.clone())));
        }
        self.plan.acts.extend(act);
    }

    fn commit(&mut self, number: Number, folder: Text) {
        let write = Write::by_tool("workgate commit", Kind::Repository, folder);
        let Some(target) = locate(&write, &Resolved::of(&write), &self.context.project) else {
            return;
        };
        if let Number::Given(id) = number {
            self.note_overlap_risk(OverlapRisk::Commit(id, target.checkout.clone()));
        }
        self.plan.acts.push(Act::Commit(target, number));
    }

    fn note_overlap_risk(&mut self, risk: OverlapRisk) {
        self.overlap_risks.push((self.plan.acts.len(), risk));
    }

    fn own_command(&mut self, command: &OwnCommand) {
        let Some(invocation) = workgate::read(&command.args) else {
            return;
        };
        let context = self.context;
        let folder = match &invocation.project {
            Some(named) => context.config.paths.join(command.folder.view(), named),
            None => command.folder.clone(),
        };
        let is_for_others = command.certain && is_for_others(context, &invocation, &folder);

        match invocation.intent {
            Intent::PersonsCommand(name) => self.plan.acts.push(Act::PersonsCommand(name)),
            Intent::SetUp => self.plan.acts.push(Act::Opaque(Opaque {
                by: "workgate init".into(),
                program: "workgate".into(),
                folder,
            })),
            Intent::Work(..) if is_for_others => {}
            Intent::Work(verb, request) => {
                if verb == Verb::Move {
                    self.note_review();
                }
                let timing = timing(command);
                self.plan.acts.push(Act::Work(WorkCommand {
                    verb,
                    request,
                    timing,
                }));
                self.plan.leaves_project |= !finds_project(context, command);
            }
            Intent::Review => self.note_review(),
            Intent::Commit(chosen) => {
                self.note_review();
                for number in chosen.numbers {
                    // With another's `--session`, no number means that session's work.
                    let number = if is_for_others {
                        Number::Unknown
                    } else {
                        number
                    };
                    self.commit(number, folder.clone());
                }
            }
            Intent::Restore(asked) => {
                self.note_review();
                self.write(&undo::whole_checkout(context, RESTORE, &folder));
                self.hazards.push(Hazard::Restore(asked, folder));
            }
            Intent::Undo(chosen) => {
                self.note_review();
                for write in undo::writes(context, &chosen, &folder) {
                    self.write(&write);
                }
                if chosen.is_forced {
                    self.hazards.push(Hazard::ForcedUndo(chosen, folder));
                }
            }
        }
    }

    /// Notes a review command, which must see the line's own writes if any come before it.
    fn note_review(&mut self) {
        let mut acts = self.plan.acts.iter();
        self.plan.reviews_own_writes |=
            acts.any(|act| matches!(act, Act::Write(_) | Act::Opaque(_)));
    }
}

/// Returns the checkout that the call runs in.
pub fn current_checkout<'c>(context: &'c Context) -> &'c Path {
    let Context { call, project, .. } = context;
    if call.folder == project.checkout {
        return &project.checkout;
    }
    let containing = project.checkout_of(&call.folder);
    containing.unwrap_or(&project.checkout)
}

fn environment(context: &Context) -> classify::Environment {
    classify::Environment {
        folder: marked_text(&context.call.folder),
        checkout: marked_text(current_checkout(context)),
        home: marked_text(platform::home()),
        temp: marked_text(&platform::temp()),
        scratch_variables: harness::scratch_variables(),
        paths: context.config.paths,
        overrides: context.config.commands.clone(),
        tools: context.config.tools.clone(),
    }
}

fn marked_text(path: &Path) -> String {
    platform::path_to_text(path).marked().to_owned()
}

fn timing(command: &OwnCommand) -> Timing {
    if !command.certain {
        Timing::Unforeseen
    } else if command.follows_program {
        Timing::Following
    } else {
        Timing::Leading
    }
}

/// Says whether a command names another session, or a `folder` of another project.
fn is_for_others(context: &Context, invocation: &Invocation, folder: &Text) -> bool {
    if invocation
        .session
        .as_ref()
        .is_some_and(|named| *named != context.call.session)
    {
        return true;
    }
    invocation.project.is_some()
        && !Project::find(&platform::path_from_text(folder.marked())).is_same(&context.project)
}

/// Says whether a command would find this project from the folder that it runs in.
fn finds_project(context: &Context, command: &OwnCommand) -> bool {
    let folder = resolve(&platform::path_from_text(command.folder.marked()));
    Project::known_above(&folder).any(|found| found.is_same(&context.project))
}
