//! The calls that were let through lately, so that the check after one knows when it began and what else was going on.
//!
//! This is scratch, and no record: two generations of a small log, of which the older is dropped.

use super::files::{append_to, line_of};
use super::{Journal, Written};
use crate::model::work::{ActiveWork, WorkId};
use crate::platform;
use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

const CURRENT: &str = "calls.jsonl";
const OLDER: &str = "calls.old.jsonl";
const GENERATION_BYTES: u64 = 256 << 10;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Pending {
    pub call: String,
    pub session: String,
    /// By the file system's clock, in nanoseconds since 1970: when the call began, or once it is `done`, ended.
    pub at: i64,
    pub done: bool,
    /// The work that what is found afterwards belongs to.
    pub work: Option<ActiveWork>,
    /// The program to credit with what is found, if the checkouts are to be scanned.
    pub scan_for: Option<String>,
    pub checkouts: Vec<PathBuf>,
    pub background: bool,
    pub writes: Vec<Declared>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Declared {
    pub work: Option<WorkId>,
    pub checkout: PathBuf,
    pub written: Written,
}

impl Pending {
    /// The first program to ask is credited, and the first work that is active by then.
    pub fn ask_for_scan(&mut self, program: &str, checkout: &Path, work: Option<&ActiveWork>) {
        self.scan_for.get_or_insert_with(|| program.into());
        self.work = self.work.take().or_else(|| work.cloned());
        if !self.checkouts.iter().any(|listed| listed == checkout) {
            self.checkouts.push(checkout.into());
        }
    }
}

impl Journal {
    /// The caller holds the lock.
    pub fn log_call(&self, mut call: Pending) -> Result<()> {
        let mut log = self.open_log(CURRENT)?;
        if log.metadata()?.len() > GENERATION_BYTES {
            std::fs::rename(self.folder.join(CURRENT), self.folder.join(OLDER))?;
            log = self.open_log(CURRENT)?;
        }
        // Files get their times from a coarser clock than ours. Touching one reads that clock.
        let touched = log
            .set_modified(SystemTime::now())
            .and_then(|()| log.metadata());
        let now = || i64::try_from(Timestamp::now().as_nanosecond()).unwrap_or_default();
        call.at = touched.map_or_else(|_| now(), |log| platform::changed_at(&log));
        append_to(&log, &line_of(&call)?, b'\n')
            .with_context(|| format!("cannot write in {}", self.folder.display()))
    }

    /// The call with this key, unless it was already seen to. The caller holds the lock.
    pub fn claim_call(&self, key: &str) -> Result<Option<Pending>> {
        for generation in [CURRENT, OLDER] {
            let bytes = self.read(generation)?.unwrap_or_default();
            let text = String::from_utf8_lossy(&bytes);
            let mut mentions = text.lines().rev().filter(|line| line.contains(key));
            let Some(call) = mentions.find_map(|line| serde_json::from_str::<Pending>(line).ok())
            else {
                continue;
            };
            if call.done {
                break;
            }
            self.log_call(Pending {
                call: key.into(),
                session: call.session.clone(),
                done: true,
                ..Pending::default()
            })?;
            return Ok(Some(call));
        }
        Ok(None)
    }

    /// Oldest first.
    pub fn recent_calls(&self) -> Result<Vec<Pending>> {
        let bytes = [
            self.read(OLDER)?.unwrap_or_default(),
            self.read(CURRENT)?.unwrap_or_default(),
        ]
        .concat();
        Ok(bytes
            .split(|&byte| byte == b'\n')
            .filter_map(|line| serde_json::from_slice(line).ok())
            .collect())
    }
}
