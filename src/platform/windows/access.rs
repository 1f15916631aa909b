//! Who may read and write the files that we make.
//!
//! On Windows a new file takes its folder's access list, so those who share a project share its
//! state, and there is nothing to hand on.

use std::fs::{File, Metadata};
use std::io;
use std::path::Path;

pub fn user_number() -> Option<u32> {
    None
}

/// Says that a file is the user's own. This is asked only of files in the temporary folder, and
/// each user has their own.
pub fn is_own(_file: &Metadata) -> bool {
    true
}

pub struct Sharing;

impl Sharing {
    pub fn of(_folder: &Metadata) -> Self {
        Self
    }

    pub fn is_needed(&self) -> bool {
        false
    }

    pub fn extend_to(&self, _made: &File) {}
}

pub fn create_private(path: &Path) -> io::Result<File> {
    File::create_new(path)
}

pub fn share_like(_copy: &File, _original: &Path, _shared: &Path) -> io::Result<()> {
    Ok(())
}

pub fn has_same_readers(_other: &Metadata, _one: &Metadata) -> bool {
    true
}

pub fn create_with(path: &Path, _permissions: u16) -> io::Result<File> {
    File::create_new(path)
}

pub fn create_like(
    path: &Path,
    _like: Option<&Metadata>,
    _is_executable: bool,
) -> io::Result<File> {
    File::create_new(path)
}
