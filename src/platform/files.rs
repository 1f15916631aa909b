//! Reading files that anyone may have saved or replaced.

use super::system::files::{Links, open_regular};
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

pub fn open_to_read(path: &Path) -> io::Result<File> {
    open_regular(path, File::options().read(true), Links::Follow)
}

/// `None` if there is no such file. A byte-order mark picks the encoding.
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

/// Also from one volume to another. It may leave the original behind.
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
