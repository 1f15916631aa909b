//! The SQLite database that has the works, steps and owners: opening, making and replacing it.
//!
//! It has a write-ahead log, which is synced only when it is folded into the database. So a write
//! is quick, and a power cut can lose the last few but never the database. The log and its index
//! stay when the last connection closes. That is what lets a sandbox read a database in a read-only
//! `.git`, even after a kill; a rollback journal would have to be rolled back first.

use super::disk::Disk;
use super::offers::OFFERS;
use super::record::{VERSION, from_newer};
use super::{Locked, Store, lock};
use crate::platform::{Links, failure_point, open_regular, path_to_bytes, read_at};
use anyhow::{Context, Error, Result, bail};
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags, TransactionBehavior};
use std::cell::Cell;
use std::fmt;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

pub const DATABASE: &str = "timeline.db";
/// A database that is being made, and is not in use yet.
pub const NEW_DATABASE: &str = "timeline.db.new";
const LOG: &str = "timeline.db-wal";
pub const SIDE_FILES: [&str; 2] = [LOG, "timeline.db-shm"];

/// The size at which the log is folded in, as each process that opens the database reads all of it.
const LONGEST_LOG: u64 = 256 << 10;
const PAGE_BYTES: u32 = 2048;

/// An open connection to the database.
pub struct Database {
    connection: Connection,
    log: PathBuf,
    /// Why it could only be opened to read.
    read_only: Option<String>,
    has_written: Cell<bool>,
    /// Nobody else can open it meanwhile, so it is closed along with the state's lock.
    pub is_exclusive: bool,
}

/// A way of opening the database.
#[derive(Clone, Copy, PartialEq)]
enum Access {
    Exclusive,
    Shared,
    ReadOnly,
    /// Read-only, where there is no log, so that the database's own file has everything.
    WithoutLog,
}

/// A set of changes to the database, which are made all together or not at all.
pub struct Transaction<'a>(pub(super) &'a Connection);

/// A file that is no timeline, though SQLite has no complaint.
#[derive(Debug)]
struct Unusable(&'static str);

impl fmt::Display for Unusable {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.0)
    }
}

impl std::error::Error for Unusable {}

impl Database {
    /// Opens the database of a state folder. Returns `None` if it has none.
    ///
    /// Only SQLite may open these files: closing any other handle would drop the process's locks.
    fn open(disk: &Disk) -> Result<Option<Self>> {
        let path = disk.path(DATABASE);
        match path.symlink_metadata() {
            Ok(_) if disk.is_linked() => return Ok(None),
            Ok(metadata) if !metadata.is_file() => bail!(Unusable("not a regular file")),
            Ok(metadata) if metadata.len() == 0 => bail!(Unusable("empty")),
            Ok(_) => {}
            Err(_) => return Ok(None),
        }

        let mut has_side_files = true;
        for name in SIDE_FILES {
            has_side_files &= provide_side_file(disk, name)?;
        }

        // Setting up the log's index for others to share is a third of the cost of opening it. The
        // lock's holder is seldom met by a reader, and is soon done, so it first tries without.
        let exclusive = disk
            .is_locked
            .get()
            .then(|| connect(&path, Access::Exclusive).ok())
            .flatten();
        let is_exclusive = exclusive.is_some();
        let (connection, read_only) =
            match exclusive.map_or_else(|| connect(&path, Access::Shared), Ok) {
                Ok(connection) => (connection, None),
                Err(fault) if is_damage(&fault) => return Err(fault),
                Err(fault) => {
                    let access = if has_side_files {
                        Access::ReadOnly
                    } else {
                        Access::WithoutLog
                    };
                    (connect(&path, access)?, Some(fault.to_string()))
                }
            };
        Ok(Some(Self {
            connection,
            log: disk.path(LOG),
            read_only,
            has_written: Cell::new(false),
            is_exclusive,
        }))
    }

    /// Writes all of a state folder's database, with what its log has, to an empty file.
    pub fn copy(from: &Disk, to: &Path) -> Result<()> {
        let database = Self::open(from)?.context("the database has gone")?;
        database
            .connection
            .execute("VACUUM INTO ?", [uri(to, "")])?;
        Ok(())
    }

    fn transaction<T>(&self, write: impl FnOnce(&Transaction) -> Result<T>) -> Result<T> {
        if let Some(why) = &self.read_only {
            bail!("{why}");
        }
        let behavior = TransactionBehavior::Immediate;
        let transaction = rusqlite::Transaction::new_unchecked(&self.connection, behavior)?;
        let result = write(&Transaction(&self.connection))?;
        failure_point("transaction")?;
        transaction.commit()?;
        self.has_written.set(true);
        Ok(result)
    }

