//! From a tool call to the acts in it that concern this project and session.

use super::overlap::Finder;
use super::{Context, undo};
use crate::classify;
use crate::classify::workgate::{self, Intent, Invocation};
use crate::model::call::Tool;
use crate::model::effects::{Effect, Fate, Kind, Opaque, OwnCommand, Take, Write};
use crate::model::limits::{self, Limit};
use crate::model::text::Text;
use crate::model::work::Number;
use crate::platform;
use crate::policy::plan::{Act, Overlap, Plan, Timing, WorkCommand};
use crate::repo::guard::Guard;
use crate::repo::locate::{Resolved, locate};
use crate::repo::project::{self, Project};
use anyhow::Result;
use std::path::Path;
use std::time::Instant;

pub fn plan(context: &Context, tool: Tool) -> Plan {
    if tool == Tool::Harmless {
        return Plan::default();
    }
    let is_shell = matches!(tool, Tool::Shell { .. });
    let effects = classify::classify(tool, surroundings(context));
    let mut planner = Planner {
        context,
        guard: Guard::new(&context.project, context.config.paths),
        finder: Finder::new(context),
        deadline: Instant::now() + limits::TIME / 2,
        plan: Plan {
            background: effects.background,
            is_shell,
            only_own_commands: effects.only_own_commands,
            ..Plan::default()
        },
    };
    for step in effects.steps {
        match step {
            Effect::Write(write) => planner.write(&write),
            Effect::Take(take) => planner.take(&take),
            Effect::PastLimit(limit) => planner.plan.acts.push(Act::PastLimit(limit)),
            Effect::Opaque(opaque) => planner.plan.acts.push(Act::Opaque(opaque)),
            Effect::Workgate(command) => planner.own_command(&command),
        }
    }
    planner.plan.settle_timing();
    planner.plan
}

struct Planner<'c> {
    context: &'c Context<'c>,
    guard: Guard<'c>,
    finder: Finder<'c>,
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
        let act = match self.guard.check(write, &resolved, target.as_ref()) {
            Some((target, why)) => Some(Act::Forbidden(target, why)),
            None => target.map(Act::Write),
        };
        if let Some(Act::Write(target)) = &act {
            let overlaps = self.finder.in_write(target);
            self.add_overlaps(overlaps);
        }
        self.plan.acts.extend(act);
    }

    fn take(&mut self, take: &Take) {
        if take.fate == Fate::Committed && take.paths.is_empty() {
            self.commit_what_is_staged();
        }
        let overlaps = self.finder.in_take(take);
        self.add_overlaps(overlaps);
    }

    fn commit(&mut self, number: Number, folder: Text) {
        let write = Write::by_tool("workgate commit", Kind::Repository, folder);
        let Some(target) = locate(&write, &Resolved::of(&write), &self.context.project) else {
            return;
        };
        if let Number::Given(id) = number {
            let overlaps = self.finder.in_commit(id, &target.checkout);
            self.add_overlaps(overlaps);
        }
        self.plan.acts.push(Act::Commit(target, number));
    }

    /// By this line, of which the index knows nothing yet.
    fn commit_what_is_staged(&mut self) {
        for act in &mut self.plan.acts {
            if let Act::Overlap(Overlap {
                fate: Some(fate @ Fate::Staged),
                ..
            }) = act
            {
                *fate = Fate::Committed;
            }
        }
    }

    /// A fault in the record is no reason to stand in the call's way.
    fn add_overlaps(&mut self, overlaps: Result<Vec<Overlap>>) {
        self.plan
            .acts
            .extend(overlaps.into_iter().flatten().map(Act::Overlap));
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
                let timing = timing(command);
                self.plan.acts.push(Act::Work(WorkCommand {
                    verb,
                    request,
                    timing,
                }));
                self.plan.leaves_project |= !finds_project(context, command);
            }
            Intent::Review => self.note_review(),
            Intent::Commit(number) => {
                self.note_review();
                // With another's `--session`, no number means that session's work.
                let number = if is_for_others {
                    Number::Unknown
                } else {
                    number
                };
                self.commit(number, folder);
            }
            Intent::Undo(chosen) => {
                self.note_review();
                for write in undo::writes(context, chosen, &folder) {
                    self.write(&write);
                }
            }
        }
    }

    fn note_review(&mut self) {
        let may_write = |act: &Act| matches!(act, Act::Write(_) | Act::Opaque(_));
        self.plan.reviews_own_writes |= self.plan.acts.iter().any(may_write);
    }
}

/// The checkout that the call runs in.
pub fn current_checkout<'c>(context: &'c Context) -> &'c Path {
    let Context { call, project, .. } = context;
    if call.folder == project.checkout {
        return &project.checkout;
    }
    let holding = project.checkout_of(&call.folder);
    holding.unwrap_or(&project.checkout)
}

fn surroundings(context: &Context) -> classify::Context {
    let text = |path: &Path| platform::path_to_text(path).marked().to_owned();
    classify::Context {
        folder: text(&context.call.folder),
        checkout: text(current_checkout(context)),
        home: text(platform::home()),
        temp: text(&platform::temp()),
        paths: context.config.paths,
        overrides: context.config.commands.clone(),
        tools: context.config.tools.clone(),
    }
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

/// It names another session, or a `folder` of another project.
fn is_for_others(context: &Context, invocation: &Invocation, folder: &Text) -> bool {
    let is_other_session = |named: &String| *named != context.call.session;
    let is_other_project =
        || !Project::find(&platform::path_from_text(folder.marked())).is_same(&context.project);
    invocation.session.as_ref().is_some_and(is_other_session)
        || (invocation.project.is_some() && is_other_project())
}

fn finds_project(context: &Context, command: &OwnCommand) -> bool {
    let folder = project::resolve(&platform::path_from_text(command.folder.marked()));
    Project::known_above(&folder).any(|found| found.is_same(&context.project))
}
