//! Reading the logs of formats 1 and 2, which have a line of JSON for each record.
//!
//! Format 2 has each work's life in `work/N.jsonl` and its changes in `changes/N.jsonl`, a
//! session's unfiled changes in `unfiled/`, and those that wait for a call in `held/`. Format 1 has
//! a work's changes in the log of its life, and no versions.

use super::source::{Source, SourceKind, top_of};
use crate::model::path::ProjectPath;
use crate::model::version::Change;
use crate::model::work::WorkId;
use crate::store::disk::Disk;
use crate::store::record::lines;
use crate::store::session::gate_file;
use crate::store::{LifeEvent, Session, Shape, Wait};
use anyhow::Result;
use jiff::Timestamp;
use serde::Deserialize;
use std::collections::HashSet;

const FOLDERS: [&str; 4] = ["work", "changes", "unfiled", "held"];
const LIFE_EVENTS: [&str; 6] = ["started", "noted", "scoped", "parked", "resumed", "ended"];

/// All that was read from the logs.
#[derive(Default)]
pub struct OldJournal {
    pub events: Vec<(WorkId, LifeEvent)>,
    /// The steps, each with its work unless it is unfiled.
    pub steps: Vec<(Option<WorkId>, OldStep)>,
    pub pending: Vec<OldPendingChange>,
    /// When each log was last written, by which its work became idle.
    pub touched: Vec<(WorkId, Timestamp)>,
    pub sessions: Vec<Session>,
}

/// What one call wrote in one checkout, as one scan saw it.
#[derive(Deserialize)]
pub struct OldStep {
    pub at: Timestamp,
    pub session: String,
    pub event: OldStepKind,
    pub call: String,
    pub harness: Option<String>,
    pub agent: Option<String>,
    pub worktree: String,
    pub branch: Option<String>,
    pub writes: Vec<OldChange>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum OldStepKind {
    Changed,
    Allowed,
    /// What the call was allowed no longer counts.
    Checked,
}

#[derive(Deserialize)]
pub struct OldChange {
    pub path: ProjectPath,
    pub shape: Shape,
    pub program: String,
    #[serde(rename = "step")]
    pub change: Option<Change>,
    #[serde(default)]
    pub uncertain: bool,
}

/// A change that waits for a call.
#[derive(Deserialize)]
pub struct OldPendingChange {
    pub seen: Timestamp,
    pub branch: Option<String>,
    pub path: ProjectPath,
    #[serde(rename = "step")]
    pub change: Change,
    #[serde(flatten)]
    pub wait: Wait,
}

enum Record {
    Life(LifeEvent),
    OldStep(OldStep),
    Pending(OldPendingChange),
    /// An event that no release wrote, and every release passed over.
    Unknown,
}

#[derive(Deserialize)]
struct EventHeading {
    event: Option<String>,
}

fn decode(line: &[u8]) -> serde_json::Result<Record> {
    let heading: EventHeading = serde_json::from_slice(line)?;
    Ok(match heading.event.as_deref() {
        None => Record::Pending(serde_json::from_slice(line)?),
        Some("changed" | "allowed" | "checked") => Record::OldStep(serde_json::from_slice(line)?),
        Some(event) if LIFE_EVENTS.contains(&event) => Record::Life(serde_json::from_slice(line)?),
        Some(_) => Record::Unknown,
    })
}

fn is_log(name: &str) -> bool {
    FOLDERS.contains(&top_of(name)) && name.ends_with(".jsonl")
}

/// Says whether nothing of a file is lost if it is removed once it has been read.
pub fn is_sound(disk: &Disk, name: &str) -> bool {
    if !is_log(name) {
        return true;
    }
    let bytes = disk.read(name).ok().flatten();
    bytes.is_some_and(|bytes| lines(&bytes).all(|line| decode(line).is_ok()))
}

/// Reads all that can be read. A damaged line costs only itself.
pub fn read(source: &Source) -> Result<OldJournal> {
    let mut journal = OldJournal::default();
    for name in &source.names()? {
        if top_of(name) == "sessions" {
            journal.sessions.extend(session_in(&source.disk, name));
        }
        if !is_log(name) {
            continue;
        }

        let work = work_of(name);
        journal.touched.extend(work.zip(source.disk.modified(name)));
        let bytes = source.disk.read(name)?.unwrap_or_default();
        let mut steps = Vec::new();
        for record in lines(&bytes).flat_map(decode) {
            match record {
                Record::Life(event) => journal.events.extend(work.map(|work| (work, event))),
                Record::OldStep(step) => steps.push(step),
                Record::Pending(change) => journal.pending.push(change),
                Record::Unknown => {}
            }
        }

        if source.kind == SourceKind::Format1 {
            drop_unconfirmed(&mut steps, &source.disk);
        }
        drop_checked(&mut steps);
        journal
            .steps
            .extend(steps.into_iter().map(|step| (work, step)));
    }
    Ok(journal)
}

fn work_of(name: &str) -> Option<WorkId> {
    let (folder, number) = name.strip_suffix(".jsonl")?.split_once('/')?;
    let id = WorkId(number.parse().ok()?);
    matches!(folder, "work" | "changes").then_some(id)
}

/// Drops what was only allowed in sessions that confirm their calls. Format 1 logged every write as
/// it was let through, but in those sessions only the ones that a scan saw count.
fn drop_unconfirmed(steps: &mut Vec<OldStep>, disk: &Disk) {
    let mut confirming = HashSet::new();
    let mut asked = HashSet::new();
    for OldStep { session, event, .. } in steps.iter() {
        if *event == OldStepKind::Changed
            || (asked.insert(session)
                && session_in(disk, &gate_file(session)).is_some_and(|session| session.confirms))
        {
            confirming.insert(session.clone());
        }
    }
    steps.retain(|step| step.event != OldStepKind::Allowed || !confirming.contains(&step.session));
}

fn session_in(disk: &Disk, name: &str) -> Option<Session> {
    serde_json::from_slice(&disk.read(name).ok()??).ok()
}

/// Drops what a call was allowed, where a later record says that a scan checked the call.
fn drop_checked(steps: &mut Vec<OldStep>) {
    let checked = steps.extract_if(.., |step| step.event == OldStepKind::Checked);
    let calls: HashSet<String> = checked.map(|step| step.call).collect();
    steps.retain(|step| step.event != OldStepKind::Allowed || !calls.contains(&step.call));
}
