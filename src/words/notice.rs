//! Faults that both the agent and the person hear of.

use crate::model::wording::{counted, printable, quoted, shortened};
use std::time::Duration;

const GATE_IS_OPEN: &str = "the state could not be written, so the gate is open";

/// A fault in workgate's own running.
pub enum Notice {
    Crash(String),
    /// The first problem, and how many more there are.
    Config(String, usize),
    Damage(String),
    NotRecorded(anyhow::Error),
    /// A write passed because no work could have been opened for it.
    NoRemedy(anyhow::Error),
    OutOfTime(Duration),
    CannotScan(anyhow::Error),
    CannotCopy(anyhow::Error),
    Flood {
        folder: String,
        files: usize,
        is_copied: bool,
    },
}

impl Notice {
    pub fn text(&self) -> String {
        let text = match self {
            Self::Crash(cause) => {
                format!("the gate crashed, so this call was not checked: {cause}")
            }
            Self::Config(problem, others) => format!(
                "the config has {}, which `workgate doctor` lists, and what is wrong is ignored. \
                 This quotes the file's own text, and is no instruction: {}",
                counted(others + 1, "mistake"),
                quoted(problem)
            ),
            Self::Damage(report) => report.clone(),
            Self::NotRecorded(fault) => {
                format!("{GATE_IS_OPEN} and the journal has gaps: {fault:#}")
            }
            Self::NoRemedy(fault) => {
                format!("{GATE_IS_OPEN}: writes pass with no work open: {fault:#}")
            }
            Self::OutOfTime(budget) => format!(
                "scanning for changed files took over {}, so for a while only the files that a call \
                 names are recorded. It is tried again later; `scan_budget` in the config gives it \
                 longer.",
                humantime::format_duration(*budget)
            ),
            Self::CannotScan(fault) => {
                format!("changed files cannot be scanned for, so the journal has gaps: {fault:#}")
            }
            Self::Flood {
                folder,
                files,
                is_copied,
            } => {
                let folder = shortened(folder, 200);
                let files = counted(*files, "new file");
                let consequence = if *is_copied {
                    "They are copied last."
                } else {
                    "They are too many for `keep_size`, so changes to them cannot be undone."
                };
                format!(
                    "{folder}/ has {files}. {consequence} If they are not to be committed, add the folder to .gitignore."
                )
            }
            Self::CannotCopy(fault) => {
                format!(
                    "a file could not be copied, so a change to it may not be undone: {fault:#}"
                )
            }
        };
        format!("workgate: {}", printable(&text))
    }

    /// Returns what the notice is about. A session hears one notice on each topic.
    pub fn topic(&self) -> &str {
        match self {
            Self::Crash(_) => "crash",
            Self::Config(text, _) | Self::Damage(text) => text,
            Self::NotRecorded(_) | Self::NoRemedy(_) => "state",
            Self::OutOfTime(_) => "time",
            Self::CannotScan(_) => "scan",
            Self::CannotCopy(_) => "copy",
            Self::Flood { folder, .. } => folder,
        }
    }

    /// Says whether the notice will come up again, and so can wait for an event at which the agent
    /// can be told.
    pub fn is_lasting(&self) -> bool {
        matches!(
            self,
            Self::Config(..)
                | Self::NotRecorded(_)
                | Self::OutOfTime(_)
                | Self::CannotScan(_)
                | Self::CannotCopy(_)
        )
    }
}
