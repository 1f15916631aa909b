//! What Unix knows of files, and other systems know differently.

use crate::model::path::ProjectPath;
use std::ffi::{CString, OsStr};
use std::fs::{self, File, OpenOptions, Permissions};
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

/// For a file that is only ever appended to or replaced.
pub fn map(file: &File) -> io::Result<MappedFile> {
    // SAFETY: neither of those changes or takes away a byte that is mapped.
    unsafe { MappedFile::map(file) }
}

pub fn native(path: &ProjectPath) -> &Path {
    path_from_bytes(path.as_bytes())
}

pub fn project_path(relative: &Path) -> ProjectPath {
    path_to_bytes(relative).into()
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
