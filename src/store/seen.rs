//! The hunks that the person has marked as seen in a checkout, by digests of their contents.

use super::{Locked, Store};
use crate::model::digest;
use crate::repo::layout::CheckoutId;
use anyhow::Result;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The hunks that are marked as seen in one checkout, by file.
#[derive(Default, Serialize, Deserialize)]
pub struct Seen {
    pub files: BTreeMap<String, Vec<SeenHunk>>,
}

/// One hunk that is marked as seen.
#[derive(Serialize, Deserialize)]
pub struct SeenHunk {
    pub id: u64,
    /// A digest of each changed line.
    pub lines: Vec<u64>,
}

fn seen_file(checkout: &CheckoutId) -> String {
    format!("seen/{}.json", digest(&[&checkout.0]))
}

impl Store {
    pub fn seen(&self, checkout: &CheckoutId) -> Result<Seen> {
        Ok(self.read_json(&seen_file(checkout))?.unwrap_or_default())
    }
}

impl Locked<'_> {
    pub fn save_seen(&self, checkout: &CheckoutId, seen: &Seen) -> Result<()> {
        self.replace_json(&seen_file(checkout), seen)
    }
}
