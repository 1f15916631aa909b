//! Which project and session a command means.

use super::output::{warn, warn_of_damage};
use crate::git_process::log::ProcessLog;
use crate::harness;
use crate::model::call::MANUAL_SESSION;
use crate::model::wording::{brief_title, printable};
use crate::platform;
use crate::repo::config;
use crate::repo::project::Project;
use crate::repo::resolve::resolve;
use crate::review::Journal;
use crate::store::{Session, StepId, Store};
use anyhow::{Result, bail, ensure};
use std::path::PathBuf;

/// The options that every command takes.
#[derive(Default)]
pub struct GlobalArgs {
    pub project: Option<PathBuf>,
    pub session: Option<String>,
    pub as_shown: Option<StepId>,
}

impl GlobalArgs {
    /// Returns the session that `--session` names, or else those that the environment does.
    pub fn named_sessions(&self) -> Vec<String> {
        match &self.session {
            Some(named) => vec![named.clone()],
            None => harness::sessions_in_environment(),
        }
    }

    /// Completes `--session` from the start of an id. This is not for a command that writes, as
    /// there an unknown id may be a new session's.
    pub fn complete_session(&mut self) -> Result<()> {
        let Some(start) = &self.session else {
            return Ok(());
        };
        let store = Store::of(&self.project_with_journal()?);
        store.move_in()?;
        let mut sessions = store.sessions()?;
        sessions.retain(|session| session.id.starts_with(start));
        match &sessions[..] {
            _ if sessions.iter().any(|session| session.id == *start) => {}
            [] => {}
            [only] => self.session = Some(only.id.clone()),
            several => {
                let lines: String = several.iter().map(session_line).collect();
                bail!("several sessions begin with {}:{lines}", printable(start));
            }
        }
        Ok(())
    }

    /// Returns the folder that the command is about.
    pub fn start(&self) -> PathBuf {
        self.project
            .clone()
            .unwrap_or_else(platform::working_folder)
    }

    /// Returns the nearest project, whatever the session.
    pub fn nearest_project(&self) -> Result<Project> {
        let start = self.start();
        ensure!(start.is_dir(), "{} is not a folder", start.display());
        Ok(Project::find(&start))
    }

    /// Returns the nearest project that knows the session, or else the nearest. So it agrees with
    /// the hook in a submodule.
    pub fn project(&self) -> Result<Project> {
        let around = self.around();
        let known = around.iter().find(|project| self.is_known_in(project));
        match known.or(around.first()) {
            Some(project) => Ok(project.clone()),
            None => self.nearest_project(),
        }
    }

    /// Returns the project whose gate has the session, to which work belongs wherever the command
    /// runs.
    pub fn project_for_work(&self) -> Result<Project> {
        let sessions = self.named_sessions();
        let links = sessions.iter().filter(|_| self.project.is_none());
        let linked = links.filter_map(|id| Store::linked_project(id));
        let mut candidates = self
            .around()
            .into_iter()
            .chain(linked.map(|root| Project::find(&root)));
        let known = candidates.find(|project| self.is_known_in(project));
        known.map_or_else(|| self.project(), Ok)
    }

    /// Returns the project, or if that has no journal, the nearest one that has. Inside a submodule
    /// or a nested repository, the work may be in the project around it.
    pub fn project_with_journal(&self) -> Result<Project> {
        let project = self.project()?;
        if Store::of(&project).exists() {
            return Ok(project);
        }
        let mut around = self.around().into_iter();
        Ok(around.find(has_journal).unwrap_or(project))
    }

    /// Runs `read` on the journal, and then warns of any damage that it met.
    pub fn reading<T>(
        &self,
        project: &Project,
        read: impl FnOnce(&Journal) -> Result<T>,
    ) -> Result<T> {
        let config = config::load_strictly(&project.root)?;
        let store = Store::of(project);
        store.move_in()?;
        let result = read(&Journal::open(&store, project, &config).with_log(&ProcessLog));
        warn_of_damage(&store);
        result
    }

    /// Returns the projects around the working folder, the nearest first. None if one was named.
    fn around(&self) -> Vec<Project> {
        if self.project.is_some() {
            return Vec::new();
        }
        let here = resolve(&platform::working_folder());
        Project::known_above(&here).collect()
    }

    fn is_known_in(&self, project: &Project) -> bool {
        let store = Store::of(project);
        self.sessions_in(&store).iter().any(|id| store.knows(id))
    }

    /// Returns the sessions that are named, where a subagent's id stands for its session.
    pub fn sessions_in(&self, store: &Store) -> Vec<String> {
        let named = self.named_sessions();
        named.iter().map(|id| store.session_behind(id)).collect()
    }

    /// Returns the session that is named, or else an active one that `is_mine`.
    ///
    /// The latter also goes before an id in the environment that no hook has seen, since some
    /// subagents' shells get one that is used nowhere else.
    pub fn own_session(
        &self,
        store: &Store,
        is_mine: impl Fn(&Session) -> bool,
    ) -> Result<Option<String>> {
        let named = self.sessions_in(store).into_iter();
        let named = named.max_by_key(|id| store.last_seen(id));
        if self.session.is_some() || named.as_ref().is_some_and(|id| store.knows(id)) {
            return Ok(named);
        }
        let mut sessions = store.sessions()?.into_iter();
        let mine = sessions.find(|session| store.is_live(session) && is_mine(session));
        Ok(mine.map(|session| session.id).or(named))
    }

    /// Returns the session that a command speaks for: its own, or else one of the active agents',
    /// or else the manual one.
    pub fn speaker(&self, store: &Store, is_mine: impl Fn(&Session) -> bool) -> Result<Speaker> {
        if let Some(own) = self.own_session(store, is_mine)? {
            return Ok(Speaker::Known(own));
        }
        let mut active = store.sessions()?;
        active.retain(|session| store.is_live(session) && session.id != MANUAL_SESSION);
        Ok(match &active[..] {
            [] => Speaker::Known(MANUAL_SESSION.into()),
            [only] => Speaker::OnlyActive(only.id.clone()),
            _ => Speaker::OneOf(active),
        })
    }

    /// Returns the one session that a command speaks for. It warns if it had to infer that, and
    /// fails if there are several.
    pub fn session(&self, store: &Store, is_mine: impl Fn(&Session) -> bool) -> Result<String> {
        match self.speaker(store, is_mine)? {
            Speaker::Known(id) => Ok(id),
            Speaker::OnlyActive(only) => {
                let id = printable(&only);
                warn(&format!("using session {id}, the only one that is active"));
                Ok(only)
            }
            Speaker::OneOf(several) => {
                let lines: String = several.iter().map(session_line).collect();
                bail!("several sessions are active; pick one with --session ID:{lines}")
            }
        }
    }
}

/// Says whether a project has state of its own. The home folder does not count.
fn has_journal(project: &Project) -> bool {
    !platform::is_home(&project.root) && Store::of(project).exists()
}

/// The session that a command speaks for.
pub enum Speaker {
    Known(String),
    OnlyActive(String),
    OneOf(Vec<Session>),
}

fn session_line(session: &Session) -> String {
    let work = session.work.as_ref().map(|work| brief_title(&work.title));
    let work = work.unwrap_or_else(|| "no work open".into());
    format!("\n  {}  {work}", printable(&session.id))
}