    fn is_sound(&self) -> Result<bool> {
        let verdict: String = self
            .connection
            .query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
        Ok(verdict == "ok")
    }

    fn has_long_log(&self) -> bool {
        self.log.metadata().is_ok_and(|log| log.len() > LONGEST_LOG)
    }
}

impl Drop for Database {
    /// Folds a long log into the database. If a reader is in the way, a later process does.
    fn drop(&mut self) {
        if self.has_written.get() && self.has_long_log() {
            self.connection.busy_timeout(Duration::ZERO).ok();
            let fold = "PRAGMA wal_checkpoint(TRUNCATE)";
            self.connection.query_row(fold, [], |_| Ok(())).ok();
        }
    }
}

/// Makes the log or its index as any shared file is made, and says whether it is there.
fn provide_side_file(disk: &Disk, name: &str) -> Result<bool> {
    let path = disk.path(name);
    match path.symlink_metadata() {
        Ok(metadata) if metadata.is_file() => return Ok(true),
        Ok(_) => disk.set_aside(&path, "not a regular file")?,
        Err(_) => {}
    }
    let made = disk.open(name, File::options().write(true).create_new(true));
    Ok(made.is_ok() || path.is_file())
}

fn uri(path: &Path, query: &str) -> String {
    let path = percent_encode(path_to_bytes(path), NON_ALPHANUMERIC);
    format!("file:{path}?{query}")
}

fn connect(path: &Path, access: Access) -> Result<Connection> {
    let mode = match access {
        Access::Exclusive | Access::Shared => "mode=rw",
        Access::ReadOnly => "mode=ro&readonly_shm=1",
        Access::WithoutLog => "immutable=1",
    };
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE
        | OpenFlags::SQLITE_OPEN_URI
        | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = Connection::open_with_flags(uri(path, mode), flags)?;

    if access == Access::Exclusive {
        connection.busy_timeout(Duration::ZERO)?;
        connection.execute_batch("PRAGMA locking_mode = EXCLUSIVE")?;
    } else {
        connection.busy_timeout(lock::PATIENCE)?;
    }
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;

    match connection.pragma_query_value(None, "user_version", |row| row.get(0))? {
        VERSION => {}
        newer if newer > VERSION => bail!(from_newer(path, newer)),
        _ => bail!(Unusable("not a timeline")),
    }
    connection.execute_batch("PRAGMA synchronous = NORMAL")?;
    Ok(connection)
}

/// Says whether an error means that the database's file is damaged.
pub fn is_damage(fault: &Error) -> bool {
    let code = fault
        .downcast_ref()
        .and_then(rusqlite::Error::sqlite_error_code);
    fault.is::<Unusable>()
        || matches!(
            code,
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase)
        )
}

impl Store {
    fn database(&self) -> Result<Option<Rc<Database>>> {
        if let Some(open) = self.database.borrow().as_ref() {
            return Ok(Some(open.clone()));
        }
        let mut opened = Database::open(&self.disk)?;
        if opened.is_none() && self.disk.is_locked.get() {
            self.start_afresh()?;
            opened = Database::open(&self.disk)?;
        }
        self.database.replace(opened.map(Rc::new));
        Ok(self.database.borrow().clone())
    }

    /// Runs `job` on the database, if there is one. A damaged one is replaced, and `job` run again.
    fn with_database<T>(&self, job: impl Fn(&Database) -> Result<T>) -> Result<Option<T>> {
        match self.try_on_database(&job) {
            Err(fault) if is_damage(&fault) => {
                let path = self.disk.path(DATABASE);
                self.replace_damaged(&fault.to_string())
                    .with_context(|| format!("{} is damaged ({fault})", path.display()))?;
                self.try_on_database(&job)
            }
            result => result,
        }
    }

    fn try_on_database<T>(&self, job: impl Fn(&Database) -> Result<T>) -> Result<Option<T>> {
        self.database()?.map(|database| job(&database)).transpose()
    }

    /// Reads from the database. With none, the answer is empty.
    pub(super) fn query<T: Default>(&self, read: impl Fn(&Connection) -> Result<T>) -> Result<T> {
        let answer = self.with_database(|database| read(&database.connection));
        let answer = answer
            .with_context(|| format!("cannot read {}", self.disk.path(DATABASE).display()))?;
        Ok(answer.unwrap_or_default())
    }

    /// Changes the database. SQLite has a lock of its own, which is enough for adding rows.
    pub fn transaction<T>(&self, write: impl Fn(&Transaction) -> Result<T>) -> Result<T> {
        let result = self.with_database(|database| database.transaction(&write));
        result
            .and_then(|result| result.context("it is not there"))
            .with_context(|| format!("cannot write {}", self.disk.path(DATABASE).display()))
    }

