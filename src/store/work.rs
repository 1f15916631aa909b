//! Each work's life: its start, notes and end, apart from its changes.
//!
//! The events are written before the gate file, and work is open only while a gate file names it.
//! So a process that is killed between the two leaves parked work, and nothing worse.

use super::sql::{Columns, Statements, Time};
use super::{Locked, Ownership, Session, Store, Transaction, age};
use crate::model::moves::ChangeOwner;
use crate::model::path::ProjectPath;
use crate::model::work::{ActiveWork, LifeStep, Summary, Transition, WorkId};
use crate::policy::lifecycle::{Mistake, Works};
use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

/// The title of work whose start was on a damaged line of an earlier format.
const NO_TITLE: &str = "(title lost)";

/// One event in a work's life, with when and in which session it happened.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LifeEvent {
    pub at: Timestamp,
    pub session: String,
    #[serde(flatten)]
    pub event: EventKind,
}

impl LifeEvent {
    pub fn now(session: &str, event: EventKind) -> Self {
        Self {
            at: Timestamp::now(),
            session: session.into(),
            event,
        }
    }
}

/// What happened to a work.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum EventKind {
    Started {
        title: String,
        scope: Vec<String>,
    },
    Noted {
        text: String,
    },
    Scoped {
        globs: Vec<String>,
    },
    Parked {
        why: Option<String>,
    },
    Resumed,
    Ended {
        outcome: Option<String>,
    },
    Retitled {
        title: String,
    },
    /// Changes to so many files were moved to the work, or from it.
    Moved {
        from: ChangeOwner,
        to: ChangeOwner,
        files: usize,
    },
}

impl EventKind {
    /// Returns what was said with the event: a note, a reason or an outcome.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Noted { text } => Some(text),
            Self::Parked { why: text } | Self::Ended { outcome: text } => text.as_deref(),
            _ => None,
        }
    }

    /// Says whether the event only adds to or corrects the record: a note, a new title or a move.
    fn is_annotation(&self) -> bool {
        matches!(
            self,
            Self::Noted { .. } | Self::Retitled { .. } | Self::Moved { .. }
        )
    }

    fn takes_up(&self) -> bool {
        matches!(self, Self::Started { .. } | Self::Resumed)
    }
}

/// Whether a work is open, parked or ended.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Open,
    Parked,
    Ended,
}

/// What a work's events come to.
#[derive(Clone, Debug, Serialize)]
pub struct Life {
    pub id: WorkId,
    pub title: String,
    pub state: State,
    /// The session that has it open.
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
            title: NO_TITLE.into(),
            state: State::Parked,
            session: None,
            started: events.first().map(|first| first.at),
            scope: Vec::new(),
            outcome: None,
            events: Vec::new(),
        };
        for LifeEvent { event, .. } in &events {
            match event.clone() {
                EventKind::Started { title, scope } => (life.title, life.scope) = (title, scope),
                EventKind::Retitled { title } => life.title = title,
                EventKind::Resumed => (life.state, life.outcome) = (State::Parked, None),
                EventKind::Ended { outcome } => {
                    (life.state, life.outcome) = (State::Ended, outcome)
                }
                EventKind::Scoped { globs } => life.scope.extend(globs),
                EventKind::Noted { .. } | EventKind::Parked { .. } | EventKind::Moved { .. } => {}
            }
        }
        Self { events, ..life }
    }

    pub fn notes(&self) -> impl Iterator<Item = &str> {
        self.events.iter().filter_map(|entry| match &entry.event {
            EventKind::Noted { text } => Some(text.as_str()),
            _ => None,
        })
    }

    /// Returns the reason that was given, if parking is the last thing that happened to the work
    /// apart from notes, retitlings and moves.
    pub fn why_parked(&self) -> Option<&str> {
        let mut kinds = self.events.iter().map(|entry| &entry.event);
        match kinds.rfind(|kind| !kind.is_annotation())? {
            EventKind::Parked { why } => why.as_deref(),
            _ => None,
        }
    }

    /// Returns the session that last started or resumed the work.
    pub fn last_session(&self) -> Option<&str> {
        let last = self.events.iter().rfind(|entry| entry.event.takes_up())?;
        Some(&last.session)
    }
}

