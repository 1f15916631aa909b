//! What Unix knows of files, and other systems know differently.

use crate::platform::{Links, path_to_bytes};
use std::borrow::Cow;
use std::ffi::{CString, OsStr};
use std::fs::{self, File, OpenOptions, Permissions};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

/// Opens a regular file. A FIFO in its place would otherwise hang the hook.
pub fn open_regular(path: &Path, options: &mut OpenOptions, links: Links) -> io::Result<File> {
    let flags = match links {
        Links::Follow => libc::O_NONBLOCK,
        Links::Refuse => libc::O_NONBLOCK | libc::O_NOFOLLOW,
    };
    let file = options.custom_flags(flags).open(path)?;
    if !file.metadata()?.is_file() {
        let kind = io::ErrorKind::InvalidData;
        return Err(io::Error::new(kind, "not a regular file"));
    }
    Ok(file)
}

pub fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
    file.read_at(buffer, offset)
}

/// Makes a temporary file with the permissions of any new file, and not private ones.
pub fn new_file_in(folder: &Path) -> io::Result<NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    builder.permissions(Permissions::from_mode(0o666));
    builder.tempfile_in(folder)
}

/// Renames a file in one step, over any file that is there.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    fs::rename(from, to)
}

/// Makes a file whose only job is to name another place.
pub fn make_pointer(destination: &Path, pointer: &Path) -> io::Result<()> {
    make_link(destination, pointer)
}

pub fn follow_pointer(pointer: &Path) -> io::Result<PathBuf> {
    fs::read_link(pointer)
}

pub fn make_link(destination: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(destination, link)
}

/// Says whether a path is in `/dev` or `/proc`. The links there, such as `/dev/stderr`, would lead
/// to the hook's own descriptors.
pub fn is_device(path: &Path) -> bool {
    (path.starts_with("/dev") && !path.starts_with("/dev/shm")) || path.starts_with("/proc")
}

/// Sets a file's times to now. It takes only leave to write, and follows no link.
pub fn touch(path: &Path) -> io::Result<()> {
    let path = CString::new(path_to_bytes(path))?;
    let (now, flags) = (std::ptr::null(), libc::AT_SYMLINK_NOFOLLOW);
    // SAFETY: the path ends in NUL, and null for the times means now.
    match unsafe { libc::utimensat(libc::AT_FDCWD, path.as_ptr(), now, flags) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

pub type MappedFile = memmap2::Mmap;

/// Maps a file into memory. The file must only ever be appended to or replaced.
pub fn map(file: &File) -> io::Result<MappedFile> {
    // SAFETY: neither of those changes or takes away a byte that is mapped.
    unsafe { MappedFile::map(file) }
}

pub fn path_from_bytes(bytes: &[u8]) -> Cow<'_, Path> {
    Path::new(OsStr::from_bytes(bytes)).into()
}
