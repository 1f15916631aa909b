//! After a tool call: file what it changed, and tell the agent of what is out of bounds.

use super::{Context, Reply, gate_file, notices_of, overlap};
use crate::model::call::Tool;
use crate::model::digest;
use crate::model::text::Text;
use crate::observe::{Ending, Outcome};
use crate::policy::lifecycle::Works;
use crate::policy::rule;
use crate::store::{Locked, Owner, Session};
use crate::words::changes;
use anyhow::Result;
use std::collections::BTreeMap;
use std::time::Duration;

pub fn after_tool(context: &Context, tool: &Tool, took: Option<Duration>) -> Result<Reply> {
    let Context { call, store, .. } = context;
    let observer = context.observer();
    if !store.session(&call.session).is_ok_and(|it| it.confirms) {
        let mut earlier = store.calls_of(&call.session)?;
        earlier.retain(|earlier| earlier.key != call.key);
        observer.check_listed(&earlier)?;
    }
    if *tool == Tool::Harmless {
        return Ok(Reply {
            for_agent: gate_file::check_in(context).unwrap_or_default(),
            ..Reply::default()
        });
    }

    let updated = gate_file::update(context, |store, session| {
        run_leading(context, store, session)
    });
    let news = match updated {
        Ok(((), news)) => news,
        Err(fault) => return observer.finish_unlocked(&call.key).and(Err(fault)),
    };
    if let Some(outer) = &call.part_of {
        observer.forget(outer)?;
    }
    let mut reply = Reply {
        for_agent: news,
        ..Reply::default()
    };
    if let Some(pending) = store.pending_call(&call.key)? {
        let task = call.background_task.as_deref();
        let report = observer.finish(&pending, &Ending { took, task })?;
        reply
            .for_agent
            .extend(tell_of_overlaps(context, &report.outcomes));
        reply.for_agent.extend(tell(context, report.outcomes)?);
        reply.notices = notices_of(report.troubles, &context.store, &context.config);
    }
    Ok(reply)
}

/// The work commands that began the line ran, even if their sandbox let them leave no word.
fn run_leading(context: &Context, store: &Locked, session: &mut Session) -> Result<()> {
    let Some(pending) = store.pending_call(&context.call.key)? else {
        return Ok(());
    };
    let leading = pending.yet_to_run().take_while(|(_, it)| it.is_leading);
    for request in leading.filter_map(|(_, it)| it.request.as_ref()) {
        if context
            .work_commands()
            .carry_out(store, session, request)?
            .is_err()
        {
            break;
        }
    }
    Ok(())
}

fn tell(context: &Context, outcomes: Vec<Outcome>) -> Result<Vec<String>> {
    let config = &context.config;
    let mut protected = Vec::new();
    let mut by_owner: BTreeMap<Owner, Vec<Text>> = BTreeMap::new();
    for outcome in outcomes {
        let path = outcome.path.to_text();
        if config.protect.covers(&path) {
            protected.push(path);
        } else if outcome.is_certain && config.reach.holds(context.call.agent.is_some()) {
            by_owner.entry(outcome.claim.owner).or_default().push(path);
        }
    }

    let mut said = Vec::new();
    if !protected.is_empty() {
        said.push(changes::protected(&in_order(protected)));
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

/// It is too late to refuse what a script has written.
fn tell_of_overlaps(context: &Context, outcomes: &[Outcome]) -> Vec<String> {
    let finder = overlap::Finder::new(context);
    let mut overlaps = Vec::new();
    for it in outcomes.iter().filter(|it| it.is_certain) {
        overlaps.extend(
            finder
                .in_change(&it.checkout, &it.path, it.before)
                .unwrap_or_default(),
        );
    }
    overlap::tell(context, overlaps.iter())
}

fn in_order(mut paths: Vec<Text>) -> Vec<Text> {
    paths.sort_by(|a, b| a.marked().cmp(b.marked()));
    paths.dedup();
    paths
}

/// Not the same paths twice running, and not if work has been opened since, which adopted them.
fn tell_of_unfiled(context: &Context, paths: &[Text]) -> Result<Option<String>> {
    let these = Some(digest(&Vec::from_iter(paths.iter().map(Text::marked))));
    context
        .store
        .lock()?
        .update(&context.call.session, |session| {
            let is_news = session.work.is_none() && session.last_unfiled != these;
            session.last_unfiled = these;
            Ok(is_news.then(|| changes::unfiled(paths, &context.config, context.call.dialect)))
        })
}
