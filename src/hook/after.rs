//! After a tool call: confirm the writes that happened, and find those that no command line showed.

use super::{Context, Reply, plan, session};

use crate::model::call::Tool;
use crate::model::text::Text;
use crate::observe::scan::{self, Change, Outcome};
use crate::policy::rule;
use crate::repo::project;
use crate::store::{Declared, Event, Filing, Pending, Session, Shape, Written};
use crate::words::changes;
use crate::words::notice::Notice;
use anyhow::Result;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

const SECOND: i64 = 1_000_000_000;
/// Allowed for between the end of a call and the start of this hook.
const HOOK_DELAY: Duration = Duration::from_secs(5);
/// How long another session's write may take to run after it was let through.
const IN_FLIGHT: i64 = 600 * SECOND;

pub fn after_tool(
    context: &Context,
    tool: &Tool,
    completed: bool,
    took: Option<Duration>,
) -> Result<Reply> {
    if *tool == Tool::Harmless {
        session::check_in(context).ok();
        return Ok(Reply::default());
    }
    let Some(call) = session::update(context, |_| context.journal.claim_call(&context.call.key))?
    else {
        return Ok(Reply::default());
    };
    // The time at a permission prompt is the person's, and the harness's own count leaves it out.
    let ran_from = took.and_then(|took| {
        jiff::Timestamp::now()
            .checked_sub(took.saturating_add(HOOK_DELAY))
            .ok()
    });
    let since = call.at.max(
        ran_from
            .and_then(|time| time.as_nanosecond().try_into().ok())
            .unwrap_or(0),
    );
    let (found, reply) = match scan_after(context, &call, since) {
        Ok(found) => (found, Reply::default()),
        Err(notice) => (None, notice.into()),
    };

    // A shell line can succeed without running all of its parts, so there the files themselves are asked.
    let vouched = call.background || (completed && !matches!(tool, Tool::Shell { .. }));
    let happened = |Declared {
                        checkout, written, ..
                    }: &&Declared| match written.shape {
        Shape::Repository => true,
        Shape::Pattern => call.background || found.is_none(),
        Shape::Path
            if found.iter().flatten().any(|(_, path)| {
                Path::new(path)
                    .parent()
                    .is_some_and(|it| it.starts_with(&written.path))
            }) =>
        {
            false
        }
        Shape::Path => {
            vouched
                || scan::last_change(&checkout.join(&written.path)).is_some_and(|at| at >= call.at)
        }
    };
    let mut changes: Vec<Declared> = call.writes.iter().filter(happened).cloned().collect();
    let declared: HashSet<&str> = call
        .writes
        .iter()
        .map(|declared| declared.written.path.as_str())
        .collect();
    let unseen: Vec<_> = found
        .into_iter()
        .flatten()
        .filter(|(_, path)| !declared.contains(path.as_str()))
        .collect();
    changes.extend(unseen.iter().map(|(checkout, path)| Declared {
        work: call.work.as_ref().map(|work| work.id),
        checkout: checkout.clone(),
        written: Written {
            path: path.clone(),
            shape: Shape::Path,
            program: call.scan_for.clone().unwrap_or_default(),
        },
    }));
    if changes.is_empty() {
        return Ok(reply);
    }
    session::update(context, |session| {
        let unseen = unseen.into_iter().map(|(_, path)| path.into()).collect();
        let for_agent = report(context, &call, unseen, session);
        file(context, &changes, Event::Changed)?;
        for Declared {
            checkout, written, ..
        } in call
            .writes
            .iter()
            .filter(|it| it.written.shape == Shape::Path)
        {
            scan::note_in_baseline(&context.journal, checkout, Path::new(&written.path))?;
        }
        context.journal.log_call(Pending {
            done: true,
            writes: changes,
            checkouts: Vec::new(),
            ..call.clone()
        })?;
        Ok(Reply { for_agent, ..reply })
    })
}

/// Between tasks, files the declared writes that happened in calls of which no word came afterwards.
pub fn settle_unreported(context: &Context) -> Result<()> {
    if context.call.abilities.reports_every_call || context.call.agent.is_some() {
        return Ok(());
    }
    session::update(context, |session| {
        if !session.confirms {
            return Ok(());
        }
        let calls = context.journal.recent_calls()?;
        let finished = finished(&calls);
        let is_unreported = |call: &&Pending| {
            call.session == session.id
                && !call.writes.is_empty()
                && !finished.contains(call.call.as_str())
        };
        for call in calls.iter().filter(is_unreported) {
            let claims = claims_of_others(&calls, call);
            let happened = |Declared {
                                checkout, written, ..
                            }: &&Declared| {
                let path = checkout.join(&written.path);
                let since = claims
                    .get(&path)
                    .map_or(call.at, |until| call.at.max(until + 1));
                written.shape == Shape::Path
                    && path.exists()
                    && scan::last_change(&path).is_some_and(|at| at >= since)
            };
            let changes: Vec<Declared> = call.writes.iter().filter(happened).cloned().collect();
            file(context, &changes, Event::Changed)?;
            context.journal.log_call(Pending {
                done: true,
                writes: changes,
                ..call.clone()
            })?;
        }
        Ok(())
    })
}

