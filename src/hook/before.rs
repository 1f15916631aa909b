//! Before a tool call: refuse it, or let it through and start to watch what it may write.

use super::{Context, Reply, after, commands, endings, gate_file, offers, overlap, pending, plan};
use crate::harness;
use crate::model::call::Tool;
use crate::model::target::Target;
use crate::model::work::{ActiveWork, Request, Verb};
use crate::policy::plan::{Act, Plan, WorkCommand};
use crate::policy::rule::{Facts, Reason};
use crate::policy::verdict::{self, Decision, Ruling, Verdict};
use crate::store::{CallState, Locked, PendingCall, Receipt, Session};
use crate::words::notice::Notice;
use crate::words::{self, refusal};
use anyhow::{Error, Result};
use jiff::Timestamp;

/// The number of calls with no word of any, after which a session is taken to have only this one
/// hook.
const MOST_UNANSWERED: usize = 4;
/// That limit for a session whose other events have shown that it has more hooks. Its first calls
/// may come together.
const MOST_UNANSWERED_IF_HEARD_FROM: usize = 32;

/// The answer, and the call to watch if it is let through.
struct Decided {
    reply: Reply,
    call: Option<PendingCall>,
    most_unanswered: usize,
}

/// Decides on a tool call that is about to run, and starts to watch it if it is let through.
pub fn before_tool(context: &Context, tool: Tool) -> Reply {
    let plan = plan::plan(context, tool);
    if plan.acts.is_empty() {
        return before_read(context);
    }
    if !context.can_store() {
        return decide_unlocked(context, &plan, Ok(()));
    }
    // If this fails, so does taking the lock, which reports it.
    let earlier = context
        .store
        .calls_of(&context.call.session)
        .unwrap_or_default();
    let settled = endings::settle_among(context, &earlier).unwrap_or_default();

    let updated = gate_file::update(context, |store, session| {
        if plan.work_commands().next().is_none() {
            run_ahead(context, &earlier, store, session)?;
        }
        decide(context, &plan, store, session)
    });
    match updated {
        Ok((decided, news)) => {
            let mut reply = watch(context, decided);
            reply.for_agent.extend(news);
            reply.add(settled);
            reply
        }
        Err(fault) => decide_unlocked(context, &plan, Err(fault)),
    }
}

/// Lets a read through, and checks the session in. A read loses nothing if that fails, so it is not
/// worth a notice.
fn before_read(context: &Context) -> Reply {
    let (session, for_agent) = gate_file::check_in(context).unwrap_or_default();
    let mut reply = Reply {
        for_agent,
        why: Some(refusal::explanation(Reason::OnlyReads)),
        ..Reply::default()
    };
    // With no event for it, only the agent's next call says that the formatters have finished.
    if session.confirms && !session.has_batches {
        reply.add(endings::settle(context).unwrap_or_default());
    }
    reply
}

/// Applies the agent's earlier calls of nothing but work commands that have yet to run, and that
/// the person has not been asked about. A harness may check all the calls of a batch before it runs
/// any.
fn run_ahead(
    context: &Context,
    earlier: &[PendingCall],
    store: &Locked,
    session: &mut Session,
) -> Result<()> {
    for call in earlier
        .iter()
        .filter(|call| call.watches.is_empty() && call.agent == context.call.agent)
    {
        let Some(call) = store
            .pending_call(&call.key)?
            .filter(|call| matches!(call.state, CallState::Allowed | CallState::Listed))
        else {
            continue;
        };
        for (request, message) in context.work_commands().run_leading(store, session, &call)? {
            session.receipts.push(Receipt {
                call: call.key.clone(),
                at: Timestamp::now(),
                request,
                succeeded: true,
                message,
            });
        }
    }
    Ok(())
}

