//! The words of a refusal. Its first line is all that a person sees, so it names both the target and the remedy.

use super::Hook;
use super::verdict::Verdict;
use crate::model::globs;
use crate::model::wording::{brief_title, first_few, printable, shortened};
use crate::platform::own_command;
use crate::policy::rule::{Act, Reason};
use crate::store::Session;

impl Hook<'_> {
    pub fn refusal(&self, verdict: &Verdict, session: &Session) -> String {
        let Some(ruling) = verdict.deciding() else {
            return String::new();
        };
        let what = subject(verdict);
        let mut lines = vec![match (ruling.reason, ruling.act) {
            (Reason::Protected, _) => {
                format!(
                    "The project protects this path, so {what} did not run. Ask the person to make the change."
                )
            }
            (Reason::OwnState, Act::Write(target))
                if !target.path.marked().starts_with(".workgate") =>
            {
                format!(
                    "This would also remove workgate's journal, so {what} did not run. Name the folders that you mean, \
                 or leave out .workgate (after git clean -x: -e .workgate), or ask the person."
                )
            }
            (Reason::OwnState, _) => {
                format!(
                    "workgate's config and state (.workgate) are the person's, so {what} did not run. \
                     Ask the person to make the change."
                )
            }
            (Reason::PersonsCommand, _) => {
                format!(
                    "Only the person may run {what}, so it did not run. Ask the person to run it."
                )
            }
            (Reason::ParentsWork, _) => {
                let id = ruling.hand.as_ref().map_or(0, |work| work.id);
                format!(
                    "Work {id} is your parent's, and a subagent may not end, park or replace it, \
                     so this did not run. Carry on under it."
                )
            }
            _ => format!(
                "{}, so {what} did not run. Run: {}, then try again.",
                self.cause(verdict),
                self.remedy(verdict)
            ),
        }];
        lines.extend(verdict.hint.clone().filter(|_| !ruling.reason.is_final()));
        if let Some(last) = session.last_work.as_ref().filter(|_| {
            ruling.reason == Reason::NoWork && verdict.hint.is_none() && session.work.is_none()
        }) {
            lines.push(format!(
                "To continue work {} {} instead, run: {} resume {}",
                last.id,
                brief_title(&last.title),
                own_command(),
                last.id
            ));
        }
        lines.join("\n")
    }

    /// What warn mode says in place of a refusal.
    pub(super) fn warning(&self, verdict: &Verdict) -> String {
        format!(
            "{}, but {} was let through. Run: {}",
            self.cause(verdict),
            subject(verdict),
            self.remedy(verdict)
        )
    }

    fn cause(&self, verdict: &Verdict) -> String {
        match verdict.deciding().and_then(|ruling| ruling.hand.as_ref()) {
            Some(work) => format!(
                "The scope of {} is {}",
                brief_title(&work.title),
                first_few(&work.scope)
            ),
            None => "No work is open".into(),
        }
    }

    fn remedy(&self, verdict: &Verdict) -> String {
        match verdict.reason() {
            Reason::OutOfScope => scope_command(
                &refused_targets(verdict)
                    .map(|target| target.path.marked())
                    .take(50)
                    .collect::<Vec<_>>(),
            ),
            _ => self.start_command(),
        }
    }

    pub(super) fn start_command(&self) -> String {
        let title_rule = self
            .config
            .title
            .as_ref()
            .map(|pattern| format!(" (the title must match {})", printable(pattern.as_str())));
        format!(
            "{} start \"<what you are about to do>\"{}",
            own_command(),
            title_rule.unwrap_or_default()
        )
    }
}

pub(super) fn scope_command(paths: &[&str]) -> String {
    let mut patterns: Vec<String> = paths
        .iter()
        .map(|path| globs::covering(&(*path).into()))
        .collect();
    patterns.dedup();
    format!("{} scope {}", own_command(), shell_words::join(patterns))
}

fn refused_targets<'v>(
    verdict: &'v Verdict,
) -> impl Iterator<Item = &'v crate::model::target::Target> {
    let reason = verdict.reason();
    verdict
        .rulings
        .iter()
        .filter(move |ruling| ruling.reason == reason)
        .filter_map(|ruling| ruling.act.target())
}

fn subject(verdict: &Verdict) -> String {
    let name = |target: &crate::model::target::Target| match target.shown_path().as_str() {
        _ if target.is_repository() => "the repository".into(),
        "." | "*" | "**" | "**/*" => format!("the project's files (by {})", target.program),
        path => path.to_owned(),
    };
    let mut seen = std::collections::HashSet::new();
    let names: Vec<String> = refused_targets(verdict)
        .map(name)
        .filter(|name| seen.insert(name.clone()))
        .collect();
    let limit = verdict.rulings.iter().find_map(|ruling| {
        if let Act::PastLimit(limit) = ruling.act {
            Some(limit)
        } else {
            None
        }
    });
    match (verdict.deciding().map(|ruling| ruling.act), limit) {
        (Some(Act::Disable(command)), _) => format!("`workgate {command}`"),
        (_, Some(limit)) if verdict.reason() == Reason::NoWork => {
            format!("this call, which is past {limit} and counts as a write,")
        }
        (Some(Act::Opaque(opaque)), _) => {
            format!(
                "this call to {}, which is not a known read,",
                shortened(&opaque.program, 100)
            )
        }
        _ => format!("this write to {}", first_few(&names)),
    }
}
