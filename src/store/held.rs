//! Changes that have been seen, and wait to learn whether a call ran before they are filed.

use super::record::{Line, line_of};
use super::{Filing, FilingKind, Locked, Owner, Shape, Store, Written};
use crate::model::path::ProjectPath;
use crate::model::version::Change;
use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// How clearly a call's text points at a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Strength {
    /// It could have written anything, and was running.
    Present,
    /// It names the file, but returned a while ago.
    NamedEarlier,
    Named,
}

/// A call's bid for a change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    pub owner: Owner,
    pub strength: Strength,
    /// Even with no rival, the change may not be this call's.
    pub is_doubtful: bool,
    pub call: String,
    pub session: String,
    pub harness: Option<String>,
    pub agent: Option<String>,
    pub program: String,
}

/// A change that has been seen, and not yet filed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Held {
    pub seen: Timestamp,
    /// The latest that it can have happened.
    pub by: Timestamp,
    pub checkout: PathBuf,
    pub branch: Option<String>,
    pub path: ProjectPath,
    pub step: Change,
    /// Git may have made some of it.
    pub is_doubtful: bool,
    /// Of the calls that are known to have run.
    pub claims: Vec<Claim>,
    /// The keys of the calls that may have.
    pub waits_for: Vec<String>,
}

impl Line for Held {}

impl Held {
    /// With no writes yet.
    pub fn filing(&self, claim: &Claim) -> Filing {
        Filing {
            at: self.seen,
            session: claim.session.clone(),
            event: FilingKind::Changed,
            call: claim.call.clone(),
            harness: claim.harness.clone(),
            agent: claim.agent.clone(),
            worktree: self.checkout.to_string_lossy().into_owned(),
            branch: self.branch.clone(),
            writes: Vec::new(),
        }
    }

    pub fn written(&self, claim: &Claim, is_certain: bool) -> Written {
        Written {
            path: self.path.clone(),
            shape: Shape::Path,
            program: claim.program.clone(),
            step: Some(self.step),
            uncertain: !is_certain,
        }
    }
}

fn batch_file(batch: &str) -> String {
    format!("held/{batch}.jsonl")
}

impl Store {
    pub fn held(&self, batch: &str) -> Result<Vec<Held>> {
        self.read_log(&batch_file(batch))
    }

    pub fn all_held(&self) -> Result<Vec<Held>> {
        let mut all = Vec::new();
        for batch in self.list("held", ".jsonl")? {
            all.extend(self.held(&batch)?);
        }
        Ok(all)
    }
}

impl Locked<'_> {
    /// An empty batch is removed.
    pub fn hold(&self, batch: &str, changes: &[Held]) -> Result<()> {
        if changes.is_empty() {
            return self.disk.remove(&batch_file(batch));
        }
        let mut lines = Vec::new();
        for change in changes {
            lines.extend(line_of(change)?);
        }
        self.disk.replace(&batch_file(batch), &lines)
    }
}