/// Puts a plan to the rule, with the session's work and the project's config.
pub fn judge<'p>(context: &Context, plan: &'p Plan, session: &Session) -> Verdict<'p> {
    let subagent = harness::subagent(context.call);
    let facts = Facts {
        config: &context.config,
        root: &context.project.root,
        is_off: context.is_off(),
        subagent: subagent.as_deref(),
        last_work: session.last_work.as_ref().map(|work| work.id),
        is_harness_file: &|target| is_harness_file(context, target),
    };
    let active = active_work(context, plan, session).cloned();
    verdict::judge(plan, active, &context.store, &facts)
}

fn is_harness_file(context: &Context, target: &Target) -> bool {
    let file = target.checkout.join(target.path.marked());
    harness::is_own_file(&file, &target.checkout, context.call)
}

/// Returns the work that a call falls under. Work commands act on the session's work, even those of
/// a subagent that began under another.
fn active_work<'s>(context: &Context, plan: &Plan, session: &'s Session) -> Option<&'s ActiveWork> {
    match plan.work_commands().next() {
        Some(_) => session.work.as_ref(),
        None => session.work_of(context.call.agent.as_deref()),
    }
}

/// Decides on a call under the lock, and notes in the session what follows from that.
fn decide(
    context: &Context,
    plan: &Plan,
    store: &Locked,
    session: &mut Session,
) -> Result<Decided> {
    let verdict = judge(context, plan, session);
    // A loss is refused once, so that must be noted, or the agent could never get past it.
    let decision = verdict.decide(|| match verdict.loss() {
        Some(loss) => store.mark_as_told(&loss.mark).map(drop),
        None => store.probe(),
    });

    let mut warning = None;
    if matches!(decision, Decision::Warn) {
        let text = refusal::warning(&verdict, &context.config, context.call.dialect);
        warning = gate_file::unless_just_said(context.call, session, text);
    }
    let mut call = None;
    let mut overlaps = Vec::new();
    if matches!(decision, Decision::Pass | Decision::Warn) {
        call = let_through(context, plan, &verdict, Some(store), session)?;
        overlaps = overlap::tell(context, verdict.overlaps(Reason::OverlapPasses));
        if !context.call.can_tell_agent() {
            session.news.append(&mut overlaps);
        }
    }

    let mut reply = Reply {
        for_agent: warning.into_iter().chain(overlaps).collect(),
        ..reply(context, &verdict, decision, session)
    };
    if let Some(refusal) = &mut reply.refusal
        && context.call.agent.is_none()
    {
        // It may be why no work is open, and a refusal reaches the agent in every harness.
        refusal.extend(session.news.drain(..).map(|news| format!("\n{news}")));
    }

    let most_unanswered = if session.is_heard_from() {
        MOST_UNANSWERED_IF_HEARD_FROM
    } else {
        MOST_UNANSWERED
    };
    Ok(Decided {
        reply,
        call,
        most_unanswered,
    })
}

