//! Before a tool call: refuse it, or apply its work commands and file its writes.

use super::{Context, Reply, after, plan, session};
use crate::harness;
use crate::model::call::Tool;
use crate::model::target::Target;
use crate::model::work::{Request, Verb};
use crate::policy::plan::{Act, Plan, Timing};
use crate::policy::rule::{Facts, Reason};
use crate::policy::verdict::{self, Decision, Ruling, Verdict};
use crate::store::{Declared, Event, Journal, Pending, Receipt, Session, Written};
use crate::words::notice::Notice;
use crate::words::{self, refusal};
use anyhow::{Error, Result};
use jiff::Timestamp;

pub fn before_tool(context: &Context, tool: Tool) -> Reply {
    let plan = plan::plan(context, tool);
    if plan.acts.is_empty() {
        // A read loses nothing if this fails, so it is not worth a notice.
        session::check_in(context).ok();
        return Reply {
            why: Some(refusal::explanation(Reason::OnlyReads)),
            ..Reply::default()
        };
    }
    if !context.can_store() {
        return decide_unrecorded(context, &plan, Ok(()));
    }
    session::update(context, |session| {
        decide_and_record(context, &plan, session)
    })
    .unwrap_or_else(|fault| decide_unrecorded(context, &plan, Err(fault)))
}

pub fn judge<'p>(context: &Context, plan: &'p Plan, session: &Session) -> Verdict<'p> {
    let subagent = harness::subagent(context.call);
    let is_harness_file = |target: &Target| {
        let file = target.checkout.join(target.path.marked());
        harness::is_own_file(&file, &target.checkout, context.call)
    };
    let facts = Facts {
        config: &context.config,
        root: &context.project.root,
        is_off: context.is_off(),
        subagent: subagent.as_deref(),
        is_harness_file: &is_harness_file,
    };
    verdict::judge(plan, session.work.clone(), &context.journal, &facts)
}

fn decide_and_record(context: &Context, plan: &Plan, session: &mut Session) -> Result<Reply> {
    let verdict = judge(context, plan, session);
    let decision = verdict.decide(|| context.journal.probe());
    let mut warning = None;
    if matches!(decision, Decision::Warn) {
        let text = refusal::warning(&verdict, &context.config);
        warning = session::unless_just_said(context.call, session, text);
    }
    if matches!(decision, Decision::Pass | Decision::Warn) {
        record(context, plan, &verdict, session)?;
    }
    Ok(Reply {
        for_agent: Vec::from_iter(warning),
        ..reply(context, &verdict, decision, session)
    })
}

/// By what can still be read, when there is nowhere to write, or `writing` has failed.
fn decide_unrecorded(context: &Context, plan: &Plan, writing: Result<()>) -> Reply {
    let Context { call, journal, .. } = context;
    let session = journal.session_in_force(&call.session, context.config.idle);
    let verdict = judge(context, plan, &session);
    let mut fault = writing.err();
    let decision = verdict.decide(|| fault.take().map_or(Ok(()), Err));
    let mut reply = reply(context, &verdict, decision, &session);
    reply.notices.extend(fault.map(Notice::NotRecorded));
    reply
}

fn reply(
    context: &Context,
    verdict: &Verdict,
    decision: Decision<Error>,
    session: &Session,
) -> Reply {
    let why = Some(refusal::explanation(verdict.reason()));
    match decision {
        Decision::Pass | Decision::Warn => Reply {
            why,
            ..Reply::default()
        },
        Decision::Refuse => Reply {
            refusal: Some(refusal::refusal(
                verdict,
                session.resumable(),
                &context.config,
            )),
            why,
            ..Reply::default()
        },
        Decision::FailOpen(fault) => Reply {
            why: Some("no work could be opened, because the state cannot be written"),
            ..Notice::NoRemedy(fault).into()
        },
    }
}

fn record(context: &Context, plan: &Plan, verdict: &Verdict, session: &mut Session) -> Result<()> {
    let mut is_applying = clear_receipts(context, plan, session);
    let mut pending = Pending {
        call: context.call.key.clone(),
        session: session.id.clone(),
        background: plan.background,
        ..Pending::default()
    };
    let here = plan::current_checkout(context);
    for ruling in &verdict.rulings {
        let work = session.work.as_ref();
        match ruling.act {
            Act::Work(command) if is_applying && command.timing == Timing::Early => {
                is_applying = apply(context, ruling, session)?;
            }
            Act::Write(target) if ruling.reason != Reason::NotProjectWork => {
                pending.writes.push(Declared {
                    work: work.map(|work| work.id),
                    checkout: target.checkout.clone(),
                    written: Written::from(target),
                });
                if !target.exact {
                    pending.ask_for_scan(&target.program, &target.checkout, work);
                }
            }
            Act::Opaque(opaque) => pending.ask_for_scan(&opaque.program, here, work),
            Act::PastLimit(_) => pending.ask_for_scan("shell", here, work),
            Act::Work(_) | Act::Write(_) | Act::Disable(_) => {}
        }
    }
    pending.work = pending.work.or_else(|| session.work.clone());
    after::file(context, &pending.writes, Event::Allowed)?;
    if pending.scan_for.is_some() || !pending.writes.is_empty() {
        context.journal.log_call(pending)?;
    }
    if plan.leaves_project {
        Journal::link_project(&session.id, &context.project.root)?;
    }
    Ok(())
}

/// Drops the receipts that this call's work commands would make stale. Returns false if a second
/// copy of the hook has already applied them.
fn clear_receipts(context: &Context, plan: &Plan, session: &mut Session) -> bool {
    let commands: Vec<_> = plan.work_commands().collect();
    let Some(first) = commands.first() else {
        return false;
    };
    let is_repeat = |receipt: &Receipt| {
        receipt.call == context.call.key && first.request.as_ref() == Some(&receipt.request)
    };
    if context.call.from_harness && session.receipts.iter().any(is_repeat) {
        return false;
    }
    // Calls that are sent together may all be checked before any runs, so another call's note
    // may be yet to print.
    let is_asked = |request: &Request| {
        let mut requests = commands.iter().flat_map(|command| &command.request);
        requests.any(|asked| asked == request)
    };
    session
        .receipts
        .retain(|it| it.request.verb() == Verb::Note && !is_asked(&it.request));
    true
}

/// Says whether it succeeded. If not, what follows is left to the shell, which knows `&&` from `;`.
fn apply(context: &Context, ruling: &Ruling, session: &mut Session) -> Result<bool> {
    let (Act::Work(command), Some(outcome)) = (ruling.act, &ruling.outcome) else {
        return Ok(false);
    };
    let message = match outcome {
        Ok(transitions) => {
            let adopted = context.journal.apply(session, transitions)?;
            words::work::done(transitions, &adopted)
        }
        Err(mistake) => words::work::mistake(mistake),
    };
    let receipt = |request| Receipt {
        call: context.call.key.clone(),
        at: Timestamp::now(),
        request,
        succeeded: outcome.is_ok(),
        message,
    };
    session
        .receipts
        .extend(command.request.clone().map(receipt));
    Ok(outcome.is_ok())
}
