//! The copies of files' contents: each once, named by its git hash, and in a file of its own.
//!
//! They are no part of the database, because each must be as private as the file that it copies.
//! A copy is compressed against the file's previous version, so reading it follows a short chain.

use super::{Store, copy, lock};
use crate::model::path::ProjectPath;
use crate::model::version::{Change, ContentId};
use crate::platform::{self, Links};
use crate::repo::checkout::{Checkout, LARGEST_READ, Reading};
use crate::repo::rules::content_id;
use anyhow::{Context, Result, ensure};
use std::fs::{File, Metadata};
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

/// The most copies in a chain. The next one is based on the chain's first.
const LONGEST_CHAIN: usize = 8;
/// The length at which reading a chain stops. Only a damaged copy that leads back to itself makes
/// one so long.
pub const ENDLESS_CHAIN: usize = 100;
/// The least that a file takes of the disk. A smaller copy gains nothing from a base.
const BLOCK: usize = 4 << 10;
/// The size above which contents seldom compress into one block.
const MAY_FIT_BLOCK: usize = 16 << 10;

/// Returns what a file of this length takes on the disk.
pub fn on_disk(length: u64) -> u64 {
    length.next_multiple_of(BLOCK as u64)
}

/// Returns the name of a compressed copy's file.
pub fn copy_file(id: ContentId) -> String {
    plain_file(id) + ".zst"
}

/// Returns the name of an uncompressed copy's file, as format 2 wrote them.
pub fn plain_file(id: ContentId) -> String {
    let hex = id.to_string();
    format!("contents/{}/{}", &hex[..2], &hex[2..])
}

/// Whether a new copy is synced to the disk.
#[derive(PartialEq)]
enum Durability {
    /// A power cut may lose it, as it may the step that it is for.
    Lazy,
    /// It takes the place of a copy that is safe on the disk.
    Synced,
}

/// A copy, as its file has it.
struct Stored {
    id: ContentId,
    bytes: Vec<u8>,
    is_plain: bool,
    access: Metadata,
}

/// A copy and its bases, the last of which has none.
struct Chain(Vec<Stored>);

impl Chain {
    /// Decompresses the chain's first copy through its bases, and checks it against its id.
    fn contents(&self) -> Result<Vec<u8>> {
        let mut contents = Vec::new();
        for stored in self.0.iter().rev() {
            contents = if stored.is_plain {
                stored.bytes.clone()
            } else {
                copy::decompress(&stored.bytes, &contents)?
            };
        }
        let id = self.0[0].id;
        ensure!(content_id(id.kind(), &contents)? == id, "it is damaged");
        Ok(contents)
    }
}

impl Store {
    /// Returns the contents with this id. Returns `None` if there is no copy, or it is damaged, or
    /// another user's.
    pub fn kept(&self, id: ContentId) -> Option<Vec<u8>> {
        // A pruning may have given it another base between two reads.
        let chain = self.chain(id).or_else(|_| self.chain(id));
        chain.ok()?.contents().ok()
    }

    /// Opens a file of the state to read it, unless it is a link or otherwise irregular.
    pub(super) fn open_copy(&self, name: &str) -> io::Result<File> {
        platform::open_regular(
            &self.disk.path(name),
            File::options().read(true),
            Links::Refuse,
        )
    }

