//! Faults that both the agent and the person hear of.

use crate::model::wording::printable;
use std::time::Duration;

pub enum Notice {
    Crash(String),
    Config(String),
    Damage(String),
    NotRecorded(anyhow::Error),
    /// A write passed because no work could have been opened for it.
    NoRemedy(anyhow::Error),
    ScanGaveUp(Duration),
}

impl Notice {
    pub fn text(&self) -> String {
        let text = match self {
            Self::Crash(cause) => {
                format!("the gate crashed, so this call was not checked: {cause}")
            }
            Self::Config(problem) => format!("this part of the config is ignored: {problem}"),
            Self::Damage(report) => report.clone(),
            Self::NotRecorded(fault) => {
                format!("the state could not be written, so the journal has gaps: {fault:#}")
            }
            Self::NoRemedy(fault) => {
                format!(
                    "the state could not be written, so writes pass with no work open: {fault:#}"
                )
            }
            Self::ScanGaveUp(budget) => format!(
                "looking for changed files took over {}, so it has stopped in this project. \
                 `workgate on` starts it again.",
                humantime::format_duration(*budget)
            ),
        };
        format!("workgate: {}", printable(&text))
    }

    /// A session hears one notice on each topic. One with no topic is told whenever it comes up.
    pub fn topic(&self) -> Option<&str> {
        match self {
            Self::Crash(_) => Some("crash"),
            Self::Config(text) | Self::Damage(text) => Some(text),
            Self::NotRecorded(_) | Self::NoRemedy(_) => Some("state"),
            Self::ScanGaveUp(_) => None,
        }
    }

    /// It will come up again, so it can wait for an event at which the agent can be told.
    pub fn is_lasting(&self) -> bool {
        matches!(self, Self::Config(_) | Self::NotRecorded(_))
    }
}
