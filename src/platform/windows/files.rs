//! What Windows knows of files, and other systems know differently.

use crate::platform::Links;
use std::borrow::Cow;
use std::fs::{self, File, OpenOptions};
use std::io::{self, Read};
use std::os::windows::fs::{FileExt, OpenOptionsExt};
use std::path::{Component, Path, PathBuf, Prefix};
use std::time::{Duration, Instant, SystemTime};
use tempfile::NamedTempFile;
use windows_sys::Win32::Foundation::{ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_FLAG_OPEN_REPARSE_POINT, FILE_WRITE_ATTRIBUTES,
};

/// How long a file is waited for, while a reader or a virus scanner has it open.
const PATIENCE: Duration = Duration::from_secs(1);

/// Opens a regular file, and no pipe or device.
pub fn open_regular(path: &Path, options: &mut OpenOptions, links: Links) -> io::Result<File> {
    let not_regular = || io::Error::new(io::ErrorKind::InvalidData, "not a regular file");
    if is_device(path) {
        return Err(not_regular());
    }
    if let Links::Refuse = links {
        options.custom_flags(FILE_FLAG_OPEN_REPARSE_POINT);
    }
    let file = options.open(path)?;
    if !file.metadata()?.is_file() {
        return Err(not_regular());
    }
    Ok(file)
}

pub fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
    file.seek_read(buffer, offset)
}

/// Makes a file that is removed unless it is put in place. `tempfile`'s own would be marked as
/// temporary, and a rename keeps that mark.
pub fn new_file_in(folder: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new().make_in(folder, |path| File::create_new(path))
}

/// Renames a file in one step, over any that is there. An open file cannot be replaced, so this
/// waits.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    let is_busy = |error: &io::Error| {
        let code = error.raw_os_error().map(i32::cast_unsigned);
        matches!(code, Some(ERROR_ACCESS_DENIED | ERROR_SHARING_VIOLATION))
    };
    let began = Instant::now();
    loop {
        match fs::rename(from, to) {
            Err(error) if is_busy(&error) && began.elapsed() < PATIENCE => {
                std::thread::sleep(Duration::from_millis(2));
            }
            renamed => return renamed,
        }
    }
}

/// Makes a file whose only job is to name another place. Most users may not make a link.
pub fn make_pointer(destination: &Path, pointer: &Path) -> io::Result<()> {
    fs::write(pointer, destination.to_string_lossy().as_bytes())
}

pub fn follow_pointer(pointer: &Path) -> io::Result<PathBuf> {
    fs::read_to_string(pointer).map(PathBuf::from)
}

pub fn make_link(destination: &Path, link: &Path) -> io::Result<()> {
    std::os::windows::fs::symlink_file(destination, link)
}

pub fn is_device(path: &Path) -> bool {
    let Some(Component::Prefix(prefix)) = path.components().next() else {
        return false;
    };
    matches!(prefix.kind(), Prefix::DeviceNS(_))
}

/// Sets a file's time to now. It follows no link.
pub fn touch(path: &Path) -> io::Result<()> {
    let mut options = File::options();
    options.access_mode(FILE_WRITE_ATTRIBUTES);
    options.custom_flags(FILE_FLAG_OPEN_REPARSE_POINT);
    options.open(path)?.set_modified(SystemTime::now())
}

pub type MappedFile = Vec<u8>;

/// Reads a whole file. It is not mapped, since nobody could then replace it.
pub fn map(mut file: &File) -> io::Result<MappedFile> {
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub fn path_from_bytes(bytes: &[u8]) -> Cow<'_, Path> {
    PathBuf::from(String::from_utf8_lossy(bytes).into_owned()).into()
}
