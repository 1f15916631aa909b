//! After a tool call: file what it changed, and tell the agent of what is out of bounds.

use super::{Context, Reply, endings, gate_file, notices_of, outside_changes, overlap};
use crate::model::call::{Logged, Tool};
use crate::model::digest;
use crate::model::text::Text;
use crate::model::work::WorkId;
use crate::observe::{Outcome, PreEdit, Report, stamps_of};
use crate::policy::lifecycle::Works;
use crate::policy::rule;
use crate::store::{
    CallKind, CallNews, CallState, LateWrites, Owner, PendingCall, Return, Run, age,
};
use crate::words::changes;
use anyhow::Result;
use jiff::Timestamp;
use std::collections::BTreeMap;
use std::time::Duration;

/// The time within which a call that is reported on cannot have stood at a prompt for long.
const PROMPT: Duration = Duration::from_secs(5);

/// Handles the report that a tool call has run: files its changes, and says what the agent must
/// know of them.
pub fn after_tool(context: &Context, tool: &Tool, took: Option<Duration>) -> Result<Reply> {
    let Context { call, store, .. } = context;
    // This comes first, as a wait for the lock is no part of the call's time.
    let heard = Timestamp::now();
    let observer = context.observer();
    if !store
        .session(&call.session)
        .is_ok_and(|session| session.confirms)
    {
        let earlier = store
            .calls_of(&call.session)?
            .into_iter()
            .filter(|earlier| earlier.key != call.key);
        observer.settle(
            earlier
                .map(|earlier| (earlier, CallNews::SessionReports))
                .collect(),
        )?;
    }
    if *tool == Tool::Harmless {
        return Ok(Reply {
            for_agent: gate_file::check_in(context).unwrap_or_default().1,
            ..Reply::default()
        });
    }

    let updated = gate_file::update(context, |store, session| {
        // The work commands that began the line ran, even if their sandbox let them leave no word.
        if let Some(pending) = store.pending_call(&call.key)? {
            context
                .work_commands()
                .run_leading(store, session, &pending)?;
        }
        Ok(())
    });
    let pending = store.pending_call(&call.key)?;
    let ending = pending
        .filter(|pending| pending.state.may_be_running())
        .map(|pending| (run_of(context, &pending, heard, took), pending));

    let mut reply = match (updated, &ending) {
        (Ok(((), for_agent)), _) => Reply {
            for_agent,
            ..Reply::default()
        },
        (Err(fault), Some((run, pending))) => {
            return observer
                .finish_unlocked(pending, run.clone())
                .and(Err(fault));
        }
        (Err(fault), None) => return Err(fault),
    };

    // The harness has carried an outer call out as this one.
    if let Some(key) = &call.part_of
        && let Some(outer) = store.pending_call(key)?
    {
        observer.settle(vec![(outer, CallNews::NeverRan)])?;
    }
    if let Some((run, pending)) = ending {
        let pre_edit = match (&call.found, tool, &pending.state) {
            (Some(text), ..) => Some(PreEdit::Text(text)),
            (_, Tool::Patch(patch), CallState::Asked { .. }) => Some(PreEdit::BeforePatch(patch)),
            _ => None,
        };
        reply.add(tell_of(context, observer.finish(&pending, run, pre_edit)?)?);
    }
    reply.for_agent.extend(outside_changes::setbacks(context)?);
    Ok(reply)
}

/// Settles the calls of a batch that is over. Every hook that follows them has finished, so their
/// files are as the formatters left them.
pub fn after_batch(context: &Context) -> Result<Reply> {
    let calls = context.store.calls_of(&context.call.session)?;
    if !calls.is_empty() && !context.store.session(&context.call.session)?.has_batches {
        gate_file::update(context, |_, _| Ok(()))?;
    }
    endings::settle_among(context, &calls)
}

/// Returns what is known of the run of a call that was reported on at `heard`.
fn run_of(
    context: &Context,
    pending: &PendingCall,
    heard: Timestamp,
    took: Option<Duration>,
) -> Run {
    let was_asked = matches!(pending.state, CallState::Asked { .. });
    let logged = if was_asked || (took.is_none() && age(pending.began) > PROMPT) {
        endings::logged(pending, context.call.transcript.as_deref())
    } else {
        Logged::Nothing
    };
    let run = match logged {
        Logged::Running { since } => endings::run_of(pending, Some(since), heard, took),
        Logged::Ran {
            from, took: own, ..
        } => endings::run_of(pending, from, heard, took.or(own)),
        _ => endings::run_of(pending, None, heard, took),
    };

    let task = context.call.background_task.clone();
    let goes_on = pending.kind == CallKind::Job || task.is_some();
    let late_writes = if goes_on && pending.watches.iter().any(|watch| watch.target.is_named()) {
        LateWrites::Background { task }
    } else if pending.files().next().is_some() {
        LateWrites::Formatters(Return {
            at: Timestamp::now(),
            stamps: stamps_of(pending),
        })
    } else {
        LateWrites::Nothing
    };
    Run { late_writes, ..run }
}

