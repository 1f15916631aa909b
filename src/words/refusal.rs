//! Why a call passes or not. A refusal's first line names both the target and the remedy.

use super::shell::own_command;
use super::{Offers, loss, named, overlap, scope_command, start_command, work};
use crate::model::call::Dialect;
use crate::model::effects::Kind;
use crate::model::target::Target;
use crate::model::wording::{brief_title, first_few, shortened};
use crate::model::work::Summary;
use crate::policy::config::Config;
use crate::policy::plan::{Act, Overlap, WhyForbidden};
use crate::policy::rule::Reason;
use crate::policy::verdict::{Hint, Verdict};
use std::collections::HashSet;

const MOST_PATTERNS: usize = 50;

/// Returns a reason in words, for a person who asks why a call passes or not.
pub fn explanation(reason: Reason) -> &'static str {
    match reason {
        Reason::OnlyReads => "it changes nothing in the project",
        Reason::OpaquePasses => {
            "it runs code that the call does not show; a scan finds its changes afterwards"
        }
        Reason::WorkCommand => "workgate's own commands pass",
        Reason::GateOff => "the gate is off",
        Reason::NotProjectWork => {
            "it is not project work: notes, an exempt path, or the harness's own files"
        }
        Reason::OutOfReach => "the caller is out of the gate's reach",
        Reason::WorkOpen => "work is open, and this is in its scope",
        Reason::PushesLastWork => "it pushes, after the session's last work",
        Reason::CommitsLastWork => "it commits the session's last work",
        Reason::NoWork => "no work is open",
        Reason::OutOfScope => "it is outside the scope of the open work",
        Reason::OverlapPasses => {
            "it meets another session's uncommitted work, which the agent is told"
        }
        Reason::Overlap => "it meets another session's uncommitted work",
        Reason::Loss => "it would destroy what is not the open work's",
        Reason::LossPasses => "it was refused once for what it destroys, and has been sent again",
        Reason::Protected => "the config protects this path",
        Reason::OwnState => "workgate's config and state are the person's",
        Reason::PersonsCommand => "only the person may run this workgate command",
        Reason::ParentsWork => "a subagent may not end, park or replace work that it did not open",
    }
}

/// Returns what an agent is told when its call is refused.
pub fn refusal(verdict: &Verdict, offers: &Offers, config: &Config, dialect: Dialect) -> String {
    let reason = verdict.reason();
    if reason.is_final() {
        return final_refusal(verdict);
    }
    if let Some(lost) = verdict.loss() {
        return loss::refusal(lost, config, dialect);
    }
    if reason == Reason::Overlap {
        return overlap::refusal(&Overlap::merged(verdict.overlaps(reason)), dialect);
    }

    let cause = cause(verdict);
    let what = subject(verdict);
    let remedy = remedy(verdict, config, dialect);
    let refused = format!("{cause}, so {what} did not run.");
    let plain = format!("{refused} Run: {remedy}, then try again.");
    match (&verdict.hint, &offers.last) {
        (Some(why_not_open), _) => format!("{plain}\n{}", hint(why_not_open)),
        _ if reason != Reason::NoWork => plain,
        (_, Some(last)) if is_wrapping_up(verdict) => {
            format!(
                "{refused} {}\nFor a new task, run: {remedy}",
                wrapping_up(last, dialect)
            )
        }
        _ => plain + &continuing(offers, dialect),
    }
}

/// Says whether the call stages, commits or pushes, and changes no file. That is for work already
/// done.
fn is_wrapping_up(verdict: &Verdict) -> bool {
    verdict.deciding_targets().all(Target::is_repository)
        && verdict
            .deciding_targets()
            .any(|target| matches!(target.kind, Kind::Repository | Kind::Push))
}

fn wrapping_up(last: &Summary, dialect: Dialect) -> String {
    let id = last.id;
    let workgate = own_command(dialect);
    format!(
        "To commit work {}, run: {workgate} commit {id}. \
         To do anything else for it, run: {workgate} resume {id}, then try again.",
        named(last)
    )
}

/// Returns a line for each work on offer, which says how to resume it.
fn continuing(Offers { last, unfinished }: &Offers, dialect: Dialect) -> String {
    let others = unfinished
        .iter()
        .filter(|work| Some(*work) != last.as_ref());
    let mut lines = String::new();
    for work in last.iter().chain(others) {
        let id = work.id;
        let workgate = own_command(dialect);
        lines += &format!(
            "\nTo continue work {} instead, run: {workgate} resume {id}",
            named(work)
        );
    }
    lines
}

