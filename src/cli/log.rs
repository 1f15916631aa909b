//! `workgate log`.

use super::args::{Format, LogFilter, unmarked_word};
use super::global_args::GlobalArgs;
use super::output::{self, BOLD, Cell, DIM, PLAIN, table};
use super::paths::from_root;
use super::pick;
use super::show::state;
use super::works::{standing_cell, standings, with_commits};
use crate::model::globs::{self, Globs};
use crate::model::path::ProjectPath;
use crate::model::wording::{counted, printable};
use crate::model::work::WorkId;
use crate::platform;
use crate::repo::project::Project;
use crate::review::{Journal, Standing, Work};
use crate::store::{Life, Switch, age};
use crate::words::time::local_time;
use anyhow::Result;
use std::cmp::Reverse;
use std::path::Path;

pub fn log(global: &GlobalArgs, filter: &LogFilter, format: Format) -> Result<String> {
    global.reading(&global.project_with_journal()?, |journal| {
        pick::catch_up_or_warn(global, journal);
        let works = works(journal, filter)?;
        if format.json {
            return output::json(&with_commits(journal, &works));
        }

        let standings = standings(journal, &Vec::from_iter(&works));
        let mut rows: Vec<_> = works
            .iter()
            .zip(standings)
            .map(|(work, standing)| (work.life.started, work_row(work, standing)))
            .collect();
        let is_narrowed = filter.since.is_some() || filter.grep.is_some() || filter.count.is_some();
        if filter.path.is_none() && !is_narrowed {
            let switches = journal.store.switches()?;
            rows.extend(
                switches
                    .iter()
                    .map(|switch| (Some(switch.at), switch_row(switch))),
            );
        }
        rows.sort_by_key(|(time, _)| Reverse(*time));
        let rows: Vec<_> = rows.into_iter().map(|(_, row)| row).collect();

        Ok(match &filter.path {
            _ if works.iter().any(|work| !work.uncertain.is_empty()) => {
                format!("{}\n{}", table("", &rows), pick::UNCERTAIN_ADVICE)
            }
            _ if !rows.is_empty() => table("", &rows),
            _ if is_narrowed => "No work matches.".into(),
            Some(path) => format!("No work changed {}.", printable(&path.to_string_lossy())),
            None => "The journal is empty.".into(),
        })
    })
}

/// Returns the works that pass the filter, oldest first.
fn works(journal: &Journal, filter: &LogFilter) -> Result<Vec<Work>> {
    let files = filter.path.as_deref();
    let files = files
        .map(|word| Files::new(word, journal.project))
        .transpose()?;
    let text = filter.grep.as_deref().map(unmarked_word);
    let text = text.map(str::to_lowercase);
    let read = |journal: &Journal, &id: &WorkId| {
        let life = journal.life(id)?;
        if text.as_ref().is_some_and(|text| !mentions(&life, text)) {
            return Ok(None);
        }
        let work = journal.with_changes(life)?;
        let is_recent = filter
            .since
            .is_none_or(|since| work.updated.is_some_and(|then| age(then) <= since));
        let has_file = files.as_ref().is_none_or(|files| files.any_in(&work));
        anyhow::Ok((is_recent && has_file).then_some(work))
    };

    let ids = journal.store.work_ids()?;
    let Some(count) = filter.count else {
        let all = journal.read_each(&ids, read)?;
        return Ok(all.into_iter().flatten().collect());
    };
    let newest_first = ids.iter().rev();
    let passing = newest_first.filter_map(|id| read(journal, id).transpose());
    let mut latest = passing.take(count).collect::<Result<Vec<Work>>>()?;
    latest.reverse();
    Ok(latest)
}

fn mentions(life: &Life, lowercase: &str) -> bool {
    let details = life.events.iter().filter_map(|entry| entry.event.text());
    let mut texts = details.chain([life.title.as_str()]);
    texts.any(|text| text.to_lowercase().contains(lowercase))
}

/// The files that a word on the command line names. `app/[id].tsx` is both a file's name and a
/// pattern.
struct Files {
    path: ProjectPath,
    pattern: Globs,
}

impl Files {
    fn new(word: &Path, project: &Project) -> Result<Self> {
        let path = from_root(word, project)?;
        let is_pattern = word.to_string_lossy().contains(globs::WILDCARDS);
        // A bare pattern matches at any depth, as it does in the config.
        let pattern = match (word.components().count(), path.parent()) {
            (1, Some(folder)) if !folder.is_root() => {
                let folder = globs::covering(&folder.to_text());
                format!("{folder}/**/{}", word.display())
            }
            _ => path.to_string(),
        };
        let rules = platform::path_rules(&project.root);
        let pattern = Globs::new(&[pattern], rules).ok().filter(|_| is_pattern);
        Ok(Self {
            path,
            pattern: pattern.unwrap_or_default(),
        })
    }

    fn any_in(&self, work: &Work) -> bool {
        let mut files = work.files.iter().chain(&work.uncertain);
        files.any(|file| file.is_within(&self.path) || self.pattern.covers(&file.to_text()))
    }
}

fn work_row(work: &Work, standing: Option<Standing>) -> Vec<Cell> {
    let started = work.life.started.map(local_time).unwrap_or_default();
    let mut files = counted(work.files.len(), "file");
    if !work.uncertain.is_empty() {
        files += &format!(", {} uncertain", work.uncertain.len());
    }
    vec![
        (BOLD, work.life.id.to_string()),
        state(work.life.state),
        (DIM, started),
        (DIM, files),
        standing_cell(standing),
        (PLAIN, work.life.title.clone()),
    ]
}

fn switch_row(switch: &Switch) -> Vec<Cell> {
    let position = if switch.on { "on" } else { "off" };
    let mut what = format!("the gate was switched {position}");
    if let Some(until) = switch.until {
        what += &format!(" until {}", local_time(until));
    }
    let cells = ["-", "", &local_time(switch.at), "", "", &what];
    cells.map(|text| (DIM, text.into())).to_vec()
}
