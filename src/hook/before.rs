//! Before a tool call: refuse it, or apply its work commands and file its writes.

use super::plan::{Applier, Plan};
use super::verdict::Verdict;
use super::{Hook, Notice, Reply};
use crate::model::call::Tool;
use crate::model::target::Target;
use crate::policy::rule::{Act, Reason};
use crate::repo::project;
use crate::store::{
    Declared, Event, Filing, Journal, Pending, Receipt, Request, Session, Shape, Written,
};
use anyhow::Result;
use jiff::Timestamp;

impl Hook<'_> {
    pub(super) fn before_tool(&self, tool: Tool, reply: &mut Reply) -> Result<()> {
        let plan = self.plan(tool);
        if plan.steps.is_empty() {
            reply.why = Reason::OnlyReads.explanation();
            // A read loses nothing if this fails, so it is not worth a notice.
            self.check_in().ok();
            return Ok(());
        }
        if !self.can_store() {
            self.decide(&plan, &Session::default(), reply);
            return Ok(());
        }
        let mut reason = None;
        let recorded = self.update_session(|session| {
            let verdict = self.decide(&plan, session, reply);
            reason = Some(verdict.reason());
            if reply.answer.refusal.is_some() {
                return self.journal.probe();
            }
            if verdict.reason().refuses() {
                self.say_once(session, self.warning(&verdict), reply);
            }
            self.carry_out(&plan, &verdict, session)
        });
        let Err(fault) = recorded else { return Ok(()) };
        let reason = reason.unwrap_or_else(|| {
            self.decide(&plan, &self.session_as_stored(), reply)
                .reason()
        });
        if reason.is_final() || reply.answer.refusal.take().is_none() {
            return Err(fault);
        }
        reply.why = "no work could be opened, because the state cannot be written";
        reply.notices.push(Notice::NoRemedy(fault));
        Ok(())
    }

    fn decide<'p>(&self, plan: &'p Plan, session: &Session, reply: &mut Reply) -> Verdict<'p> {
        let verdict = self.judge(plan, session);
        reply.why = verdict.reason().explanation();
        reply.answer.refusal = self
            .stops(verdict.reason())
            .then(|| self.refusal(&verdict, session));
        verdict
    }

    fn carry_out(&self, plan: &Plan, verdict: &Verdict, session: &mut Session) -> Result<()> {
        let mut applying = self.clear_receipts(plan, session);
        let mut pending = Pending {
            call: self.call.key.clone(),
            session: session.id.clone(),
            background: plan.background,
            ..Pending::default()
        };
        for (step, ruling) in plan.steps.iter().zip(&verdict.rulings) {
            let unlisted_by = match &step.act {
                Act::Work(request) if applying && step.who_applies == Applier::Hook => {
                    applying = self.apply(request, verdict.subagent.as_deref(), session)?;
                    None
                }
                Act::Write(target) if ruling.reason != Reason::NotProjectWork => {
                    let work = session.work.as_ref().map(|work| work.id);
                    pending.writes.push(Declared {
                        work,
                        checkout: target.checkout.clone(),
                        written: written(target),
                    });
                    (!target.exact).then_some((target.program.as_str(), target.checkout.as_path()))
                }
                Act::Opaque(opaque) => Some((opaque.program.as_str(), self.current_checkout())),
                Act::PastLimit(_) => Some(("shell", self.current_checkout())),
                _ => None,
            };
            if let Some((program, checkout)) = unlisted_by {
                pending.scan_for.get_or_insert_with(|| program.into());
                pending.work = pending.work.or_else(|| session.work.clone());
                if !pending.checkouts.iter().any(|listed| listed == checkout) {
                    pending.checkouts.push(checkout.into());
                }
            }
        }
        pending.work = pending.work.or_else(|| session.work.clone());
        self.file(&pending.writes, Event::Allowed)?;
        if pending.scan_for.is_some() || !pending.writes.is_empty() {
            self.journal.log_call(pending)?;
        }
        if plan.strays {
            Journal::leave_signpost(&session.id, &self.project.root)
        } else {
            Ok(())
        }
    }

    /// Drops the receipts that this call's work commands would make stale. Returns false if a second copy of the hook
    /// has already applied them.
    fn clear_receipts(&self, plan: &Plan, session: &mut Session) -> bool {
        let requests: Vec<&Request> = plan
            .steps
            .iter()
            .filter_map(|step| step.act.request())
            .collect();
        let is_repeat = |receipt: &Receipt| {
            receipt.call == self.call.key && requests.first() == Some(&&receipt.request)
        };
        if requests.is_empty() || (self.call.from_harness && session.receipts.iter().any(is_repeat))
        {
            return false;
        }
        // Codex checks calls that are sent together before it runs any, so another call's note may be yet to print.
        session.receipts.retain(|receipt| {
            matches!(receipt.request, Request::Note { .. }) && !requests.contains(&&receipt.request)
        });
        true
    }

    /// Says whether the request succeeded. If not, what follows it is left to the shell, which knows `&&` from `;`.
    fn apply(
        &self,
        request: &Request,
        subagent: Option<&str>,
        session: &mut Session,
    ) -> Result<bool> {
        let (succeeded, message) =
            match self
                .journal
                .preview(session.work.as_ref(), request, subagent, &self.config)
            {
                Ok(next) => (true, self.journal.apply(session, request, next)?),
                Err(error) => (false, format!("{error:#}")),
            };
        let (call, request) = (self.call.key.clone(), request.clone());
        session.receipts.push(Receipt {
            call,
            at: Timestamp::now(),
            request,
            succeeded,
            message,
        });
        Ok(succeeded)
    }

    pub(super) fn file(&self, writes: &[Declared], event: fn(Filing) -> Event) -> Result<()> {
        for group in writes.chunk_by(|a, b| (a.work, &a.checkout) == (b.work, &b.checkout)) {
            let filing = Filing {
                call: self.call.key.clone(),
                harness: self.call.harness.map(String::from),
                agent: self.call.agent.clone(),
                worktree: group[0].checkout.to_string_lossy().into_owned(),
                branch: project::branch(&group[0].checkout),
                writes: group
                    .iter()
                    .map(|declared| declared.written.clone())
                    .collect(),
            };
            self.journal
                .record(group[0].work, &self.call.session, event(filing))?;
        }
        Ok(())
    }
}

fn written(target: &Target) -> Written {
    let shape = match target.path.is_known() && !target.path.is_empty() {
        _ if target.is_repository() => Shape::Repository,
        true => Shape::Path,
        false => Shape::Pattern,
    };
    Written {
        path: target.shown_path(),
        shape,
        program: target.program.clone(),
    }
}