/// Returns what there is to say of some scans. Words that cannot reach the agent now are kept for
/// it.
pub fn tell_of(context: &Context, mut report: Report) -> Result<Reply> {
    let Context {
        call,
        store,
        config,
        ..
    } = context;
    report.outcomes.retain(|outcome| {
        outcome.claim.author.session == call.session && outcome.claim.author.agent == call.agent
    });
    let mut for_agent = Vec::new();
    if !report.outcomes.is_empty() {
        for_agent = tell_of_overlaps(context, &report.outcomes);
        for_agent.extend(tell(context, report.outcomes)?);
    }
    if !for_agent.is_empty() && !call.can_tell_agent() && call.agent.is_none() {
        store.lock()?.update(&call.session, |session| {
            session.news.append(&mut for_agent);
            Ok(())
        })?;
    }
    Ok(Reply {
        for_agent,
        notices: notices_of(report.troubles, store, config),
        explanations: report.explanations,
        ..Reply::default()
    })
}

/// Returns what to tell the agent of changes that are protected, uncertain, unfiled or out of
/// scope.
fn tell(context: &Context, outcomes: Vec<Outcome>) -> Result<Vec<String>> {
    let config = &context.config;
    let mut protected = Vec::new();
    let mut by_owner: BTreeMap<Owner, Vec<Text>> = BTreeMap::new();
    let mut uncertain: BTreeMap<WorkId, Vec<Text>> = BTreeMap::new();
    for outcome in outcomes {
        let path = outcome.path.to_text();
        if config.protect.covers(&path) {
            protected.push(path);
        } else if let (false, Owner::Work(id)) = (outcome.is_certain, &outcome.claim.owner) {
            uncertain.entry(*id).or_default().push(path);
        } else if config.reach.applies_to(context.call.agent.is_some()) {
            by_owner.entry(outcome.claim.owner).or_default().push(path);
        }
    }

    let mut said = Vec::new();
    if !protected.is_empty() {
        said.push(changes::protected(&in_order(protected)));
    }
    for (id, paths) in uncertain {
        let text = changes::uncertain(&in_order(paths), id, context.call.dialect);
        let mark = digest(&[&context.call.session, &text]);
        if context.store.mark_as_told(&mark)? {
            said.push(text);
        }
    }
    for (owner, mut paths) in by_owner {
        let Owner::Work(id) = owner else {
            said.extend(tell_of_unfiled(context, &in_order(paths))?);
            continue;
        };
        let work = context.store.find(id).ok().flatten();
        let scope = work.and_then(|work| rule::scope_of(&work, &context.config));
        paths.retain(|path| scope.as_ref().is_some_and(|scope| !scope.covers(path)));
        if !paths.is_empty() {
            said.push(changes::out_of_scope(
                &in_order(paths),
                id,
                context.call.dialect,
            ));
        }
    }
    Ok(said)
}

/// Returns warnings of the others' work that a call has written over. It is too late to refuse what
/// a script has written.
fn tell_of_overlaps(context: &Context, outcomes: &[Outcome]) -> Vec<String> {
    let finder = overlap::Finder::new(context);
    let mut overlaps = Vec::new();
    for outcome in outcomes.iter().filter(|outcome| outcome.is_certain) {
        let found = finder.in_change(&outcome.checkout, &outcome.path, outcome.before);
        overlaps.extend(found.unwrap_or_default());
    }
    overlap::tell(context, overlaps.iter())
}

fn in_order(mut paths: Vec<Text>) -> Vec<Text> {
    paths.sort_by(|a, b| a.marked().cmp(b.marked()));
    paths.dedup();
    paths
}

/// Returns what to say of changes made with no work open. It says nothing of the same paths twice
/// running, or if work has been opened since, which adopted them.
fn tell_of_unfiled(context: &Context, paths: &[Text]) -> Result<Option<String>> {
    let paths_digest = Some(digest(&Vec::from_iter(paths.iter().map(Text::marked))));
    context
        .store
        .lock()?
        .update(&context.call.session, |session| {
            let is_news = session.work.is_none() && session.last_unfiled != paths_digest;
            session.last_unfiled = paths_digest;
            Ok(is_news.then(|| changes::unfiled(paths, &context.config, context.call.dialect)))
        })
}
