//! Files that cannot tear, are never written through a link, and are never overwritten when damaged.

use crate::platform;
use anyhow::{Context, Result, bail, ensure};
use fs2::FileExt as _;
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Read, Write};

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// The stored format. Every JSON file and every line of a log carries it.
const VERSION: u32 = 1;
const LOCK_WAIT: Duration = Duration::from_secs(1);

pub struct Journal {
    pub(super) folder: PathBuf,
    locked: Cell<bool>,
    lock_timed_out: Cell<bool>,
    checked_folders: RefCell<Vec<PathBuf>>,
    damage: RefCell<BTreeMap<PathBuf, String>>,
}

/// Leave to change the journal.
pub struct Lock<'a> {
    journal: &'a Journal,
    _file: File,
}

impl Drop for Lock<'_> {
    fn drop(&mut self) {
        self.journal.locked.set(false);
    }
}

#[derive(Serialize)]
struct Versioned<'a, T> {
    version: u32,
    #[serde(flatten)]
    record: &'a T,
}

#[derive(Deserialize)]
struct Version {
    version: u32,
}

impl Journal {
    pub fn of(root: &Path) -> Self {
        Self {
            folder: root.join(".workgate/state"),
            locked: Cell::default(),
            lock_timed_out: Cell::default(),
            checked_folders: RefCell::default(),
            damage: RefCell::default(),
        }
    }

    /// What was found damaged since the last call, a sentence for each file.
    pub fn take_damage(&self) -> Vec<String> {
        self.damage.take().into_values().collect()
    }

