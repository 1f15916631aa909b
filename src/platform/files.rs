//! Reading and replacing files that anyone may have saved, replaced or opened.

use super::system::files::{open_regular, rename};
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;
use tempfile::NamedTempFile;

/// What to do if the last name of a path is a link.
#[derive(Clone, Copy)]
pub enum Links {
    Follow,
    Refuse,
}

/// Opens a regular file for reading, through any link.
pub fn open_to_read(path: &Path) -> io::Result<File> {
    open_regular(path, File::options().read(true), Links::Follow)
}

/// Reads a text file, or returns `None` if there is none. A byte-order mark picks the encoding.
pub fn read_text(path: &Path) -> io::Result<Option<String>> {
    let mut file = match open_to_read(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        opened => opened?,
    };
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed {
        return Err(io::Error::new(
            ErrorKind::InvalidData,
            "it is not UTF-8 text",
        ));
    }
    Ok(Some(text.into_owned()))
}

/// Renames a file from `new_file_in` to `path`. The file is removed if this fails.
pub fn put_in_place(file: NamedTempFile, path: &Path) -> io::Result<()> {
    let mut written = file.into_temp_path();
    rename(&written, path)?;
    written.disable_cleanup(true);
    Ok(())
}

/// Moves a file unless `to` exists. Between volumes it copies, and leaves the original behind.
pub fn move_if_absent(from: &Path, to: &Path) -> io::Result<()> {
    if to.symlink_metadata().is_ok() {
        return Ok(());
    }
    match std::fs::rename(from, to) {
        Err(error) if error.kind() == ErrorKind::CrossesDevices => {
            std::fs::copy(from, to).map(drop)
        }
        moved => moved,
    }
}
