//! The hook's stages: load, decide, store. `harness/` decodes the call and encodes the answer.

mod after;
mod before;
pub mod commands;
mod endings;
mod gate_file;
mod losses;
mod notices;
mod offers;
mod outside_changes;
mod overlap;
mod pending;
mod plan;
mod session;
mod take_scope;
mod undo;
mod upkeep;

pub use before::judge;
pub use endings::settle_by_transcripts;
pub use notices::{answer, notices_of};
pub use offers::offers;
pub use plan::plan;

use crate::model::call::{Call, Event, Tool};
use crate::observe::{Explanation, Observer};
use crate::policy::config::Config;
use crate::repo::config;
use crate::repo::project::Project;
use crate::store::Store;
use crate::words::notice::Notice;
use commands::WorkCommands;

/// A call, and what is loaded for it.
pub struct Context<'a> {
    pub call: &'a Call,
    pub project: Project,
    pub config: Config,
    pub store: Store,
}

impl<'a> Context<'a> {
    pub fn load(call: &'a Call) -> Self {
        let project = Project::find(&call.anchor);
        let store = Store::of(&project);
        // If this fails, so does taking the lock, which reports it.
        store.move_in().ok();
        Self {
            call,
            config: config::load(&project.root),
            store,
            project,
        }
    }

    /// Says whether the project is there to keep state in. A payload that is replayed by hand may
    /// name one that is not, and it is never made.
    fn can_store(&self) -> bool {
        self.project.root.is_dir()
    }

    fn is_off(&self) -> bool {
        self.store.off().is_ok_and(|switch| switch.is_some())
    }

    fn observer(&self) -> Observer<'_> {
        Observer {
            store: &self.store,
            config: &self.config,
        }
    }

    fn work_commands(&self) -> WorkCommands<'_> {
        WorkCommands {
            config: &self.config,
            project: &self.project,
        }
    }
}

/// What a stage has to say.
#[derive(Default)]
pub struct Reply {
    pub refusal: Option<String>,
    pub for_agent: Vec<String>,
    pub for_person: Vec<String>,
    pub notices: Vec<Notice>,
    /// Why a tool call passes or not, for a person who runs the hook by hand.
    pub why: Option<&'static str>,
    /// How each change was filed, for the debug log.
    pub explanations: Vec<Explanation>,
}

impl Reply {
    /// Adds what another stage has to say.
    fn add(&mut self, other: Self) {
        self.for_agent.extend(other.for_agent);
        self.notices.extend(other.notices);
        self.explanations.extend(other.explanations);
    }
}

impl From<Notice> for Reply {
    fn from(notice: Notice) -> Self {
        Self {
            notices: vec![notice],
            ..Self::default()
        }
    }
}

/// Sets a subagent's call to the session that it belongs to. A subagent's subagent knows only its
/// parent, and the gate file is the session's.
pub fn find_session(call: &mut Call) {
    if call.agent_has_session {
        let store = Store::of(&Project::find(&call.anchor));
        call.session = store.session_behind(&call.session);
    }
}

/// Handles one event, and returns what there is to say.
pub fn run(context: &Context, tool: Tool) -> Reply {
    let reply = match context.call.event {
        Event::BeforeTool => Ok(before::before_tool(context, tool)),
        _ if !context.can_store() => Ok(Reply::default()),
        Event::AfterTool { took } => after::after_tool(context, &tool, took),
        Event::SessionStart => session::start(context),
        Event::Prompt => session::prompt(context),
        Event::AfterBatch => after::after_batch(context),
        Event::Asked | Event::Denied | Event::Interrupt | Event::Notification => {
            endings::settle(context)
        }
        Event::TurnEnd => session::end_turn(context),
        Event::SessionEnd => session::end(context),
        Event::Other => Ok(Reply::default()),
    };
    upkeep::prune_if_due(context);

    let mut reply = reply.unwrap_or_else(|fault| Notice::NotRecorded(fault).into());
    let damage = context.store.take_damage().into_iter();
    reply.notices.extend(damage.map(Notice::Damage));
    if let [first, others @ ..] = &context.config.problems[..] {
        reply
            .notices
            .push(Notice::Config(first.clone(), others.len()));
    }
    reply
}
