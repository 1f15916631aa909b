//! The latest unfinished works, copied out of the database so that a refusal need not open that.
//!
//! It is only advice, and is written again whenever work is taken up or put down.

use super::record::line_of;
use super::{Store, Unfinished};
use anyhow::Result;
use serde::{Deserialize, Serialize};

pub const OFFERS: &str = "offers.json";
const MOST: usize = 16;

#[derive(Serialize, Deserialize)]
struct Offers {
    unfinished: Vec<Unfinished>,
}

impl Store {
    /// Returns the unfinished works that were last taken up, the latest first.
    pub fn latest_unfinished(&self) -> Result<Vec<Unfinished>> {
        match self.read_json::<Offers>(OFFERS)? {
            Some(offers) => Ok(offers.unfinished),
            None if self.has_database() => self.unfinished(MOST, |_| true),
            None => Ok(Vec::new()),
        }
    }

    pub(super) fn note_unfinished(&self) -> Result<()> {
        let unfinished = self.unfinished(MOST, |_| true)?;
        self.disk.replace(OFFERS, &line_of(&Offers { unfinished })?)
    }
}
