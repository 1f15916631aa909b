//! A session's gate file: its active work, and what little else the hook must remember.

use super::{Locked, Store, age};
use crate::model::call::MANUAL_SESSION;
use crate::model::digest;
use crate::model::work::{ActiveWork, Request, Summary, WorkId};
use crate::platform;
use crate::repo::layout::CheckoutId;
use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// The session of what the person does with workgate, such as an undo.
pub const PERSON: &str = "person";
/// How long a session counts as "recently active" after the hook last saw it.
const LIVE_FOR: Duration = Duration::from_hours(1);
const MOST_SUBAGENTS: usize = 64;

/// What a session's gate file has in it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Session {
    pub id: String,
    /// The harness that runs it, or `None` until a hook has seen it.
    pub harness: Option<String>,
    pub work: Option<ActiveWork>,
    /// A time at or after which the active work was touched, which spares asking the database
    /// whether it is idle.
    pub work_touched: Option<Timestamp>,
    /// The work that it last parked or ended.
    pub last_work: Option<Summary>,
    /// The work that each subagent began under, the latest last.
    pub subagents: Vec<(String, ActiveWork)>,
    /// Where it last began a call that may write.
    pub checkout: Option<CheckoutId>,
    /// When the person last sent it a request.
    pub request: Option<Timestamp>,
    /// When it began the first call that may have written since its last turn ended.
    pub writing_since: Option<Timestamp>,
    pub transcript: Option<PathBuf>,
    pub model: Option<String>,
    pub context_window: Option<u64>,
    /// The hook hears of its calls after they ran, so a write counts only once it is seen.
    pub confirms: bool,
    /// The hook is installed for more than the event before a call.
    pub has_other_events: bool,
    /// The hook hears when a batch of its calls is over.
    pub has_batches: bool,
    pub ended: bool,
    pub receipts: Vec<Receipt>,
    /// The temporary folders in which the hook looks for letters.
    pub mailboxes: Vec<PathBuf>,
    /// A digest of what the agent was last told, so that a hook installed twice says it once.
    pub last_said: Option<(String, Timestamp)>,
    /// What its agent has yet to be told.
    pub news: Vec<String>,
    /// The person may have left a comment on one of its works.
    pub has_comments: bool,
    /// The last step of which it has been told whatever concerns it.
    pub heard_step: u64,
    /// The branch that its checkout was last seen on. The name is empty for a detached HEAD.
    pub branch: Option<(CheckoutId, String)>,
    /// A digest of the unfiled paths that the agent was last told of.
    pub last_unfiled: Option<String>,
}

/// The result of a work command that the hook applied, for the command itself to print.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    pub call: String,
    pub at: Timestamp,
    pub request: Request,
    pub succeeded: bool,
    pub message: String,
}

impl Session {
    /// Says whether the session is an agent's, and not one that a person's commands have made.
    pub fn is_agent(&self) -> bool {
        self.harness.is_some() && self.id != MANUAL_SESSION
    }

    /// Returns the session's last work, if it has no active one.
    pub fn resumable(&self) -> Option<&Summary> {
        self.last_work.as_ref().filter(|_| self.work.is_none())
    }

    pub fn active_or_last(&self) -> Option<WorkId> {
        let active = self.work.as_ref().map(|work| work.id);
        active.or(self.last_work.as_ref().map(|work| work.id))
    }

    /// Says whether the hook will learn what became of a call, and so need not guess beforehand.
    pub fn is_heard_from(&self) -> bool {
        self.confirms || self.has_other_events
    }

    /// Returns the work that an agent writes under. A subagent keeps to the work that it began
    /// under, whatever its parent goes on to.
    pub fn work_of(&self, agent: Option<&str>) -> Option<&ActiveWork> {
        let mut subagents = self.subagents.iter();
        match subagents.find(|(id, _)| Some(id.as_str()) == agent) {
            Some((_, own)) if self.work.as_ref().is_none_or(|work| work.id != own.id) => Some(own),
            _ => self.work.as_ref(),
        }
    }

