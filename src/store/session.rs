//! A session's gate file: the active work, and what little else the hook must remember.

use super::{Journal, age};
use crate::model::work::{ActiveWork, Request, Summary};
use crate::platform;
use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

/// A session that the hook has not seen for this long is no longer "recently active".
const LIVE_FOR: Duration = Duration::from_secs(3600);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Session {
    pub id: String,
    /// `None` until a hook has seen it.
    pub harness: Option<String>,
    pub work: Option<ActiveWork>,
    /// The work that it last put down.
    pub last_work: Option<Summary>,
    pub transcript: Option<PathBuf>,
    pub model: Option<String>,
    pub context_window: Option<u64>,
    /// The hook hears of its calls after they ran, so a write counts only once it is confirmed.
    pub confirms: bool,
    pub ended: bool,
    pub receipts: Vec<Receipt>,
    /// A digest of the last thing that the agent was told, so that a hook installed twice says it once.
    pub last_said: Option<(String, Timestamp)>,
    /// A digest of the unfiled paths that the agent was last told of.
    pub last_unfiled: Option<String>,
}

impl Session {
    /// Its last work, if it has none now.
    pub fn resumable(&self) -> Option<&Summary> {
        self.last_work.as_ref().filter(|_| self.work.is_none())
    }
}

/// The result of a work command that the hook applied, for the command itself to print.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    pub call: String,
    pub at: Timestamp,
    #[serde(with = "super::request")]
    pub request: Request,
    pub succeeded: bool,
    pub message: String,
}

/// Ids are untrusted text, so any but a plain one is replaced by its digest.
pub(super) fn file_stem(id: &str) -> String {
    let is_plain = (1..=128).contains(&id.len())
        && !id.starts_with('.')
        && id
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    if is_plain {
        id.into()
    } else {
        format!("~{}", crate::model::digest(&[id]))
    }
}

fn file_name(id: &str) -> String {
    format!("sessions/{}.json", file_stem(id))
}

impl Journal {
    pub fn knows(&self, id: &str) -> bool {
        self.has(&file_name(id))
    }

    /// With no file, nothing is open.
    pub fn session(&self, id: &str) -> Result<Session> {
        Ok(Session {
            id: id.into(),
            ..self.read_json(&file_name(id))?.unwrap_or_default()
        })
    }

    pub fn save(&self, session: &Session) -> Result<()> {
        self.replace_json(&file_name(&session.id), session)
    }

    /// Changes a session under the lock.
    pub fn update<T>(&self, id: &str, change: impl FnOnce(&mut Session) -> Result<T>) -> Result<T> {
        let _lock = self.lock()?;
        let mut session = self.session(id)?;
        let before = session.clone();
        let result = change(&mut session);
        if session != before {
            self.save(&session)?;
        }
        result
    }

    /// The gate file's own time says when the session was last seen, which costs no rewrite.
    pub fn touch(&self, id: &str) -> Result<()> {
        Ok(self
            .open_to_write(&file_name(id), std::fs::File::options().read(true))?
            .set_modified(SystemTime::now())?)
    }

    pub fn last_seen(&self, id: &str) -> Option<Timestamp> {
        self.modified(&file_name(id))
    }

    pub fn is_live(&self, session: &Session) -> bool {
        !session.ended
            && self
                .last_seen(&session.id)
                .is_some_and(|seen| age(seen) < LIVE_FOR)
    }

    /// The last seen first.
    pub fn sessions(&self) -> Result<Vec<Session>> {
        let read = |stem: &String| self.read_json(&format!("sessions/{stem}.json")).transpose();
        let mut sessions: Vec<Session> = self
            .list("sessions", ".json")
            .iter()
            .filter_map(read)
            .collect::<Result<_>>()?;
        sessions.sort_by_cached_key(|session| std::cmp::Reverse(self.last_seen(&session.id)));
        Ok(sessions)
    }

    /// Tells commands that run outside the project where their session is. See `linked_project`.
    pub fn link_project(id: &str, root: &std::path::Path) -> Result<()> {
        let Some(link) = project_link(id) else {
            return Ok(());
        };
        std::fs::create_dir_all(link.with_file_name(""))?;
        std::fs::remove_file(&link).ok();
        Ok(platform::make_link(root, &link)?)
    }

    /// The project of a session whose work command ran in a folder outside it.
    pub fn linked_project(id: &str) -> Option<PathBuf> {
        std::fs::read_link(project_link(id)?)
            .ok()
            .filter(|root| Self::of(root).knows(id))
    }
}

fn project_link(id: &str) -> Option<PathBuf> {
    Some(platform::user_state()?.join("sessions").join(file_stem(id)))
}
