//! The command line.

use super::review_args::{Comment, Commit, Diff, Move, Restore, Undo};
use crate::classify::workgate::looks_like_text;
use crate::harness;
use crate::model::work::{Request, WorkId, optional_phrase, phrase};
use clap::builder::PossibleValuesParser;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

const EXAMPLES: &str = "\
Examples:
  workgate init                             set up the harnesses on this machine
  workgate start \"Fix the login redirect\"   open work, so that writes pass
  workgate end \"Fixed, with a test\"         close it
  workgate review                           go through the day's work, hunk by hunk
  workgate log src/auth.rs                  the work that changed a file
  workgate diff 3                           what work 3 changed, and nobody else
  workgate explain 'sed -i s/a/b/ x.py'     what the hook would decide, and why";

/// The commands as `--help` lists them, under their headings.
#[rustfmt::skip]
const GROUPS: [(&str, &[&str]); 3] = [
    ("For you", &[
        "review", "status", "log", "show", "diff", "blame", "history", "commit", "undo", "restore", "move",
        "retitle", "comment", "explain", "off", "on", "prune",
    ]),
    ("For an agent", &["start", "end", "note", "park", "resume", "scope"]),
    ("Set-up", &["init", "doctor", "uninstall", "completions", "hook"]),
];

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
    /// For the review screen: act only on uncommitted changes, and only if they are as at this step
    #[arg(long, global = true, value_name = "STEP", hide = true)]
    pub as_shown: Option<u64>,
}

impl Args {
    pub fn from_words(
        words: impl IntoIterator<Item = impl Into<OsString>>,
    ) -> Result<Self, clap::Error> {
        let command = Self::command();
        let template = help_template(&command);
        let words = words.into_iter().map(Into::into).map(marked_word);
        let matches = command
            .help_template(template)
            .try_get_matches_from(words)?;
        Self::from_arg_matches(&matches)
    }
}

/// Returns the layout of `workgate --help`. It lists the commands itself, as clap can't group them.
fn help_template(command: &clap::Command) -> String {
    let (heading, literal) = (
        command.get_styles().get_header(),
        command.get_styles().get_literal(),
    );
    let mut template = String::from("{about-with-newline}\n{usage-heading} {usage}\n");
    for (title, names) in GROUPS {
        template += &format!("\n{heading}{title}:{heading:#}\n");
        for name in names {
            let about = command
                .find_subcommand(name)
                .and_then(clap::Command::get_about);
            let about = about.expect("each name is a command's");
            template += &format!("  {literal}{name:13}{literal:#}{about}\n");
        }
    }
    template + &format!("\n{heading}Options:{heading:#}\n{{options}}{{after-help}}")
}

/// Puts a space before text that starts with a dash, so that it is not taken for an option.
fn marked_word(word: OsString) -> OsString {
    match word.to_str() {
        Some(text) if text.starts_with('-') && looks_like_text(text) => format!(" {text}").into(),
        _ => word,
    }
}

/// Takes off the space that `marked_word` put before text.
pub fn unmarked_word(word: &str) -> &str {
    word.strip_prefix(' ')
        .filter(|text| text.starts_with('-'))
        .unwrap_or(word)
}

pub fn unmarked(words: Vec<String>) -> Vec<String> {
    words
        .iter()
        .map(|word| unmarked_word(word).into())
        .collect()
}

fn harness_names() -> PossibleValuesParser {
    PossibleValuesParser::new(harness::ALL.iter().map(|harness| harness.profile().name))
}