/// The project files that this call may have changed, each with its checkout. `None` if no scan was made.
fn scan_after(
    context: &Context,
    call: &Pending,
    since: i64,
) -> Result<Option<Vec<(PathBuf, String)>>, Notice> {
    if call.scan_for.is_none() {
        return Ok(None);
    }
    let mut found = Vec::new();
    for checkout in &call.checkouts {
        let Some(changes) = scan(context, checkout, since)? else {
            return Ok(None);
        };
        let others = if changes.is_empty() {
            Vec::new()
        } else {
            context.journal.recent_calls().unwrap_or_default()
        };
        let claims = claims_of_others(&others, call);
        let unclaimed = |change: &Change| {
            claims
                .get(&checkout.join(&change.path))
                .is_none_or(|until| change.at > *until)
        };
        let paths = changes
            .into_iter()
            .filter(unclaimed)
            .map(|change| change.path.to_string_lossy().into_owned());
        let is_work = |path: &String| {
            context.config.protect.covers(&path[..].into())
                || !rule::is_not_project_work(&path[..].into(), &context.config)
        };
        found.extend(paths.filter(is_work).map(|path| (checkout.clone(), path)));
    }
    Ok(Some(found))
}

fn scan(context: &Context, checkout: &Path, since: i64) -> Result<Option<Vec<Change>>, Notice> {
    let Context {
        config, journal, ..
    } = context;
    if !config.scan || journal.has(scan::GAVE_UP) || context.is_off() || !scan::may_scan(checkout) {
        return Ok(None);
    }
    match scan::scan(journal, checkout, since, config.scan_budget) {
        Ok(Outcome::Changes(changes)) => Ok(Some(changes)),
        Ok(Outcome::OverBudget) if journal.mark(scan::GAVE_UP).is_ok_and(|is_new| !is_new) => {
            Ok(None)
        }
        Ok(Outcome::OverBudget) => Err(Notice::ScanGaveUp(config.scan_budget)),
        Err(fault) => Err(Notice::NotRecorded(fault)),
    }
}

/// Nothing changes after the end of time, so this scan only takes the baseline.
pub fn take_baseline(context: &Context) -> Option<Notice> {
    scan(context, plan::current_checkout(context), i64::MAX).err()
}

fn report(
    context: &Context,
    call: &Pending,
    paths: Vec<Text>,
    session: &mut Session,
) -> Vec<String> {
    let config = &context.config;
    let (protected, mut others): (Vec<Text>, Vec<Text>) = paths
        .into_iter()
        .partition(|path| config.protect.covers(path));
    let mut said = Vec::new();
    if !protected.is_empty() {
        said.push(changes::protected(&protected));
    }
    if others.is_empty() || !config.reach.holds(context.call.agent.is_some()) {
        return said;
    }
    let Some(work) = &call.work else {
        let digest = Some(crate::model::digest(&Vec::from_iter(
            others.iter().map(Text::marked),
        )));
        if std::mem::replace(&mut session.last_unfiled, digest.clone()) != digest {
            said.push(changes::unfiled(&others, config));
        }
        return said;
    };
    let scope = rule::scope_of(work);
    others.retain(|path| scope.as_ref().is_some_and(|scope| !scope.covers(path)));
    if !others.is_empty() {
        said.push(changes::out_of_scope(&others, work.id));
    }
    said
}

pub fn file(context: &Context, writes: &[Declared], event: fn(Filing) -> Event) -> Result<()> {
    let call = context.call;
    for group in writes.chunk_by(|a, b| (a.work, &a.checkout) == (b.work, &b.checkout)) {
        let filing = Filing {
            call: call.key.clone(),
            harness: call.harness.map(String::from),
            agent: call.agent.clone(),
            worktree: group[0].checkout.to_string_lossy().into_owned(),
            branch: project::branch(&group[0].checkout),
            writes: group
                .iter()
                .map(|declared| declared.written.clone())
                .collect(),
        };
        context
            .journal
            .record(group[0].work, &call.session, event(filing))?;
    }
    Ok(())
}

/// The paths that other calls account for, each up to a time.
fn claims_of_others(calls: &[Pending], own: &Pending) -> HashMap<PathBuf, i64> {
    let finished = finished(calls);
    let mut claims = HashMap::new();
    for call in calls.iter().filter(|call| call.call != own.call) {
        let until = match call.done {
            // What another session could only leave unfiled is better filed under this one's work.
            true if call.work.is_none() && own.work.is_some() && call.scan_for.is_some() => {
                continue;
            }
            true => call.at,
            false if finished.contains(call.call.as_str()) => continue,
            // An earlier call of this session that never finished was turned down.
            false if call.session == own.session && call.at < own.at => continue,
            false => call.at + IN_FLIGHT,
        };
        claims.extend(
            call.writes
                .iter()
                .map(|declared| (declared.checkout.join(&declared.written.path), until)),
        );
    }
    claims
}

fn finished(calls: &[Pending]) -> HashSet<&str> {
    calls
        .iter()
        .filter(|call| call.done)
        .map(|call| call.call.as_str())
        .collect()
}
