//! What Codex's transcript says of a call. Its events tell neither how long one ran, nor that it
//! was turned down.

use crate::harness::transcript::Recent;
use crate::model::call::Logged;
use jiff::Timestamp;
use serde::Deserialize;
use std::path::Path;
use std::time::Duration;

/// Returns what a transcript says of the call with this id.
pub fn logged(transcript: &Path, id: &str) -> Logged {
    let recent = Recent::of(transcript);
    let mut events = recent.mentioning(id).map(|mut line| line["payload"].take());
    let Some(event) =
        events.find(|event| event["type"] == "item_completed" && event["item"]["id"] == id)
    else {
        return Logged::Nothing;
    };
    if event["item"]["status"] == "declined" {
        return Logged::NeverRan;
    }
    let until = event["completed_at_ms"].as_i64();
    Logged::Ran {
        // Its `started_at_ms` is from before the prompt.
        from: None,
        until: until.and_then(|until| Timestamp::from_millisecond(until).ok()),
        took: Duration::deserialize(&event["item"]["duration"]).ok(),
    }
}
