//! A session's start and end, and those of its turns.

use super::gate_file::{unless_just_said, update};
use super::{Context, Reply, after, endings, offers, outside_changes, plan};
use crate::policy::lifecycle;
use crate::review::Journal;
use crate::words::{briefing, comment, turn};
use anyhow::Result;
use std::time::Duration;

/// The time for a turn's summary. The person is waiting for their prompt, so a large work goes
/// without a count of its lines.
const TIME_FOR_SUMMARY: Duration = Duration::from_millis(500);

/// Briefs the agent as a session starts, and scans the checkout.
pub fn start(context: &Context) -> Result<Reply> {
    let Context { call, config, .. } = context;
    let is_off = context.is_off();
    let (briefing, mut for_agent) = update(context, |_, session| {
        let unfinished = offers(context, session).unfinished;
        let mut text = briefing::briefing(session.work.as_ref(), &unfinished, config, call.dialect);
        let commented = offers::commented(context);
        if !commented.is_empty() {
            text += &format!("\n{}", comment::offer(&commented, call.dialect));
        }
        Ok(unless_just_said(call, session, text).filter(|_| !is_off))
    })?;
    for_agent.extend(briefing);
    let mut reply = Reply {
        for_agent,
        ..Reply::default()
    };
    if !is_off {
        let report = context
            .observer()
            .scan_fully(plan::current_checkout(context))?;
        reply.add(after::tell_of(context, report)?);
    }
    Ok(reply)
}

/// Handles a new request from the person: reminds the agent of its open work, and tells it what
/// others have taken back.
pub fn prompt(context: &Context) -> Result<Reply> {
    let call = context.call;
    let is_reminded = call.agent.is_none() && !context.is_off();
    let (reminder, mut for_agent) = update(context, |store, session| {
        let Some(work) = session.work.clone().filter(|_| is_reminded) else {
            return Ok(None);
        };
        let text = briefing::reminder(&work, &context.config, context.call.dialect);
        if context.config.spans_one_request {
            store.apply(session, &[lifecycle::park_for_request(work)])?;
        }
        Ok(unless_just_said(call, session, text))
    })?;
    for_agent.extend(reminder);
    let mut reply = Reply {
        for_agent,
        ..Reply::default()
    };
    reply.add(endings::settle(context)?);
    if is_reminded {
        outside_changes::scan_work(context)?;
        reply.for_agent.extend(outside_changes::setbacks(context)?);
    }
    Ok(reply)
}

/// Settles the turn's calls, and sums up for the person what the turn changed.
pub fn end_turn(context: &Context) -> Result<Reply> {
    let Context {
        call,
        store,
        project,
        config,
    } = context;
    let mut reply = endings::settle(context)?;
    if call.agent.is_some()
        || !config.summary
        || store.session(&call.session)?.writing_since.is_none()
    {
        return Ok(reply);
    }
    if let (Some(since), _) = update(context, |_, session| Ok(session.writing_since.take()))? {
        let journal = Journal::open(store, project, config).within(TIME_FOR_SUMMARY);
        reply
            .for_person
            .extend(turn::summary(&journal.turn(&call.session, since)?));
    }
    Ok(reply)
}

/// Notes that the session has ended, and settles its calls.
pub fn end(context: &Context) -> Result<Reply> {
    update(context, |_, _| Ok(()))?;
    endings::settle(context)
}
