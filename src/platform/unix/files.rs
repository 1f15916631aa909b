//! What Unix knows of files, and other systems know differently.

use std::ffi::OsStr;
use std::fs::{self, File, Metadata, OpenOptions, Permissions};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;

/// What to do if the last name of a path is a link.
#[derive(Clone, Copy)]
pub enum Links {
    Follow,
    Refuse,
}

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

pub fn is_executable(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| file.is_file() && file.mode() & 0o111 != 0)
}

/// What a new file gets, before the umask.
pub fn ordinary_permissions() -> Permissions {
    Permissions::from_mode(0o666)
}

pub fn make_link(destination: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(destination, link)
}

/// The links here, such as `/dev/stderr`, would lead to the hook's own descriptors.
pub fn is_device(path: &Path) -> bool {
    (path.starts_with("/dev") && !path.starts_with("/dev/shm")) || path.starts_with("/proc")
}

/// In nanoseconds since 1970. Unlike the time of modification, no program can set it back.
pub fn changed_at(file: &Metadata) -> i64 {
    nanoseconds(file.ctime(), file.ctime_nsec())
}

/// In nanoseconds since 1970.
pub fn modified_at(file: &Metadata) -> i64 {
    nanoseconds(file.mtime(), file.mtime_nsec())
}

fn nanoseconds(seconds: i64, fraction: i64) -> i64 {
    seconds
        .saturating_mul(1_000_000_000)
        .saturating_add(fraction)
}

pub fn path_to_bytes(path: &Path) -> &[u8] {
    path.as_os_str().as_bytes()
}

pub fn path_from_bytes(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}

/// Taking a large buffer's pages one fault at a time would cost more than parsing it.
#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
pub fn prefer_huge_pages(pages: &memmap2::MmapMut) {
    #[cfg(target_os = "linux")]
    pages.advise(memmap2::Advice::HugePage).ok();
}
