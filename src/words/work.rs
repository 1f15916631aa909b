//! What a work command says.

use super::named;
use crate::model::call::MANUAL_SESSION;
use crate::model::moves::ChangeOwner;
use crate::model::path::ProjectPath;
use crate::model::wording::{counted, first_few, printable, quoted, shortened};
use crate::model::work::{LifeStep, Summary, Transition, Verb, WorkId};
use crate::platform::own_command;
use crate::policy::lifecycle::Mistake;

/// Returns what a work command says when it succeeds. `neighbours` are the others' works in the
/// checkout, and `adopted` are the paths of the unfiled changes that the work took on.
pub fn done(transitions: &[Transition], neighbours: &[Summary], adopted: &[ProjectPath]) -> String {
    let mut lines: Vec<String> = transitions.iter().map(transition).collect();
    if !neighbours.is_empty() {
        lines.push(format!(
            "You share this checkout with work {}. Stage, stash or discard only your own files; \
             `{} commit` commits only yours.",
            first_few(&Vec::from_iter(neighbours.iter().map(named))),
            own_command()
        ));
    }
    if !adopted.is_empty() {
        let changes = counted(adopted.len(), "unfiled change");
        lines.push(format!("It adopts {changes}: {}", first_few(adopted)));
    }
    lines.join("\n")
}

/// Returns what `workgate move` says. `transitions` are those that made a new work for the move.
pub fn moved(
    from: ChangeOwner,
    to: Option<WorkId>,
    files: &[&ProjectPath],
    transitions: &[Transition],
) -> String {
    let mut lines: Vec<String> = transitions
        .iter()
        .filter(|done| !done.is_aside)
        .map(transition)
        .collect();
    let to = to.map_or(ChangeOwner::Person, ChangeOwner::Work);
    lines.push(format!("Moved from {from} to {to}: {}", first_few(files)));
    lines.join("\n")
}

/// Returns a correction of what a sandboxed command said, which could only be what it expected.
pub fn correction(what_happened: &str) -> String {
    format!("workgate: that work command came out differently. {what_happened}")
}

/// Tells a session that its active work was ended, parked or taken over by `session`.
pub fn lost(taken: &Transition, session: &str, harness: Option<&str>) -> String {
    let who = match harness {
        _ if session == MANUAL_SESSION => "the person".into(),
        Some(harness) => format!("session {} ({harness})", shortened(session, 40)),
        None => format!("session {}", shortened(session, 40)),
    };
    let verb = match taken.step {
        LifeStep::Ended { .. } => "ended",
        LifeStep::Parked { .. } => "parked",
        _ => "taken over",
    };
    format!(
        "workgate: {who} has {verb} your work {}.",
        named(&taken.work.summary())
    )
}

fn transition(Transition { work, step, .. }: &Transition) -> String {
    let verb = match step {
        LifeStep::Started => "Started",
        LifeStep::Resumed => "Resumed",
        LifeStep::Continued => "Continuing",
        LifeStep::Retitled => "Retitled",
        LifeStep::Noted { .. } => "Noted on",
        LifeStep::Parked { .. } => "Parked",
        LifeStep::Ended { .. } => "Ended",
        LifeStep::Scoped { .. } => {
            let scope = printable(&work.scope.join(" "));
            return format!("The scope of work {} is {scope}", work.id);
        }
    };
    format!("{verb} work {}: {}", work.id, printable(&work.title))
}

/// Returns what a work command says when it fails.
pub fn mistake(mistake: &Mistake) -> String {
    match mistake {
        Mistake::NoActiveWork => format!(
            "no work is open in this session. Run: {} start \"<what you are about to do>\"",
            own_command()
        ),
        Mistake::NoSuchWork(id) => {
            format!("there is no work {id}; `workgate log` lists what there is")
        }
        Mistake::HasEnded(id) => format!("work {id} has ended already"),
        Mistake::NumberAsText(verb, id) => {
            let (verb, text) = match verb {
                Verb::Park => ("park", "reason"),
                _ => ("end", "outcome"),
            };
            format!(
                "nothing was changed, as \"{id}\" would be the {text} of the active work. \
                 To {verb} work {id}, run: {} {verb} --work {id}",
                own_command()
            )
        }
        Mistake::EmptyTitle => "the title is empty; say what you are about to do".into(),
        Mistake::EmptyNote => "the note is empty".into(),
        Mistake::TitleMustMatch(pattern) => {
            format!(
                "a title must match the repository's pattern {}",
                quoted(pattern)
            )
        }
        Mistake::Other(cause) => cause.clone(),
    }
}
