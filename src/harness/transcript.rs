//! The little that is read from a harness's transcript: its first lines, or its last ones.

use crate::platform;
use gix::bstr::ByteSlice;
use serde_json::Value;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

/// The most bytes that are read of a transcript. Single lines of 57 KB are common, and a tool's
/// result can be far longer.
const READ_AT_MOST: u64 = 4 << 20;

/// A session's model, the tokens in its context, and the size of its context window.
#[derive(Debug, Default, PartialEq)]
pub struct Usage {
    pub model: Option<String>,
    pub tokens: Option<u64>,
    pub window: Option<u64>,
}

/// Returns a transcript's lines from the start, read no further than they are asked for.
pub fn lines(transcript: &Path) -> io::Result<impl Iterator<Item = String>> {
    let file = platform::open_to_read(transcript)?;
    let lines = BufReader::new(file.take(READ_AT_MOST)).lines();
    Ok(lines.map_while(Result::ok))
}

pub fn first_line(transcript: &Path) -> Option<String> {
    lines(transcript).ok()?.next()
}

/// Returns the latest usage, going back from the end until the model and the tokens are both known.
pub fn latest_usage(transcript: &Path, usage_in: impl Fn(&Value) -> Usage) -> Usage {
    let tail = tail(transcript, READ_AT_MOST).unwrap_or_default();
    let lines = tail.rsplit(|&byte| byte == b'\n');
    let mut latest = Usage::default();
    for line in lines.filter_map(|line| serde_json::from_slice(line).ok()) {
        let earlier = usage_in(&line);
        latest.model = latest.model.or(earlier.model);
        latest.tokens = latest.tokens.or(earlier.tokens);
        latest.window = latest.window.or(earlier.window);
        if latest.model.is_some() && latest.tokens.is_some() {
            break;
        }
    }
    latest
}

/// Returns the last `bytes` of a transcript, up to `READ_AT_MOST`.
pub fn tail(transcript: &Path, bytes: u64) -> io::Result<Vec<u8>> {
    let mut file = platform::open_to_read(transcript)?;
    let start = file
        .metadata()?
        .len()
        .saturating_sub(bytes.min(READ_AT_MOST));
    file.seek(SeekFrom::Start(start))?;
    let mut tail = Vec::new();
    file.read_to_end(&mut tail)?;
    Ok(tail)
}

/// The end of a transcript, which is all that is searched for a call.
pub struct Recent(Vec<u8>);

impl Recent {
    pub fn of(transcript: &Path) -> Self {
        Self(tail(transcript, READ_AT_MOST).unwrap_or_default())
    }

    /// Returns the lines that have a text anywhere in them, oldest first.
    pub fn mentioning(&self, text: &str) -> impl Iterator<Item = Value> {
        let lines = self
            .0
            .split_str("\n")
            .filter(move |line| line.contains_str(text));
        lines.filter_map(|line| serde_json::from_slice(line).ok())
    }
}
