//! From a tool call to the acts in it that concern this project and session. Reads no state.

use super::Hook;
use crate::classify::{self, Effects, Limit, OwnCommand, Step};
use crate::cli::args::{Args, Command};
use crate::model::call::Tool;
use crate::model::limits;
use crate::platform;
use crate::policy::rule::Act;
use crate::repo::locate;
use crate::repo::project::{self, Project};
use std::path::Path;
use std::time::Instant;

#[derive(Default)]
pub struct Plan {
    pub steps: Vec<Planned>,
    pub background: bool,
    /// A work command runs in a folder from which it would not find the project.
    pub strays: bool,
}

pub struct Planned {
    pub act: Act,
    /// For a work command.
    pub who_applies: Applier,
    pub follows_program: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Applier {
    Hook,
    /// The command, if the program before it succeeds.
    CommandLater,
    /// The command: the hook cannot know its arguments, or whether it runs.
    CommandUnforeseen,
}

impl Hook<'_> {
    pub fn plan(&self, tool: Tool) -> Plan {
        if tool == Tool::Harmless {
            return Plan::default();
        }
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let context = classify::Context {
            folder: text(&self.call.folder),
            checkout: text(self.current_checkout()),
            home: text(platform::home()),
            temp: text(&platform::temp()),
            overrides: self.config.commands.clone(),
            tools: self.config.tools.clone(),
        };
        let Effects { steps, background } = classify::classify(tool, context);
        let mut plan = Plan {
            background,
            ..Plan::default()
        };
        let placing_began = Instant::now();
        for step in steps {
            let act = match step {
                Step::Write(_) if placing_began.elapsed() > limits::TIME / 2 => {
                    Some(Act::PastLimit(Limit::Time))
                }
                Step::Write(write) => locate::locate(&write, &self.project).map(Act::Write),
                Step::PastLimit(limit) => Some(Act::PastLimit(limit)),
                Step::Opaque(opaque) => Some(Act::Opaque(opaque)),
                Step::Workgate(command) => {
                    self.plan_own_command(&command, &mut plan);
                    continue;
                }
            };
            plan.steps.extend(act.map(|act| Planned {
                act,
                who_applies: Applier::Hook,
                follows_program: false,
            }));
        }
        // `cargo test && workgate end` must wait for the tests, unless a later command needs its result now.
        let last_opener = plan
            .steps
            .iter()
            .rposition(|step| matches!(&step.act, Act::Work(request) if request.opens()));
        let mut order_is_known = true;
        for (index, step) in plan
            .steps
            .iter_mut()
            .enumerate()
            .filter(|(_, step)| matches!(step.act, Act::Work(_)))
        {
            order_is_known &= step.who_applies == Applier::Hook;
            if !order_is_known {
                step.who_applies = Applier::CommandUnforeseen;
            } else if step.follows_program && last_opener.is_none_or(|last| index > last) {
                step.who_applies = Applier::CommandLater;
            }
        }
        plan
    }

    /// The checkout that the call runs in.
    pub(super) fn current_checkout(&self) -> &Path {
        match self.call.folder == self.project.checkout {
            true => &self.project.checkout,
            false => self
                .project
                .checkout_of(&self.call.folder)
                .unwrap_or(&self.project.checkout),
        }
    }

    fn plan_own_command(&self, command: &OwnCommand, plan: &mut Plan) {
        // A number that is not known yet must still parse, so that a subagent's `resume $n` is seen for what it is.
        let args = command.args.iter().map(|arg| arg.known().unwrap_or("0"));
        let Ok(args) = Args::from_words(["workgate"].into_iter().chain(args)) else {
            return;
        };
        let act = match args.command {
            Command::Off { .. } => Act::Disable("off"),
            Command::Uninstall(options) if !options.dry_run => Act::Disable("uninstall"),
            Command::Work(request) => Act::Work(request),
            _ => return,
        };
        let folder = Path::new(command.folder.marked());
        let other_project = args
            .project
            .is_some_and(|named| Project::find(&folder.join(named)).root != self.project.root);
        let other_session = args.session.is_some_and(|named| named != self.call.session);
        if matches!(act, Act::Work(_)) && command.certain && (other_project || other_session) {
            return;
        }
        plan.strays |=
            !Project::above(&project::resolve(folder)).any(|found| found.root == self.project.root);
        let who_applies = if command.certain {
            Applier::Hook
        } else {
            Applier::CommandUnforeseen
        };
        plan.steps.push(Planned {
            act,
            who_applies,
            follows_program: command.follows_program,
        });
    }
}
