//! Telling an agent of what others have changed under it: its work taken back, or its branch
//! switched.

use super::{Context, plan};
use crate::model::call::Event;
use crate::review::Journal;
use crate::store::{Session, StepId};
use crate::words::outside_changes;
use anyhow::Result;
use std::time::Duration;

const TIME: Duration = Duration::from_millis(500);
/// The most of a work's files that are scanned while a prompt waits.
const MOST_FILES: usize = 1000;

/// Notes the branch, and leaves word for the agent if a call of its own has not just changed that.
pub fn note_branch(context: &Context, session: &mut Session) {
    let project = &context.project;
    let Some(git) = &project.git else { return };
    if plan::current_checkout(context) != project.checkout {
        return;
    }

    let checkout = project.id_of(&project.checkout);
    let branch = git.branch().unwrap_or_default();
    let Some((earlier_checkout, earlier_branch)) =
        session.branch.replace((checkout.clone(), branch.clone()))
    else {
        return;
    };
    if earlier_checkout == checkout && earlier_branch != branch && !follows_own_call(context) {
        session
            .news
            .push(outside_changes::switched(&earlier_branch, &branch));
    }
}

/// Says whether the event is the report on a call of the session's that may have written.
fn follows_own_call(context: &Context) -> bool {
    let Context { call, store, .. } = context;
    matches!(call.event, Event::AfterTool { .. })
        && store
            .pending_call(&call.key)
            .is_ok_and(|call| call.is_some())
}

/// Scans the files of the session's work, which the person may have discarded with git.
pub fn scan_work(context: &Context) -> Result<()> {
    let session = context.store.session(&context.call.session)?;
    let Some(id) = session.active_or_last() else {
        return Ok(());
    };
    let checkout = plan::current_checkout(context);
    let files = context
        .store
        .files_of(id, &context.project.id_of(checkout), MOST_FILES)?;
    context
        .observer()
        .scan_files(checkout, files.into_iter().collect())
        .map(drop)
}

/// Returns word of what others have taken back of the session's work since it last heard.
pub fn setbacks(context: &Context) -> Result<Option<String>> {
    let Context {
        call,
        store,
        project,
        config,
    } = context;
    let latest = store.last_setback(&call.session);
    if latest.0 == 0 || call.agent.is_some() || store.session(&call.session)?.heard_step >= latest.0
    {
        return Ok(None);
    }

    let (id, heard) = store.lock()?.update(&call.session, |session| {
        Ok((
            session.active_or_last(),
            std::mem::replace(&mut session.heard_step, latest.0),
        ))
    })?;
    let Some(id) = id else {
        return Ok(None);
    };

    let journal = Journal::open(store, project, config).within(TIME);
    let work = journal.work(id)?;
    let files = journal.setbacks(&work, &call.session, StepId(heard))?;
    Ok((!files.is_empty()).then(|| outside_changes::taken_back(id, &files)))
}
