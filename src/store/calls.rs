//! The calls that were let through and are not over.
//!
//! Each call has a file of its own: the call, then a line for each new state and each work command
//! that ran. So a call can be recorded even while the lock cannot be had.

use super::record::line_of;
use super::{Author, CallState, Owner, Store};
use crate::model::path::ProjectPath;
use crate::model::text::Text;
use crate::model::work::{Request, Verb, WorkId};
use crate::platform::failure_point;
use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

/// A call that was let through and is not over.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PendingCall {
    /// What identifies the call, the same before and after it runs.
    pub key: String,
    /// The harness's id for it. This and the next three fields are copied from its `Call`.
    pub id: Option<String>,
    #[serde(default)]
    pub gist: String,
    pub turn: Option<String>,
    pub transcript: Option<PathBuf>,
    pub began: Timestamp,
    pub session: String,
    pub harness: Option<String>,
    pub agent: Option<String>,
    /// When the person sent the request that it came under.
    pub request: Option<Timestamp>,
    pub watches: Vec<Watch>,
    /// Its work commands that take effect only if they run.
    pub foreseen: Vec<ForeseenCommand>,
    #[serde(default)]
    pub kind: CallKind,
    /// It runs a checker, such as tests.
    #[serde(default)]
    pub checks: bool,
    /// The scan before it ran out of time, so what the next one finds may be older.
    pub began_unseen: bool,
    /// It runs a review command after something that may write.
    #[serde(default)]
    pub reviews_own_writes: bool,
    #[serde(default)]
    pub state: CallState,
    #[serde(skip)]
    pub commands_run: Vec<CommandRun>,
}

/// What sort of tool a call uses, which tells how long it may go on writing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CallKind {
    /// A file tool or a patch, which is done in an instant.
    Edit,
    #[default]
    Command,
    /// A command of which some goes on after the call returns.
    Job,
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
    /// How many of the call's foreseen work commands come before it in the line.
    pub commands_before: usize,
}

/// The files in a checkout that a call may write.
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

/// A work command in a call's line, which takes effect only if it runs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ForeseenCommand {
    pub verb: Verb,
    /// What it asks for, or `None` if some of its words are not known.
    pub request: Option<Request>,
    /// Nothing but work commands comes before it, so it runs if the call does.
    pub is_leading: bool,
}

impl ForeseenCommand {
    /// Says whether a request that has arrived may be this command.
    pub fn may_be(&self, request: &Request) -> bool {
        self.verb == request.verb()
            && self
                .request
                .as_ref()
                .is_none_or(|foreseen| foreseen == request)
    }
}

/// A note that the foreseen command at `index` ran, and left `work` active.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct CommandRun {
    pub index: usize,
    pub work: Option<WorkId>,
}

/// A later line of a call's file.
#[derive(Deserialize)]
#[serde(untagged)]
enum Line {
    State(CallState),
    Command(CommandRun),
    Unknown {},
}

impl PendingCall {
    /// Returns a name that, unlike the key, tells the call from an earlier one with the same text
    /// and no id.
    pub fn name(&self) -> String {
        format!("{}-{:x}", self.key, self.began.as_millisecond())
    }

    /// Returns the call as the author of what one of its programs wrote.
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

    /// Returns the id of the background task that the call goes on as, if it has one.
    pub fn task(&self) -> Option<&str> {
        match &self.state {
            CallState::InBackground { task } => task.as_deref(),
            _ => None,
        }
    }

    /// Returns the files that the call names, each with its checkout.
    pub fn files(&self) -> impl Iterator<Item = (&Path, &ProjectPath)> {
        self.watches.iter().filter_map(|watch| match &watch.target {
            WriteTarget::File(path) => Some((watch.checkout.as_path(), path)),
            _ => None,
        })
    }

    /// Says whether the call may run git's hooks, or stash and pop.
    pub fn runs_git(&self) -> bool {
        self.watches
            .iter()
            .any(|watch| matches!(watch.program.as_str(), "git" | "workgate commit"))
    }

    /// Says whether the call is under way, and only a full scan can see what it writes in a
    /// checkout.
    pub fn may_write_anywhere_in(&self, checkout: &Path) -> bool {
        let mut watches = self.watches.iter();
        !matches!(self.state, CallState::Returned(_) | CallState::Over)
            && watches.any(|watch| {
                watch.checkout == checkout && !matches!(watch.target, WriteTarget::File(_))
            })
    }

    /// Returns the foreseen work commands after the last that ran, each with its index.
    pub fn yet_to_run(&self) -> impl Iterator<Item = (usize, &ForeseenCommand)> {
        let next = self.commands_run.last().map_or(0, |run| run.index + 1);
        self.foreseen.iter().enumerate().skip(next)
    }

    /// Returns whom a watch's writes are filed under. What is written with no work open is adopted
    /// by the next work that the line opens.
    pub fn owner_of(&self, watch: &Watch) -> Owner {
        let place = self
            .commands_run
            .partition_point(|run| run.index < watch.commands_before);
        let (earlier, later) = self.commands_run.split_at(place);
        let active = earlier.last().map_or(watch.work, |run| run.work);
        match active.or_else(|| later.iter().find_map(|run| run.work)) {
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
    /// Says whether the target points at particular files. A pattern of nothing but holes does not.
    pub fn is_named(&self) -> bool {
        match self {
            Self::File(_) | Self::Tree(_) => true,
            Self::Pattern(pattern) => Text::from(pattern.as_str())
                .names()
                .any(|name| !name.is_only_holes()),
            Self::Repository | Self::Anything => false,
        }
    }
}

fn call_file(key: &str) -> String {
    format!("calls/{key}.jsonl")
}

impl Store {
    pub fn pending_call(&self, key: &str) -> Result<Option<PendingCall>> {
        let (Some::<PendingCall>(mut call), lines) = self.read_headed_log(&call_file(key))? else {
            return Ok(None);
        };
        for line in lines {
            match line {
                Line::State(state) => call.state = state,
                Line::Command(run) => call.commands_run.push(run),
                Line::Unknown {} => {}
            }
        }
        Ok(Some(call))
    }

    /// Returns every session's pending calls, oldest first.
    pub fn pending_calls(&self) -> Result<Vec<PendingCall>> {
        let mut calls = Vec::new();
        for key in self.list("calls", ".jsonl") {
            calls.extend(self.pending_call(&key)?);
        }
        calls.sort_by_key(|call| call.began);
        Ok(calls)
    }

    /// Returns one session's pending calls, oldest first.
    pub fn calls_of(&self, session: &str) -> Result<Vec<PendingCall>> {
        let mut calls = self.pending_calls()?;
        calls.retain(|call| call.session == session);
        Ok(calls)
    }

    pub fn add_call(&self, call: &PendingCall) -> Result<()> {
        self.disk.replace(&call_file(&call.key), &line_of(call)?)
    }

    pub fn add_command_run(&self, call: &PendingCall, run: CommandRun) -> Result<()> {
        self.disk
            .append_if_there(&call_file(&call.key), &line_of(&run)?)
    }

    /// Stores a call's state. One that is over is forgotten.
    pub fn save_state(&self, key: &str, state: &CallState) -> Result<()> {
        if *state != CallState::Over {
            return self.disk.append_if_there(&call_file(key), &line_of(state)?);
        }
        failure_point("remove-call")?;
        self.disk.remove(&call_file(key))
    }
}
