//! The stored form of a request.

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
    },
    Park {
        why: Vec<String>,
    },
    End {
        outcome: Vec<String>,
    },
}

pub fn serialize<S: Serializer>(request: &Request, serializer: S) -> Result<S::Ok, S::Error> {
    let stored = match request.clone() {
        Request::Start { title, scope } => Stored::Start {
            title: vec![title],
            scope,
        },
        Request::Resume { id } => Stored::Resume { id },
        Request::Scope { globs } => Stored::Scope { globs },
        Request::Note { text } => Stored::Note { text: vec![text] },
        Request::Park { why } => Stored::Park {
            why: Vec::from_iter(why),
        },
        Request::End { outcome } => Stored::End {
            outcome: Vec::from_iter(outcome),
        },
    };
    stored.serialize(serializer)
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Request, D::Error> {
    Ok(match Stored::deserialize(deserializer)? {
        Stored::Start { title, scope } => Request::Start {
            title: phrase(&title),
            scope,
        },
        Stored::Resume { id } => Request::Resume { id },
        Stored::Scope { globs } => Request::Scope { globs },
        Stored::Note { text } => Request::Note {
            text: phrase(&text),
        },
        Stored::Park { why } => Request::Park {
            why: optional_phrase(&why),
        },
        Stored::End { outcome } => Request::End {
            outcome: optional_phrase(&outcome),
        },
    })
}
