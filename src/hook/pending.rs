//! What to remember of a call that is let through, until it is over.

use super::{Context, plan};
use crate::model::effects::Opaque;
use crate::model::path::ProjectPath;
use crate::model::target::Target;
use crate::model::text::Text;
use crate::model::work::WorkId;
use crate::platform;
use crate::policy::plan::{Act, Plan, Timing, WorkCommand};
use crate::policy::rule::{self, Reason};
use crate::policy::verdict::Ruling;
use crate::repo::resolve::resolve;
use crate::store::{
    CallKind, CallState, ForeseenCommand, PendingCall, Session, Watch, WriteTarget,
};
use jiff::Timestamp;
use std::path::PathBuf;

/// Returns the record of a call that is let through, with no watches or work commands in it yet.
pub fn new(context: &Context, session: &Session, plan: &Plan) -> PendingCall {
    let call = context.call;
    PendingCall {
        key: call.key.clone(),
        id: call.id.clone(),
        gist: call.gist.clone(),
        turn: call.turn.clone(),
        transcript: call.transcript.clone(),
        began: Timestamp::now(),
        session: call.session.clone(),
        harness: call.harness.map(String::from),
        agent: call.agent.clone(),
        request: session.request,
        watches: Vec::new(),
        foreseen: Vec::new(),
        kind: if plan.background {
            CallKind::Job
        } else if plan.is_edit {
            CallKind::Edit
        } else {
            CallKind::Command
        },
        checks: plan.checks,
        reviews_own_writes: plan.reviews_own_writes,
        began_unseen: false,
        state: if session.confirms {
            CallState::Allowed
        } else {
            CallState::Listed
        },
        commands_run: Vec::new(),
    }
}

/// Returns the record of a work command that is left to run by itself.
pub fn foreseen_command(command: &WorkCommand) -> ForeseenCommand {
    ForeseenCommand {
        verb: command.verb,
        request: command.request.clone(),
        is_leading: command.timing == Timing::Leading,
    }
}

/// Returns what an act may write, if it is anything that the record is about.
pub fn watch(
    context: &Context,
    ruling: &Ruling,
    work: Option<WorkId>,
    commands_before: usize,
) -> Option<Watch> {
    let folder = folder_of(context, ruling.act);
    let (checkout, target, program) = match ruling.act {
        Act::Write(_) if ruling.reason == Reason::NotProjectWork => return None,
        Act::Write(target) if ruling.reason != Reason::PushesLastWork => (
            target.checkout.clone(),
            write_target(context, target)?,
            &*target.program,
        ),
        // Git's hooks may write anything.
        Act::Write(target) | Act::Commit(target, _) => (
            target.checkout.clone(),
            WriteTarget::Anything,
            &*target.program,
        ),
        Act::Opaque(opaque) => (
            place_of(context, opaque).0,
            WriteTarget::Anything,
            &*opaque.program,
        ),
        Act::PastLimit(_) => (
            plan::current_checkout(context).into(),
            WriteTarget::Anything,
            "shell",
        ),
        Act::Work(_)
        | Act::Overlap(_)
        | Act::Loss(_)
        | Act::PersonsCommand(_)
        | Act::Forbidden(..) => {
            return None;
        }
    };

    // Only a full scan can find what was written just anywhere.
    let can_be_found = target != WriteTarget::Anything
        || (context.observer().may_scan_fully(&checkout) && !context.is_off());
    can_be_found.then(|| Watch {
        checkout,
        target,
        program: program.into(),
        folder,
        work,
        commands_before,
    })
}

/// Returns the write target for a write, or `None` if its path is never filed.
fn write_target(context: &Context, target: &Target) -> Option<WriteTarget> {
    let is_in_git = target.path.names().any(|name| name.known() == Some(".git"));
    if target.is_repository() || is_in_git {
        return Some(WriteTarget::Repository);
    }
    let known = target.path.known().filter(|path| !path.is_empty());
    let Some(path) = known.map(ProjectPath::from) else {
        return Some(WriteTarget::Pattern(target.path.marked().into()));
    };
    if rule::is_never_filed(&path, &context.config) {
        None
    } else if target.exact {
        Some(WriteTarget::File(path))
    } else {
        Some(WriteTarget::Tree(path))
    }
}

/// Returns the folder in its checkout where an act runs or writes, or the nearest above that is
/// known.
fn folder_of(context: &Context, act: &Act) -> ProjectPath {
    match act {
        Act::Write(target) if !target.exact => known_folder(&target.path).into(),
        Act::Opaque(opaque) => place_of(context, opaque).1,
        _ => ProjectPath::default(),
    }
}

/// Returns the checkout that an opaque program runs in, and the folder in it. A program that runs
/// outside the project may still write where its session is.
fn place_of(context: &Context, opaque: &Opaque) -> (PathBuf, ProjectPath) {
    let known = match opaque.folder.split_at_first_hole() {
        Some((known, _)) => known,
        None => opaque.folder.marked(),
    };
    let folder = resolve(&platform::path_from_text(known));
    let checkout = context
        .project
        .checkout_of(&folder)
        .unwrap_or(plan::current_checkout(context));
    let inside = folder.strip_prefix(checkout).map(platform::project_path);
    (checkout.into(), inside.unwrap_or_default())
}

fn known_folder(path: &Text) -> &str {
    match path.split_at_first_hole() {
        Some((known, _)) => known.rsplit_once('/').map_or("", |(folder, _)| folder),
        None => path.marked(),
    }
}
