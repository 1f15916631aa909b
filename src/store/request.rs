//! The stored form of a request.

use crate::model::moves::Move;
use crate::model::work::{Request, WorkId, optional_phrase, phrase};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Serialize, Deserialize)]
#[serde(tag = "command", rename_all = "lowercase")]
enum Stored {
    Start {
        title: Vec<String>,
        scope: Vec<String>,
    },
    Resume {
        id: WorkId,
    },
    Scope {
        globs: Vec<String>,
    },
    Note {
        text: Vec<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        work: Option<WorkId>,
    },
    Park {
        why: Vec<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        work: Option<WorkId>,
    },
    End {
        outcome: Vec<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        work: Option<WorkId>,
    },
    Retitle {
        id: WorkId,
        title: String,
    },
    Move(Move),
}

impl From<Request> for Stored {
    fn from(request: Request) -> Self {
        match request {
            Request::Start { title, scope } => Self::Start {
                title: vec![title],
                scope,
            },
            Request::Retitle { id, title } => Self::Retitle { id, title },
            Request::Move(asked) => Self::Move(asked),
            Request::Resume { id } => Self::Resume { id },
            Request::Scope { globs } => Self::Scope { globs },
            Request::Note { text, work } => Self::Note {
                text: vec![text],
                work,
            },
            Request::Park { why, work } => Self::Park {
                why: Vec::from_iter(why),
                work,
            },
            Request::End { outcome, work } => Self::End {
                outcome: Vec::from_iter(outcome),
                work,
            },
        }
    }
}

impl From<Stored> for Request {
    fn from(stored: Stored) -> Self {
        match stored {
            Stored::Start { title, scope } => Self::Start {
                title: phrase(&title),
                scope,
            },
            Stored::Retitle { id, title } => Self::Retitle { id, title },
            Stored::Move(asked) => Self::Move(asked),
            Stored::Resume { id } => Self::Resume { id },
            Stored::Scope { globs } => Self::Scope { globs },
            Stored::Note { text, work } => Self::Note {
                text: phrase(&text),
                work,
            },
            Stored::Park { why, work } => Self::Park {
                why: optional_phrase(&why),
                work,
            },
            Stored::End { outcome, work } => Self::End {
                outcome: optional_phrase(&outcome),
                work,
            },
        }
    }
}

pub fn serialize<S: Serializer>(request: &Request, serializer: S) -> Result<S::Ok, S::Error> {
    Stored::from(request.clone()).serialize(serializer)
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Request, D::Error> {
    Stored::deserialize(deserializer).map(Request::from)
}

pub mod optional {
    use super::*;

    pub fn serialize<S: Serializer>(
        it: &Option<Request>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        it.clone().map(Stored::from).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Request>, D::Error> {
        Ok(Option::<Stored>::deserialize(from)?.map(Request::from))
    }
}
