//! Arguments and printing.

mod args;
mod blame;
mod comment;
mod commit;
mod debug_log;
mod diff;
mod explain;
mod global_args;
mod history;
mod hook;
mod log;
mod markdown;
mod output;
mod pager;
mod paths;
mod pick;
mod prune;
mod refusal;
mod review_args;
mod setup;
mod show;
mod status;
mod undo;
mod work;
mod works;

use crate::harness;
use crate::model::wording::printable;
use crate::model::work::WorkId;
use crate::screen;
use crate::store::StepId;
use anyhow::Result;
use args::{Args, Command};
use clap::CommandFactory;
use global_args::GlobalArgs;
use std::ffi::OsString;

const SUCCESS: u8 = 0;
const FAILURE: u8 = 1;

/// Runs the command that `words` spell, and returns the exit status.
pub fn main(words: &[OsString]) -> u8 {
    // What harnesses run, thousands of times a day, skips building the parser for all the rest.
    match words {
        [_, command] if command == "hook" => return hook::run(None, false, &GlobalArgs::default()),
        // On Windows, Claude Code's entries have `args`, which Copilot CLI runs them without.
        [_] if harness::is_run_as_hook() => return hook::run(None, false, &GlobalArgs::default()),
        [_, command, name, flags @ ..]
            if command == "hook" && flags.iter().all(|flag| flag == harness::STAND_IN) =>
        {
            if let Some(harness) = name.to_str().and_then(harness::named) {
                return hook::run(Some(harness), !flags.is_empty(), &GlobalArgs::default());
            }
        }
        _ => {}
    }

    let args = match Args::from_words(words) {
        Ok(args) => args,
        // Exit 2 means "deny" to a harness, so a mistyped hook entry would lock the agent out.
        Err(error) if error.use_stderr() && names_hook(words) => {
            return hook::bad_arguments(&error);
        }
        Err(error) => error.exit(),
    };
    run(args).unwrap_or_else(|error| {
        for line in format!("{error:#}").lines() {
            output::warn(&printable(line));
        }
        FAILURE
    })
}

fn names_hook(words: &[OsString]) -> bool {
    let cli = Args::command();
    words
        .iter()
        .skip(1)
        .find(|word| cli.find_subcommand(word).is_some())
        .is_some_and(|command| command == "hook")
}

fn run(args: Args) -> Result<u8> {
    let mut global = GlobalArgs {
        project: args.project,
        session: args.session,
        as_shown: args.as_shown.map(StepId),
    };
    if args.command.only_reads() {
        global.complete_session()?;
    }
    let text = match args.command {
        Command::Hook {
            harness: name,
            stand_in,
        } => {
            let harness = name.as_deref().and_then(harness::named);
            return Ok(hook::run(harness, stand_in, &global));
        }
        Command::Doctor(format) => return setup::doctor(&global, format),
        Command::Diff(args) => return diff::diff(&global, &args).map(|()| SUCCESS),
        Command::History { filter, format } => {
            return history::history(&global, &filter, format).map(|()| SUCCESS);
        }
        Command::Blame { target, format } => {
            return blame::blame(&global, &target, format).map(|()| SUCCESS);
        }
        Command::Review { id } => {
            return screen::run(global.project_with_journal()?, id.map(WorkId)).map(|()| SUCCESS);
        }
        Command::Undo(args) => return undo::undo(&global, &args),
        Command::Restore(args) => return undo::restore(&global, &args),
        Command::Commit(args) => return commit::commit(&global, &args).map(|()| SUCCESS),
        Command::Work(command) => work::run(&global, &command.into())?,
        Command::Move(args) => work::move_changes(&global, &args)?,
        Command::Comment(args) => comment::comment(&global, &args)?,
        Command::Off { duration } => work::off(&global, duration)?,
        Command::Prune { paths } => prune::prune(&global, &paths)?,
        Command::On => work::on(&global)?,
        Command::Status(format) => status::status(&global, format)?,
        Command::Log { filter, format } => log::log(&global, &filter, format)?,
        Command::Show {
            id,
            markdown,
            format,
        } => show::show(&global, id, markdown, format)?,
        Command::Explain {
            command,
            powershell,
            format,
        } => explain::explain(&global, command, powershell, format)?,
        Command::Init(options) => return setup::init(&global, &options),
        Command::Uninstall(options) => return setup::uninstall(&global, &options),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Args::command(), "workgate", &mut script);
            String::from_utf8(script)?
        }
    };
    output::print(&text)?;
    Ok(SUCCESS)
}