    fn stored(&self, id: ContentId) -> io::Result<Stored> {
        let (mut file, is_plain) = match self.open_copy(&copy_file(id)) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                (self.open_copy(&plain_file(id))?, true)
            }
            opened => (opened?, false),
        };
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        Ok(Stored {
            id,
            bytes,
            is_plain,
            access: file.metadata()?,
        })
    }

    fn chain(&self, id: ContentId) -> io::Result<Chain> {
        let mut chain = Vec::new();
        let mut next = Some(id);
        while let Some(id) = next.filter(|_| chain.len() < ENDLESS_CHAIN) {
            let stored = self.stored(id)?;
            next = copy::split(&stored.bytes).0.filter(|_| !stored.is_plain);
            chain.push(stored);
        }
        Ok(Chain(chain))
    }

    /// Makes a copy, unless there is one. It is no more readable than `original` is.
    ///
    /// `similar` is another version of the file, against which it is compressed if that is kept.
    pub fn keep(
        &self,
        id: ContentId,
        contents: &[u8],
        similar: Option<ContentId>,
        original: &Path,
    ) -> Result<()> {
        self.begin_copying()?;
        match self.chain(id) {
            Ok(chain) if chain.contents().is_ok() => return Ok(()),
            Err(error) if error.kind() == ErrorKind::PermissionDenied => return Ok(()),
            _ => {}
        }
        let length = self.write_copy(id, contents, similar, original, Durability::Lazy)?;
        self.uncounted_bytes.update(|bytes| bytes + on_disk(length));
        Ok(())
    }

    /// Writes the copy that is in the file `old` again. Returns false if it cannot be read.
    pub(super) fn write_again(
        &self,
        id: ContentId,
        similar: Option<ContentId>,
        old: &str,
    ) -> Result<bool> {
        let Some(contents) = self.kept(id) else {
            return Ok(false);
        };
        self.write_copy(
            id,
            &contents,
            similar,
            &self.disk.path(old),
            Durability::Synced,
        )?;
        Ok(true)
    }

    /// Keeps all that it takes to write a file again as it was read.
    pub fn keep_reading(
        &self,
        reading: &Reading,
        similar: Option<ContentId>,
        original: &Path,
    ) -> Result<()> {
        if let (Some(id), Some(contents)) = (reading.version.id(), &reading.bytes) {
            self.keep(id, contents, similar, original)?;
        }
        if let (Some(id), Some(contents)) = (reading.form.own_copy(), &reading.mixed) {
            self.keep(id, contents, reading.version.id(), original)?;
        }
        Ok(())
    }

    /// Copies each side of a change out of git, unless it is kept already or is not to be.
    pub fn keep_sides_from_git(
        &self,
        checkout: &mut Checkout,
        path: &ProjectPath,
        change: Change,
    ) -> Result<()> {
        for Change { before, after } in [change, change.reversed()] {
            if let Some(id) = before.id() {
                self.keep_from_git(checkout, path, id, after.id())?;
            }
        }
        Ok(())
    }

    fn keep_from_git(
        &self,
        checkout: &mut Checkout,
        path: &ProjectPath,
        id: ContentId,
        similar: Option<ContentId>,
    ) -> Result<()> {
        self.begin_copying()?;
        if self.disk.modified(&copy_file(id)).is_some()
            || self.disk.modified(&plain_file(id)).is_some()
        {
            return Ok(());
        }
        let Some(git) = checkout.git_of(path)? else {
            return Ok(());
        };
        let is_small = git.blob_size(id).is_some_and(|size| size <= LARGEST_READ);
        if is_small
            && !checkout.is_filtered(path)?
            && let Some(contents) = git.blob(id)
        {
            self.keep(id, &contents, similar, &checkout.file(path))?;
        }
        Ok(())
    }

    /// Holds pruning off until what is copied is on record, lest it seem to be needed by nothing.
    fn begin_copying(&self) -> Result<()> {
        if self.copying.borrow().is_none() {
            self.copying.replace(Some(lock::for_copying(self)?));
        }
        Ok(())
    }

    /// Lets pruning go ahead, once this process's copies are on record.
    pub fn end_copying(&self) {
        self.copying.take();
    }

    /// Writes a copy whole or not at all. Returns its length.
    fn write_copy(
        &self,
        id: ContentId,
        contents: &[u8],
        similar: Option<ContentId>,
        original: &Path,
        durability: Durability,
    ) -> Result<u64> {
        let path = self.disk.prepare(&copy_file(id))?;
        let write = || {
            let mut file = tempfile::Builder::new()
                .make_in(path.with_file_name(""), platform::create_private)?;
            // If this fails, the copy stays private.
            platform::share_like(file.as_file(), original, self.folder()).ok();
            let copy = self.smallest_copy(id, contents, similar, &file.as_file().metadata()?)?;
            file.as_file_mut().write_all(&copy)?;
            platform::failure_point("copy")?;
            if durability == Durability::Synced {
                file.as_file().sync_all()?;
            }
            platform::put_in_place(file, &path)?;
            anyhow::Ok(copy.len() as u64)
        };
        write().with_context(|| format!("cannot write {}", path.display()))
    }

    /// Compresses contents, against `similar` if that is worth depending on.
    fn smallest_copy(
        &self,
        id: ContentId,
        contents: &[u8],
        similar: Option<ContentId>,
        access: &Metadata,
    ) -> Result<Vec<u8>> {
        let whole = (contents.len() <= MAY_FIT_BLOCK)
            .then(|| copy::compress(contents))
            .transpose()?;
        let needs_base = whole.as_ref().is_none_or(|whole| whole.len() > BLOCK);

        let chain = similar
            .filter(|_| needs_base)
            .and_then(|similar| self.chain_to_extend(id, similar, access));
        let Some((base, Chain(chain))) =
            chain.and_then(|chain| Some((chain.contents().ok()?, chain)))
        else {
            return whole.map_or_else(|| copy::compress(contents), Ok);
        };

        let based = copy::compress_against(contents, chain[0].id, &base)?;
        // The first of the chain tells roughly what a whole copy would take.
        let first = &chain[chain.len() - 1];
        if based.len() * 2 <= first.bytes.len() && !first.is_plain {
            return Ok(based);
        }
        let whole = whole.map_or_else(|| copy::compress(contents), Ok)?;
        Ok(if based.len() * 2 <= whole.len() {
            based
        } else {
            whole
        })
    }

    /// Returns the chain that a copy may be based on. Whoever may read either must be able to read
    /// both: the one to use it, and the other to prune.
    fn chain_to_extend(
        &self,
        id: ContentId,
        similar: ContentId,
        access: &Metadata,
    ) -> Option<Chain> {
        let Chain(mut chain) = self.chain(similar).ok()?;
        if chain.len() >= LONGEST_CHAIN {
            chain.drain(..chain.len() - 1);
        }
        let is_usable = chain
            .iter()
            .all(|base| base.id != id && platform::has_same_readers(&base.access, access));
        is_usable.then_some(Chain(chain))
    }
}