/// Work that has not ended.
#[derive(Serialize, Deserialize)]
pub struct Unfinished {
    pub work: Summary,
    /// The session that last started or resumed it.
    pub session: String,
}

impl Store {
    pub fn work_ids(&self) -> Result<Vec<WorkId>> {
        let sql = "SELECT id FROM works ORDER BY id";
        self.query(|database| database.all(sql, [], |row| Ok(row.get(0)?)))
    }

    pub fn works_touched_since(&self, time: Timestamp) -> Result<Vec<WorkId>> {
        let sql = "SELECT id FROM works WHERE touched >= ? ORDER BY id";
        self.query(|database| database.all(sql, [Time(time)], |row| Ok(row.get(0)?)))
    }

    pub fn last_work(&self) -> Result<Option<WorkId>> {
        self.query(|database| database.value("SELECT max(id) FROM works", []))
    }

    /// Returns a work's events, oldest first. Those of a later release are passed over.
    fn events(&self, id: WorkId) -> Result<Vec<LifeEvent>> {
        let sql = "SELECT at, session, event FROM events WHERE work = ? ORDER BY number";
        let events = self.query(|database| {
            database.all(sql, [id], |row| {
                let mut columns = Columns::of(row);
                let (at, session) = (columns.time()?, columns.take()?);
                let event = serde_json::from_str(&columns.take::<String>()?).ok();
                Ok(event.map(|event| LifeEvent { at, session, event }))
            })
        })?;
        Ok(events.into_iter().flatten().collect())
    }

    /// Returns a work's life, if there is such a work. One that has been untouched for `idle`
    /// counts as parked.
    pub fn life(&self, id: WorkId, idle: Duration) -> Result<Option<Life>> {
        let events = self.events(id)?;
        if events.is_empty() {
            return Ok(None);
        }
        let mut life = Life::of(id, events);
        if life.state != State::Ended
            && let Some(session) = life.last_session()
            && self
                .session(session)?
                .work
                .is_some_and(|active| active.id == id)
            && !self.is_idle(id, idle)
        {
            (life.session, life.state) = (Some(session.into()), State::Open);
        }
        Ok(Some(life))
    }

    /// Returns the session whose gate file has a work as active, however long ago it was seen.
    pub fn session_with(&self, id: WorkId) -> Result<Option<String>> {
        let sql = "SELECT session FROM works WHERE id = ? AND NOT has_ended";
        let Some(session) = self.query(|database| database.value::<String>(sql, [id]))? else {
            return Ok(None);
        };
        let work = self.session(&session)?.work;
        Ok(work.filter(|work| work.id == id).map(|_| session))
    }

    /// Returns the session, if it is live and has this work open.
    pub fn live_session_with(&self, session: &str, id: WorkId) -> Option<Session> {
        let is_recent = self.was_seen_lately(session);
        let session = is_recent.then(|| self.session(session).ok())??;
        (!session.ended && session.work.as_ref()?.id == id).then_some(session)
    }

    /// Returns when a work last had a write or a work command.
    pub fn last_touched(&self, id: WorkId) -> Option<Timestamp> {
        let sql = "SELECT touched FROM works WHERE id = ?";
        let time = self.query(|database| database.value::<Time>(sql, [id]));
        Some(time.ok()??.0)
    }

    pub fn is_idle(&self, id: WorkId, idle: Duration) -> bool {
        self.last_touched(id).is_some_and(|then| age(then) > idle)
    }

