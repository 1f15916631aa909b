//! What the work commands do, as transitions. Judging a line and carrying it out both go by this.

use super::config::Config;
use crate::model::globs::Globs;
use crate::model::work::{ActiveWork, LifeStep, Request, Transition, Verb, WorkId};
use std::path::Path;

/// Why work is parked when its session turns to another.
const REPLACED: &str = "other work was taken up";

/// What the life cycle needs to know of the journal.
pub trait Works {
    /// Returns the number that new work would get, if those up to `after` were taken too.
    fn free_id(&self, after: Option<WorkId>) -> WorkId;

    fn find(&self, id: WorkId) -> Result<Option<ActiveWork>, Mistake>;

    fn is_unfinished(&self, id: WorkId) -> bool;
}

/// Why a request cannot be carried out.
#[derive(Clone, Debug, PartialEq)]
pub enum Mistake {
    NoActiveWork,
    NoSuchWork(WorkId),
    HasEnded(WorkId),
    /// `end 1` or `park 1`, where 1 is other unfinished work.
    NumberAsText(Verb, WorkId),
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
    /// The project's root, which is taken off the start of a pattern.
    pub root: &'a Path,
    pub subagent: Option<&'a str>,
    pub active: Option<ActiveWork>,
    /// What earlier requests did, which the journal may not have yet. The latest comes last.
    pub done: Vec<Transition>,
}

