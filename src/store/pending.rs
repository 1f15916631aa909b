//! Changes that are on the timeline, and wait to learn whether a call ran before they get an owner.

use super::sql::{Columns, Statements};
use super::{Author, FileChange, Owner, Ownership, StepId, Store, Transaction};
use crate::model::path::ProjectPath;
use crate::model::work::WorkId;
use crate::repo::layout::CheckoutId;
use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// How clearly a call's text points at a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Strength {
    /// It could have made the change, and nothing suggests that it did.
    Unexpected,
    /// It had just written the file, so a formatter hook may have followed.
    Afterwards,
    /// It could have written anything, and was running.
    Present,
    /// It names the file, but returned a while ago.
    NamedEarlier,
    Named,
}

/// A call's reason to be taken for the cause of a change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    pub owner: Owner,
    pub strength: Strength,
    /// Even with no rival, the change may not be this call's.
    pub is_doubtful: bool,
    #[serde(flatten)]
    pub author: Author,
}

impl Claim {
    pub fn ownership(&self, work: Option<WorkId>, is_certain: bool) -> Ownership {
        Ownership {
            part: None,
            work,
            is_certain,
            author: self.author.clone(),
        }
    }
}

/// What is known so far of who made a change.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Wait {
    pub checkout: PathBuf,
    /// The latest that it can have happened.
    pub by: Timestamp,
    /// Git may have made some of it.
    pub is_doubtful: bool,
    /// It leaves the file as HEAD has it, as git's commands do.
    #[serde(default)]
    pub is_committed: bool,
    /// The claims of the calls that are known to have run.
    pub claims: Vec<Claim>,
    /// The keys of the calls that may have run.
    pub waits_for: Vec<String>,
}

/// A file change on the timeline whose owners depend on a call that is not over.
pub struct PendingChange {
    pub step: StepId,
    pub checkout: CheckoutId,
    pub file: FileChange,
}

impl Transaction<'_> {
    pub(super) fn add_wait(&self, step: StepId, path: &ProjectPath, wait: &Wait) -> Result<()> {
        self.0.run(
            "INSERT INTO pending (step, path, wait) VALUES (?, ?, ?)",
            (step, path, serde_json::to_string(wait)?),
        )
    }
}

impl Store {
    /// Returns the changes that may wait for the call with this key, without their owners so far.
    pub fn changes_awaiting(&self, key: &str) -> Result<Vec<PendingChange>> {
        self.query(|database| {
            // There are seldom any, and this is far quicker to compile.
            let any_step = database.value::<i64>("SELECT step FROM pending", [])?;
            if any_step.is_none() {
                return Ok(Vec::new());
            }
            let sql = "SELECT step, checkout, path, before, after, wait
                       FROM pending CROSS JOIN changes USING (step, path) WHERE instr(wait, ?)";
            database.all(sql, [key], |row| {
                let mut columns = Columns::of(row);
                let (step, checkout) = (columns.take()?, columns.take()?);
                let mut file = FileChange::unowned(columns.take()?, columns.change()?);
                file.wait = Some(serde_json::from_str(&columns.take::<String>()?)?);
                Ok(PendingChange {
                    step,
                    checkout,
                    file,
                })
            })
        })
    }
}
