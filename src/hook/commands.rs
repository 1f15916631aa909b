//! Carrying out a work command that runs: by the command itself, or by the hook on its word.

use crate::model::moves::{Move, Recipient};
use crate::model::work::{LifeStep, Request, Summary, Transition, WorkId};
use crate::policy::config::Config;
use crate::policy::lifecycle::{self, Lifecycle, Mistake};
use crate::repo::project::Project;
use crate::review::Journal;
use crate::store::{CommandRun, Foreseen, Locked, PendingCall, Session, Store, Unfinished};
use crate::words;
use anyhow::Result;

/// What the command says, or why it fails.
pub type Said = Result<String, Mistake>;

pub struct WorkCommands<'a> {
    pub config: &'a Config,
    pub project: &'a Project,
}

impl WorkCommands<'_> {
    /// Applies what sandboxed commands left word of, and parks idle work.
    ///
    /// Returns corrections, for where a command told the agent something that did not come true.
    pub fn catch_up(&self, store: &Locked, session: &mut Session) -> Result<Vec<String>> {
        let mut corrections = Vec::new();
        for letter in store.letters(session) {
            let said = self.carry_out(store, session, &letter.request)?;
            store.save(session)?;
            store.discard(&letter)?;
            let said = said.unwrap_or_else(|mistake| words::work::mistake(&mistake));
            if !said.starts_with(&letter.said) {
                corrections.push(words::work::correction(&said));
            }
        }
        if let Some(idle) = store.idle_work(session, self.config.idle) {
            store.apply(session, &[lifecycle::park_as_idle(idle, self.config)])?;
        }
        Ok(corrections)
    }

    /// Also tells the call that foresaw it, whose later writes fall under the work that it leaves.
    pub fn carry_out(
        &self,
        store: &Locked,
        session: &mut Session,
        request: &Request,
    ) -> Result<Said> {
        // The shell may have made other words of it than the hook foresaw.
        let of_same_verb = || find_caller(store, session, |command| command.verb == request.verb());
        let caller = caller_of(store, session, request)?
            .map_or_else(of_same_verb, |caller| Ok(Some(caller)))?;
        let agent = caller.as_ref().and_then(|(call, _)| call.agent.clone());
        let said = match request {
            Request::Move(asked) => {
                match self.move_changes(store, session, agent.as_deref(), asked)? {
                    Ok(said) => said,
                    mistake => return Ok(mistake),
                }
            }
            _ => match self
                .lifecycle(store, session, agent.as_deref())
                .apply(request)
            {
                Ok(transitions) => {
                    store_transitions(store, session, agent.as_deref(), &transitions)?
                }
                Err(mistake) => return Ok(Err(mistake)),
            },
        };
        if let Some((call, index)) = &caller {
            let (index, work) = (*index, session.work.as_ref().map(|work| work.id));
            store.add_command_run(call, CommandRun { index, work })?;
        }
        Ok(Ok(said))
    }

    /// Carries out the work commands that begin a call and have yet to run, up to one that fails.
    /// Returns what each says.
    pub fn run_leading(
        &self,
        store: &Locked,
        session: &mut Session,
        call: &PendingCall,
    ) -> Result<Vec<(Request, String)>> {
        let mut done = Vec::new();
        let leading = call
            .yet_to_run()
            .take_while(|(_, command)| command.is_leading);
        for request in leading.filter_map(|(_, command)| command.request.clone()) {
            let Ok(said) = self.carry_out(store, session, &request)? else {
                break;
            };
            done.push((request, said));
        }
        Ok(done)
    }

    /// What a request will come to once the hook has applied it, after any letters before it.
    pub fn foretell(&self, store: &Store, session: &Session, request: &Request) -> Said {
        let mut lifecycle = self.lifecycle(store, session, None);
        let mut has_adopted = false;
        for letter in store.letters(session) {
            let transitions = lifecycle.apply(&letter.request).unwrap_or_default();
            has_adopted |= transitions.iter().any(Transition::takes_up);
        }
        if let Request::Move(asked) = request {
            let moves = self
                .journal(store)
                .plan_move(asked, session)
                .map_err(as_mistake)?;
            let (to, transitions) = recipient(&mut lifecycle, asked, session)?;
            return Ok(words::work::moved(
                asked.from,
                to,
                &moves.files(),
                &transitions,
            ));
        }
        let transitions = lifecycle.apply(request)?;
        let adopted = match transitions.iter().any(Transition::takes_up) && !has_adopted {
            true => store.unfiled_paths(&session.id).map_err(as_mistake)?,
            false => Vec::new(),
        };
        Ok(words::work::done(
            &transitions,
            &neighbours(store, session, &transitions),
            &adopted,
        ))
    }

    fn move_changes(
        &self,
        store: &Locked,
        session: &mut Session,
        agent: Option<&str>,
        asked: &Move,
    ) -> Result<Said> {
        let journal = self.journal(store);
        let planned = journal
            .plan_move(asked, session)
            .map_err(as_mistake)
            .and_then(|moves| {
                Ok((
                    moves,
                    recipient(&mut self.lifecycle(store, session, agent), asked, session)?,
                ))
            });
        let (moves, (to, transitions)) = match planned {
            Ok(planned) => planned,
            Err(mistake) => return Ok(Err(mistake)),
        };
        if !transitions.is_empty() {
            store_transitions(store, session, agent, &transitions)?;
        }
        journal.carry_out_move(store, &moves, to, &session.id)?;
        Ok(Ok(words::work::moved(
            asked.from,
            to,
            &moves.files(),
            &transitions,
        )))
    }

    fn journal<'s>(&'s self, store: &'s Store) -> Journal<'s> {
        Journal::open(store, self.project, self.config)
    }

    fn lifecycle<'s>(
        &'s self,
        store: &'s Store,
        session: &Session,
        subagent: Option<&'s str>,
    ) -> Lifecycle<'s> {
        Lifecycle {
            works: store,
            config: self.config,
            root: &self.project.root,
            subagent,
            active: session.work.clone(),
            done: Vec::new(),
        }
    }
}

