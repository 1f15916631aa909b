//! Reading files' metadata, and listing folders. `std` gives neither a file's change time nor its
//! id.

use crate::model::version::{Mode, Stamp};
use crate::platform::stat::{FileKind, SECOND, Stat};
use jiff::Timestamp;
use std::ffi::OsString;
use std::fs::File;
use std::hash::Hasher;
use std::io::{self, ErrorKind};
use std::os::windows::ffi::OsStringExt;
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::AsRawHandle;
use std::path::Path;
use std::{ptr, slice};
use windows_sys::Win32::Foundation::ERROR_NO_MORE_FILES;
use windows_sys::Win32::Storage::FileSystem::{
    BY_HANDLE_FILE_INFORMATION, FILE_ATTRIBUTE_DIRECTORY, FILE_ATTRIBUTE_REPARSE_POINT,
    FILE_BASIC_INFO, FILE_FLAG_BACKUP_SEMANTICS, FILE_FLAG_OPEN_REPARSE_POINT,
    FILE_ID_BOTH_DIR_INFO, FILE_INFO_BY_HANDLE_CLASS, FILE_LIST_DIRECTORY, FILE_READ_ATTRIBUTES,
    FileBasicInfo, FileIdBothDirectoryInfo, GetFileInformationByHandle,
    GetFileInformationByHandleEx,
};

/// The Unix epoch as a Windows time. Windows counts from 1601, in ticks of 100 ns.
const TICKS_BEFORE_1970: i64 = 11_644_473_600 * (SECOND / 100);
/// The bit that is set in the reparse tag of a link or a junction, and not in that of a file which
/// a cloud drive keeps.
const NAMES_ANOTHER: u32 = 0x2000_0000;
const MAY_BE_OPEN_SECONDS: i64 = 3600;
const LISTING_BYTES: usize = 64 << 10;

/// The metadata that both an open file and a folder's listing give.
struct Found {
    basic: FILE_BASIC_INFO,
    is_link: bool,
    size: u64,
    id: u64,
}

pub fn of(path: &Path) -> io::Result<Stat> {
    let file = match open(path, FILE_READ_ATTRIBUTES, FILE_FLAG_OPEN_REPARSE_POINT) {
        // No file can have such a name.
        Err(error) if error.kind() == ErrorKind::InvalidFilename => Err(ErrorKind::NotFound.into()),
        opened => opened,
    }?;
    let mut basic = FILE_BASIC_INFO::default();
    let mut more = BY_HANDLE_FILE_INFORMATION::default();
    // SAFETY: each call gets an open handle, and the type that it fills.
    unsafe {
        ask(&file, FileBasicInfo, &mut basic)?;
        if GetFileInformationByHandle(file.as_raw_handle(), &mut more) == 0 {
            return Err(io::Error::last_os_error());
        }
    }
    let joined = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
    Ok(Stat::from(Found {
        is_link: basic.FileAttributes & FILE_ATTRIBUTE_REPARSE_POINT != 0
            && file.metadata()?.is_symlink(),
        basic,
        size: joined(more.nFileSizeHigh, more.nFileSizeLow),
        id: joined(more.nFileIndexHigh, more.nFileIndexLow),
    }))
}

pub struct FolderEntry {
    pub name: OsString,
    stat: Stat,
}

impl FolderEntry {
    pub fn is_folder(&self) -> bool {
        self.stat.kind == FileKind::Folder
    }

    pub fn stat(&self) -> Option<Stat> {
        Some(self.stat)
    }
}

/// Lists a folder, with each entry's metadata. Opening each file would wake the virus scanner. But
/// NTFS leaves the listing stale while a file is open for writing, so those that changed lately are
/// asked themselves.
pub fn list(path: &Path) -> io::Result<Vec<FolderEntry>> {
    let folder = open(path, FILE_LIST_DIRECTORY, 0)?;
    let mut buffer = vec![0_u64; LISTING_BYTES / 8];
    let mut entries = Vec::new();
    loop {
        // SAFETY: any bytes make a `u64`, which also aligns the records.
        match unsafe { ask(&folder, FileIdBothDirectoryInfo, buffer.as_mut_slice()) } {
            Err(error) if error.raw_os_error() == Some(ERROR_NO_MORE_FILES.cast_signed()) => break,
            asked => asked?,
        }
        // SAFETY: the system has just filled it.
        unsafe { read_records(buffer.as_ptr().cast(), &mut entries) };
    }
    entries.retain(|entry| entry.name != "." && entry.name != "..");
    let lately = (Timestamp::now().as_second() - MAY_BE_OPEN_SECONDS) * SECOND;
    for entry in entries
        .iter_mut()
        .filter(|entry| !entry.is_folder() && entry.stat.changed > lately)
    {
        entry.stat = of(&path.join(&entry.name)).unwrap_or(entry.stat);
    }
    Ok(entries)
}

