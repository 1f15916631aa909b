//! The work commands, as typed, and as the hook finds them in a shell line.

use super::InHand;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, clap::Subcommand)]
#[serde(tag = "command", rename_all = "lowercase")]
pub enum Request {
    /// Open work, so that writes pass; parks the work in hand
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
    /// End the work in hand
    End {
        /// What came of it
        outcome: Vec<String>,
    },
    /// Put the work in hand down, to resume it later
    Park {
        /// Why it has to wait
        why: Vec<String>,
    },
    /// Add a note to the work in hand
    Note {
        /// A decision or a finding that is worth keeping
        #[arg(required = true)]
        text: Vec<String>,
    },
    /// Add patterns to the scope of the work in hand
    Scope {
        /// Patterns that start at the project's root, such as 'web/**'
        #[arg(required = true, value_name = "GLOB")]
        globs: Vec<String>,
    },
    /// Take up parked or ended work, from any session
    Resume {
        /// The work's number, from `workgate log`
        #[arg(value_name = "N")]
        id: u64,
    },
}

impl Request {
    /// It can let a write through that would else be refused.
    pub fn opens(&self) -> bool {
        matches!(
            self,
            Self::Start { .. } | Self::Resume { .. } | Self::Scope { .. }
        )
    }

    /// It takes this work out of the session's hand.
    pub fn puts_down(&self, work: &InHand) -> bool {
        match self {
            Self::Start { title, .. } => phrase(title).as_ref() != Some(&work.title),
            Self::Resume { id } => *id != work.id,
            Self::End { .. } | Self::Park { .. } => true,
            Self::Note { .. } | Self::Scope { .. } => false,
        }
    }
}

/// Text may be typed without quotes, as several words.
pub(super) fn phrase(words: &[String]) -> Option<String> {
    Some(words.join(" ").trim().to_owned()).filter(|phrase| !phrase.is_empty())
}