    /// Returns the session's work, if it has gone untouched for that long.
    pub fn idle_work(&self, session: &mut Session, idle: Duration) -> Option<ActiveWork> {
        let work = session.work.as_ref()?;
        if session.work_touched.is_none_or(|then| age(then) > idle) {
            session.work_touched = self.last_touched(work.id);
        }
        (age(session.work_touched?) > idle).then(|| work.clone())
    }

    /// Returns a session as the gate sees it, with idle work parked, for when it cannot be brought
    /// up to date on disk.
    pub fn session_in_force(&self, id: &str, idle: Duration) -> Session {
        let mut session = self.session(id).unwrap_or_default();
        if let Some(work) = self.idle_work(&mut session, idle) {
            (session.work, session.last_work) = (None, Some(work.summary()));
        }
        session
    }

    /// Returns the first `most` unfinished works that `is_wanted`, the last taken up first.
    pub fn unfinished(
        &self,
        most: usize,
        is_wanted: impl Fn(&Unfinished) -> bool,
    ) -> Result<Vec<Unfinished>> {
        let sql = "SELECT id, title, session FROM works WHERE NOT has_ended ORDER BY taken_up DESC";
        self.query(|database| {
            let mut statement = database.prepare_cached(sql)?;
            let all = statement.query_and_then([], |row| {
                let (id, title, session) = (row.get(0)?, row.get(1)?, row.get(2)?);
                let work = Summary { id, title };
                Ok(Unfinished { work, session })
            })?;
            let wanted = all.filter(|found| found.as_ref().map_or(true, &is_wanted));
            wanted.take(most).collect()
        })
    }
}

impl Works for Store {
    fn free_id(&self, after: Option<WorkId>) -> WorkId {
        let last = self.last_work().ok().flatten();
        last.max(after).map_or(WorkId::FIRST, WorkId::next)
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
    /// Records transitions, and returns the paths of the unfiled changes that they adopted.
    ///
    /// The caller saves the session.
    pub fn apply(
        &self,
        session: &mut Session,
        transitions: &[Transition],
    ) -> Result<Vec<ProjectPath>> {
        for taken in transitions
            .iter()
            .filter(|transition| transition.takes_from_session())
        {
            self.take_from_holder(taken.work.id)?;
        }
        let adopted = self.transaction(|transaction| {
            let mut adopted = Vec::new();
            for transition in transitions {
                let id = transition.work.id;
                if let Some(event) = event_for(transition) {
                    transaction.add_event(id, &LifeEvent::now(&session.id, event))?;
                }
                if transition.takes_up() {
                    adopted = transaction.adopt_unfiled(&session.id, id)?;
                }
            }
            Ok(adopted)
        })?;

        for transition in transitions {
            if transition.takes_up() {
                session.last_unfiled = None;
                session.work_touched = Some(Timestamp::now());
            }
            session.has_comments |= transition.step == LifeStep::Resumed;
            transition.apply_to(&mut session.work);
            if transition.step == LifeStep::Retitled {
                self.spread_title(&transition.work, session)?;
            }
            if transition.closes() && !transition.is_aside {
                session.last_work = Some(transition.work.summary());
            }
        }

        if transitions.iter().any(|transition| {
            transition.takes_up() || transition.closes() || transition.step == LifeStep::Retitled
        }) {
            // The work is on record, so the gate file must follow whatever becomes of this.
            self.note_unfinished().ok();
        }
        Ok(adopted)
    }

    /// Brings a work's new title to every gate file that names it. The caller saves `own`.
    fn spread_title(&self, work: &ActiveWork, own: &mut Session) -> Result<()> {
        own.retitle(work);
        for other in self.sessions()?.iter().filter(|other| other.id != own.id) {
            self.update(&other.id, |other| {
                other.retitle(work);
                Ok(())
            })?;
        }
        Ok(())
    }

    /// Takes a work out of the session that has it active, as work is active in one session at a
    /// time.
    fn take_from_holder(&self, id: WorkId) -> Result<()> {
        let Some(other) = self.session_with(id)? else {
            return Ok(());
        };
        self.update(&other, |other| {
            other.last_work = other.work.take().map(|work| work.summary());
            Ok(())
        })
    }
}

impl Transaction<'_> {
    /// Adds an event to a work's life, and brings the work's own row up to date.
    pub fn add_event(
        &self,
        id: WorkId,
        LifeEvent { at, session, event }: &LifeEvent,
    ) -> Result<()> {
        self.0.run(
            "INSERT INTO events (work, number, at, session, event)
             VALUES (?1, (SELECT ifnull(max(number), 0) + 1 FROM events WHERE work = ?1), ?2, ?3, ?4)",
            (id, Time(*at), session, serde_json::to_string(event)?),
        )?;

        let title = match event {
            EventKind::Started { title, .. } => title,
            _ => NO_TITLE,
        };
        self.0.run(
            "INSERT INTO works (id, title, has_ended, session, taken_up, touched)
             VALUES (?1, ?2, 0, ?3, ?4, ?4) ON CONFLICT DO UPDATE SET touched = ?4",
            (id, title, session, Time(*at)),
        )?;

        match event {
            EventKind::Resumed => self.0.run(
                "UPDATE works SET has_ended = 0, session = ?, taken_up = ? WHERE id = ?",
                (session, Time(*at), id),
            ),
            EventKind::Retitled { title } => self
                .0
                .run("UPDATE works SET title = ? WHERE id = ?", (title, id)),
            EventKind::Ended { .. } => self
                .0
                .run("UPDATE works SET has_ended = 1 WHERE id = ?", [id]),
            _ => Ok(()),
        }
    }

