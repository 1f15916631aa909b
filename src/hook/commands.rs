//! Carrying out a work command that runs: by the command itself, or by the hook on its word.

use crate::model::moves::{Move, Recipient};
use crate::model::work::{LifeStep, Request, Summary, Transition, WorkId};
use crate::policy::config::Config;
use crate::policy::lifecycle::{self, Lifecycle, Mistake};
use crate::repo::project::Project;
use crate::review::Journal;
use crate::store::{CommandRun, ForeseenCommand, Locked, PendingCall, Session, Store};
use crate::words;
use anyhow::Result;

/// What the command says, or why it fails.
pub type CommandOutcome = Result<String, Mistake>;

/// Carries out work commands in a project.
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

    /// Carries out a request, and returns what the command says. It also tells the call that
    /// expected the command, whose later writes fall under the work that it leaves active.
    pub fn carry_out(
        &self,
        store: &Locked,
        session: &mut Session,
        request: &Request,
    ) -> Result<CommandOutcome> {
        let caller = match caller_of(store, session, request)? {
            Some(caller) => Some(caller),
            // The shell may have made other words of it than the hook foresaw.
            None => find_caller(store, session, |command| command.verb == request.verb())?,
        };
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
            let work = session.work.as_ref().map(|work| work.id);
            store.add_command_run(
                call,
                CommandRun {
                    index: *index,
                    work,
                },
            )?;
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

    /// Returns what a request will come to once the hook has applied it, after any letters before
    /// it.
    pub fn foretell(&self, store: &Store, session: &Session, request: &Request) -> CommandOutcome {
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
        let adopted = if transitions.iter().any(Transition::takes_up) && !has_adopted {
            store.unfiled_paths(&session.id).map_err(as_mistake)?
        } else {
            Vec::new()
        };
        Ok(words::work::done(
            &transitions,
            &neighbours(store, session, &transitions),
            &adopted,
        ))
    }

    /// Carries out `workgate move`, and first makes the work that it is to if that is new.
    fn move_changes(
        &self,
        store: &Locked,
        session: &mut Session,
        agent: Option<&str>,
        asked: &Move,
    ) -> Result<CommandOutcome> {
        let journal = self.journal(store);
        let moves = match journal.plan_move(asked, session) {
            Ok(moves) => moves,
            Err(fault) => return Ok(Err(as_mistake(fault))),
        };
        let mut lifecycle = self.lifecycle(store, session, agent);
        let (to, transitions) = match recipient(&mut lifecycle, asked, session) {
            Ok(recipient) => recipient,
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

/// Records transitions, leaves word for any session that loses its work by them, and returns what
/// the command says.
pub fn store_transitions(
    store: &Locked,
    session: &mut Session,
    agent: Option<&str>,
    transitions: &[Transition],
) -> Result<String> {
    for taken in transitions
        .iter()
        .filter(|transition| transition.takes_from_session())
    {
        if let Some(id) = store.session_with(taken.work.id)? {
            let news = words::work::lost(taken, &session.id, session.harness.as_deref());
            store.update(&id, |other| {
                other.news.push(news);
                Ok(())
            })?;
        }
    }

    let adopted = store.apply(session, transitions)?;
    if let Some(agent) = agent.filter(|_| !transitions.iter().all(changes_nothing)) {
        session.assign(agent, session.work.clone());
    }
    Ok(words::work::done(
        transitions,
        &neighbours(store, session, transitions),
        &adopted,
    ))
}

/// Says whether a transition leaves the session's active work, and its scope, as they were.
fn changes_nothing(transition: &Transition) -> bool {
    transition.is_aside || matches!(transition.step, LifeStep::Noted { .. } | LifeStep::Retitled)
}

/// Returns the work that other live sessions have open in the same checkout, if the transitions
/// take work up.
fn neighbours(store: &Store, session: &Session, transitions: &[Transition]) -> Vec<Summary> {
    if session.checkout.is_none() || !transitions.iter().any(Transition::takes_up) {
        return Vec::new();
    }
    let others = store.unfinished(usize::MAX, |other| {
        let is_other = other.session != session.id
            && transitions.iter().all(|own| own.work.id != other.work.id);
        is_other
            && store
                .live_session_with(&other.session, other.work.id)
                .is_some_and(|live| live.checkout == session.checkout)
    });
    others
        .unwrap_or_default()
        .into_iter()
        .map(|other| other.work)
        .collect()
}

/// Returns the session's latest call that has yet to run such a command, and the command's index in
/// it.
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
    is_wanted: impl Fn(&ForeseenCommand) -> bool,
) -> Result<Option<(PendingCall, usize)>> {
    let calls = store.calls_of(&session.id)?.into_iter().rev();
    let mut callers = calls
        .filter(|call| call.state.may_be_running())
        .filter_map(|call| {
            let (index, _) = call.yet_to_run().find(|(_, command)| is_wanted(command))?;
            Some((call, index))
        });
    Ok(callers.next())
}
