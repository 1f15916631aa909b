//! The hook's stages, in order.

mod after;
mod before;
mod briefing;
mod notices;
mod plan;
mod refusal;
mod verdict;

use crate::model::call::{Answer, Call, Event, Tool};
use crate::repo::config::Config;
use crate::repo::project::Project;
use crate::store::{Journal, Session};
use anyhow::Result;
pub use notices::Notice;

pub struct Hook<'a> {
    pub call: &'a Call,
    pub project: Project,
    pub config: Config,
    pub journal: Journal,
}

/// What the stages have to say.
#[derive(Default)]
pub struct Reply {
    pub answer: Answer,
    pub notices: Vec<Notice>,
    /// The reason in words, for a person who runs the hook by hand.
    pub why: &'static str,
}

impl<'a> Hook<'a> {
    pub fn new(call: &'a Call) -> Self {
        let project = Project::find(&call.anchor);
        Self {
            call,
            config: Config::load(&project.root),
            journal: Journal::of(&project.root),
            project,
        }
    }

    pub fn run(&self, tool: Tool) -> Reply {
        let mut reply = Reply {
            why: "this event is never refused",
            ..Reply::default()
        };
        let recorded = match self.call.event {
            Event::BeforeTool => self.before_tool(tool, &mut reply),
            _ if !self.can_store() => Ok(()),
            Event::AfterTool { completed, took } => {
                self.after_tool(&tool, completed, took, &mut reply)
            }
            Event::SessionStart => self.brief(&mut reply),
            Event::Prompt => self
                .remind(&mut reply)
                .and_then(|()| self.settle_unreported()),
            Event::SessionEnd => self.check_in().and_then(|()| self.settle_unreported()),
            Event::Other => Ok(()),
        };
        reply
            .notices
            .extend(recorded.err().map(Notice::NotRecorded));
        reply
            .notices
            .extend(self.journal.take_damage().into_iter().map(Notice::Damage));
        reply
            .notices
            .extend(self.config.problems.iter().cloned().map(Notice::Config));
        self.deliver_notices(&mut reply);
        reply
    }

    /// A payload that is replayed by hand may name a project that is not there. It is never made.
    fn can_store(&self) -> bool {
        self.project.root.is_dir()
    }

    /// Notes that the session is alive. It takes the lock only when there is news, which is rare.
    fn check_in(&self) -> Result<()> {
        let known = self.journal.session(&self.call.session)?;
        let mut session = known.clone();
        self.describe(&mut session);
        if session == known {
            self.journal.touch(&session.id)
        } else {
            self.update_session(|_| Ok(()))
        }
    }

    fn update_session<T>(&self, change: impl FnOnce(&mut Session) -> Result<T>) -> Result<T> {
        let result = self.journal.update(&self.call.session, |session| {
            self.describe(session);
            self.journal.park_if_idle(session, self.config.idle)?;
            change(session)
        })?;
        self.journal.touch(&self.call.session).map(|()| result)
    }

    /// Brings the session up to date with what this call shows of it.
    fn describe(&self, session: &mut Session) {
        let call = self.call;
        session.harness = call.harness.map(String::from);
        session.ended = call.event == Event::SessionEnd;
        if call.agent.is_none() {
            session.transcript = call.transcript.clone().or(session.transcript.take());
            session.model = call.model.clone().or(session.model.take());
            session.context_window = call.context_window.or(session.context_window);
        }
        match call.event {
            Event::AfterTool { .. } => {
                session.confirms = true;
                session.receipts.retain(|receipt| receipt.call != call.key);
            }
            // Calls that are sent together are checked together, so an older receipt belongs to a call that is over.
            // A subagent's calls say nothing of that, as its parent may be waiting at a permission prompt.
            _ if call.agent.is_none() => session
                .receipts
                .retain(|receipt| crate::store::age(receipt.at) < notices::TOGETHER),
            _ => {}
        }
    }
}
