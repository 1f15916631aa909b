//! Files that cannot tear, are never written through a link, are never overwritten when damaged,
//! and stay writable for all who share the project.

use crate::platform::{self, Links, Sharing};
use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

/// A report for each damaged file.
pub type Damage = BTreeMap<PathBuf, String>;

/// A buffer size with which most files are read in one go.
const USUAL_BYTES: usize = 4 << 10;

/// The state's folder, whose files are read and written by their names from there.
pub struct Disk {
    pub folder: PathBuf,
    /// Whether this process has the state's lock, and so may move damaged files.
    pub is_locked: Cell<bool>,
    sharing: OnceCell<Option<Sharing>>,
    checked_folders: RefCell<HashSet<PathBuf>>,
    pub damage: RefCell<Damage>,
}

impl Disk {
    pub fn new(folder: PathBuf) -> Self {
        Self {
            folder,
            is_locked: Cell::default(),
            sharing: OnceCell::new(),
            checked_folders: RefCell::default(),
            damage: RefCell::default(),
        }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    /// Returns the outermost folder that is workgate's. What lies above it is the person's to
    /// arrange.
    fn own_top(&self) -> &Path {
        self.folder
            .ancestors()
            .find(|folder| folder.ends_with("workgate") || folder.ends_with(".workgate"))
            .unwrap_or(&self.folder)
    }

    /// Says whether a link stands in the place of the folder, or of one of ours above it.
    pub fn is_linked(&self) -> bool {
        let top = self.own_top();
        let mut own = self
            .folder
            .ancestors()
            .take_while(|folder| folder.starts_with(top));
        own.any(Path::is_symlink)
    }

    /// Returns who shares the folder that the state is in, if new files must be opened up to them.
    fn sharing(&self) -> Option<&Sharing> {
        let sharing = self.sharing.get_or_init(|| {
            let mut above = self.own_top().ancestors().skip(1);
            let nearest = above.find_map(|folder| folder.metadata().ok())?;
            Some(Sharing::of(&nearest)).filter(Sharing::is_needed)
        });
        sharing.as_ref()
    }

    fn share(&self, made: &File) {
        if let Some(sharing) = self.sharing() {
            sharing.extend_to(made);
        }
    }

    /// Makes the folders above a file, and returns its path.
    pub fn prepare(&self, name: &str) -> Result<PathBuf> {
        let path = self.path(name);
        self.check_folder(path.parent().unwrap_or(&self.folder))?;
        Ok(path)
    }

    /// Makes sure that a folder, and each of ours above it, is there and is a real folder.
    fn check_folder(&self, folder: &Path) -> Result<()> {
        if self.checked_folders.borrow().contains(folder) {
            return Ok(());
        }
        if folder != self.own_top() {
            self.check_folder(folder.parent().unwrap_or(folder))?;
        }
        match folder.symlink_metadata() {
            Ok(metadata) if metadata.is_dir() => {}
            Ok(_) => {
                // It holds the config too, so it is not ours to move.
                ensure!(
                    !folder.ends_with(".workgate"),
                    "{} is a link or a file, and must be a folder",
                    folder.display()
                );
                self.set_aside(folder, "not a folder")?;
                self.make_folder(folder)?;
            }
            Err(_) => self.make_folder(folder)?,
        }
        self.checked_folders.borrow_mut().insert(folder.into());
        Ok(())
    }

    fn make_folder(&self, folder: &Path) -> Result<()> {
        let sharing = self.sharing();
        if let Some(parent) = folder.parent().filter(|parent| !parent.exists()) {
            self.make_folder(parent)?;
        }
        match fs::create_dir(folder) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => return Ok(()),
            made => made.with_context(|| format!("cannot create {}", folder.display()))?,
        }
        if let Some(sharing) = sharing {
            sharing.extend_to(&File::open(folder)?);
        }
        if folder.ends_with(".workgate/state") {
            fs::write(folder.join(".gitignore"), "*\n")?;
        }
        Ok(())
    }

    pub fn take_damage(&self) -> Vec<String> {
        self.damage.take().into_values().collect()
    }

    pub fn report_damage(&self, path: PathBuf, report: String) {
        self.damage.borrow_mut().entry(path).or_insert(report);
    }

    /// Gives a damaged file another name, and reports that.
    pub fn set_aside(&self, path: &Path, fault: &str) -> Result<()> {
        self.move_aside(path, fault).map(drop)
    }

    /// Gives a damaged file another name, reports that, and returns its new path.
    pub fn move_aside(&self, path: &Path, fault: &str) -> Result<PathBuf> {
        let now = Timestamp::now().as_microsecond();
        let aside = path.with_added_extension(format!("damaged-{now}"));
        let (shown, shown_aside) = (path.display(), aside.display());
        fs::rename(path, &aside)
            .with_context(|| format!("cannot set aside the damaged {shown}"))?;
        let report = format!("{shown} was damaged ({fault}) and is set aside as {shown_aside}");
        self.damage.borrow_mut().insert(path.into(), report);
        Ok(aside)
    }

