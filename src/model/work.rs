//! A piece of work, and what can be asked of it.

use super::moves::Move;
use serde::{Deserialize, Deserializer, Serialize};
use std::fmt;

/// A work's number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct WorkId(pub u64);

impl WorkId {
    pub const FIRST: Self = Self(1);

    pub fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

impl fmt::Display for WorkId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A work's number, as far as the text of a command shows it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Omitted,
    Given(WorkId),
    Unknown,
}

/// The work that opens a session's gate.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ActiveWork {
    pub id: WorkId,
    pub title: String,
    /// The patterns of the paths that the work may write. With none, it may write anywhere.
    pub scope: Vec<String>,
    /// The subagent that started or resumed it.
    pub opened_by: Option<String>,
}

impl ActiveWork {
    pub fn summary(&self) -> Summary {
        Summary {
            id: self.id,
            title: self.title.clone(),
        }
    }
}

/// A work's number and title.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub id: WorkId,
    pub title: String,
}

/// What a work command asks for. With no `work`, it means the active one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "command", rename_all = "lowercase")]
pub enum Request {
    Start {
        #[serde(deserialize_with = "stored_text")]
        title: String,
        scope: Vec<String>,
    },
    Resume {
        id: WorkId,
    },
    Scope {
        globs: Vec<String>,
    },
    Note {
        #[serde(deserialize_with = "stored_text")]
        text: String,
        work: Option<WorkId>,
    },
    Park {
        #[serde(deserialize_with = "optional_stored_text")]
        why: Option<String>,
        work: Option<WorkId>,
    },
    End {
        #[serde(deserialize_with = "optional_stored_text")]
        outcome: Option<String>,
        work: Option<WorkId>,
    },
    Retitle {
        id: WorkId,
        title: String,
    },
    Move(Move),
}

/// A request's text in a gate file. Format 2 has it as a list of words.
#[derive(Deserialize)]
#[serde(untagged)]
enum StoredText {
    Whole(Option<String>),
    Words(Vec<String>),
}

fn optional_stored_text<'de, D: Deserializer<'de>>(from: D) -> Result<Option<String>, D::Error> {
    Ok(match StoredText::deserialize(from)? {
        StoredText::Whole(text) => text,
        StoredText::Words(words) => optional_phrase(&words),
    })
}

fn stored_text<'de, D: Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    optional_stored_text(from).map(Option::unwrap_or_default)
}

/// What is known of a request when its arguments are not.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verb {
    Start,
    Resume,
    Scope,
    Note,
    Park,
    End,
    Retitle,
    Move,
}

impl Request {
    pub fn verb(&self) -> Verb {
        match self {
            Self::Start { .. } => Verb::Start,
            Self::Resume { .. } => Verb::Resume,
            Self::Scope { .. } => Verb::Scope,
            Self::Note { .. } => Verb::Note,
            Self::Park { .. } => Verb::Park,
            Self::End { .. } => Verb::End,
            Self::Retitle { .. } => Verb::Retitle,
            Self::Move(_) => Verb::Move,
        }
    }

    /// Returns the work that the request names, as with `--work`.
    pub fn named_work(&self) -> Option<WorkId> {
        match self {
            Self::Note { work, .. } | Self::Park { work, .. } | Self::End { work, .. } => *work,
            Self::Retitle { id, .. } => Some(*id),
            _ => None,
        }
    }

    /// Says whether `work` is no longer the active one after this request.
    pub fn closes(&self, work: &ActiveWork) -> bool {
        match self {
            Self::Start { title, .. } => *title != work.title,
            Self::Resume { id } => *id != work.id,
            other => other.verb().may_close() && other.named_work().is_none_or(|id| id == work.id),
        }
    }
}

impl Verb {
    /// Says whether the request can let a write through that would otherwise be refused.
    pub fn opens(self) -> bool {
        matches!(self, Self::Start | Self::Resume | Self::Scope)
    }

    pub fn may_close(self) -> bool {
        !matches!(self, Self::Note | Self::Scope | Self::Retitle | Self::Move)
    }
}

/// Joins words into one text, since text may be typed without quotes.
pub fn phrase(words: &[String]) -> String {
    words.join(" ").trim().to_owned()
}

pub fn optional_phrase(words: &[String]) -> Option<String> {
    Some(phrase(words)).filter(|phrase| !phrase.is_empty())
}

/// One step in a work's life, with the work as it is afterwards.
#[derive(Clone, Debug, PartialEq)]
pub struct Transition {
    pub work: ActiveWork,
    pub step: LifeStep,
    /// Whether the work is other than the session's active one, which then stays as it is.
    pub is_aside: bool,
}

/// What a transition does to a work.
#[derive(Clone, Debug, PartialEq)]
pub enum LifeStep {
    Started,
    Resumed,
    /// The work was asked for, and was already active.
    Continued,
    Retitled,
    Scoped {
        added: Vec<String>,
    },
    Noted {
        text: String,
    },
    Parked {
        why: Option<String>,
    },
    Ended {
        outcome: Option<String>,
    },
}

impl Transition {
    pub fn new(work: ActiveWork, step: LifeStep) -> Self {
        Self {
            work,
            step,
            is_aside: false,
        }
    }

    pub fn closes(&self) -> bool {
        matches!(self.step, LifeStep::Parked { .. } | LifeStep::Ended { .. })
    }

    /// Says whether the work becomes the session's active one.
    pub fn takes_up(&self) -> bool {
        !self.is_aside && matches!(self.step, LifeStep::Started | LifeStep::Resumed)
    }

    /// Says whether another session in which the work is active loses it.
    pub fn takes_from_session(&self) -> bool {
        self.step == LifeStep::Resumed || (self.is_aside && self.closes())
    }

    /// Updates a session's active work to what it is after this transition.
    pub fn apply_to(&self, active: &mut Option<ActiveWork>) {
        if !self.is_aside {
            *active = (!self.closes()).then(|| self.work.clone());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_is_read_as_it_is_stored_now_and_as_it_was() {
        let start = Request::Start {
            title: "Fix it".into(),
            scope: Vec::new(),
        };
        let end = Request::End {
            outcome: None,
            work: None,
        };
        for (request, old) in [
            (
                start,
                r#"{"command": "start", "title": ["Fix", "it"], "scope": []}"#,
            ),
            (end, r#"{"command": "end", "outcome": []}"#),
        ] {
            for stored in [old, &serde_json::to_string(&request).unwrap()] {
                assert_eq!(serde_json::from_str::<Request>(stored).unwrap(), request);
            }
        }
    }
}
