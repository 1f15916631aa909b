//! The arguments of the commands that act on some works' change.

use crate::model::moment;
use crate::model::moves::ChangeOwner;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Chosen {
    /// The works' numbers: by default the active one, or else the latest
    #[arg(value_name = "N")]
    pub ids: Vec<u64>,
    /// Take in the changes that may be another work's
    #[arg(long)]
    pub uncertain: bool,
    /// Only these files and folders, or with PATH:LINE, the hunk at that line
    #[arg(last = true, value_name = "PLACE")]
    pub places: Vec<PathBuf>,
}

#[derive(clap::Args)]
pub struct Diff {
    #[command(flatten)]
    pub chosen: Chosen,
    /// Print one step from `workgate history`, and not a work
    #[arg(long, value_name = "STEP", conflicts_with_all = ["ids", "uncertain"])]
    pub step: Option<u64>,
    /// Only count each file's added and removed lines
    #[arg(long)]
    pub stat: bool,
}

#[derive(clap::Args)]
pub struct Undo {
    #[command(flatten)]
    pub chosen: Chosen,
    /// Only what the work's latest request changed
    #[arg(long)]
    pub last: bool,
    /// Also take out your own changes to the work's lines
    #[arg(long)]
    pub force: bool,
    /// Say what would change, and change nothing
    #[arg(long)]
    pub dry_run: bool,
}

#[derive(clap::Args)]
pub struct Restore {
    /// The first step to take back
    #[arg(
        long,
        value_name = "STEP",
        required_unless_present = "at",
        conflicts_with = "at"
    )]
    pub before: Option<u64>,
    /// The time to go back to, such as 20m, 14:05 or 2026-03-08
    #[arg(long, value_name = "TIME", value_parser = time)]
    pub at: Option<Timestamp>,
    /// Say what would change, and change nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Only these files and folders
    #[arg(last = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
}

#[derive(clap::Args)]
pub struct Commit {
    #[command(flatten)]
    pub chosen: Chosen,
    /// Every uncommitted work that is not open, and not on a branch already
    #[arg(long, conflicts_with = "ids")]
    pub all: bool,
    /// Commit to this branch, and leave HEAD, the index and the files as they are
    #[arg(short, long)]
    pub branch: Option<String>,
    /// Where the branch starts if it is new: by default HEAD
    #[arg(long, value_name = "REV", requires = "branch")]
    pub onto: Option<String>,
    /// By default, the work's title, outcome and notes
    #[arg(short, long)]
    pub message: Vec<String>,
    /// Add a Signed-off-by line
    #[arg(short, long)]
    pub signoff: bool,
    /// Skip git's pre-commit and commit-msg hooks
    #[arg(long)]
    pub no_verify: bool,
    /// Say what would be committed, and commit nothing
    #[arg(long)]
    pub dry_run: bool,
}

#[derive(clap::Args)]
pub struct Move {
    /// A work's number, `me` for the person, or `uncertain`
    pub from: ChangeOwner,
    /// A work's number, `me`, or `new`
    #[arg(value_parser = holder_or_new)]
    pub to: HolderOrNew,
    /// The new work's title
    #[arg(long)]
    pub title: Option<String>,
    /// Only what the work's latest request changed
    #[arg(long)]
    pub last: bool,
    /// Only these files and folders, or with PATH:LINE, the hunk at that line
    #[arg(last = true, value_name = "PLACE")]
    pub places: Vec<PathBuf>,
}

#[derive(clap::Args)]
pub struct Comment {
    /// A line, a file, or with --work, the project's root for the whole work
    #[arg(value_name = "PATH[:LINE]")]
    pub place: PathBuf,
    /// What the agent is to hear
    #[arg(required = true)]
    pub text: Vec<String>,
    /// The work that it is for: by default the one that wrote the line
    #[arg(long, value_name = "N")]
    pub work: Option<u64>,
}

#[derive(Clone, Copy)]
pub struct HolderOrNew(pub Option<ChangeOwner>);

fn holder_or_new(word: &str) -> Result<HolderOrNew, &'static str> {
    let owner = (word != "new").then(|| word.parse()).transpose();
    owner
        .map(HolderOrNew)
        .or(Err("expected a work's number, `me` or `new`"))
}

fn time(text: &str) -> Result<Timestamp, &'static str> {
    let now = Timestamp::now();
    match moment::parse(text, now, &TimeZone::system()) {
        Some(time) if time <= now => Ok(time),
        Some(_) => Err("that is yet to come"),
        None => Err("expected a time such as 20m, 14:05, 2026-03-08 or \"2026-03-08 14:05\""),
    }
}