    fn replace_damaged(&self, fault: &str) -> Result<()> {
        self.database.take();
        let _locked = (!self.disk.is_locked.get())
            .then(|| self.lock())
            .transpose()?;
        // Another process may have replaced it meanwhile.
        let is_sound = Database::open(&self.disk)
            .and_then(|database| database.map_or(Ok(true), |database| database.is_sound()));
        match is_sound {
            Ok(true) => return Ok(()),
            Err(other) if !is_damage(&other) => return Err(other),
            Ok(false) | Err(_) => {}
        }

        let mut aside = self.disk.move_aside(&self.disk.path(DATABASE), fault)?;
        // Under this name, SQLite's own tools find the log when they recover the database.
        aside.as_mut_os_string().push("-wal");
        std::fs::rename(self.disk.path(LOG), aside).ok();
        self.start_afresh()
    }

    /// Makes a database. The gate files say what it must have, so that open work stays open.
    fn start_afresh(&self) -> Result<()> {
        let sessions = self.sessions()?;
        self.build_database(|transaction| transaction.add_works_of(&sessions))?;
        self.install_database()
    }

    /// Makes `NEW_DATABASE`, with what `fill` puts in it.
    pub(super) fn build_database(
        &self,
        fill: impl FnOnce(&Transaction) -> Result<()>,
    ) -> Result<()> {
        self.write_new_database(|path| {
            let connection = Connection::open(path)?;
            connection.execute_batch(&format!(
                "PRAGMA page_size = {PAGE_BYTES}; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
                 PRAGMA user_version = {VERSION}; BEGIN; {}",
                include_str!("schema.sql")
            ))?;
            fill(&Transaction(&connection))?;
            failure_point("build-database")?;
            Ok(connection.execute_batch("COMMIT")?)
        })
    }

    /// Has `write` fill an empty `NEW_DATABASE`, and syncs that. After a failure, it is gone.
    pub(super) fn write_new_database(&self, write: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        let path = self.disk.path(NEW_DATABASE);
        for ending in ["", "-journal", "-wal", "-shm"] {
            self.disk.remove(&format!("{NEW_DATABASE}{ending}"))?;
        }
        let options = &mut File::options();
        let file = self
            .disk
            .open(NEW_DATABASE, options.write(true).create_new(true))?;

        let written = write(&path).and_then(|()| {
            let pragmas = "PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL";
            Connection::open(&path)?.execute_batch(pragmas)?;
            Ok(file.sync_all()?)
        });
        if written.is_err() {
            self.disk.remove(NEW_DATABASE).ok();
        }
        written.with_context(|| format!("cannot write {}", path.display()))
    }

    /// Puts `NEW_DATABASE` into use.
    pub(super) fn install_database(&self) -> Result<()> {
        // The log of an earlier database would be taken for this one's.
        for name in SIDE_FILES {
            self.disk.remove(name)?;
        }
        failure_point("install-database")?;
        self.disk.remove(OFFERS)?;
        self.disk.rename(NEW_DATABASE, DATABASE)
    }
}

impl Locked<'_> {
    /// Fails if a work command would: on a read-only or full disk, or with a newer database.
    ///
    /// Every refusal asks this, and opening the database would cost more than all the rest.
    pub fn probe(&self) -> Result<()> {
        self.disk.probe("sessions")?;
        if self.database.borrow().is_some() {
            return self.transaction(|_| Ok(()));
        }

        for name in SIDE_FILES.into_iter().chain([DATABASE]) {
            let path = self.disk.path(name);
            let file =
                match open_regular(&path, File::options().read(true).write(true), Links::Refuse) {
                    Ok(file) => file,
                    // What is missing or odd is made afresh.
                    Err(_)
                        if !path
                            .symlink_metadata()
                            .is_ok_and(|metadata| metadata.is_file()) =>
                    {
                        continue;
                    }
                    Err(error) => {
                        return Err(error)
                            .with_context(|| format!("cannot write {}", path.display()));
                    }
                };
            if let Some(newer) = format_of(&file).filter(|format| *format > VERSION) {
                bail!(from_newer(&path, newer));
            }
        }
        Ok(())
    }
}

/// Reads `user_version` from the header, if the file is an SQLite database.
fn format_of(file: &File) -> Option<u32> {
    let mut header = [0; 64];
    read_at(file, &mut header, 0).ok()?;
    let version = header
        .last_chunk()
        .filter(|_| header.starts_with(b"SQLite format 3\0"))?;
    Some(u32::from_be_bytes(*version))
}
