//! Each work's life: the log of its start, notes and end, apart from its changes.
//!
//! The log is written before the gate file, and work is open only while a gate file holds it. So a
//! process that is killed between the two leaves parked work, and nothing worse.

use super::changes::changes_log;
use super::record::Line;
use super::{Locked, Session, Store, age};
use crate::model::path::ProjectPath;
use crate::model::work::{ActiveWork, LifeStep, Summary, Transition, WorkId};
use crate::policy::lifecycle::{Mistake, Works};
use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::time::Duration;

pub const INDEX: &str = "index.json";
const MOST_UNFINISHED: usize = 8;

pub fn life_log(id: WorkId) -> String {
    format!("work/{id}.jsonl")
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LifeEvent {
    pub at: Timestamp,
    pub session: String,
    #[serde(flatten)]
    pub event: Event,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    Started { title: String, scope: Vec<String> },
    Noted { text: String },
    Scoped { globs: Vec<String> },
    Parked { why: Option<String> },
    Resumed,
    Ended { outcome: Option<String> },
}

impl Event {
    /// What was said with it: a note, a reason or an outcome.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Noted { text } => Some(text),
            Self::Parked { why: text } | Self::Ended { outcome: text } => text.as_deref(),
            _ => None,
        }
    }
}

impl Line for LifeEvent {
    const EVENTS: &[&str] = &["started", "noted", "scoped", "parked", "resumed", "ended"];
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Open,
    Parked,
    Ended,
}

/// What a work's log comes to.
#[derive(Clone, Debug, Serialize)]
pub struct Life {
    pub id: WorkId,
    pub title: String,
    pub state: State,
    /// The session that holds it open.
    pub session: Option<String>,
    pub started: Option<Timestamp>,
    pub scope: Vec<String>,
    pub outcome: Option<String>,
    pub events: Vec<LifeEvent>,
}

impl Life {
    fn of(id: WorkId, events: Vec<LifeEvent>) -> Self {
        let mut life = Self {
            id,
            title: "(title lost)".into(),
            state: State::Parked,
            session: None,
            started: events.first().map(|first| first.at),
            scope: Vec::new(),
            outcome: None,
            events: Vec::new(),
        };
        for LifeEvent { event, .. } in &events {
            match event.clone() {
                Event::Started { title, scope } => (life.title, life.scope) = (title, scope),
                Event::Resumed => (life.state, life.outcome) = (State::Parked, None),
                Event::Ended { outcome } => (life.state, life.outcome) = (State::Ended, outcome),
                Event::Scoped { globs } => life.scope.extend(globs),
                Event::Noted { .. } | Event::Parked { .. } => {}
            }
        }
        Self { events, ..life }
    }

    pub fn notes(&self) -> impl Iterator<Item = &str> {
        self.events.iter().filter_map(|entry| match &entry.event {
            Event::Noted { text } => Some(text.as_str()),
            _ => None,
        })
    }

    pub fn why_parked(&self) -> Option<&str> {
        let is_note = |it: &&LifeEvent| matches!(it.event, Event::Noted { .. });
        match &self.events.iter().rfind(|it| !is_note(it))?.event {
            Event::Parked { why } => why.as_deref(),
            _ => None,
        }
    }