/// Decides on a call by what can still be read, when there is nowhere to write, or `writing` has
/// failed.
fn decide_unlocked(context: &Context, plan: &Plan, writing: Result<()>) -> Reply {
    let Context { call, store, .. } = context;
    let mut session = store.session_in_force(&call.session, context.config.idle);
    let verdict = judge(context, plan, &session);
    let mut fault = writing.err();
    let has_failed = fault.is_some();
    let decision = verdict.decide(|| fault.take().map_or(Ok(()), Err));
    if has_failed && !matches!(decision, Decision::Refuse) {
        // If only the lock was the trouble, nothing need be lost.
        if let Ok(Some(call)) = let_through(context, plan, &verdict, None, &mut session) {
            context.observer().begin_unlocked(call).ok();
        }
    }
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
                &offers(context, session),
                &context.config,
                context.call.dialect,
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

/// Applies the work commands that cannot wait, and notes what else the call may do.
fn let_through(
    context: &Context,
    plan: &Plan,
    verdict: &Verdict,
    store: Option<&Locked>,
    session: &mut Session,
) -> Result<Option<PendingCall>> {
    if is_repeat(context, plan, session) {
        return Ok(None);
    }
    clear_receipts(plan, session);

    let mut call = pending::new(context, session, plan);
    let mut early = plan.early_commands(session.is_heard_from());
    for ruling in &verdict.rulings {
        match (ruling.act, store) {
            (Act::Work(command), Some(store)) if early > 0 && command.request.is_some() => {
                let succeeded = apply(context, command, ruling, store, session)?;
                // After a failure the rest is left to the shell, which knows `&&` from `;`.
                early = if succeeded { early - 1 } else { 0 };
            }
            (Act::Work(command), _) => {
                call.foreseen.push(pending::foreseen_command(command));
                early = 0;
            }
            _ => {
                let work = active_work(context, plan, session).map(|work| work.id);
                let watch = pending::watch(context, ruling, work, call.foreseen.len());
                call.watches.extend(watch);
            }
        }
    }

    if !call.watches.is_empty() {
        session.writing_since.get_or_insert(call.began);
    }
    if plan.leaves_project {
        crate::store::Store::link_project(&session.id, &context.project.checkout)?;
    }
    Ok((!call.watches.is_empty() || !call.foreseen.is_empty()).then_some(call))
}

/// Makes the scan before a call, with no lock held, and adds what that has to say to the reply.
fn watch(context: &Context, decided: Decided) -> Reply {
    let Decided {
        mut reply, call, ..
    } = decided;
    let Some(call) = call else { return reply };
    match begin(context, call, decided.most_unanswered) {
        Ok(scanned) => reply.add(scanned),
        Err(fault) => reply.notices.push(Notice::NotRecorded(fault)),
    }
    reply
}

/// Begins a call, and lets go of the session's oldest if too many have gone unanswered.
fn begin(context: &Context, mut call: PendingCall, most_unanswered: usize) -> Result<Reply> {
    let mut unanswered = Vec::new();
    if call.state == CallState::Listed {
        unanswered = context.store.calls_of(&call.session)?;
    }
    let excess = (unanswered.len() + 1).saturating_sub(most_unanswered);
    call.began_unseen = excess > 0;
    let report = context.observer().begin(call, &unanswered[..excess])?;
    after::tell_of(context, report)
}

/// Says whether a second copy of the hook has already applied this call's work commands.
fn is_repeat(context: &Context, plan: &Plan, session: &Session) -> bool {
    let first = plan
        .work_commands()
        .next()
        .and_then(|command| command.request.as_ref());
    context.call.from_harness
        && session
            .receipts
            .iter()
            .any(|receipt| receipt.call == context.call.key && Some(&receipt.request) == first)
}

/// Drops the receipts that this call's work commands would make stale.
///
/// Calls that are sent together may all be checked before any runs, so another call's note may be
/// yet to print.
fn clear_receipts(plan: &Plan, session: &mut Session) {
    if plan.work_commands().next().is_some() {
        session.receipts.retain(|receipt| {
            receipt.request.verb() == Verb::Note && !asks_for(plan, &receipt.request)
        });
    }
}

fn asks_for(plan: &Plan, request: &Request) -> bool {
    let mut requests = plan.work_commands().flat_map(|command| &command.request);
    requests.any(|asked| asked == request)
}

/// Applies a work command before its call runs, leaves a receipt, and says whether it succeeded.
fn apply(
    context: &Context,
    command: &WorkCommand,
    ruling: &Ruling,
    store: &Locked,
    session: &mut Session,
) -> Result<bool> {
    let (Some(request), Some(outcome)) = (&command.request, &ruling.outcome) else {
        return Ok(false);
    };
    let agent = context.call.agent.as_deref();
    let message = match outcome {
        Ok(transitions) => commands::store_transitions(store, session, agent, transitions)?,
        Err(mistake) => words::work::mistake(mistake),
    };
    session.receipts.push(Receipt {
        call: context.call.key.clone(),
        at: Timestamp::now(),
        request: request.clone(),
        succeeded: outcome.is_ok(),
        message,
    });
    Ok(outcome.is_ok())
}