/// Adds an entry for each record of a folder's listing.
///
/// # Safety
///
/// `next` must point to a chain of records, each followed by its name.
unsafe fn read_records(mut next: *const FILE_ID_BOTH_DIR_INFO, entries: &mut Vec<FolderEntry>) {
    loop {
        // SAFETY: the caller vouches for both. Some drivers align a record only to its name.
        let (record, name) = unsafe {
            let record = next.read_unaligned();
            let name = (&raw const (*next).FileName).cast::<u16>();
            let length = record.FileNameLength as usize / 2;
            (record, slice::from_raw_parts(name, length))
        };
        entries.push(FolderEntry {
            name: OsString::from_wide(name),
            stat: Found::from(&record).into(),
        });
        if record.NextEntryOffset == 0 {
            return;
        }
        next = next.wrapping_byte_add(record.NextEntryOffset as usize);
    }
}

impl From<&FILE_ID_BOTH_DIR_INFO> for Found {
    fn from(record: &FILE_ID_BOTH_DIR_INFO) -> Self {
        // For a reparse point, this field holds its tag.
        let tag = match record.FileAttributes & FILE_ATTRIBUTE_REPARSE_POINT {
            0 => 0,
            _ => record.EaSize,
        };
        Self {
            basic: FILE_BASIC_INFO {
                CreationTime: record.CreationTime,
                LastAccessTime: record.LastAccessTime,
                LastWriteTime: record.LastWriteTime,
                ChangeTime: record.ChangeTime,
                FileAttributes: record.FileAttributes,
            },
            is_link: tag & NAMES_ANOTHER != 0,
            size: record.EndOfFile.cast_unsigned(),
            id: record.FileId.cast_unsigned(),
        }
    }
}

impl From<Found> for Stat {
    fn from(found: Found) -> Self {
        let basic = found.basic;
        let kind = match basic.FileAttributes & FILE_ATTRIBUTE_DIRECTORY {
            _ if found.is_link => FileKind::File(Mode::Link),
            0 => FileKind::File(Mode::File),
            _ => FileKind::Folder,
        };
        let modified = nanoseconds(basic.LastWriteTime);
        // FAT keeps no change time.
        let changed = match basic.ChangeTime {
            0 => modified,
            ticks => nanoseconds(ticks),
        };
        let mut hasher = fnv::FnvHasher::default();
        hasher.write_i64(modified);
        hasher.write_i64(changed);
        hasher.write_u64(found.size);
        hasher.write_u64(found.id);
        Self {
            kind,
            size: found.size,
            permissions: None,
            modified,
            changed,
            git_ctime: nanoseconds(basic.CreationTime),
            stamp: Stamp(hasher.finish()),
        }
    }
}

/// Opens a file or a folder.
fn open(path: &Path, access: u32, flags: u32) -> io::Result<File> {
    let mut options = File::options();
    options.access_mode(access);
    options.custom_flags(FILE_FLAG_BACKUP_SEMANTICS | flags);
    options.open(path)
}

/// Fills `answer` with one class of information about an open file.
///
/// # Safety
///
/// `answer` must be of a type that `class` can fill.
unsafe fn ask<T: ?Sized>(
    file: &File,
    class: FILE_INFO_BY_HANDLE_CLASS,
    answer: &mut T,
) -> io::Result<()> {
    let size = size_of_val(answer) as u32;
    let answer = ptr::from_mut(answer).cast();
    // SAFETY: the handle is open, and no more than `size` bytes are written.
    match unsafe { GetFileInformationByHandleEx(file.as_raw_handle(), class, answer, size) } {
        0 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

fn nanoseconds(ticks: i64) -> i64 {
    ticks.saturating_sub(TICKS_BEFORE_1970).saturating_mul(100)
}
