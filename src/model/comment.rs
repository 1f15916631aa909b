//! What the person has to say to a work's agent.

use super::wording::first_few;
use super::work::WorkId;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::fmt;

/// A message from the person about a work, and whether it has been delivered.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Comment {
    #[serde(skip)]
    pub id: i64,
    #[serde(skip)]
    pub work: WorkId,
    pub at: Timestamp,
    /// Whether an agent has been told.
    pub heard: bool,
    #[serde(flatten)]
    pub message: Message,
}

/// What the person says or did, for the agent to hear.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Message {
    Comment {
        /// The file that the comment is about. With none, it is about the whole work.
        path: Option<String>,
        line: Option<usize>,
        /// What that line said, since its number may change before the agent hears.
        source: Option<String>,
        text: String,
    },
    /// The person has undone the work's changes in these places.
    Rejection { places: Vec<String> },
    /// The person has put back the changes that they had rejected in these places.
    Reinstatement { places: Vec<String> },
}

impl Message {
    /// Returns the files, or the lines of files, that it is about.
    pub fn places(&self) -> Vec<String> {
        match self {
            Self::Comment {
                path: Some(path),
                line: Some(line),
                ..
            } => vec![format!("{path}:{line}")],
            Self::Comment { path, .. } => Vec::from_iter(path.clone()),
            Self::Rejection { places } | Self::Reinstatement { places } => places.clone(),
        }
    }
}

/// Formats the message for the person to read.
impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let places = first_few(&self.places());
        match self {
            Self::Comment {
                path: None, text, ..
            } => f.write_str(text),
            Self::Comment { text, .. } => write!(f, "{places}: {text}"),
            Self::Rejection { .. } => write!(f, "rejected {places}"),
            Self::Reinstatement { .. } => write!(f, "put back {places}"),
        }
    }
}
