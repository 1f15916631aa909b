//! The calls that were let through and are not over.
//!
//! Each call has a file of its own: the call, then a line for each piece of news. So a call can be
//! recorded even while the lock cannot be had.

use super::record::line_of;
use super::{Author, Locked, Owner, Store};
use crate::model::path::ProjectPath;
use crate::model::text::Text;
use crate::model::work::{Request, Verb, WorkId};
use crate::platform::failure_point;
use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PendingCall {
    /// The same before and after the call.
    pub key: String,
    pub began: Timestamp,
    pub session: String,
    pub harness: Option<String>,
    pub agent: Option<String>,
    /// When the person sent the request that it came under.
    pub request: Option<Timestamp>,
    pub watches: Vec<Watch>,
    /// Its work commands that take effect only if they run.
    pub foreseen: Vec<Foreseen>,
    /// It may have run even if the harness never says so.
    pub may_go_unreported: bool,
    /// Its writes were listed when they were let through.
    pub is_listed: bool,
    /// Some of it goes on after the call returns.
    pub has_background: bool,
    /// The scan before it ran out of time, so what the next one finds may be older.
    pub began_unseen: bool,
    /// It runs a review command after something that may write.
    #[serde(default)]
    pub reviews_own_writes: bool,
    #[serde(skip)]
    pub progress: Vec<Progress>,
}

