//! What the work commands do. The log is written before the gate file, and work is open only while a gate file holds
//! it, so a process killed between the two leaves parked work and nothing worse.

use super::entry::{unfiled_log, work_log};
use super::request::phrase;
use super::{Event, InHand, Journal, Request, Session, Summary, age};
use crate::model::globs::Globs;
use crate::model::wording::{counted, first_few, printable};
use crate::platform::own_command;
use crate::repo::config::Config;
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use std::time::Duration;

const INDEX: &str = "index.json";
const RECENT: usize = 8;

#[derive(Default, Serialize, Deserialize)]
struct Index {
    last_id: u64,
    /// The last few that were taken up and have not ended, the newest first.
    unfinished: Vec<Summary>,
}

impl Journal {
    /// The work that would be in hand after a request. Changes nothing; new work has the number 0.
    pub fn preview(
        &self,
        hand: Option<&InHand>,
        request: &Request,
        agent: Option<&str>,
        config: &Config,
    ) -> Result<Option<InHand>> {
        let held = || {
            hand.cloned().with_context(|| {
                format!(
                    "no work is open in this session. Run: {} start \"<what you are about to do>\"",
                    own_command()
                )
            })
        };
        let keeps_hand = hand.is_some_and(|work| !request.puts_down(work));
        let opened_by = agent.map(String::from);
        Ok(Some(match request {
            Request::Start { scope: globs, .. } if keeps_hand => self.widened(held()?, globs)?,
            Request::Start { title, scope } => {
                let title =
                    phrase(title).context("the title is empty; say what you are about to do")?;
                if let Some(pattern) = &config.title {
                    ensure!(
                        pattern.is_match(&title),
                        "in this project a title must match {}",
                        printable(pattern.as_str())
                    );
                }
                self.widened(
                    InHand {
                        id: 0,
                        title,
                        scope: Vec::new(),
                        opened_by,
                    },
                    scope,
                )?
            }
            Request::Resume { .. } if keeps_hand => held()?,
            Request::Resume { id } => {
                let work = self.work(*id, config.idle)?;
                InHand {
                    id: *id,
                    title: work.title,
                    scope: work.scope,
                    opened_by,
                }
            }
            Request::Scope { globs } => self.widened(held()?, globs)?,
            Request::Note { text } => phrase(text)
                .context("the note is empty")
                .and_then(|_| held())?,
            Request::End { .. } | Request::Park { .. } => return held().map(|_| None),
        }))
    }

    fn widened(&self, mut work: InHand, globs: &[String]) -> Result<InHand> {
        let root = format!("{}/", self.root().display());
        for glob in globs
            .iter()
            .map(|glob| glob.strip_prefix(&root).unwrap_or(glob).to_owned())
        {
            if !work.scope.contains(&glob) {
                work.scope.push(glob);
            }
        }
        Globs::new(&work.scope).map(|_| work)
    }

    /// Carries out a request whose preview was `next`, and says what was done. The caller holds the lock, and saves.
    pub fn apply(
        &self,
        session: &mut Session,
        request: &Request,
        next: Option<InHand>,
    ) -> Result<String> {
        let name = |work: &InHand| format!("work {}: {}", work.id, printable(&work.title));
        let mut said = Vec::new();
        if let Some(work) = session.work.clone().filter(|work| request.puts_down(work)) {
            let (verb, event) = match request {
                Request::End { outcome } => (
                    "Ended",
                    Event::Ended {
                        outcome: phrase(outcome),
                    },
                ),
                Request::Park { why } => ("Parked", Event::Parked { why: phrase(why) }),
                _ => (
                    "Parked",
                    Event::Parked {
                        why: Some("other work was taken up".into()),
                    },
                ),
            };
            self.put_down(session, event)?;
            said.push(format!("{verb} {}", name(&work)));
        }
        let Some(mut next) = next else {
            return Ok(said.join("\n"));
        };
        match (&session.work, request) {
            (Some(_), Request::Note { text }) => {
                self.record(
                    Some(next.id),
                    &session.id,
                    Event::Noted {
                        text: phrase(text).unwrap_or_default(),
                    },
                )?;
                said.push(format!("Noted on {}", name(&next)));
            }
            (Some(held), _)
                if held.scope.len() < next.scope.len()
                    || matches!(request, Request::Scope { .. }) =>
            {
                let globs = next.scope[held.scope.len()..].to_vec();
                if !globs.is_empty() {
                    self.record(Some(next.id), &session.id, Event::Scoped { globs })?;
                }
                said.push(format!(
                    "The scope of work {} is {}",
                    next.id,
                    printable(&next.scope.join(" "))
                ));
            }
            (Some(_), _) => said.push(format!("Continuing {}", name(&next))),
            (None, Request::Resume { .. }) => {
                self.take_from_holder(next.id)?;
                self.record(Some(next.id), &session.id, Event::Resumed)?;
                self.update_index(|index| index.put_first(&next))?;
                said.push(format!("Resumed {}", name(&next)));
            }
            (None, _) => {
                self.number(&mut next)?;
                self.record(
                    Some(next.id),
                    &session.id,
                    Event::Started {
                        title: next.title.clone(),
                        scope: next.scope.clone(),
                    },
                )?;
                said.push(format!("Started {}", name(&next)));
                said.extend(self.adopt_unfiled(session, next.id)?);
            }
        }
        session.work = Some(next);
        Ok(said.join("\n"))
    }