/// Returns what warn mode says in place of a refusal.
pub fn warning(verdict: &Verdict, config: &Config, dialect: Dialect) -> String {
    if let Some(lost) = verdict.loss() {
        return loss::warning(lost);
    }
    let cause = cause(verdict);
    let what = subject(verdict);
    let remedy = remedy(verdict, config, dialect);
    format!("{cause}, but {what} was let through. Run: {remedy}")
}

/// Returns a refusal that no work command lifts.
fn final_refusal(verdict: &Verdict) -> String {
    let what = subject(verdict);
    let ruling = verdict.deciding().expect("a refusal has a ruling");
    match (ruling.reason, ruling.act, &ruling.work) {
        (Reason::Protected, ..) => format!(
            "The project protects this path, so {what} did not run. \
             Ask the person to make the change."
        ),
        (_, Act::Forbidden(_, WhyForbidden::Record), _) => "This would take away .git, with the history and workgate's record in it, so it did not run. Ask the person to do it.".into(),
        (Reason::OwnState, Act::Forbidden(target, _), _)
            if !target.shown_path().contains("workgate") =>
        {
            format!(
                "This would also remove .workgate/, so {what} did not run. Name the folders that \
                 you mean, or leave that one out, or ask the person."
            )
        }
        (Reason::OwnState, ..) => format!(
            "workgate's config and state are the person's, so {what} did not run. \
             Ask the person to make the change."
        ),
        (Reason::ParentsWork, _, Some(work)) => format!(
            "Work {} is your parent's, and a subagent may not end, park or replace it, \
             so this did not run. Carry on under it.",
            work.id
        ),
        _ => {
            format!("Only the person may run {what}, so it did not run. Ask the person to run it.")
        }
    }
}

fn hint(hint: &Hint) -> String {
    match hint {
        Hint::Unforeseen => "A work command counts for its own line only if it is unconditional \
            and has literal arguments."
            .into(),
        Hint::ClosedEarlier => {
            "What follows `end` or `park` in the same line has no work open.".into()
        }
        Hint::Fails(mistake) => {
            let mistake = work::mistake(mistake);
            format!("The work command in this line fails: {mistake}")
        }
    }
}

fn cause(verdict: &Verdict) -> String {
    let Some(work) = verdict.deciding().and_then(|ruling| ruling.work.as_ref()) else {
        return "No work is open".into();
    };
    let title = brief_title(&work.title);
    let scope = first_few(&work.scope);
    format!("The scope of {title} is {scope}")
}

fn remedy(verdict: &Verdict, config: &Config, dialect: Dialect) -> String {
    if verdict.reason() != Reason::OutOfScope {
        return start_command(config, dialect);
    }
    let paths = verdict.deciding_targets().map(|target| &target.path);
    scope_command(paths.take(MOST_PATTERNS), dialect)
}

/// Returns the words for what is refused, such as "this write to a.rs".
fn subject(verdict: &Verdict) -> String {
    let limit = verdict.rulings.iter().find_map(|ruling| ruling.act.limit());
    match (verdict.deciding().map(|ruling| ruling.act), limit) {
        (Some(Act::PersonsCommand(command)), _) => format!("`workgate {command}`"),
        (_, Some(limit)) if verdict.reason() == Reason::NoWork => {
            format!("this call, which is past {limit} and counts as a write,")
        }
        (Some(Act::Opaque(opaque)), _) => {
            let program = shortened(&opaque.program, 100);
            format!("this call to {program}, which is not a known read,")
        }
        _ => {
            let mut names: Vec<String> = verdict.deciding_targets().map(target_name).collect();
            let mut seen = HashSet::new();
            names.retain(|name| seen.insert(name.clone()));
            format!("this write to {}", first_few(&names))
        }
    }
}

fn target_name(target: &Target) -> String {
    let path = target.shown_path();
    if target.is_repository() {
        "the repository".into()
    } else if [".", "*", "**", "**/*"].contains(&path.as_str()) {
        format!("the project's files (by {})", target.program)
    } else {
        path
    }
}