#[derive(Subcommand)]
pub enum Command {
    #[command(flatten)]
    Work(WorkCommand),
    /// Show the gate, the uncommitted and parked work, and the sessions
    Status(Format),
    /// Go through the uncommitted works hunk by hunk, on one screen
    Review {
        /// The work to begin with
        #[arg(value_name = "N")]
        id: Option<u64>,
    },
    /// List the works, or those that changed a file
    #[command(
        after_help = "Examples:\n  workgate log --since 1d\n  workgate log src/auth.rs --json\n  \
        workgate log '*.css' --grep menu -n 5"
    )]
    Log {
        #[command(flatten)]
        filter: LogFilter,
        #[command(flatten)]
        format: Format,
    },
    /// List every change to the files, whoever made it
    #[command(
        after_help = "Examples:\n  workgate history src/auth.rs\n  workgate history --work 12\n  \
        workgate history --since 1h --json"
    )]
    History {
        #[command(flatten)]
        filter: HistoryFilter,
        #[command(flatten)]
        format: Format,
    },
    /// Show one work, with its notes and files
    #[command(after_help = "Example:\n  workgate show 12 --markdown | gh pr create --body-file -")]
    Show {
        /// The work's number: by default the active one, or else the latest
        #[arg(value_name = "N")]
        id: Option<u64>,
        /// Print Markdown, for a pull request
        #[arg(long, conflicts_with = "json")]
        markdown: bool,
        #[command(flatten)]
        format: Format,
    },
    /// Print one work's change and nobody else's, as a patch
    #[command(
        after_help = "Examples:\n  workgate diff 12 --stat\n  workgate diff 12 14 -- src/auth.rs\n  \
        workgate diff --step 340"
    )]
    Diff(Diff),
    /// Take one work's change back, keeping what others did since
    #[command(
        after_help = "Examples:\n  workgate undo 12 --dry-run\n  workgate undo 12 14\n  \
        workgate undo 12 -- src/auth.rs:40"
    )]
    Undo(Undo),
    /// Put files back as they were at a time, or before a step
    #[command(
        after_help = "Examples:\n  workgate restore --at 20m\n  workgate restore --before 340 -- src/auth.rs"
    )]
    Restore(Restore),
    /// Commit one work and nothing else, even from a file that it shares
    #[command(
        after_help = "Examples:\n  workgate commit 12 -m \"Fix the login\"\n  workgate commit --all\n  \
        workgate commit 12 -b fix-login --onto origin/main"
    )]
    Commit(Commit),
    /// File some changes under another work, and touch no file
    #[command(
        after_help = "Examples:\n  workgate move uncertain 12\n  workgate move 12 me -- src/auth.rs:40\n  \
        workgate move 12 new --title \"Fix the menu\" --last"
    )]
    Move(Move),
    /// Leave a comment for the agent that wrote a line (refused to agents)
    #[command(
        after_help = "Examples:\n  workgate comment src/auth.rs:40 Use a constant\n  workgate comment --work 12 . Add a test"
    )]
    Comment(Comment),
    /// Show which work wrote each line of a file, and why
    #[command(
        after_help = "Examples:\n  workgate blame src/auth.rs\n  workgate blame src/auth.rs:40"
    )]
    Blame {
        /// A file, or one line of it with its work's notes
        #[arg(value_name = "FILE[:LINE]")]
        target: PathBuf,
        #[command(flatten)]
        format: Format,
    },
    /// Say what the hook would decide about a command, and why
    #[command(
        after_help = "Examples:\n  workgate explain 'cd web && npx prettier --write .'\n  \
            workgate explain --powershell 'Remove-Item src/*.bak'\n  \
            workgate explain --json < payload.json"
    )]
    Explain {
        /// A shell command, which is not run. Without one, a payload is read from stdin
        command: Option<String>,
        /// The command is PowerShell, and not bash
        #[arg(long, requires = "command")]
        powershell: bool,
        #[command(flatten)]
        format: Format,
    },
    /// Switch the gate off for this project (refused to agents)
    #[command(after_help = "Example:\n  workgate off --for 30m")]
    Off {
        /// Switch it on again after this long
        #[arg(long = "for", value_name = "TIME", value_parser = crate::repo::config::duration)]
        duration: Option<Duration>,
    },
    /// Switch the gate on, and end a pause in scanning
    On,
    /// Drop stored copies of files (refused to agents)
    #[command(after_help = "Examples:\n  workgate prune\n  workgate prune secrets/key.pem")]
    Prune {
        /// Also drop every stored version of these files and folders. That cannot be undone
        #[arg(value_name = "PATH")]
        paths: Vec<PathBuf>,
    },
    /// Add the hook to a harness's settings, keeping all that is there
    #[command(
        after_help = "Examples:\n  workgate init\n  workgate init claude codex --shared --dry-run"
    )]
    Init(Setup),
    /// Take out what `init` added; the journal stays
    Uninstall(Setup),
    /// Check that the gate works, and say how to fix it
    Doctor(Format),
    /// Answer one payload from stdin; this is what a harness runs
    #[command(
        after_help = "Example:\n  echo '{\"tool_name\":\"Bash\",\"tool_input\":{\"command\":\"rm x\"}}' | workgate hook"
    )]
    Hook {
        /// By default, the payload's shape tells which
        #[arg(value_parser = harness_names())]
        harness: Option<String>,
        /// Act only in a worktree that does not load its project's own hook
        #[arg(long, requires = "harness")]
        stand_in: bool,
    },
    /// Print a shell's completion script
    #[command(
        after_help = "Example:\n  workgate completions bash > ~/.local/share/bash-completion/completions/workgate"
    )]
    Completions {
        /// The shell to print it for
        shell: clap_complete::Shell,
    },
}

