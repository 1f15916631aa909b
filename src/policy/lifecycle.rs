//! What the work commands do, as transitions. Judging a line and carrying it out both go by this.

use super::config::Config;
use crate::model::globs::Globs;
use crate::model::work::{ActiveWork, LifeStep, Request, Transition, WorkId};
use std::path::Path;

/// What the life cycle needs to know of the journal.
pub trait Works {
    /// The number that new work would get, if those up to `after` were taken too.
    fn free_id(&self, after: Option<WorkId>) -> WorkId;

    fn find(&self, id: WorkId) -> Result<Option<ActiveWork>, Mistake>;
}

/// Why a request cannot be carried out.
#[derive(Clone, Debug, PartialEq)]
pub enum Mistake {
    NoActiveWork,
    NoSuchWork(WorkId),
    EmptyTitle,
    EmptyNote,
    TitleMustMatch(String),
    /// A pattern that is not valid, or a journal that cannot be read.
    Other(String),
}

/// One session's work, as requests move it along.
pub struct Lifecycle<'a> {
    pub works: &'a dyn Works,
    pub config: &'a Config,
    /// Is taken off the start of a pattern.
    pub root: &'a Path,
    pub subagent: Option<&'a str>,
    pub active: Option<ActiveWork>,
    /// What earlier requests left, which the journal may not have yet. The latest comes last.
    pub touched: Vec<ActiveWork>,
}

impl Lifecycle<'_> {
    /// After a mistake, all is as it was.
    pub fn apply(&mut self, request: &Request) -> Result<Vec<Transition>, Mistake> {
        let last = self.last_transition(request)?;
        let mut transitions = Vec::new();
        if let Some(replaced) = self.active.take_if(|work| work.id != last.work.id) {
            let why = Some("other work was taken up".into());
            transitions.push(transition(replaced, LifeStep::Parked { why }));
        }
        self.active = last.leaves_active().cloned();
        transitions.push(last);
        let touched = transitions.iter().map(|it| it.work.clone());
        self.touched.extend(touched);
        Ok(transitions)
    }

    fn last_transition(&self, request: &Request) -> Result<Transition, Mistake> {
        let active = || self.active.clone().ok_or(Mistake::NoActiveWork);
        let stays = self.active.as_ref().is_some_and(|it| !request.closes(it));
        Ok(match request.clone() {
            Request::Start { scope, .. } if stays => match self.widen(active()?, &scope)? {
                (work, added) if added.is_empty() => transition(work, LifeStep::Continued),
                (work, added) => transition(work, LifeStep::Scoped { added }),
            },
            Request::Start { title, scope } => {
                let (work, _) = self.widen(self.new_work(title)?, &scope)?;
                transition(work, LifeStep::Started)
            }
            Request::Resume { .. } if stays => transition(active()?, LifeStep::Continued),
            Request::Resume { id } => transition(self.earlier_work(id)?, LifeStep::Resumed),
            Request::Scope { globs } => {
                let (work, added) = self.widen(active()?, &globs)?;
                transition(work, LifeStep::Scoped { added })
            }
            Request::Note { text } if text.is_empty() => return Err(Mistake::EmptyNote),
            Request::Note { text } => transition(active()?, LifeStep::Noted { text }),
            Request::Park { why } => transition(active()?, LifeStep::Parked { why }),
            Request::End { outcome } => transition(active()?, LifeStep::Ended { outcome }),
        })
    }

    fn new_work(&self, title: String) -> Result<ActiveWork, Mistake> {
        if title.is_empty() {
            return Err(Mistake::EmptyTitle);
        }
        if let Some(pattern) = &self.config.title
            && !pattern.is_match(&title)
        {
            return Err(Mistake::TitleMustMatch(pattern.as_str().into()));
        }
        let highest = self.touched.iter().map(|work| work.id).max();
        Ok(ActiveWork {
            id: self.works.free_id(highest),
            title,
            scope: Vec::new(),
            opened_by: self.subagent.map(String::from),
        })
    }

    fn earlier_work(&self, id: WorkId) -> Result<ActiveWork, Mistake> {
        let work = match self.touched.iter().rfind(|work| work.id == id) {
            Some(work) => work.clone(),
            None => self.works.find(id)?.ok_or(Mistake::NoSuchWork(id))?,
        };
        let opened_by = self.subagent.map(String::from);
        Ok(ActiveWork { opened_by, ..work })
    }

    /// Also returns the patterns that are new to it.
    fn widen(
        &self,
        mut work: ActiveWork,
        globs: &[String],
    ) -> Result<(ActiveWork, Vec<String>), Mistake> {
        let root = format!("{}/", self.root.display());
        let mut added = Vec::new();
        for glob in globs {
            let glob = glob.strip_prefix(&root).unwrap_or(glob).to_owned();
            if !work.scope.contains(&glob) {
                work.scope.push(glob.clone());
                added.push(glob);
            }
        }
        Globs::new(&work.scope).map_err(|error| Mistake::Other(format!("{error:#}")))?;
        Ok((work, added))
    }
}

fn transition(work: ActiveWork, step: LifeStep) -> Transition {
    Transition { work, step }
}

/// For work that has gone untouched for as long as the config allows.
pub fn park_as_idle(work: ActiveWork, config: &Config) -> Transition {
    let idle = humantime::format_duration(config.idle);
    let why = Some(format!("idle for over {idle}"));
    transition(work, LifeStep::Parked { why })
}
