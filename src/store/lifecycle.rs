//! Storing transitions.
//!
//! The log is written before the gate file, and work is open only while a gate file holds it. So a
//! process that is killed between the two leaves parked work, and nothing worse.

use super::entry::{unfiled_log, work_log};
use super::{Event, Journal, Session, age};
use crate::model::work::{ActiveWork, LifeStep, Summary, Transition, WorkId};
use crate::policy::lifecycle::{Mistake, Works};
use anyhow::Result;
use serde::{Deserialize, Serialize};
use std::time::Duration;

const INDEX: &str = "index.json";
const MOST_UNFINISHED: usize = 8;

#[derive(Default, Serialize, Deserialize)]
struct Index {
    last_id: u64,
    /// The last few that were taken up and have not ended, the newest first.
    unfinished: Vec<Summary>,
}

impl Works for Journal {
    fn free_id(&self, after: Option<WorkId>) -> WorkId {
        let last = self.index().ok().map(|index| WorkId(index.last_id));
        let mut id = last.max(after).map_or(WorkId::FIRST, WorkId::next);
        // An index that was restored from a backup may lag behind the logs.
        while self.has(&work_log(id)) {
            id = id.next();
        }
        id
    }

    fn find(&self, id: WorkId) -> Result<Option<ActiveWork>, Mistake> {
        if !self.has(&work_log(id)) {
            return Ok(None);
        }
        let work = self.work(id, Duration::MAX);
        let work = work.map_err(|fault| Mistake::Other(format!("{fault:#}")))?;
        Ok(Some(ActiveWork {
            id,
            title: work.title,
            scope: work.scope,
            opened_by: None,
        }))
    }
}

impl Journal {
    /// Returns the paths of the unfiled changes that were adopted. The caller holds the lock.
    pub fn apply(&self, session: &mut Session, transitions: &[Transition]) -> Result<Vec<String>> {
        let mut adopted = Vec::new();
        for transition in transitions {
            let Transition { work, step } = transition;
            if *step == LifeStep::Resumed {
                self.take_from_holder(work.id)?;
            }
            self.update_index(transition)?;
            if let Some(event) = event_for(transition) {
                self.record(Some(work.id), &session.id, event)?;
            }
            if *step == LifeStep::Started {
                adopted = self.adopt_unfiled(session, work.id)?;
            }
            session.work = transition.leaves_active().cloned();
            if session.work.is_none() {
                session.last_work = Some(work.summary());
            }
        }
        Ok(adopted)
    }

    /// Work is active in one session at a time.
    fn take_from_holder(&self, id: WorkId) -> Result<()> {
        let Some(holder) = self.work(id, Duration::MAX)?.session else {
            return Ok(());
        };
        let mut holder = self.session(&holder)?;
        holder.last_work = holder.work.take().map(|work| work.summary());
        self.save(&holder)
    }

    pub fn is_idle(&self, id: WorkId, idle: Duration) -> bool {
        let touched = self.modified(&work_log(id));
        touched.is_some_and(|touched| age(touched) > idle)
    }

    /// The session's work, if it has gone untouched for that long.
    pub fn idle_work(&self, session: &Session, idle: Duration) -> Option<ActiveWork> {
        session.work.clone().filter(|it| self.is_idle(it.id, idle))
    }

    /// The session as the gate sees it, for when it cannot be brought up to date on disk.
    pub fn session_in_force(&self, id: &str, idle: Duration) -> Session {
        let mut session = self.session(id).unwrap_or_default();
        if let Some(work) = self.idle_work(&session, idle) {
            (session.work, session.last_work) = (None, Some(work.summary()));
        }
        session
    }

    fn index(&self) -> Result<Index> {
        let rebuilt = || Index {
            last_id: self.work_ids().last().map_or(0, |id| id.0),
            unfinished: Vec::new(),
        };
        Ok(self.read_json(INDEX)?.unwrap_or_else(rebuilt))
    }

    fn update_index(&self, Transition { work, step }: &Transition) -> Result<()> {
        let is_unfinished = match step {
            LifeStep::Started | LifeStep::Resumed => true,
            LifeStep::Ended { .. } => false,
            _ => return Ok(()),
        };
        let mut index = self.index()?;
        index.last_id = index.last_id.max(work.id.0);
        index.unfinished.retain(|other| other.id != work.id);
        if is_unfinished {
            index.unfinished.insert(0, work.summary());
            index.unfinished.truncate(MOST_UNFINISHED);
        }
        self.replace_json(INDEX, &index)
    }

    pub fn unfinished(&self) -> Result<Vec<Summary>> {
        Ok(self.index()?.unfinished)
    }

    fn adopt_unfiled(&self, session: &mut Session, id: WorkId) -> Result<Vec<String>> {
        let log = unfiled_log(&session.id);
        let Some(lines) = self.read(&log)? else {
            return Ok(Vec::new());
        };
        let paths = self.unfiled_in(&log)?;
        self.append_bytes(&work_log(id), &lines, b'\n')?;
        self.remove(&log)?;
        session.last_unfiled = None;
        Ok(paths)
    }
}

fn event_for(Transition { work, step }: &Transition) -> Option<Event> {
    Some(match step.clone() {
        LifeStep::Started => Event::Started {
            title: work.title.clone(),
            scope: work.scope.clone(),
        },
        LifeStep::Resumed => Event::Resumed,
        LifeStep::Continued => return None,
        LifeStep::Scoped { added } if added.is_empty() => return None,
        LifeStep::Scoped { added } => Event::Scoped { globs: added },
        LifeStep::Noted { text } => Event::Noted { text },
        LifeStep::Parked { why } => Event::Parked { why },
        LifeStep::Ended { outcome } => Event::Ended { outcome },
    })
}