    /// Gives a work its new title wherever the session names it.
    pub(super) fn retitle(&mut self, work: &ActiveWork) {
        let of_subagents = self.subagents.iter_mut().map(|(_, work)| work);
        for active in self.work.iter_mut().chain(of_subagents) {
            if active.id == work.id {
                active.title.clone_from(&work.title);
            }
        }
        if let Some(last) = &mut self.last_work
            && last.id == work.id
        {
            last.title.clone_from(&work.title);
        }
    }

    pub fn has_subagent(&self, agent: &str) -> bool {
        self.subagents.iter().any(|(id, _)| id == agent)
    }

    /// Puts a subagent under `work`, or with none, under whatever is active.
    pub fn assign(&mut self, agent: &str, work: Option<ActiveWork>) {
        self.subagents.retain(|(id, _)| id != agent);
        self.subagents.extend(work.map(|work| (agent.into(), work)));
        if self.subagents.len() > MOST_SUBAGENTS {
            self.subagents.remove(0);
        }
    }
}

/// Returns an id as part of a file's name. Ids are untrusted text, so any but a plain one is
/// replaced by its digest.
pub fn file_stem(id: &str) -> String {
    let is_plain = id
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    if (1..=128).contains(&id.len()) && !id.starts_with('.') && is_plain {
        id.into()
    } else {
        format!("~{}", digest(&[id]))
    }
}

pub fn gate_file(id: &str) -> String {
    format!("sessions/{}.json", file_stem(id))
}

impl Store {
    /// Says whether a session has a gate file.
    pub fn knows(&self, id: &str) -> bool {
        self.disk.modified(&gate_file(id)).is_some()
    }

    /// Reads a session. One with no gate file has no work open.
    pub fn session(&self, id: &str) -> Result<Session> {
        let stored = self.read_json(&gate_file(id))?;
        Ok(Session {
            id: id.into(),
            ..stored.unwrap_or_default()
        })
    }

    /// Notes that a session was seen just now. The gate file's own time says so, which costs no
    /// rewrite.
    pub fn touch(&self, id: &str) -> Result<()> {
        self.disk.touch(&gate_file(id))
    }

    pub fn last_seen(&self, id: &str) -> Option<Timestamp> {
        self.disk.modified(&gate_file(id))
    }

    /// Says whether a session has not ended, and was seen lately.
    pub fn is_live(&self, session: &Session) -> bool {
        !session.ended && self.was_seen_lately(&session.id)
    }

    pub(super) fn was_seen_lately(&self, id: &str) -> bool {
        self.last_seen(id).is_some_and(|seen| age(seen) < LIVE_FOR)
    }

    /// Returns every session, the last seen first.
    pub fn sessions(&self) -> Result<Vec<Session>> {
        let mut sessions: Vec<Session> = Vec::new();
        for stem in self.list("sessions", ".json") {
            sessions.extend(self.read_json(&format!("sessions/{stem}.json"))?);
        }
        sessions.sort_by_cached_key(|session| std::cmp::Reverse(self.last_seen(&session.id)));
        Ok(sessions)
    }

    /// Tells work commands that run outside the project where their session is.
    pub fn link_project(id: &str, checkout: &Path) -> Result<()> {
        let Some(link) = project_link(id) else {
            return Ok(());
        };
        std::fs::create_dir_all(link.with_file_name(""))?;
        std::fs::remove_file(&link).ok();
        Ok(platform::make_pointer(checkout, &link)?)
    }

    /// Returns the checkout that `link_project` noted for a session.
    pub fn linked_project(id: &str) -> Option<PathBuf> {
        platform::follow_pointer(&project_link(id)?).ok()
    }
}

fn project_link(id: &str) -> Option<PathBuf> {
    Some(platform::user_state()?.join("sessions").join(file_stem(id)))
}

impl Locked<'_> {
    pub fn save(&self, session: &Session) -> Result<()> {
        self.replace_json(&gate_file(&session.id), session)
    }

    /// Reads a session, has `change` alter it, and saves it if it differs. It is saved even if
    /// `change` fails, since the database may have the change already.
    pub fn update<T>(&self, id: &str, change: impl FnOnce(&mut Session) -> Result<T>) -> Result<T> {
        let mut session = self.session(id)?;
        let before = session.clone();
        let result = change(&mut session);
        if session != before {
            self.save(&session)?;
        }
        result
    }
}
