//! Which project and session a command means.

use super::output::warn;
use crate::harness;
use crate::model::call::MANUAL_SESSION;
use crate::model::wording::{brief_title, printable};
use crate::platform;
use crate::repo::project::{self, Project};
use crate::store::{Journal, Session};
use anyhow::{Result, bail, ensure};
use std::path::PathBuf;

/// What `--project` and `--session` said.
#[derive(Default)]
pub struct Place {
    pub project: Option<PathBuf>,
    pub session: Option<String>,
}

impl Place {
    fn named_sessions(&self) -> Vec<String> {
        match &self.session {
            Some(named) => vec![named.clone()],
            None => harness::sessions_in_environment(),
        }
    }

    /// The folder that the command is about.
    pub fn start(&self) -> PathBuf {
        self.project
            .clone()
            .unwrap_or_else(platform::working_folder)
    }

    /// The nearest project, whatever the session.
    pub fn nearest_project(&self) -> Result<Project> {
        let start = self.start();
        ensure!(start.is_dir(), "{} is not a folder", start.display());
        Ok(Project::find(&start))
    }

    /// Walks up to the project that knows the session, and so agrees with the hook inside a submodule.
    pub fn project(&self) -> Result<Project> {
        self.project_that_knows_session()
            .map_or_else(|| self.nearest_project(), Ok)
    }

    /// Work belongs to the project whose gate holds the session, wherever the command runs.
    pub fn project_for_work(&self) -> Result<Project> {
        let elsewhere = || {
            self.named_sessions()
                .iter()
                .find_map(|id| Journal::linked_project(id))
                .map(|root| Project::find(&root))
        };
        let known = self
            .project_that_knows_session()
            .or_else(|| elsewhere().filter(|_| self.project.is_none()));
        known.map_or_else(|| self.nearest_project(), Ok)
    }

    fn project_that_knows_session(&self) -> Option<Project> {
        let (sessions, here) = (
            self.named_sessions(),
            project::resolve(&platform::working_folder()),
        );
        let knows = |project: &Project| {
            sessions
                .iter()
                .any(|id| Journal::of(&project.root).knows(id))
        };
        Project::above(&here)
            .find(knows)
            .filter(|_| self.project.is_none())
    }

    /// Of several active sessions, one that `is_mine` settles the matter.
    pub fn session(&self, journal: &Journal, is_mine: impl Fn(&Session) -> bool) -> Result<String> {
        if let Some(named) = self
            .named_sessions()
            .into_iter()
            .max_by_key(|id| journal.last_seen(id))
        {
            return Ok(named);
        }
        let mut active = journal.sessions()?;
        active.retain(|session| journal.is_live(session));
        if let Some(mine) = active.iter().find(|session| is_mine(session)) {
            return Ok(mine.id.clone());
        }
        active.retain(|session| session.id != MANUAL_SESSION);
        match &active[..] {
            [] => Ok(MANUAL_SESSION.into()),
            [only] => {
                warn(&format!(
                    "using session {}, the only one that is active",
                    printable(&only.id)
                ));
                Ok(only.id.clone())
            }
            several => {
                let work = |session: &Session| {
                    session
                        .work
                        .as_ref()
                        .map_or("no work open".into(), |work| brief_title(&work.title))
                };
                let lines: String = several
                    .iter()
                    .map(|session| format!("\n  {}  {}", printable(&session.id), work(session)))
                    .collect();
                bail!("several sessions are active; pick one with --session ID:{lines}")
            }
        }
    }
}
