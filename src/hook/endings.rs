//! What has become of the calls that no report has come for.
//!
//! Silence does not mean that a call never ran: Esc sends no event, and a hook may be killed. So
//! the transcript is asked, and where that leaves a doubt, the call's changes are filed as
//! uncertain.

use super::{Context, Reply, after};
use crate::harness;
use crate::model::call::{Event, Logged};
use crate::observe::{Observer, STALE};
use crate::store::{CallKind, CallNews, CallState, LateWrites, PendingCall, Run, age};
use anyhow::Result;
use jiff::Timestamp;
use std::path::Path;
use std::time::Duration;

/// The least and the most that is allowed for between a call's end and our hearing of it.
const DELAY: (Duration, Duration) = (Duration::from_secs(1), Duration::from_secs(5));

/// What an event says of an earlier call of its agent's.
#[derive(Clone, Copy, PartialEq)]
enum EndSignal {
    /// Nothing: somebody only wants to know.
    None,
    /// The agent may have moved on, or the person may only have typed ahead.
    MayHaveMovedOn,
    /// The agent has moved on.
    MovedOn,
    /// The person has just stopped it.
    Stopped,
    /// The harness is done with it.
    Done,
}

/// Settles the calls that an event bears on.
pub fn settle(context: &Context) -> Result<Reply> {
    settle_among(context, &context.store.calls_of(&context.call.session)?)
}

/// Settles those of `calls` that the event bears on.
pub fn settle_among(context: &Context, calls: &[PendingCall]) -> Result<Reply> {
    let news = calls
        .iter()
        .filter_map(|call| Some((call.clone(), news_from(context, call)?)));
    let report = context.observer().settle(news.collect())?;
    after::tell_of(context, report)
}

/// Settles what the transcripts tell of, for a command that reads the record. After Esc, the person
/// may well run `undo` before the harness sends any event.
pub fn settle_by_transcripts(observer: &Observer) -> Result<()> {
    let calls = observer
        .store
        .pending_calls()?
        .into_iter()
        .filter(|call| call.state.is_open());
    let news = calls.filter_map(|call| {
        let news = news_of_open(&call, logged(&call, None), EndSignal::None)?;
        Some((call, news))
    });
    observer.settle(news.collect()).map(drop)
}

/// Returns what the event, with the transcript, tells of an earlier call.
fn news_from(context: &Context, earlier: &PendingCall) -> Option<CallNews> {
    let call = context.call;
    let is_own = earlier.agent == call.agent;
    let signal = match call.event {
        Event::SessionEnd => EndSignal::Done,
        Event::Notification
            if call
                .notification
                .as_ref()
                .is_some_and(|text| mentions(text, earlier)) =>
        {
            EndSignal::Done
        }
        // A subagent may well be at work while its parent goes on.
        Event::Notification => return None,
        _ if !is_own => return None,
        Event::Asked => {
            let is_meant = earlier.gist == call.gist
                && matches!(earlier.state, CallState::Allowed | CallState::Listed);
            return is_meant.then(|| CallNews::Waits(Timestamp::now()));
        }
        Event::Denied => return (earlier.key == call.key).then_some(CallNews::NeverRan),
        // Calls may be sent together, so another's start says nothing of one that is running.
        Event::BeforeTool
            if !matches!(
                earlier.state,
                CallState::Silent { .. } | CallState::Returned(_)
            ) =>
        {
            return None;
        }
        Event::AfterBatch if call.batch.contains(&earlier.key) && earlier.state.is_open() => {
            EndSignal::Done
        }
        Event::AfterBatch => EndSignal::MayHaveMovedOn,
        Event::Prompt if call.turn.is_none() || earlier.turn.is_none() => EndSignal::MayHaveMovedOn,
        Event::Prompt if call.turn == earlier.turn => return None,
        Event::Interrupt => EndSignal::Stopped,
        _ => EndSignal::MovedOn,
    };

    match earlier.state {
        CallState::Returned(_) => Some(CallNews::Released),
        ref open if open.is_open() => {
            news_of_open(earlier, logged(earlier, call.transcript.as_deref()), signal)
        }
        _ => (signal == EndSignal::Done).then_some(CallNews::Released),
    }
}

/// Says whether a notification names a call's background task, or its subagent.
fn mentions(notification: &str, call: &PendingCall) -> bool {
    let mut ids = call.task().into_iter().chain(call.agent.as_deref());
    ids.any(|id| notification.contains(id))
}

