//! Records as JSON, one to a file or one to a line, each with the format's version.
//!
//! The format can grow: a field that is not known here is passed over.

use super::{Locked, Store};
use anyhow::{Result, bail};
use gix::bstr::ByteSlice;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// The number of the stored format.
pub const VERSION: u32 = 3;
/// How a record starts as we write it, which spares parsing it twice.
const USUAL_START: &[u8] = br#"{"version":3,"#;

#[derive(Serialize)]
struct Versioned<'a, T> {
    version: u32,
    #[serde(flatten)]
    record: &'a T,
}

#[derive(Deserialize)]
struct VersionHeading {
    version: u32,
}

/// Returns the lines of a log that are not empty.
pub fn lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    let lines = bytes.split_str("\n");
    lines.filter(|line| !line.is_empty())
}

/// Returns a record as a line of JSON, with the format's version.
pub fn line_of(record: &impl Serialize) -> Result<Vec<u8>> {
    let version = VERSION;
    let mut line = serde_json::to_vec(&Versioned { version, record })?;
    line.push(b'\n');
    Ok(line)
}

impl Store {
    /// Reads a file of one record. Returns `None` if it is missing or damaged.
    pub(super) fn read_json<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let Some(bytes) = self.disk.read(name)? else {
            return Ok(None);
        };
        match self.decode(name, &bytes)? {
            Ok(record) => Ok(Some(record)),
            Err(error) => {
                self.disk.damaged(name, &error.to_string())?;
                Ok(None)
            }
        }
    }

    /// Reads a log's records. A log is only ever added to, so a damaged line stays, and the lines
    /// around it still count.
    pub(super) fn read_log<T: DeserializeOwned>(&self, name: &str) -> Result<Vec<T>> {
        let bytes = self.disk.read(name)?.unwrap_or_default();
        self.decode_lines(name, lines(&bytes).enumerate())
    }

    /// Reads a log whose first record is of another kind than the rest.
    pub(super) fn read_headed_log<H: DeserializeOwned, T: DeserializeOwned>(
        &self,
        name: &str,
    ) -> Result<(Option<H>, Vec<T>)> {
        let bytes = self.disk.read(name)?.unwrap_or_default();
        let mut lines = lines(&bytes).enumerate();
        let head = self.decode_lines(name, lines.by_ref().take(1))?.pop();
        Ok((head, self.decode_lines(name, lines)?))
    }

    fn decode_lines<'l, T: DeserializeOwned>(
        &self,
        name: &str,
        lines: impl Iterator<Item = (usize, &'l [u8])>,
    ) -> Result<Vec<T>> {
        let mut records = Vec::new();
        for (index, line) in lines {
            match self.decode(name, line)? {
                Ok(record) => records.push(record),
                Err(_) => {
                    let path = self.disk.path(name);
                    let shown = path.display();
                    let number = index + 1;
                    let report =
                        format!("{shown} is damaged at line {number}; the other lines still count");
                    self.disk.report_damage(path, report);
                }
            }
        }
        Ok(records)
    }

    /// Parses one record. The inner error is damage. The outer one is a newer format, whose file
    /// must stay for the workgate that wrote it.
    fn decode<T: DeserializeOwned>(
        &self,
        name: &str,
        json: &[u8],
    ) -> Result<serde_json::Result<T>> {
        if !json.starts_with(USUAL_START) {
            match serde_json::from_slice::<VersionHeading>(json) {
                Ok(heading) if heading.version > VERSION => {
                    bail!(from_newer(&self.disk.path(name), heading.version))
                }
                Ok(_) => {}
                Err(error) => return Ok(Err(error)),
            }
        }
        Ok(serde_json::from_slice(json))
    }
}

/// Returns the message for a file that a newer workgate wrote.
pub fn from_newer(file: &std::path::Path, version: u32) -> String {
    let file = file.display();
    format!("{file} has format {version}, from a newer workgate; upgrade this one")
}

impl Locked<'_> {
    pub(super) fn replace_json(&self, name: &str, record: &impl Serialize) -> Result<()> {
        self.disk.replace(name, &line_of(record)?)
    }

    pub(super) fn append(&self, name: &str, record: &impl Serialize) -> Result<()> {
        self.disk.append(name, &line_of(record)?)
    }
}
