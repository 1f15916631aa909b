//! The command line.

use crate::harness;
use crate::store::Request;
use clap::builder::PossibleValuesParser;
use clap::{Parser, Subcommand};
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

const EXAMPLES: &str = "\
Examples:
  workgate init                             set up the harnesses found on this machine
  workgate start \"Fix the login redirect\"   open work, so that writes pass
  workgate end \"Fixed, with a test\"         close it
  workgate log src/auth.rs                  the work that changed a file
  workgate explain 'sed -i s/a/b/ x.py'     what the hook would decide, and why";

/// A gate for coding agents: reading is free; a write needs declared work, and is filed under it.
#[derive(Parser)]
#[command(name = "workgate", version, after_help = EXAMPLES, arg_required_else_help = true)]
pub struct Args {
    #[command(subcommand)]
    pub command: Command,
    /// The project, if not the one around the working folder
    #[arg(long, global = true, value_name = "DIR", help_heading = "Where")]
    pub project: Option<PathBuf>,
    /// The session, if not the agent's own or the only active one
    #[arg(long, global = true, value_name = "ID", help_heading = "Where")]
    #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub session: Option<String>,
}

impl Args {
    pub fn from_words(
        words: impl IntoIterator<Item = impl Into<OsString>>,
    ) -> Result<Self, clap::Error> {
        // No option's name has a space, so `note "- done"` is text. A leading space says so, and is trimmed later.
        let is_text = |word: &&str| {
            word.starts_with('-')
                && word
                    .split('=')
                    .next()
                    .is_some_and(|name| name.contains(' '))
        };
        let marked = |word: OsString| {
            word.to_str()
                .filter(is_text)
                .map(|text| format!(" {text}").into())
                .unwrap_or(word)
        };
        Self::try_parse_from(words.into_iter().map(Into::into).map(marked))
    }
}

fn harness_names() -> PossibleValuesParser {
    PossibleValuesParser::new(harness::ALL.iter().map(|harness| harness.profile().name))
}

#[derive(Subcommand)]
pub enum Command {
    #[command(flatten)]
    Work(Request),
    /// Show whether the gate is on, the live sessions, and unfiled changes
    Status(Format),
    /// List the journal; with PATH, the work that changed that file or folder
    #[command(after_help = "Examples:\n  workgate log\n  workgate log src/auth.rs --json")]
    Log {
        path: Option<PathBuf>,
        #[command(flatten)]
        format: Format,
    },
    /// Show one piece of work: by default the one in hand, or else the latest
    #[command(after_help = "Example:\n  workgate show 12 --markdown | gh pr create --body-file -")]
    Show {
        #[arg(value_name = "N")]
        id: Option<u64>,
        /// Print Markdown, for a pull request
        #[arg(long, conflicts_with = "json")]
        markdown: bool,
        #[command(flatten)]
        format: Format,
    },
    /// Say what the hook would decide, and why; changes nothing
    #[command(
        after_help = "Examples:\n  workgate explain 'cd web && npx prettier --write .'\n  \
            workgate explain --json < payload.json"
    )]
    Explain {
        /// A shell command, which is not run. Without one, a payload is read from stdin
        command: Option<String>,
        #[command(flatten)]
        format: Format,
    },
    /// Switch the gate off for this project (for people; an agent is refused)
    #[command(after_help = "Example:\n  workgate off --for 30m")]
    Off {
        /// Switch it on again after this long
        #[arg(long = "for", value_name = "TIME", value_parser = crate::repo::config::duration)]
        duration: Option<Duration>,
    },
    /// Switch the gate on, and restart a search for changed files that gave up
    On,
    /// Add the hook to a harness's settings, keeping all that is there
    #[command(
        after_help = "Examples:\n  workgate init\n  workgate init claude codex --shared --dry-run"
    )]
    Init(Setup),
    /// Take out what `init` added; the journal stays
    Uninstall(Setup),
    /// Check that the gate is really there, and say how to mend it
    Doctor(Format),
    /// Answer one payload from stdin; this is what a harness runs
    #[command(
        after_help = "Example:\n  echo '{\"tool_name\":\"Bash\",\"tool_input\":{\"command\":\"rm x\"}}' | workgate hook"
    )]
    Hook {
        /// By default, the payload's shape tells which
        #[arg(value_parser = harness_names())]
        harness: Option<String>,
    },
    /// Print a shell's completion script
    #[command(
        after_help = "Example:\n  workgate completions bash > ~/.local/share/bash-completion/completions/workgate"
    )]
    Completions { shell: clap_complete::Shell },
}

#[derive(clap::Args, Clone, Copy)]
pub struct Format {
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(clap::Args)]
pub struct Setup {
    /// By default, those that are found
    #[arg(value_name = "HARNESS", value_parser = harness_names())]
    pub harnesses: Vec<String>,
    /// The user's settings, which cover every project
    #[arg(long, conflicts_with = "shared")]
    pub user: bool,
    /// The project's committed settings, with no paths from this machine
    #[arg(long)]
    pub shared: bool,
    /// Show the change, and make none
    #[arg(long)]
    pub dry_run: bool,
}