    /// Notes that the works among these owners had a write.
    pub(super) fn touch_works<'o>(
        &self,
        owners: impl Iterator<Item = &'o Ownership>,
        at: Timestamp,
    ) -> Result<()> {
        let works: BTreeSet<WorkId> = owners.filter_map(|owner| owner.work).collect();
        works.into_iter().try_for_each(|id| self.touch_work(id, at))
    }

    pub(super) fn touch_work(&self, id: WorkId, at: Timestamp) -> Result<()> {
        self.0.run(
            "UPDATE works SET touched = max(touched, ?) WHERE id = ?",
            (Time(at), id),
        )
    }

    /// Adds the works that gate files name, and that the database has lost.
    pub(super) fn add_works_of(&self, sessions: &[Session]) -> Result<()> {
        let mut works = BTreeMap::new();
        for session in sessions {
            if let Some(Summary { id, title }) = session.last_work.clone() {
                works.entry(id).or_insert((session, title, Vec::new()));
            }
            if let Some(work) = session.work.clone() {
                works.insert(work.id, (session, work.title, work.scope));
            }
        }

        for (id, (session, title, scope)) in works {
            let row = self
                .0
                .value::<bool>("SELECT 1 FROM works WHERE id = ?", [id])?;
            if row.is_none() {
                let started = EventKind::Started { title, scope };
                self.add_event(id, &LifeEvent::now(&session.id, started))?;
            }
        }
        Ok(())
    }
}

/// Returns the event that records a transition, unless the transition changes nothing.
fn event_for(Transition { work, step, .. }: &Transition) -> Option<EventKind> {
    Some(match step.clone() {
        LifeStep::Started => EventKind::Started {
            title: work.title.clone(),
            scope: work.scope.clone(),
        },
        LifeStep::Retitled => EventKind::Retitled {
            title: work.title.clone(),
        },
        LifeStep::Resumed => EventKind::Resumed,
        LifeStep::Continued => return None,
        LifeStep::Scoped { added } if added.is_empty() => return None,
        LifeStep::Scoped { added } => EventKind::Scoped { globs: added },
        LifeStep::Noted { text } => EventKind::Noted { text },
        LifeStep::Parked { why } => EventKind::Parked { why },
        LifeStep::Ended { outcome } => EventKind::Ended { outcome },
    })
}
