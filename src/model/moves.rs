//! A move: giving changes another owner.

use super::path::Place;
use super::work::WorkId;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;

/// What `workgate move` asks for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Move {
    pub from: ChangeOwner,
    pub to: Recipient,
    /// Whether to move only what the work's latest request changed.
    pub last: bool,
    /// The files and hunks to move. With none, everything moves.
    pub places: Vec<Place>,
}

/// The new owner of moved changes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Recipient {
    Work(WorkId),
    Person,
    New { title: String },
}

/// An owner that changes are moved from or to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ChangeOwner {
    Work(WorkId),
    Person,
    Uncertain,
}

impl ChangeOwner {
    pub fn work(self) -> Option<WorkId> {
        match self {
            Self::Work(id) => Some(id),
            _ => None,
        }
    }
}

impl FromStr for ChangeOwner {
    type Err = &'static str;

    fn from_str(word: &str) -> Result<Self, Self::Err> {
        match word {
            "me" => Ok(Self::Person),
            "uncertain" => Ok(Self::Uncertain),
            _ => word
                .parse()
                .map(|id| Self::Work(WorkId(id)))
                .or(Err("expected a work's number, `me` or `uncertain`")),
        }
    }
}

impl fmt::Display for ChangeOwner {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Work(id) => write!(f, "work {id}"),
            Self::Person => f.write_str("the person"),
            Self::Uncertain => f.write_str("uncertain"),
        }
    }
}