    /// Reports a damaged file, and sets it aside if this process has the lock. Without the lock, it
    /// might move one that was just mended.
    pub fn damaged(&self, name: &str, fault: &str) -> Result<()> {
        if self.is_locked.get() {
            return self.set_aside(&self.prepare(name)?, fault);
        }
        let path = self.path(name);
        let report = format!("{} is damaged ({fault})", path.display());
        self.report_damage(path, report);
        Ok(())
    }

    /// Opens a file to read it. Returns `None` if there is no such regular file.
    pub fn open_to_read(&self, name: &str) -> Result<Option<File>> {
        let path = self.path(name);
        if self.is_locked.get() && path.parent().is_some_and(Path::is_symlink) {
            self.prepare(name)?;
        }
        match platform::open_regular(&path, File::options().read(true), Links::Refuse) {
            Ok(file) => Ok(Some(file)),
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                Ok(None)
            }
            Err(_) if is_irregular(&path) => {
                self.damaged(name, "not a regular file")?;
                Ok(None)
            }
            Err(error) => Err(error).with_context(|| format!("cannot read {}", path.display())),
        }
    }

    pub fn read(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let Some(file) = self.open_to_read(name)? else {
            return Ok(None);
        };
        let mut bytes = Vec::with_capacity(USUAL_BYTES);
        // A bare file would first ask for its size and its position.
        file.take(u64::MAX)
            .read_to_end(&mut bytes)
            .with_context(|| format!("cannot read {}", self.path(name).display()))?;
        Ok(Some(bytes))
    }

    /// Opens a file for writing, and shares it. Anything irregular in its place is set aside.
    pub fn open(&self, name: &str, options: &mut OpenOptions) -> Result<File> {
        let path = self.prepare(name)?;
        let mut opened = platform::open_regular(&path, options, Links::Refuse);
        if opened.is_err() && is_irregular(&path) {
            self.set_aside(&path, "not a regular file")?;
            opened = platform::open_regular(&path, options, Links::Refuse);
        }
        let file = opened.with_context(|| self.cannot_write(name))?;
        self.share(&file);
        Ok(file)
    }

    pub fn cannot_write(&self, name: &str) -> String {
        format!("cannot write {}", self.path(name).display())
    }

    /// Writes a file whole or not at all.
    pub fn replace(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let path = self.prepare(name)?;
        self.write_and_rename(&path, bytes)
            .with_context(|| self.cannot_write(name))
    }

    fn write_and_rename(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let mut file = platform::new_file_in(&path.with_file_name(""))?;
        self.share(file.as_file());
        file.write_all(bytes)?;
        platform::failure_point("replace-file")?;
        platform::put_in_place(file, path)
    }

    /// Adds lines to a log, and makes the log if need be.
    pub fn append(&self, name: &str, lines: &[u8]) -> Result<()> {
        let log = self.open(name, File::options().read(true).append(true).create(true))?;
        append_to(&log, lines).with_context(|| self.cannot_write(name))
    }

    /// Adds lines to a log, unless the log is gone.
    pub fn append_if_there(&self, name: &str, lines: &[u8]) -> Result<()> {
        match self.open(name, File::options().read(true).append(true)) {
            Ok(log) => append_to(&log, lines).with_context(|| self.cannot_write(name)),
            Err(_) if self.modified(name).is_none() => Ok(()),
            Err(fault) => Err(fault),
        }
    }

    pub fn remove(&self, name: &str) -> Result<()> {
        let path = self.prepare(name)?;
        match fs::remove_file(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            removed => removed.with_context(|| format!("cannot remove {}", path.display())),
        }
    }

    pub fn rename(&self, from: &str, to: &str) -> Result<()> {
        platform::rename(&self.path(from), &self.prepare(to)?)
            .with_context(|| self.cannot_write(to))
    }

    /// Fails if nothing can be written in that folder.
    pub fn probe(&self, folder: &str) -> Result<()> {
        let folder = self.path(folder);
        self.check_folder(&folder)?;
        let written = tempfile::tempfile_in(&folder).and_then(|mut file| file.write_all(b"x"));
        written.with_context(|| format!("cannot write in {}", folder.display()))
    }

    pub fn modified(&self, name: &str) -> Option<Timestamp> {
        let metadata = self.path(name).symlink_metadata().ok()?;
        metadata.modified().ok()?.try_into().ok()
    }

    /// Sets a file's time to now. Unlike setting a given time, this does not take owning the file.
    pub fn touch(&self, name: &str) -> Result<()> {
        platform::touch(&self.prepare(name)?).with_context(|| self.cannot_write(name))
    }

    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = self.path(folder).read_dir().into_iter().flatten().flatten();
        let names = entries.map(|entry| entry.file_name().into_string());
        names.flatten().collect()
    }
}

/// Adds lines in one write, so that parallel appends do not mix. A line that a kill cut short is
/// closed first.
fn append_to(mut log: &File, lines: &[u8]) -> io::Result<()> {
    let size = log.metadata()?.len();
    let mut last = [b'\n'];
    if let Some(offset) = size.checked_sub(1) {
        platform::read_at(log, &mut last, offset)?;
    }
    if last == [b'\n'] {
        log.write_all(lines)
    } else {
        log.write_all(&[b"\n", lines].concat())
    }
}

fn is_irregular(path: &Path) -> bool {
    path.symlink_metadata()
        .is_ok_and(|metadata| !metadata.is_file())
}