impl Lifecycle<'_> {
    /// Applies a request, and returns its transitions. After a mistake, all is as it was.
    pub fn apply(&mut self, request: &Request) -> Result<Vec<Transition>, Mistake> {
        let Some(last) = self.last_transition(request)? else {
            return Ok(Vec::new());
        };
        let mut transitions = Vec::new();
        if let Some(replaced) = self
            .active
            .take_if(|work| work.id != last.work.id && !last.is_aside)
        {
            let why = Some(REPLACED.into());
            transitions.push(Transition::new(replaced, LifeStep::Parked { why }));
        }
        last.apply_to(&mut self.active);
        transitions.push(last);
        self.done.extend(transitions.iter().cloned());
        Ok(transitions)
    }

    /// Makes a new work, even if the active one has that title. Unless it `opens`, it is ended at
    /// once.
    pub fn start_another(
        &mut self,
        title: String,
        opens: bool,
    ) -> Result<Vec<Transition>, Mistake> {
        let work = self.new_work(title)?;
        if !opens {
            let steps = [LifeStep::Started, LifeStep::Ended { outcome: None }];
            let transitions = steps.map(|step| Transition {
                work: work.clone(),
                step,
                is_aside: true,
            });
            return Ok(transitions.into());
        }
        let why = Some(REPLACED.into());
        let parked = self
            .active
            .replace(work.clone())
            .map(|replaced| Transition::new(replaced, LifeStep::Parked { why }));
        Ok(parked
            .into_iter()
            .chain([Transition::new(work, LifeStep::Started)])
            .collect())
    }

    /// Returns the transition that a request ends with, or `None` if it changes no work's life.
    fn last_transition(&self, request: &Request) -> Result<Option<Transition>, Mistake> {
        let stays = self
            .active
            .as_ref()
            .is_some_and(|work| !request.closes(work));
        Ok(Some(match request.clone() {
            Request::Move(_) => return Ok(None),
            Request::Start { scope, .. } if stays => {
                match self.widen(self.active_work()?, &scope)? {
                    (work, added) if added.is_empty() => Transition::new(work, LifeStep::Continued),
                    (work, added) => Transition::new(work, LifeStep::Scoped { added }),
                }
            }
            Request::Start { title, scope } => {
                let (work, _) = self.widen(self.new_work(title)?, &scope)?;
                Transition::new(work, LifeStep::Started)
            }
            Request::Resume { .. } if stays => {
                Transition::new(self.active_work()?, LifeStep::Continued)
            }
            Request::Resume { id } => Transition::new(self.earlier_work(id)?, LifeStep::Resumed),
            Request::Scope { globs } => {
                let (work, added) = self.widen(self.active_work()?, &globs)?;
                Transition::new(work, LifeStep::Scoped { added })
            }
            Request::Retitle { id, title } => {
                self.check_title(&title)?;
                let mut transition = self.step_of(Some(id), LifeStep::Retitled)?;
                transition.work.title = title;
                transition
            }
            Request::Note { text, .. } if text.is_empty() => return Err(Mistake::EmptyNote),
            Request::Note { text, work } => self.step_of(work, LifeStep::Noted { text })?,
            Request::Park { why, work } => {
                self.check_closing(Verb::Park, work, why.as_deref())?;
                self.step_of(work, LifeStep::Parked { why })?
            }
            Request::End { outcome, work } => {
                self.check_closing(Verb::End, work, outcome.as_deref())?;
                self.step_of(work, LifeStep::Ended { outcome })?
            }
        }))
    }

    fn active_work(&self) -> Result<ActiveWork, Mistake> {
        self.active.clone().ok_or(Mistake::NoActiveWork)
    }

    fn is_active(&self, id: WorkId) -> bool {
        self.active.as_ref().is_some_and(|work| work.id == id)
    }

    fn is_unfinished(&self, id: WorkId) -> bool {
        let last = self.done.iter().rfind(|done| {
            done.work.id == id && !matches!(done.step, LifeStep::Noted { .. } | LifeStep::Retitled)
        });
        match last {
            Some(last) => !matches!(last.step, LifeStep::Ended { .. }),
            None => self.works.is_unfinished(id),
        }
    }

    /// Fails if `end` or `park` names work that has ended, or has another work's number as its
    /// text.
    fn check_closing(
        &self,
        verb: Verb,
        named: Option<WorkId>,
        text: Option<&str>,
    ) -> Result<(), Mistake> {
        match (named, text.and_then(|text| text.parse().ok()).map(WorkId)) {
            (Some(id), _) if !self.is_unfinished(id) => {
                self.earlier_work(id)?;
                Err(Mistake::HasEnded(id))
            }
            (None, Some(id)) if !self.is_active(id) && self.is_unfinished(id) => {
                Err(Mistake::NumberAsText(verb, id))
            }
            _ => Ok(()),
        }
    }

    /// Returns a transition of the work that is named, or else of the active one.
    fn step_of(&self, named: Option<WorkId>, step: LifeStep) -> Result<Transition, Mistake> {
        let aside = named.filter(|id| !self.is_active(*id));
        let work = match aside {
            Some(id) => self.earlier_work(id)?,
            None => self.active_work()?,
        };
        Ok(Transition {
            work,
            step,
            is_aside: aside.is_some(),
        })
    }

    fn check_title(&self, title: &str) -> Result<(), Mistake> {
        if title.is_empty() {
            return Err(Mistake::EmptyTitle);
        }
        if let Some(pattern) = &self.config.title
            && !pattern.is_match(title)
        {
            return Err(Mistake::TitleMustMatch(pattern.as_str().into()));
        }
        Ok(())
    }

    fn new_work(&self, title: String) -> Result<ActiveWork, Mistake> {
        self.check_title(&title)?;
        let highest = self.done.iter().map(|done| done.work.id).max();
        Ok(ActiveWork {
            id: self.works.free_id(highest),
            title,
            scope: Vec::new(),
            opened_by: self.subagent.map(String::from),
        })
    }

    fn earlier_work(&self, id: WorkId) -> Result<ActiveWork, Mistake> {
        let work = match self.done.iter().rfind(|done| done.work.id == id) {
            Some(last) => last.work.clone(),
            None => self.works.find(id)?.ok_or(Mistake::NoSuchWork(id))?,
        };
        let opened_by = self.subagent.map(String::from);
        Ok(ActiveWork { opened_by, ..work })
    }

    /// Adds patterns to a work's scope. Returns the work, and the patterns that are new to it.
    fn widen(
        &self,
        mut work: ActiveWork,
        globs: &[String],
    ) -> Result<(ActiveWork, Vec<String>), Mistake> {
        let rules = self.config.paths;
        let root = rules.separated(&*self.root.to_string_lossy()) + "/";
        let mut added = Vec::new();
        for glob in globs {
            let glob = rules.separated(glob);
            let glob = glob
                .view()
                .strip_prefix(root.marked())
                .unwrap_or(glob.view());
            let glob = glob.marked().to_owned();
            if !work.scope.contains(&glob) {
                work.scope.push(glob.clone());
                added.push(glob);
            }
        }
        Globs::new(&work.scope, rules).map_err(|error| Mistake::Other(format!("{error:#}")))?;
        Ok((work, added))
    }
}

/// Returns the transition that parks work which has gone untouched for as long as the config
/// allows.
pub fn park_as_idle(work: ActiveWork, config: &Config) -> Transition {
    let idle = humantime::format_duration(config.idle);
    let why = Some(format!("idle for over {idle}"));
    Transition::new(work, LifeStep::Parked { why })
}

/// Returns the transition that parks work at a new request, with `span = "request"`.
pub fn park_for_request(work: ActiveWork) -> Transition {
    let why = Some("a new request came".into());
    Transition::new(work, LifeStep::Parked { why })
}
