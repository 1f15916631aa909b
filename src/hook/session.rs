//! A session's start, prompts and end.

use super::gate_file::{unless_just_said, update};
use super::{Context, Reply, notices_of, offers, plan};
use crate::policy::lifecycle;
use crate::store::PendingCall;
use crate::words::briefing;
use anyhow::Result;

pub fn start(context: &Context) -> Result<Reply> {
    let Context { call, config, .. } = context;
    let is_off = context.is_off();
    let (briefing, mut for_agent) = update(context, |_, session| {
        let unfinished = offers(context, session).unfinished;
        let text = briefing::briefing(
            session.work.as_ref(),
            &unfinished,
            config,
            context.call.dialect,
        );
        Ok(unless_just_said(call, session, text).filter(|_| !is_off))
    })?;
    for_agent.extend(briefing);
    let mut notices = Vec::new();
    if !is_off {
        let report = context
            .observer()
            .scan_fully(plan::current_checkout(context))?;
        notices = notices_of(report.troubles, &context.store, config);
    }
    Ok(Reply {
        for_agent,
        notices,
        ..Reply::default()
    })
}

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
    // A subagent may well be at work while its parent gets a prompt.
    settle(context, |it| it.agent == call.agent, |_| false)?;
    Ok(Reply {
        for_agent,
        ..Reply::default()
    })
}

/// A background task or subagent has ended.
pub fn notification(context: &Context) -> Result<Reply> {
    let text = context.call.notification.as_deref().unwrap_or_default();
    let has_ended = |call: &PendingCall| {
        let mut ids = call.task().into_iter().chain(call.agent.as_deref());
        ids.any(|id| text.contains(id))
    };
    settle(context, has_ended, has_ended)?;
    Ok(Reply::default())
}

pub fn end(context: &Context) -> Result<Reply> {
    update(context, |_, _| Ok(()))?;
    settle(context, |_| true, |_| true)?;
    Ok(Reply::default())
}

fn settle(
    context: &Context,
    is_due: impl Fn(&PendingCall) -> bool,
    is_over: impl Fn(&PendingCall) -> bool,
) -> Result<()> {
    let mut calls = context.store.calls_of(&context.call.session)?;
    calls.retain(is_due);
    context.observer().settle(&calls, is_over)
}