/// Something that a call may write.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Watch {
    pub checkout: PathBuf,
    #[serde(rename = "aim")]
    pub target: WriteTarget,
    pub program: String,
    /// The folder that it runs or writes in, as far as that is known.
    #[serde(default)]
    pub folder: ProjectPath,
    /// The work that it falls under, unless one of the work commands before it runs.
    pub work: Option<WorkId>,
    pub commands_before: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WriteTarget {
    File(ProjectPath),
    /// A file or a folder, and all below it.
    Tree(ProjectPath),
    /// A path with holes, as marked text, and all below what it matches.
    Pattern(String),
    /// The repository, whose hooks may write anything.
    Repository,
    Anything,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Foreseen {
    pub verb: Verb,
    /// `None` if some of its words are not known.
    #[serde(with = "super::request::optional")]
    pub request: Option<Request>,
    /// Nothing but work commands comes before it, so it runs if the call does.
    pub is_leading: bool,
}

impl Foreseen {
    pub fn may_be(&self, request: &Request) -> bool {
        self.verb == request.verb() && self.request.as_ref().is_none_or(|it| it == request)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Progress {
    /// The foreseen command at `index` ran, and left this work active.
    Ran { index: usize, work: Option<WorkId> },
    /// What it was allowed is no longer listed.
    Checked,
    /// It has returned, and goes on.
    InBackground { task: Option<String> },
    /// It has returned, but no scan has seen what it did.
    EndedUnseen,
    /// Its session moved on with no word of it, so it never ran.
    TurnedDown,
    /// The same, but in a harness that does not report every call.
    Unreported,
    /// What it names has been scanned since its session moved on.
    Outlived,
    /// Nothing has been heard of it for so long that other calls no longer wait for it.
    Stale,
    #[serde(other)]
    Unknown,
}

impl PendingCall {
    /// Unlike its key, this tells it from an earlier call with the same text and no id.
    pub fn name(&self) -> String {
        format!("{}-{:x}", self.key, self.began.as_millisecond())
    }

    /// The call, as the author of what one of its programs wrote.
    pub fn author(&self, watch: &Watch) -> Author {
        Author {
            session: self.session.clone(),
            harness: self.harness.clone(),
            agent: self.agent.clone(),
            request: self.request,
            call: self.name(),
            program: watch.program.clone(),
        }
    }

    pub fn has(&self, news: &Progress) -> bool {
        self.progress.contains(news)
    }

    /// By what its file says.
    pub fn has_run(&self) -> bool {
        let has_run_command = self.commands_run().next().is_some();
        has_run_command || self.claims_only_names() || self.has(&Progress::EndedUnseen)
    }

    pub fn is_in_background(&self) -> bool {
        let mut progress = self.progress.iter();
        progress.any(|news| matches!(news, Progress::InBackground { .. } | Progress::Outlived))
    }

    pub fn claims_only_names(&self) -> bool {
        let goes_on = |news: &Progress| matches!(news, Progress::InBackground { .. });
        self.progress.iter().any(goes_on) || self.has(&Progress::Unreported)
    }

    pub fn task(&self) -> Option<&str> {
        self.progress.iter().find_map(|news| match news {
            Progress::InBackground { task } => task.as_deref(),
            _ => None,
        })
    }

    /// Whether it takes a full scan to see what it wrote.
    pub fn needs_full_scan(&self, checkout: &Path) -> bool {
        let mut watches = self.watches.iter();
        watches.any(|it| it.checkout == checkout && !matches!(it.target, WriteTarget::File(_)))
    }

    /// The place of each among the foreseen ones, and the work that it left active.
    fn commands_run(&self) -> impl DoubleEndedIterator<Item = (usize, Option<WorkId>)> {
        self.progress.iter().filter_map(|news| match news {
            Progress::Ran { index, work } => Some((*index, *work)),
            _ => None,
        })
    }

    pub fn yet_to_run(&self) -> impl Iterator<Item = (usize, &Foreseen)> {
        let next = self.commands_run().next_back().map_or(0, |(it, _)| it + 1);
        self.foreseen.iter().enumerate().skip(next)
    }

    /// What is written with no work open is adopted by the next that the line opens.
    pub fn owner_of(&self, watch: &Watch) -> Owner {
        let is_before = |(index, _): &(usize, _)| *index < watch.commands_before;
        let last_before = self.commands_run().rfind(is_before);
        let active = last_before.map_or(watch.work, |(_, work)| work);
        let mut later = self.commands_run().filter(|it| !is_before(it));
        match active.or_else(|| later.find_map(|(_, work)| work)) {
            Some(work) => Owner::Work(work),
            None => Owner::Unfiled(self.session.clone()),
        }
    }
}

impl Author {
    /// Returns when its call was let through, which the call's name tells.
    pub fn began(&self) -> Option<Timestamp> {
        let (_, hex) = self.call.rsplit_once('-')?;
        Timestamp::from_millisecond(i64::from_str_radix(hex, 16).ok()?).ok()
    }
}

impl WriteTarget {
    /// A pattern of nothing but holes names no file more than another.
    pub fn is_named(&self) -> bool {
        match self {
            Self::File(_) | Self::Tree(_) => true,
            Self::Pattern(it) => Text::from(it.as_str())
                .names()
                .any(|it| !it.is_only_holes()),
            Self::Repository | Self::Anything => false,
        }
    }
}

fn call_file(key: &str) -> String {
    format!("calls/{key}.jsonl")
}

impl Store {
    pub fn pending_call(&self, key: &str) -> Result<Option<PendingCall>> {
        let (call, progress): (Option<PendingCall>, _) = self.read_headed_log(&call_file(key))?;
        Ok(call.map(|call| PendingCall { progress, ..call }))
    }

    /// Oldest first.
    pub fn pending_calls(&self) -> Result<Vec<PendingCall>> {
        let mut calls = Vec::new();
        for key in self.list("calls", ".jsonl") {
            calls.extend(self.pending_call(&key)?);
        }
        calls.sort_by_key(|call| call.began);
        Ok(calls)
    }

    pub fn calls_of(&self, session: &str) -> Result<Vec<PendingCall>> {
        let mut calls = self.pending_calls()?;
        calls.retain(|call| call.session == session);
        Ok(calls)
    }

    pub fn add_call(&self, call: &PendingCall) -> Result<()> {
        self.disk.replace(&call_file(&call.key), &line_of(call)?)
    }

    pub fn add_progress(&self, call: &mut PendingCall, news: Progress) -> Result<()> {
        self.disk
            .append_if_there(&call_file(&call.key), &line_of(&news)?)?;
        call.progress.push(news);
        Ok(())
    }
}

impl Locked<'_> {
    pub fn remove_call(&self, key: &str) -> Result<()> {
        failure_point("remove-call")?;
        self.disk.remove(&call_file(key))
    }
}
