//! Who may read and write the files that we make.

use std::fs::{File, Metadata, OpenOptions, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::Path;

const GROUP: u32 = 0o070;
const OTHERS: u32 = 0o007;
const STICKY: u32 = 0o1000;

/// Returns the effective user id, after which a harness names its temporary folder.
pub fn user_number() -> Option<u32> {
    Some(own_user())
}

fn own_user() -> u32 {
    // SAFETY: `geteuid` takes nothing and cannot fail.
    unsafe { libc::geteuid() }
}

pub fn is_own(file: &Metadata) -> bool {
    file.uid() == own_user()
}

/// Who shares a folder. What is made below it must stay theirs to write, whoever makes it.
pub struct Sharing {
    owner: u32,
    group: u32,
    /// The permissions of those who may write besides the owner.
    writers: u32,
}

impl Sharing {
    pub fn of(folder: &Metadata) -> Self {
        let mode = folder.mode();
        let classes = [GROUP, OTHERS].into_iter();
        let writers = classes.filter(|class| mode & class & 0o222 != 0 && mode & STICKY == 0);
        Self {
            owner: folder.uid(),
            group: folder.gid(),
            writers: writers.sum(),
        }
    }

    pub fn is_needed(&self) -> bool {
        self.writers != 0 || self.owner != own_user()
    }

    /// Shares a file or folder that we made, as far as it can. Only root can give one away.
    pub fn extend_to(&self, made: &File) {
        if !self.is_needed() {
            return;
        }
        let Some(found) = made.metadata().ok().filter(is_own) else {
            return;
        };
        let usable = if found.is_dir() { 0o777 } else { 0o666 };
        let mode = found.mode() | (self.writers & usable);
        made.set_permissions(Permissions::from_mode(mode)).ok();
        give(made, self.owner, self.group);
    }
}

/// Sets a file's owner and group, or failing that its group. Says whether it now has the group.
fn give(file: &File, owner: u32, group: u32) -> bool {
    fchown(file, Some(owner), Some(group)).is_ok() || fchown(file, None, Some(group)).is_ok()
}

/// Makes a file that only its owner can read.
pub fn create_private(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    options.write(true).create_new(true).mode(0o600).open(path)
}

/// Lets those read a private `copy` who can read `original`, and no others.
///
/// They can if the folders above it let them in, and `shared` is one that holds the copy too.
pub fn share_like(copy: &File, original: &Path, shared: &Path) -> io::Result<()> {
    let Ok(file) = original.symlink_metadata() else {
        // It stays private, but not to root.
        let folder = shared.metadata()?;
        give(copy, folder.uid(), folder.gid());
        return Ok(());
    };

    let mut readers = file.mode() & 0o044;
    let folders = original.ancestors().skip(1);
    for folder in folders.take_while(|folder| !shared.starts_with(folder)) {
        let folder = folder.metadata()?;
        if folder.mode() & 0o001 == 0 {
            let lets_group_in = folder.mode() & 0o010 != 0 && folder.gid() == file.gid();
            readers &= if lets_group_in { GROUP } else { 0 };
        }
    }

    if !give(copy, file.uid(), file.gid()) && readers & OTHERS == 0 {
        readers = 0;
    }
    copy.set_permissions(Permissions::from_mode(0o600 | readers))
}

pub fn has_same_readers(one: &Metadata, other: &Metadata) -> bool {
    readers(one) == readers(other)
}

/// Returns the user and the group that alone can read a file, or neither if anyone can.
fn readers(file: &Metadata) -> (Option<u32>, Option<u32>) {
    match file.mode() & 0o044 {
        0 => (Some(file.uid()), None),
        0o040 => (Some(file.uid()), Some(file.gid())),
        _ => (None, None),
    }
}

/// Makes a file with just these permissions.
pub fn create_with(path: &Path, permissions: u16) -> io::Result<File> {
    let file = create_private(path)?;
    file.set_permissions(Permissions::from_mode(permissions.into()))?;
    Ok(file)
}

/// Makes a file that will take the place of the one `like` it, or else is an ordinary new one.
pub fn create_like(path: &Path, like: Option<&Metadata>, is_executable: bool) -> io::Result<File> {
    let mut options = OpenOptions::new();
    options.write(true).create_new(true);
    let Some(like) = like else {
        return options
            .mode(if is_executable { 0o777 } else { 0o666 })
            .open(path);
    };
    let file = create_private(path)?;
    give(&file, like.uid(), like.gid());
    let mode = match (like.mode() & 0o777, is_executable) {
        (mode, true) if mode & 0o100 == 0 => mode | (mode & 0o444) >> 2,
        (mode, false) if mode & 0o100 != 0 => mode & !0o111,
        (mode, _) => mode,
    };
    file.set_permissions(Permissions::from_mode(mode))?;
    Ok(file)
}