impl Command {
    pub fn only_reads(&self) -> bool {
        matches!(
            self,
            Self::Status(_)
                | Self::Log { .. }
                | Self::History { .. }
                | Self::Show { .. }
                | Self::Diff(_)
                | Self::Blame { .. }
                | Self::Explain { .. }
                | Self::Undo(Undo { dry_run: true, .. })
                | Self::Restore(Restore { dry_run: true, .. })
                | Self::Commit(Commit { dry_run: true, .. })
        )
    }
}

#[derive(Subcommand)]
pub enum WorkCommand {
    /// Open work, so that writes pass; parks the active work
    #[command(
        after_help = "Examples:\n  workgate start \"Fix the login redirect\"\n  \
            workgate start \"Restyle the menu\" --scope 'web/**'"
    )]
    Start {
        /// What you are about to do
        #[arg(required = true)]
        title: Vec<String>,
        /// Refuse writes outside this pattern, which starts at the project's root
        #[arg(long, value_name = "GLOB")]
        scope: Vec<String>,
    },
    /// End the active work
    End {
        /// What came of it
        outcome: Vec<String>,
        #[command(flatten)]
        other: OtherWork,
    },
    /// Set the active work aside, to resume it later
    Park {
        /// Why it has to wait
        why: Vec<String>,
        #[command(flatten)]
        other: OtherWork,
    },
    /// Add a note to the active work
    Note {
        /// A decision or a reason that is worth keeping
        #[arg(required = true)]
        text: Vec<String>,
        #[command(flatten)]
        other: OtherWork,
    },
    /// Add patterns to the scope of the active work
    Scope {
        /// Patterns that start at the project's root, such as 'web/**'
        #[arg(required = true, value_name = "GLOB")]
        globs: Vec<String>,
    },
    /// Give a work another title
    Retitle {
        /// The work's number, from `workgate log`
        #[arg(value_name = "N")]
        id: u64,
        /// The new title
        #[arg(required = true)]
        title: Vec<String>,
    },
    /// Take up parked or ended work, from any session
    Resume {
        /// The work's number, from `workgate log`
        #[arg(value_name = "N")]
        id: u64,
    },
}