    fn put_down(&self, session: &mut Session, event: Event) -> Result<()> {
        let Some(InHand { id, title, .. }) = session.work.clone() else {
            return Ok(());
        };
        let ends = matches!(event, Event::Ended { .. });
        self.record(Some(id), &session.id, event)?;
        (session.work, session.last_work) = (None, Some(Summary { id, title }));
        if ends {
            self.update_index(|index| index.unfinished.retain(|work| work.id != id))
        } else {
            Ok(())
        }
    }

    /// Work is in one session's hand at a time.
    fn take_from_holder(&self, id: u64) -> Result<()> {
        let Some(holder) = self.work(id, Duration::MAX)?.session else {
            return Ok(());
        };
        let mut holder = self.session(&holder)?;
        holder.last_work = holder.work.take().map(|work| Summary {
            id,
            title: work.title,
        });
        self.save(&holder)
    }

    pub fn is_idle(&self, id: u64, idle: Duration) -> bool {
        self.modified(&work_log(id))
            .is_some_and(|touched| age(touched) > idle)
    }

    pub fn park_if_idle(&self, session: &mut Session, idle: Duration) -> Result<()> {
        if !session
            .work
            .as_ref()
            .is_some_and(|work| self.is_idle(work.id, idle))
        {
            return Ok(());
        }
        let why = format!("idle for over {}", humantime::format_duration(idle));
        self.put_down(session, Event::Parked { why: Some(why) })
    }

    fn number(&self, work: &mut InHand) -> Result<()> {
        self.update_index(|index| {
            // An index that was restored from a backup may lag behind the logs.
            work.id = (index.last_id + 1..)
                .find(|&id| !self.has(&work_log(id)))
                .unwrap_or_default();
            index.last_id = work.id;
            index.put_first(work);
        })
    }

    fn update_index(&self, change: impl FnOnce(&mut Index)) -> Result<()> {
        let rebuilt = || Index {
            last_id: self.work_ids().last().copied().unwrap_or(0),
            unfinished: Vec::new(),
        };
        let mut index = self.read_json(INDEX)?.unwrap_or_else(rebuilt);
        change(&mut index);
        self.replace_json(INDEX, &index)
    }

    pub fn unfinished(&self) -> Result<Vec<Summary>> {
        Ok(self
            .read_json::<Index>(INDEX)?
            .unwrap_or_default()
            .unfinished)
    }

    fn adopt_unfiled(&self, session: &mut Session, id: u64) -> Result<Option<String>> {
        let log = unfiled_log(&session.id);
        let Some(lines) = self.read(&log)? else {
            return Ok(None);
        };
        let paths = self.unfiled_in(&log)?;
        self.append_bytes(&work_log(id), &lines, b'\n')?;
        self.remove(&log)?;
        session.last_unfiled = None;
        Ok((!paths.is_empty()).then(|| {
            format!(
                "It adopts {}: {}",
                counted(paths.len(), "unfiled change"),
                first_few(&paths)
            )
        }))
    }
}

impl Index {
    fn put_first(&mut self, work: &InHand) {
        self.unfinished.retain(|other| other.id != work.id);
        self.unfinished.insert(
            0,
            Summary {
                id: work.id,
                title: work.title.clone(),
            },
        );
        self.unfinished.truncate(RECENT);
    }
}