    pub fn lock(&self) -> Result<Lock<'_>> {
        let file = self.open_to_write("lock", File::options().write(true).create(true))?;
        let began = Instant::now();
        while let Err(error) = file.try_lock_exclusive() {
            ensure!(
                error.kind() == ErrorKind::WouldBlock,
                "cannot lock {}: {error}",
                self.folder.display()
            );
            // One wait is all that a call can afford.
            if self.lock_timed_out.get() || began.elapsed() > LOCK_WAIT {
                self.lock_timed_out.set(true);
                bail!(
                    "another process has held {}/lock for over {} s",
                    self.folder.display(),
                    LOCK_WAIT.as_secs()
                );
            }
            std::thread::sleep(Duration::from_micros(500));
        }
        self.locked.set(true);
        Ok(Lock {
            journal: self,
            _file: file,
        })
    }

    /// Fails if a work command would: on a read-only or full disk.
    pub fn probe(&self) -> Result<()> {
        let folder = self.prepare("sessions/probe")?.with_file_name("");
        let written = tempfile::tempfile_in(&folder).and_then(|mut file| file.write_all(b"x"));
        written.with_context(|| format!("cannot write in {}", folder.display()))
    }

    /// Makes the folders above a file, and returns its path. The project's own folder is never made.
    fn prepare(&self, name: &str) -> Result<PathBuf> {
        let path = self.folder.join(name);
        let own: Vec<&Path> = path
            .ancestors()
            .skip(1)
            .take(name.matches('/').count() + 2)
            .collect();
        for (depth, folder) in own.into_iter().rev().enumerate() {
            if self
                .checked_folders
                .borrow()
                .iter()
                .any(|checked| checked == folder)
            {
                continue;
            }
            let found = fs::symlink_metadata(folder);
            if !found.as_ref().is_ok_and(|found| found.is_dir()) {
                if found.is_ok() {
                    ensure!(
                        depth > 0,
                        "{} is a link or a file, and must be a folder",
                        folder.display()
                    );
                    self.set_aside(folder, "not a folder")?;
                }
                allow_existing(fs::create_dir(folder))
                    .with_context(|| format!("cannot create {}", folder.display()))?;
            }
            if depth == 1 && fs::symlink_metadata(folder.join(".gitignore")).is_err() {
                let made = File::create_new(folder.join(".gitignore"))
                    .and_then(|mut file| file.write_all(b"*\n"));
                allow_existing(made)
                    .with_context(|| format!("cannot write in {}", folder.display()))?;
            }
            self.checked_folders.borrow_mut().push(folder.into());
        }
        Ok(path)
    }

    fn set_aside(&self, path: &Path, fault: &str) -> Result<()> {
        let aside =
            path.with_added_extension(format!("damaged-{}", Timestamp::now().as_microsecond()));
        fs::rename(path, &aside)
            .with_context(|| format!("cannot set aside the damaged {}", path.display()))?;
        let report = format!(
            "{} was damaged ({fault}) and is set aside as {}",
            path.display(),
            aside.display()
        );
        self.damage.borrow_mut().insert(path.into(), report);
        Ok(())
    }

    /// Only the holder of the lock moves a file, lest it move one that was just mended.
    pub(super) fn damaged(&self, name: &str, fault: &str) -> Result<()> {
        if self.locked.get() {
            return self.set_aside(&self.prepare(name)?, fault);
        }
        let path = self.folder.join(name);
        self.damage.borrow_mut().insert(
            path.clone(),
            format!("{} is damaged ({fault})", path.display()),
        );
        Ok(())
    }

    pub(super) fn open_to_write(&self, name: &str, options: &mut OpenOptions) -> Result<File> {
        let path = self.prepare(name)?;
        let mut open = || platform::open_regular(&path, options, platform::Links::Refuse);
        let opened = match open() {
            Err(_) if is_irregular(&path) => self
                .set_aside(&path, "not a regular file")
                .map(|()| open())?,
            opened => opened,
        };
        opened.with_context(|| format!("cannot write {}", path.display()))
    }

    pub fn read(&self, name: &str) -> Result<Option<Vec<u8>>> {
        if self.locked.get()
            && self
                .folder
                .join(name)
                .parent()
                .is_some_and(Path::is_symlink)
        {
            self.prepare(name)?;
        }
        let path = self.folder.join(name);
        let mut bytes = Vec::new();
        let opened =
            platform::open_regular(&path, File::options().read(true), platform::Links::Refuse);
        match opened.and_then(|mut file| file.read_to_end(&mut bytes)) {
            Ok(_) => Ok(Some(bytes)),
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                Ok(None)
            }
            Err(_) if is_irregular(&path) => {
                self.damaged(name, "not a regular file").map(|()| None)
            }
            Err(error) => Err(error).with_context(|| format!("cannot read {}", path.display())),
        }
    }

    pub(super) fn read_json<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let Some(bytes) = self.read(name)? else {
            return Ok(None);
        };
        match self.decode(name, &bytes)? {
            Ok(record) => Ok(Some(record)),
            Err(error) => self.damaged(name, &error.to_string()).map(|()| None),
        }
    }

    /// A log is only ever added to, so a damaged line stays where it is, and the lines around it still count.
    pub(super) fn read_lines<T: DeserializeOwned>(&self, name: &str) -> Result<Vec<T>> {
        let bytes = self.read(name)?.unwrap_or_default();
        let mut records = Vec::new();
        for (index, line) in bytes
            .split(|&byte| byte == b'\n')
            .enumerate()
            .filter(|(_, line)| !line.is_empty())
        {
            match self.decode(name, line)? {
                Ok(record) => records.push(record),
                Err(_) => {
                    let path = self.folder.join(name);
                    let report = format!(
                        "{} is damaged at line {}; the other lines still count",
                        path.display(),
                        index + 1
                    );
                    self.damage.borrow_mut().entry(path).or_insert(report);
                }
            }
        }
        Ok(records)
    }

    /// A newer format is an error and no damage: the file must stay for the workgate that wrote it.
    fn decode<T: DeserializeOwned>(
        &self,
        name: &str,
        json: &[u8],
    ) -> Result<serde_json::Result<T>> {
        let version = serde_json::from_slice::<Version>(json).map(|stored| stored.version);
        if let Some(newer) = version.as_ref().ok().filter(|version| **version > VERSION) {
            bail!(
                "{} has format {newer}, from a newer workgate; upgrade this one",
                self.folder.join(name).display()
            );
        }
        Ok(version.and_then(|_| serde_json::from_slice(json)))
    }

    pub fn replace(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let path = self.prepare(name)?;
        let written =
            tempfile::NamedTempFile::new_in(path.with_file_name("")).and_then(|mut file| {
                file.write_all(bytes)?;
                file.persist(&path).map_err(|failed| failed.error)
            });
        written
            .map(drop)
            .with_context(|| format!("cannot write {}", path.display()))
    }

    pub(super) fn replace_json(&self, name: &str, record: &impl Serialize) -> Result<()> {
        self.replace(name, &line_of(record)?)
    }

    pub(super) fn open_log(&self, name: &str) -> Result<File> {
        self.open_to_write(name, File::options().read(true).append(true).create(true))
    }

    pub(super) fn append(&self, name: &str, record: &impl Serialize) -> Result<()> {
        self.append_bytes(name, &line_of(record)?, b'\n')
    }

    pub fn append_bytes(&self, name: &str, records: &[u8], terminator: u8) -> Result<()> {
        append_to(&self.open_log(name)?, records, terminator)
            .with_context(|| format!("cannot write {}", self.folder.join(name).display()))
    }

    /// Makes an empty file, and says whether it is new.
    pub fn mark(&self, name: &str) -> Result<bool> {
        match File::create_new(self.prepare(name)?) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(false),
            made => Ok(made.map(|_| true)?),
        }
    }

    pub fn has(&self, name: &str) -> bool {
        fs::symlink_metadata(self.folder.join(name)).is_ok()
    }

    pub fn remove(&self, name: &str) -> Result<()> {
        if !self.has(name) {
            return Ok(());
        }
        let path = self.prepare(name)?;
        fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))
    }

    pub(super) fn modified(&self, name: &str) -> Option<Timestamp> {
        fs::symlink_metadata(self.folder.join(name))
            .and_then(|file| file.modified())
            .ok()?
            .try_into()
            .ok()
    }

    /// The names in a folder that end in `suffix`, without it.
    pub(super) fn list(&self, folder: &str, suffix: &str) -> Vec<String> {
        let entries = fs::read_dir(self.folder.join(folder))
            .into_iter()
            .flatten()
            .flatten();
        entries
            .filter_map(|entry| Some(entry.file_name().to_str()?.strip_suffix(suffix)?.to_owned()))
            .collect()
    }
}

pub(super) fn line_of(record: &impl Serialize) -> Result<Vec<u8>> {
    let mut line = serde_json::to_vec(&Versioned {
        version: VERSION,
        record,
    })?;
    line.push(b'\n');
    Ok(line)
}

/// One write, so that parallel appends do not mix. A record that a killed process left unfinished is closed first.
pub(super) fn append_to(mut log: &File, records: &[u8], terminator: u8) -> io::Result<()> {
    let mut last = [terminator];
    if let Some(offset) = log.metadata()?.len().checked_sub(1) {
        platform::read_at(log, &mut last, offset)?;
    }
    if last == [terminator] {
        log.write_all(records)
    } else {
        log.write_all(&[&[terminator], records].concat())
    }
}

fn is_irregular(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok_and(|found| !found.is_file())
}

fn allow_existing(made: io::Result<()>) -> io::Result<()> {
    made.or_else(|error| {
        if error.kind() == ErrorKind::AlreadyExists {
            Ok(())
        } else {
            Err(error)
        }
    })
}
