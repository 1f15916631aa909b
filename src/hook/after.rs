//! After a tool call: confirm the writes that happened, and find those that no command line showed.

use super::{Hook, Notice, Reply};

use crate::model::call::Tool;
use crate::model::wording::first_few;
use crate::observe::scan::{self, Change, Outcome};
use crate::policy::rule;
use crate::store::{Declared, Event, Pending, Session, Shape, Written};
use anyhow::Result;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

const SECOND: i64 = 1_000_000_000;
/// Allowed for between the end of a call and the start of this hook.
const HOOK_DELAY: Duration = Duration::from_secs(5);
/// How long another session's write may take to run after it was let through.
const IN_FLIGHT: i64 = 600 * SECOND;

impl Hook<'_> {
    pub(super) fn after_tool(
        &self,
        tool: &Tool,
        completed: bool,
        took: Option<Duration>,
        reply: &mut Reply,
    ) -> Result<()> {
        if *tool == Tool::Harmless {
            return self.check_in().or(Ok(()));
        }
        let Some(call) = self.update_session(|_| self.journal.claim_call(&self.call.key))? else {
            return Ok(());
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
        let found = self.scan_after(&call, since, reply);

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
                    || scan::last_change(&checkout.join(&written.path))
                        .is_some_and(|at| at >= call.at)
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
            return Ok(());
        }
        self.update_session(|session| {
            self.report(
                &call,
                &unseen.into_iter().map(|(_, path)| path).collect::<Vec<_>>(),
                session,
                reply,
            );
            self.file(&changes, Event::Changed)?;
            for Declared {
                checkout, written, ..
            } in call
                .writes
                .iter()
                .filter(|it| it.written.shape == Shape::Path)
            {
                scan::note_in_baseline(&self.journal, checkout, Path::new(&written.path))?;
            }
            self.journal.log_call(Pending {
                done: true,
                writes: changes,
                checkouts: Vec::new(),
                ..call.clone()
            })
        })
    }

    /// Between tasks, files the declared writes that happened in calls of which no word came afterwards.
    pub(super) fn settle_unreported(&self) -> Result<()> {
        if self.call.abilities.reports_every_call || self.call.agent.is_some() {
            return Ok(());
        }
        self.update_session(|session| {
            if !session.confirms {
                return Ok(());
            }
            let calls = self.journal.recent_calls()?;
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
                self.file(&changes, Event::Changed)?;
                self.journal.log_call(Pending {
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
        &self,
        call: &Pending,
        since: i64,
        reply: &mut Reply,
    ) -> Option<Vec<(PathBuf, String)>> {
        call.scan_for.as_ref()?;
        let mut found = Vec::new();
        for checkout in &call.checkouts {
            let changes = self.scan(checkout, since, reply)?;
            let others = if changes.is_empty() {
                Vec::new()
            } else {
                self.journal.recent_calls().unwrap_or_default()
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
                self.config.protect.covers(&path[..].into())
                    || !rule::is_not_project_work(&path[..].into(), &self.config)
            };
            found.extend(paths.filter(is_work).map(|path| (checkout.clone(), path)));
        }
        Some(found)
    }

    pub(super) fn scan(
        &self,
        checkout: &Path,
        since: i64,
        reply: &mut Reply,
    ) -> Option<Vec<Change>> {
        if !self.config.scan
            || self.journal.has(scan::GAVE_UP)
            || self.is_off()
            || !scan::may_scan(checkout)
        {
            return None;
        }
        match scan::scan(&self.journal, checkout, since, self.config.scan_budget) {
            Ok(Outcome::Changes(changes)) => return Some(changes),
            Ok(Outcome::OverBudget)
                if self.journal.mark(scan::GAVE_UP).is_ok_and(|is_new| !is_new) => {}
            Ok(Outcome::OverBudget) => reply
                .notices
                .push(Notice::ScanGaveUp(self.config.scan_budget)),
            Err(fault) => reply.notices.push(Notice::NotRecorded(fault)),
        }
        None
    }

    /// A person may have saved a file meanwhile, so the wording does not say who changed it.
    fn report(&self, call: &Pending, paths: &[String], session: &mut Session, reply: &mut Reply) {
        let (protected, others): (Vec<&str>, Vec<&str>) = paths
            .iter()
            .map(String::as_str)
            .partition(|path| self.config.protect.covers(&path[..].into()));
        let say = &mut reply.answer.for_agent;
        if !protected.is_empty() {
            say.push(format!(
                "workgate: protected files changed while this ran: {}. Tell the person.",
                first_few(&protected)
            ));
        }
        if others.is_empty() || !rule::holds(self.config.reach, || self.call.agent.as_deref()) {
            return;
        }
        let Some(work) = &call.work else {
            let digest = Some(crate::model::digest(&others));
            if std::mem::replace(&mut session.last_unfiled, digest.clone()) != digest {
                let (paths, remedy) = (first_few(&others), self.start_command());
                say.push(format!(
                    "workgate: {paths} changed while this ran, with no work open. To file that, run: {remedy}"
                ));
            }
            return;
        };
        let scope = rule::scope_of(work);
        let outside: Vec<&str> = others
            .into_iter()
            .filter(|path| {
                scope
                    .as_ref()
                    .is_some_and(|scope| !scope.covers(&path[..].into()))
            })
            .collect();
        if !outside.is_empty() {
            let (paths, remedy) = (
                first_few(&outside),
                super::refusal::scope_command(&outside[..outside.len().min(3)]),
            );
            say.push(format!(
                "workgate: {paths} changed while this ran, outside the scope of work {}. \
                 If that was meant, run: {remedy}",
                work.id
            ));
        }
    }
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
