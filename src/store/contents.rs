//! Copies of the contents that git may not have, each once, under its hash.

use super::Store;
use crate::model::version::ContentId;
use crate::platform;
use crate::repo::rules::content_id;
use anyhow::{Context, Result};
use std::fs;
use std::io::{self, Write};
use std::path::Path;

pub fn content_file(id: ContentId) -> String {
    let hex = id.to_string();
    format!("contents/{}/{}", &hex[..2], &hex[2..])
}

impl Store {
    /// The copy is no more readable than `original` is.
    pub fn keep(&self, id: ContentId, bytes: &[u8], original: &Path) -> Result<()> {
        let name = content_file(id);
        let path = self.disk.prepare(&name)?;
        if let Ok(found) = path.symlink_metadata() {
            if found.len() == bytes.len() as u64 {
                // Its time tells pruning that it is wanted again. It may be a teammate's.
                self.disk.touch(&name).ok();
                return Ok(());
            }
            self.disk.remove(&name)?;
        }
        let mut copy = match platform::create_private(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => return Ok(()),
            created => created.with_context(|| format!("cannot write {}", path.display()))?,
        };
        copy.write_all(bytes)
            .with_context(|| format!("cannot write {}", path.display()))?;
        // If the original has gone meanwhile, the copy stays private.
        platform::share_like(&copy, original, self.folder()).ok();
        Ok(())
    }

    /// A copy that a kill cut short is not returned.
    pub fn kept(&self, id: ContentId) -> Option<Vec<u8>> {
        let bytes = fs::read(self.disk.path(&content_file(id))).ok()?;
        (content_id(id.kind(), &bytes).ok()? == id).then_some(bytes)
    }
}
