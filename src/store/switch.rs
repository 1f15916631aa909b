//! Switching the gate off and on.

use super::Journal;
use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// Exists while the gate is off, so that the hook need not read the history.
const OFF: &str = "off.json";
const HISTORY: &str = "switches.jsonl";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Switch {
    pub at: Timestamp,
    pub on: bool,
    /// When the gate comes on again by itself.
    pub until: Option<Timestamp>,
}

impl Journal {
    /// The switch that keeps the gate off, if it is.
    pub fn off(&self) -> Result<Option<Switch>> {
        Ok(self
            .read_json::<Switch>(OFF)?
            .filter(|switch| switch.until.is_none_or(|until| Timestamp::now() < until)))
    }

    pub fn switch(&self, on: bool, until: Option<Timestamp>) -> Result<()> {
        let _lock = self.lock()?;
        if self.off()?.is_none() && on {
            return Ok(());
        }
        let switch = Switch {
            at: Timestamp::now(),
            on,
            until,
        };
        self.append(HISTORY, &switch)?;
        if on {
            self.remove(OFF)
        } else {
            self.replace_json(OFF, &switch)
        }
    }

    pub fn switches(&self) -> Result<Vec<Switch>> {
        self.read_lines(HISTORY)
    }
}
