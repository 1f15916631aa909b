//! `workgate comment`.

use super::args::unmarked;
use super::global_args::GlobalArgs;
use super::review_args::Comment;
use super::{paths, pick};
use crate::model::comment::Message;
use crate::model::path::Place;
use crate::model::wording::{counted, printable, shortened};
use crate::model::work::{WorkId, phrase};
use crate::review::Journal;
use crate::review::blame::BlamedLine;
use anyhow::{Context, Result, bail, ensure};
use std::collections::BTreeSet;

/// The longest comment. All of it goes into the agent's context.
const MOST_CHARS: usize = 4000;
const MOST_CHARS_OF_SOURCE: usize = 120;

pub fn comment(global: &GlobalArgs, args: &Comment) -> Result<String> {
    let text = phrase(&unmarked(args.text.clone()));
    ensure!(!text.is_empty(), "the comment is empty");
    ensure!(
        text.chars().count() <= MOST_CHARS,
        "a comment may have {MOST_CHARS} characters at most"
    );
    let project = global.project_with_journal()?;
    let place = paths::place(&args.place, &project)?;
    global.reading(&project, |journal| {
        pick::catch_up_or_warn(global, journal);
        let lines = match (args.work, place.line) {
            (Some(_), None) => Vec::new(),
            _ => lines_at(journal, &place)?,
        };
        let work = match args.work {
            Some(id) => journal.life(WorkId(id))?.id,
            None => writer_of(&lines, &place)?,
        };
        let source = place.line.map(|_| shortened(String::from_utf8_lossy(&lines[0].text).trim(), MOST_CHARS_OF_SOURCE));
        let path = (!place.path.is_root()).then(|| place.path.to_string());
        let message = Message::Comment { path, line: place.line, source, text };

        let session = journal.store.lock()?.add_comment(work, &message, None)?;
        let title = printable(&journal.life(work)?.title);
        Ok(match session.filter(|session| journal.store.is_live(session)) {
            Some(_) => format!("Commented on work {work}: {title}\nIts agent will hear at its next call or prompt."),
            None => format!("Commented on work {work}: {title}\nIts session is over, so the agent that resumes it will hear."),
        })
    })
}

/// Returns the line at a place, or all the lines of a file.
fn lines_at(journal: &Journal, Place { path, line }: &Place) -> Result<Vec<BlamedLine>> {
    let lines = journal.blame(path)?.lines;
    let Some(number) = *line else {
        return Ok(lines);
    };
    let count = counted(lines.len(), "line");
    let line = lines.into_iter().find(|line| line.line == number);
    Ok(vec![line.with_context(|| {
        format!("{path} has no line {number}; it has {count}")
    })?])
}

/// Returns the one work that wrote these lines, or an error that says how to name one.
fn writer_of(lines: &[BlamedLine], place: &Place) -> Result<WorkId> {
    const REMEDY: &str = "to say which work it is for, add --work N";
    let works = BTreeSet::from_iter(lines.iter().filter_map(|line| line.work));
    match Vec::from_iter(works)[..] {
        [work] => Ok(work),
        [] if lines.iter().any(|line| !line.maybe.is_empty()) => {
            bail!(
                "it is uncertain who wrote {place}; {REMEDY}, or settle that with: workgate move uncertain N"
            )
        }
        [] => bail!("no work on record wrote {place}; {REMEDY}"),
        ref several => bail!(
            "{} wrote {place}; name a line, or {REMEDY}",
            pick::name_of(several.iter().copied())
        ),
    }
}
