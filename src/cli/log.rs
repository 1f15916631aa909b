//! `workgate log`.

use super::args::Format;
use super::output::{self, BOLD, Cell, DIM, PLAIN, local_time, table};
use super::paths::from_root;
use super::place::Place;
use super::show::state;
use super::works::with_commits;
use crate::model::wording::{counted, printable};
use crate::review::{Journal, Work};
use crate::store::Switch;
use anyhow::Result;
use std::cmp::Reverse;
use std::path::Path;

pub fn log(place: &Place, path: Option<&Path>, format: Format) -> Result<String> {
    place.reading(&place.project_with_journal()?, |journal| {
        let works = works(journal, path)?;
        if format.json {
            return output::json(&with_commits(journal, &works));
        }
        let mut rows: Vec<_> = works
            .iter()
            .map(|it| (it.life.started, work_row(it)))
            .collect();
        if path.is_none() {
            let switches = journal.store.switches()?;
            rows.extend(switches.iter().map(|it| (Some(it.at), switch_row(it))));
        }
        rows.sort_by_key(|(time, _)| Reverse(*time));
        let rows: Vec<_> = rows.into_iter().map(|(_, row)| row).collect();
        Ok(match path {
            _ if !rows.is_empty() => table("", &rows),
            Some(path) => format!("No work changed {}.", printable(&path.to_string_lossy())),
            None => "The journal is empty.".into(),
        })
    })
}

fn works(journal: &Journal, path: Option<&Path>) -> Result<Vec<Work>> {
    let wanted = path.map(|it| from_root(it, journal.project)).transpose()?;
    let mut works = Vec::new();
    for id in journal.store.work_ids()? {
        let work = journal.work(id)?;
        let mut paths = work.files.iter().chain(&work.uncertain);
        if wanted
            .as_ref()
            .is_none_or(|it| paths.any(|path| path.is_within(it)))
        {
            works.push(work);
        }
    }
    Ok(works)
}

fn work_row(work: &Work) -> Vec<Cell> {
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
        (PLAIN, work.life.title.clone()),
    ]
}

fn switch_row(switch: &Switch) -> Vec<Cell> {
    let mut what = format!(
        "the gate was switched {}",
        if switch.on { "on" } else { "off" }
    );
    if let Some(until) = switch.until {
        what += &format!(" until {}", local_time(until));
    }
    let cells = ["-", "", &local_time(switch.at), "", &what];
    cells.map(|text| (DIM, text.into())).to_vec()
}