fn as_mistake(fault: anyhow::Error) -> Mistake {
    Mistake::Other(format!("{fault:#}"))
}

/// Returns the work that a move is to, if any, and the transitions that make it if it is new.
///
/// For an agent that is a late `start`. For the person, and for a subagent under its parent's work,
/// the new work is ended at once, and whatever is open stays so.
fn recipient(
    lifecycle: &mut Lifecycle,
    asked: &Move,
    session: &Session,
) -> Result<(Option<WorkId>, Vec<Transition>), Mistake> {
    let title = match &asked.to {
        Recipient::Work(id) => return Ok((Some(*id), Vec::new())),
        Recipient::Person => return Ok((None, Vec::new())),
        Recipient::New { title } => title.clone(),
    };
    let is_parents = lifecycle.active.as_ref().is_some_and(|work| {
        lifecycle.subagent.is_some() && work.opened_by.as_deref() != lifecycle.subagent
    });
    let transitions = lifecycle.start_another(title, session.is_agent() && !is_parents)?;
    Ok((transitions.last().map(|last| last.work.id), transitions))
}

/// Returns what the command says.
pub fn store_transitions(
    store: &Locked,
    session: &mut Session,
    agent: Option<&str>,
    transitions: &[Transition],
) -> Result<String> {
    for taken in transitions.iter().filter(|it| it.takes_from_holder()) {
        if let Some(holder) = store.holder_of(taken.work.id)? {
            let news = words::work::lost(taken, &session.id, session.harness.as_deref());
            store.update(&holder, |holder| {
                holder.news.push(news);
                Ok(())
            })?;
        }
    }
    let adopted = store.apply(session, transitions)?;
    let changes_nothing = |it: &Transition| {
        it.is_aside || matches!(it.step, LifeStep::Noted { .. } | LifeStep::Retitled)
    };
    if let Some(agent) = agent.filter(|_| !transitions.iter().all(changes_nothing)) {
        session.assign(agent, session.work.clone());
    }
    Ok(words::work::done(
        transitions,
        &neighbours(store, session, transitions),
        &adopted,
    ))
}

/// When work is taken up: the work that other live sessions have open in the same checkout.
fn neighbours(store: &Store, session: &Session, transitions: &[Transition]) -> Vec<Summary> {
    if session.checkout.is_none() || !transitions.iter().any(Transition::takes_up) {
        return Vec::new();
    }
    let is_beside = |found: &Unfinished| {
        let is_other = found.session != session.id
            && transitions.iter().all(|own| own.work.id != found.work.id);
        is_other
            && store
                .live_holder(&found.session, found.work.id)
                .is_some_and(|holder| holder.checkout == session.checkout)
    };
    let others = store.unfinished(usize::MAX, is_beside).unwrap_or_default();
    others.into_iter().map(|found| found.work).collect()
}

/// The session's latest call that has yet to run such a command, and the command's place in it.
pub fn caller_of(
    store: &Store,
    session: &Session,
    request: &Request,
) -> Result<Option<(PendingCall, usize)>> {
    find_caller(store, session, |command| command.may_be(request))
}

fn find_caller(
    store: &Store,
    session: &Session,
    is_it: impl Fn(&Foreseen) -> bool,
) -> Result<Option<(PendingCall, usize)>> {
    let calls = store.calls_of(&session.id)?.into_iter().rev();
    let mut callers = calls
        .filter(|call| call.state.may_be_running())
        .filter_map(|call| {
            let (index, _) = call.yet_to_run().find(|(_, command)| is_it(command))?;
            Some((call, index))
        });
    Ok(callers.next())
}