impl From<WorkCommand> for Request {
    fn from(command: WorkCommand) -> Self {
        match command {
            WorkCommand::Start { title, scope } => Self::Start {
                title: phrase(&unmarked(title)),
                scope: unmarked(scope),
            },
            WorkCommand::End { outcome, other } => Self::End {
                outcome: optional_phrase(&unmarked(outcome)),
                work: other.work.map(WorkId),
            },
            WorkCommand::Park { why, other } => Self::Park {
                why: optional_phrase(&unmarked(why)),
                work: other.work.map(WorkId),
            },
            WorkCommand::Note { text, other } => Self::Note {
                text: phrase(&unmarked(text)),
                work: other.work.map(WorkId),
            },
            WorkCommand::Scope { globs } => Self::Scope {
                globs: unmarked(globs),
            },
            WorkCommand::Retitle { id, title } => Self::Retitle {
                id: WorkId(id),
                title: phrase(&unmarked(title)),
            },
            WorkCommand::Resume { id } => Self::Resume { id: WorkId(id) },
        }
    }
}

#[derive(clap::Args)]
pub struct OtherWork {
    /// This work, and not the active one
    #[arg(long, value_name = "N")]
    work: Option<u64>,
}

#[derive(clap::Args, Clone, Copy)]
pub struct Format {
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(clap::Args)]
pub struct LogFilter {
    /// A file, a folder, or a pattern such as '*.css'
    pub path: Option<PathBuf>,
    /// Only work that was touched within this time, such as 1d
    #[arg(long, value_name = "TIME", value_parser = crate::repo::config::duration)]
    pub since: Option<Duration>,
    /// Only work with this in its title, notes or outcome, in any case
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub grep: Option<String>,
    /// Only the latest few
    #[arg(short = 'n', long = "max-count", value_name = "COUNT")]
    pub count: Option<usize>,
}

#[derive(clap::Args)]
pub struct HistoryFilter {
    /// A file or a folder, which need not be there any more
    pub path: Option<PathBuf>,
    /// Only the changes that are, or may be, this work's
    #[arg(long, value_name = "N")]
    pub work: Option<u64>,
    /// Only steps within this time, such as 1d
    #[arg(long, value_name = "TIME", value_parser = crate::repo::config::duration)]
    pub since: Option<Duration>,
    /// Only the latest few
    #[arg(short = 'n', long = "max-count", value_name = "COUNT")]
    pub count: Option<usize>,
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::classify::workgate::{self, Intent, Invocation};
    use crate::model::text::Text;

    fn as_parsed(words: &[&str]) -> Option<Invocation> {
        let args = Args::from_words(["workgate"].iter().chain(words)).ok()?;
        let Command::Work(command) = args.command else {
            return None;
        };
        let request = Request::from(command);
        Some(Invocation {
            intent: Intent::Work(request.verb(), Some(request)),
            project: args.project.map(|path| path.display().to_string()),
            session: args.session,
        })
    }

    #[test]
    fn the_help_lists_every_command_once() {
        let command = Args::command();
        let mut all = Vec::from_iter(command.get_subcommands().map(clap::Command::get_name));
        let mut listed = GROUPS.map(|(_, names)| names).concat();
        all.sort();
        listed.sort();
        assert_eq!(listed, all);
    }

    #[test]
    fn the_hook_reads_a_work_command_as_the_parser_does() {
        let commands = [
            "start", "end", "park", "note", "scope", "resume", "retitle", "log",
        ];
        #[rustfmt::skip]
        let pieces: [&[&str]; 19] = [
            &["A"], &["7"], &[" "], &["- done"], &["-"], &["--"], &["-x"], &["-h"], &["--help"],
            &["--scope", "web"], &["--scope=a b"], &["--scope"], &["--session", "s"],
            &["--session="], &["--project=p"], &["--json"],
            &["--work", "7"], &["--work=x"], &["--work=2"],
        ];
        let mut rng = fastrand::Rng::with_seed(1);
        let mut understood = 0;
        for _ in 0..3000 {
            let count = rng.usize(..4);
            let mut words = rng.choose_multiple(pieces, count).concat();
            words.insert(0, rng.choice(commands).unwrap());
            let texts: Vec<Text> = words.iter().copied().map(Text::from).collect();
            let parsed = as_parsed(&words);
            assert_eq!(workgate::read(&texts), parsed, "{words:?}");
            understood += usize::from(parsed.is_some());
        }
        assert!(understood > 300, "only {understood} lines were valid");
    }
}
