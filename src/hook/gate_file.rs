//! Keeping a session's gate file up to date, at every event.

use super::{Context, outside_changes, plan};
use crate::model::call::{Call, Event};
use crate::model::digest;
use crate::store::{Locked, Session, age};
use crate::words::comment;
use crate::{harness, platform};
use anyhow::Result;
use jiff::Timestamp;
use std::time::Duration;

/// The time within which hooks were started by one event, or by one batch of calls.
const TOGETHER: Duration = Duration::from_secs(2);

/// Notes that the session is alive. It takes the lock only when there is news, which is rare.
///
/// Returns the session, and what to tell its agent.
pub fn check_in(context: &Context) -> Result<(Session, Vec<String>)> {
    if !context.can_store() {
        return Ok(Default::default());
    }
    let stored = context.store.session(&context.call.session)?;
    let mut session = stored.clone();
    learn_from(context.call, &mut session);
    let has_news = can_be_told(context.call) && (session.has_comments || !session.news.is_empty());
    if has_news || session != stored || context.store.touch(&session.id).is_err() {
        return update(context, |_, session| Ok(session.clone()));
    }
    note_subagent(context)?;
    Ok((session, Vec::new()))
}

fn note_subagent(context: &Context) -> Result<()> {
    let Context { call, store, .. } = context;
    match call.agent.as_ref().filter(|_| call.agent_has_session) {
        Some(agent) => store.note_subagent(agent, &call.session),
        None => Ok(()),
    }
}

/// Changes the session under the lock, once it is up to date. Also returns what to tell the agent.
pub fn update<T>(
    context: &Context,
    change: impl FnOnce(&Locked, &mut Session) -> Result<T>,
) -> Result<(T, Vec<String>)> {
    let store = context.store.lock()?;
    let result = store.update(&context.call.session, |session| {
        let mut told = context.work_commands().catch_up(&store, session)?;
        learn_from(context.call, session);
        if context.call.agent.is_none() {
            session.checkout = Some(context.project.id_of(plan::current_checkout(context)));
            outside_changes::note_branch(context, session);
        }
        deliver_comments(context.call, &store, session);
        let changed = change(&store, session)?;
        // It may just have resumed a work.
        deliver_comments(context.call, &store, session);
        told.extend(take_news(context.call, session));
        Ok((changed, told))
    })?;
    store.touch(&context.call.session)?;
    note_subagent(context)?;
    Ok(result)
}

fn can_be_told(call: &Call) -> bool {
    call.can_tell_agent() && call.agent.is_none()
}

/// Adds the person's comments to the news. If they cannot be read, they wait, and the gate goes on.
fn deliver_comments(call: &Call, store: &Locked, session: &mut Session) {
    if session.has_comments && can_be_told(call) {
        let comments = store.deliver_comments(session).unwrap_or_default();
        session.news.extend(comments.iter().map(comment::delivery));
    }
}

/// Takes the session's news, if the agent can be told at this event. If not, the news waits.
fn take_news(call: &Call, session: &mut Session) -> Vec<String> {
    if can_be_told(call) {
        std::mem::take(&mut session.news)
    } else {
        Vec::new()
    }
}

/// Notes in the session what an event shows of it, and drops the receipts that are spent.
fn learn_from(call: &Call, session: &mut Session) {
    session.harness = call.harness.map(String::from);
    session.ended = call.event == Event::SessionEnd;
    session.has_other_events |= call.event != Event::BeforeTool;
    session.has_batches |= call.event == Event::AfterBatch;
    session.mailboxes = vec![platform::temp()];
    session
        .mailboxes
        .extend(harness::sandbox_temp_folders(call));
    session.mailboxes.dedup();

    let is_main_agent = call.agent.is_none();
    if is_main_agent {
        session.transcript = call.transcript.clone().or(session.transcript.take());
        if call.event == Event::Prompt {
            session.request = Some(Timestamp::now());
        }
        session.model = call.model.clone().or(session.model.take());
        session.context_window = call.context_window.or(session.context_window);
    }
    let new_subagent = call.agent.as_ref().filter(|id| !session.has_subagent(id));
    for subagent in new_subagent.into_iter().chain(&call.delegates_to) {
        session.assign(subagent, session.work.clone());
    }

    if let Event::AfterTool { .. } = call.event {
        session.confirms = true;
        session.receipts.retain(|receipt| receipt.call != call.key);
    } else if is_main_agent {
        // Calls that are sent together are checked together, so an older receipt's call is over.
        // A subagent's calls say nothing of that, as its parent may be at a permission prompt.
        session
            .receipts
            .retain(|receipt| age(receipt.at) < TOGETHER);
    }
}

/// Returns `text`, unless another copy of the hook just said it for the same event.
pub fn unless_just_said(call: &Call, session: &mut Session, text: String) -> Option<String> {
    let said = digest(&[&call.key, &text]);
    if let Some((last, at)) = &session.last_said
        && *last == said
        && age(*at) < TOGETHER
    {
        return None;
    }
    session.last_said = Some((said, Timestamp::now()));
    Some(text)
}
