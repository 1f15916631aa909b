//! Switching the gate off and on.

use super::{Locked, Store};
use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// The file that exists while the gate is off, so that the hook need not read the history.
const OFF: &str = "off.json";
const HISTORY: &str = "switches.jsonl";

/// One switching of the gate, off or on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Switch {
    pub at: Timestamp,
    pub on: bool,
    /// When the gate comes on again by itself.
    pub until: Option<Timestamp>,
}

impl Store {
    /// Returns the switch that keeps the gate off, if it is off.
    pub fn off(&self) -> Result<Option<Switch>> {
        let switch = self.read_json::<Switch>(OFF)?;
        Ok(switch.filter(|switch| switch.until.is_none_or(|until| Timestamp::now() < until)))
    }

    pub fn switches(&self) -> Result<Vec<Switch>> {
        self.read_log(HISTORY)
    }
}

impl Locked<'_> {
    pub fn switch(&self, on: bool, until: Option<Timestamp>) -> Result<()> {
        if on && self.off()?.is_none() {
            return Ok(());
        }
        let at = Timestamp::now();
        let switch = Switch { at, on, until };
        self.append(HISTORY, &switch)?;
        if on {
            self.disk.remove(OFF)
        } else {
            self.replace_json(OFF, &switch)
        }
    }
}
