//! From a tool call to the acts in it that concern this project and session. Reads no state.

use super::Context;
use crate::classify;
use crate::classify::workgate::{self, Intent, Invocation};
use crate::model::call::Tool;
use crate::model::effects::{OwnCommand, Step};
use crate::model::limits::{self, Limit};
use crate::platform;
use crate::policy::plan::{Act, Plan, Timing, WorkCommand};
use crate::repo::guard::Guard;
use crate::repo::locate::{Resolved, locate};
use crate::repo::project::{self, Project};
use std::path::Path;
use std::time::Instant;

pub fn plan(context: &Context, tool: Tool) -> Plan {
    if tool == Tool::Harmless {
        return Plan::default();
    }
    let is_shell = matches!(tool, Tool::Shell { .. });
    let effects = classify::classify(tool, surroundings(context));
    let mut plan = Plan {
        background: effects.background,
        is_shell,
        only_own_commands: effects.only_own_commands,
        ..Plan::default()
    };
    let mut guard = Guard::new(&context.project);
    let deadline = Instant::now() + limits::TIME / 2;
    for step in effects.steps {
        let act = match step {
            Step::Write(_) if Instant::now() > deadline => Some(Act::PastLimit(Limit::Time)),
            Step::Write(write) => {
                let resolved = Resolved::of(&write);
                let target = locate(&write, &resolved, &context.project);
                match guard.check(&write, &resolved, target.as_ref()) {
                    Some((target, why)) => Some(Act::Forbidden(target, why)),
                    None => target.map(Act::Write),
                }
            }
            Step::PastLimit(limit) => Some(Act::PastLimit(limit)),
            Step::Opaque(opaque) => Some(Act::Opaque(opaque)),
            Step::Workgate(command) => {
                let act = own_act(context, &command);
                plan.leaves_project |= act.is_some() && !finds_project(context, &command);
                act
            }
        };
        plan.acts.extend(act);
    }
    plan.settle_timing();
    plan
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
    let text = |path: &Path| path.to_string_lossy().into_owned();
    classify::Context {
        folder: text(&context.call.folder),
        checkout: text(current_checkout(context)),
        home: text(platform::home()),
        temp: text(&platform::temp()),
        overrides: context.config.commands.clone(),
        tools: context.config.tools.clone(),
    }
}

fn own_act(context: &Context, command: &OwnCommand) -> Option<Act> {
    let invocation = workgate::read(&command.args)?;
    let is_for_others = command.certain && is_for_others(context, &invocation, command);
    let timing = if !command.certain {
        Timing::Unforeseen
    } else if command.follows_program {
        Timing::Following
    } else {
        Timing::Leading
    };
    match invocation.intent {
        Intent::Disable(name) => Some(Act::Disable(name)),
        Intent::Work(..) if is_for_others => None,
        Intent::Work(verb, request) => Some(Act::Work(WorkCommand {
            verb,
            request,
            timing,
        })),
    }
}

/// It names another session or project.
fn is_for_others(context: &Context, invocation: &Invocation, command: &OwnCommand) -> bool {
    let is_other_session = |named: &String| *named != context.call.session;
    let is_other_project = |named: &String| {
        let folder = Path::new(command.folder.marked()).join(named);
        !Project::find(&folder).is_same(&context.project)
    };
    invocation.session.as_ref().is_some_and(is_other_session)
        || invocation.project.as_ref().is_some_and(is_other_project)
}

fn finds_project(context: &Context, command: &OwnCommand) -> bool {
    let folder = project::resolve(Path::new(command.folder.marked()));
    Project::known_above(&folder).any(|found| found.is_same(&context.project))
}