/// Returns what the transcript says of a call. `latest` is where the session's transcript is, if
/// the call did not say.
pub fn logged(call: &PendingCall, latest: Option<&Path>) -> Logged {
    let harness = call.harness.as_deref().and_then(harness::named);
    match (harness, call.transcript.as_deref().or(latest), &call.id) {
        (Some(harness), Some(transcript), Some(id)) => {
            harness.logged(transcript, call.agent.as_deref(), id)
        }
        _ => Logged::Nothing,
    }
}

/// Returns the news of a call whose outcome is not known, from its transcript and an event's
/// signal.
fn news_of_open(call: &PendingCall, logged: Logged, signal: EndSignal) -> Option<CallNews> {
    let now = Timestamp::now();
    let is_asked = matches!(call.state, CallState::Asked { .. });
    let is_unsure = matches!(signal, EndSignal::None | EndSignal::MayHaveMovedOn);
    Some(match logged {
        Logged::NeverRan => CallNews::NeverRan,
        Logged::Ran { from, until, took } => CallNews::Ended(Run {
            end: until,
            ..run_of(call, from, until.unwrap_or(now), took)
        }),
        Logged::Running { since } if is_unsure => {
            return call
                .state
                .after(CallNews::Started(since))
                .map(|_| CallNews::Started(since));
        }
        Logged::Running { since } => CallNews::Ended(run_of(call, Some(since), now, None)),
        Logged::NotStarted if is_asked && signal == EndSignal::None => CallNews::Waits(now),
        _ if signal == EndSignal::None => return None,
        // An edit that is allowed is done at once, so nothing can stop it.
        _ if is_asked && (logged == Logged::NotStarted || call.kind == CallKind::Edit) => {
            CallNews::NeverRan
        }
        _ if is_unsure && call.state == CallState::Allowed => CallNews::Silence(now),
        _ => CallNews::Ended(run_in_doubt(call, signal)),
    })
}

/// Returns the run of a call that was over at `until`, from whichever of its times are known.
pub fn run_of(
    call: &PendingCall,
    from: Option<Timestamp>,
    until: Timestamp,
    took: Option<Duration>,
) -> Run {
    let (from, was_asked) = match call.state {
        CallState::Running { since } => (from.or(Some(since)), true),
        ref state => (from, matches!(state, CallState::Asked { .. })),
    };
    let elapsed = until.duration_since(from.unwrap_or(call.began));
    Run {
        start: from
            .zip(from)
            .or_else(|| reckon_start(until, took?, was_asked)),
        took: took.or(elapsed.try_into().ok()),
        ..Run::default()
    }
}

/// Returns the earliest and the latest that a call can have started, from when it was heard to
/// have ended and how long it took.
fn reckon_start(
    until: Timestamp,
    took: Duration,
    was_asked: bool,
) -> Option<(Timestamp, Timestamp)> {
    let start = until.checked_sub(took).ok()?;
    let least_delay = if was_asked { DELAY.0 } else { DELAY.1 };
    let earliest = start.checked_sub(DELAY.1).ok()?;
    Some((earliest, start.checked_sub(least_delay).ok()?))
}

/// Returns the run of a call of which nothing has been heard.
fn run_in_doubt(call: &PendingCall, signal: EndSignal) -> Run {
    let harness = call.harness.as_deref().and_then(harness::named);
    let is_quiet = harness.is_some_and(|harness| !harness.profile().abilities.reports_every_call);
    let may_go_on = call.state == CallState::Listed || (is_quiet && call.kind != CallKind::Edit);
    let has_run = match call.state {
        CallState::Running { .. } => true,
        CallState::Asked { .. } | CallState::Stale => !call.commands_run.is_empty(),
        _ => may_go_on || !call.commands_run.is_empty(),
    };
    Run {
        is_unconfirmed: !has_run,
        end: match call.state {
            CallState::Silent { since } if !may_go_on => Some(since),
            CallState::Stale => Some(call.began + STALE),
            _ => None,
        },
        took: (signal == EndSignal::Stopped).then(|| age(call.began)),
        late_writes: if may_go_on && signal != EndSignal::Done {
            LateWrites::Unreported
        } else {
            LateWrites::Nothing
        },
        start: None,
    }
}