    /// The session that last started or resumed it.
    pub fn last_session(&self) -> Option<&str> {
        let takes_up = |it: &&LifeEvent| matches!(it.event, Event::Started { .. } | Event::Resumed);
        Some(&self.events.iter().rfind(takes_up)?.session)
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Index {
    pub last_id: u64,
    /// The last few that were taken up and have not ended, the newest first.
    pub unfinished: Vec<Summary>,
}

impl Store {
    pub fn work_ids(&self) -> Result<Vec<WorkId>> {
        let stems = self.list("work", ".jsonl")?;
        let mut ids: Vec<WorkId> = stems.iter().flat_map(|it| it.parse().map(WorkId)).collect();
        ids.sort_unstable();
        Ok(ids)
    }

    /// Work that has been untouched for `idle` counts as parked.
    pub fn life(&self, id: WorkId, idle: Duration) -> Result<Option<Life>> {
        let Some(bytes) = self.read(&life_log(id))? else {
            return Ok(None);
        };
        let mut life = Life::of(id, self.decode_log(&life_log(id), &bytes)?);
        if life.state != State::Ended
            && let Some(holder) = life.last_session()
            && self.session(holder)?.work.is_some_and(|held| held.id == id)
            && !self.is_idle(id, idle)
        {
            (life.session, life.state) = (Some(holder.into()), State::Open);
        }
        Ok(Some(life))
    }

    /// The session whose gate file holds it, however long ago that was.
    pub fn holder_of(&self, id: WorkId) -> Result<Option<String>> {
        Ok(self.life(id, Duration::MAX)?.and_then(|life| life.session))
    }

    pub fn live_holder_of(&self, id: WorkId) -> Result<Option<Session>> {
        let holder = self.holder_of(id)?.map(|holder| self.session(&holder));
        Ok(holder.transpose()?.filter(|holder| self.is_live(holder)))
    }

    /// When it last had a write or a work command.
    pub fn last_touched(&self, id: WorkId) -> Option<Timestamp> {
        self.modified(&life_log(id))
            .max(self.modified(&changes_log(id)))
    }

    pub fn is_idle(&self, id: WorkId, idle: Duration) -> bool {
        self.last_touched(id).is_some_and(|then| age(then) > idle)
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
        if let Some(index) = self.read_json(INDEX)? {
            return Ok(index);
        }
        Ok(Index {
            last_id: self.work_ids()?.last().map_or(0, |id| id.0),
            unfinished: Vec::new(),
        })
    }

    pub fn unfinished(&self) -> Result<Vec<Summary>> {
        Ok(self.index()?.unfinished)
    }
}

impl Works for Store {
    fn free_id(&self, after: Option<WorkId>) -> WorkId {
        let last = self.index().ok().map(|index| WorkId(index.last_id));
        let mut id = last.max(after).map_or(WorkId::FIRST, WorkId::next);
        // An index that was restored from a backup may lag behind the logs.
        while self.has(&life_log(id)) {
            id = id.next();
        }
        id
    }

    fn find(&self, id: WorkId) -> Result<Option<ActiveWork>, Mistake> {
        let life = self.life(id, Duration::MAX);
        let life = life.map_err(|fault| Mistake::Other(format!("{fault:#}")))?;
        Ok(life.map(|life| ActiveWork {
            id,
            title: life.title,
            scope: life.scope,
            opened_by: None,
        }))
    }

    fn is_unfinished(&self, id: WorkId) -> bool {
        let life = self.life(id, Duration::MAX).ok().flatten();
        life.is_some_and(|life| life.state != State::Ended)
    }
}

impl Locked<'_> {
    /// Returns the paths of the unfiled changes that were adopted. The caller saves the session.
    pub fn apply(
        &self,
        session: &mut Session,
        transitions: &[Transition],
    ) -> Result<Vec<ProjectPath>> {
        let mut adopted = Vec::new();
        for transition in transitions {
            let Transition { work, step, .. } = transition;
            if transition.takes_from_holder() {
                self.take_from_holder(work.id)?;
            }
            self.update_index(transition)?;
            if let Some(event) = event_for(transition) {
                let (at, session) = (Timestamp::now(), session.id.clone());
                self.append(&life_log(work.id), &LifeEvent { at, session, event })?;
            }
            if matches!(step, LifeStep::Started | LifeStep::Resumed) {
                adopted = self.adopt_unfiled(&session.id, work.id)?;
                session.last_unfiled = None;
            }
            transition.apply_to(&mut session.work);
            if transition.closes() && !transition.is_aside {
                session.last_work = Some(work.summary());
            }
        }
        Ok(adopted)
    }

    /// Work is active in one session at a time.
    fn take_from_holder(&self, id: WorkId) -> Result<()> {
        let Some(holder) = self.holder_of(id)? else {
            return Ok(());
        };
        self.update(&holder, |holder| {
            holder.last_work = holder.work.take().map(|work| work.summary());
            Ok(())
        })
    }

    fn update_index(&self, Transition { work, step, .. }: &Transition) -> Result<()> {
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
}

fn event_for(Transition { work, step, .. }: &Transition) -> Option<Event> {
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
