//! The version that an edit found, where the person changed its file while it waited at a prompt.
//!
//! No scan can have seen that version, so it comes from the harness, or from undoing the edit.

use super::Observer;
use super::scan::Scan;
use crate::classify::patch;
use crate::model::disk_form::DiskBytes;
use crate::model::path::ProjectPath;
use crate::model::version::{Change, Version};
use crate::repo::checkout::{Checkout, Reading};
use crate::store::PendingCall;
use anyhow::Result;

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// What the harness tells of a file as it was just before an edit.
#[derive(Clone, Copy)]
pub enum PreEdit<'a> {
    /// The text of the one file that it edits, perhaps with plain line endings and no byte-order
    /// mark.
    Text(&'a str),
    /// Whatever this patch turns into the files as they are.
    BeforePatch(&'a str),
}

impl PreEdit<'_> {
    /// Returns the file's text before the edit, in the form of its text `now`.
    fn text(self, path: &ProjectPath, now: &str) -> Option<String> {
        match self {
            Self::BeforePatch(patch) => patch::take_back(patch, &path.to_str_lossy(), now),
            Self::Text(text) => {
                let mark = if now.starts_with(BYTE_ORDER_MARK) {
                    BYTE_ORDER_MARK
                } else {
                    ""
                };
                let ending = if now.contains("\r\n") { "\r\n" } else { "\n" };
                let plain = text
                    .trim_start_matches(BYTE_ORDER_MARK)
                    .replace("\r\n", "\n");
                Some(format!("{mark}{}", plain.replace('\n', ending)))
            }
        }
    }
}

/// Notes and copies what a call found, in each file where that is not what the last scan saw.
pub fn add_to(
    scans: &mut [Scan],
    call: &PendingCall,
    pre_edit: PreEdit,
    observer: &Observer,
) -> Result<()> {
    for scan in scans {
        let mut checkout = Checkout::new(&scan.checkout);
        for (_, path) in call.files().filter(|(root, _)| *root == scan.checkout) {
            let Some(result) = scan.results.get_mut(path) else {
                continue;
            };
            let [Change { before, after }] = result.changes[..] else {
                continue;
            };
            let Version::Blob(mode, id) = after else {
                continue;
            };

            let now = checkout.read_now(path)?;
            let is_plain = now.version == after && !matches!(now.form.bytes, DiskBytes::Mixed(_));
            let text = now
                .bytes
                .as_deref()
                .and_then(|bytes| str::from_utf8(bytes).ok());
            let Some(text) = text
                .filter(|_| is_plain)
                .and_then(|now| pre_edit.text(path, now))
            else {
                continue;
            };

            let version = Version::Blob(mode, checkout.content_id(path, text.as_bytes())?);
            if version == before || version == after {
                continue;
            }

            if !observer.config.keep.is_zero() {
                let reading = Reading {
                    version,
                    bytes: Some(text.into()),
                    ..now
                };
                observer
                    .store
                    .keep_reading(&reading, Some(id), &checkout.file(path))?;
            }
            result.pre_edit = Some(version);
        }
    }
    Ok(())
}
