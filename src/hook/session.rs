//! A session's start, prompts and end, and keeping its gate file up to date.

use super::{Context, Reply, after};
use crate::model::call::{Call, Event};
use crate::model::digest;
use crate::policy::lifecycle;
use crate::store::{Session, age};
use crate::words::briefing;
use anyhow::Result;
use jiff::Timestamp;
use std::time::Duration;

/// Hooks that run this close to each other were started by one event, or by one batch of calls.
const TOGETHER: Duration = Duration::from_secs(2);

pub fn start(context: &Context) -> Result<Reply> {
    let briefing = update(context, |session| {
        if context.is_off() {
            return Ok(None);
        }
        let unfinished = context.journal.unfinished()?;
        let text = briefing::briefing(session.work.as_ref(), &unfinished, &context.config);
        Ok(unless_just_said(context.call, session, text))
    })?;
    Ok(Reply {
        for_agent: Vec::from_iter(briefing),
        notices: Vec::from_iter(after::take_baseline(context)),
        ..Reply::default()
    })
}

pub fn prompt(context: &Context) -> Result<Reply> {
    let is_reminded = context.call.agent.is_none() && !context.is_off();
    let reminder = update(context, |session| {
        let Some(work) = session.work.as_ref().filter(|_| is_reminded) else {
            return Ok(None);
        };
        let text = briefing::reminder(work, &context.config);
        Ok(unless_just_said(context.call, session, text))
    })?;
    after::settle_unreported(context)?;
    Ok(Reply {
        for_agent: Vec::from_iter(reminder),
        ..Reply::default()
    })
}

pub fn end(context: &Context) -> Result<Reply> {
    check_in(context)?;
    after::settle_unreported(context)?;
    Ok(Reply::default())
}

/// Notes that the session is alive. It takes the lock only when there is news, which is rare.
pub fn check_in(context: &Context) -> Result<()> {
    let stored = context.journal.session(&context.call.session)?;
    let mut session = stored.clone();
    learn_from(context.call, &mut session);
    if session == stored {
        context.journal.touch(&session.id)
    } else {
        update(context, |_| Ok(()))
    }
}

/// Changes the session under the lock, once it is up to date.
pub fn update<T>(context: &Context, change: impl FnOnce(&mut Session) -> Result<T>) -> Result<T> {
    let Context { call, journal, .. } = context;
    let result = journal.update(&call.session, |session| {
        learn_from(call, session);
        if let Some(idle) = journal.idle_work(session, context.config.idle) {
            journal.apply(session, &[lifecycle::park_as_idle(idle, &context.config)])?;
        }
        change(session)
    })?;
    journal.touch(&call.session)?;
    Ok(result)
}

fn learn_from(call: &Call, session: &mut Session) {
    session.harness = call.harness.map(String::from);
    session.ended = call.event == Event::SessionEnd;
    let is_main_agent = call.agent.is_none();
    if is_main_agent {
        session.transcript = call.transcript.clone().or(session.transcript.take());
        session.model = call.model.clone().or(session.model.take());
        session.context_window = call.context_window.or(session.context_window);
    }
    if let Event::AfterTool { .. } = call.event {
        session.confirms = true;
        session.receipts.retain(|receipt| receipt.call != call.key);
    } else if is_main_agent {
        // Calls that are sent together are checked together, so an older receipt's call is over.
        // A subagent's calls say nothing of that, as its parent may be at a permission prompt.
        session.receipts.retain(|it| age(it.at) < TOGETHER);
    }
}

/// `None` if another copy of the hook just said this, for the same event.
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
