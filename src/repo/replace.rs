//! Replacing several working files, all or none.
//!
//! Both versions of each are written to a scratch folder first, so that going ahead and going back
//! are only renames. A file is never seen half written, and nothing is written through a link.

use super::checkout::read_raw;
use crate::model::path::ProjectPath;
use crate::model::version::Mode;
use crate::platform::{self, FileKind, Stat};
use anyhow::{Context, Result, bail, ensure};
use std::fs::{self, Metadata};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use tempfile::TempDir;

/// A file's own bytes, with nothing converted.
#[derive(Debug, PartialEq)]
pub struct OnDisk {
    pub mode: Mode,
    pub bytes: Vec<u8>,
}

/// A working file's contents now, and what is to replace them. `None` is a file that is not there.
pub struct Replacement {
    pub path: ProjectPath,
    pub old: Option<OnDisk>,
    pub new: Option<OnDisk>,
    /// The new file's permissions. With none, it has the old one's, or else the usual ones.
    pub permissions: Option<u16>,
}

/// Returns the link or file that stands where `path` needs a folder.
pub fn blocker_of(root: &Path, path: &ProjectPath) -> Result<Option<ProjectPath>> {
    let folders: Vec<ProjectPath> = path.folders().filter(|folder| !folder.is_root()).collect();
    for folder in folders.into_iter().rev() {
        let stat = Stat::at(&root.join(platform::native(&folder)))?;
        if stat.is_some_and(|stat| stat.kind != FileKind::Folder) {
            return Ok(Some(folder));
        }
    }
    Ok(None)
}

/// Reads a working file. Returns `None` if it is missing, is a folder, or lies behind a link.
pub fn read(root: &Path, path: &ProjectPath) -> Result<Option<OnDisk>> {
    if blocker_of(root, path)?.is_some() {
        return Ok(None);
    }
    let file = root.join(platform::native(path));
    match Stat::of(root, path)?.map(|stat| stat.kind) {
        None | Some(FileKind::Folder) => Ok(None),
        Some(FileKind::Special) => bail!("{path} is not a regular file"),
        Some(FileKind::File(mode)) => match read_raw(&file, mode) {
            Err(fault) if fault.kind() == ErrorKind::NotFound => Ok(None),
            read => Ok(Some(OnDisk {
                mode,
                bytes: read.with_context(|| format!("cannot read {path}"))?,
            })),
        },
    }
}

/// Replacements whose old and new versions are written out, and ready to be renamed into place.
pub struct Prepared<'r> {
    root: &'r Path,
    /// The replacements, in order. Removals come first, as they may make way for the others.
    replacements: Vec<&'r Replacement>,
    /// The folder with both versions. It is dropped first, so that git ignores whatever a kill
    /// leaves of it.
    copies: TempDir,
    _ignored_folder: TempDir,
}

impl<'r> Prepared<'r> {
    pub fn new(root: &'r Path, replacements: &'r [Replacement]) -> Result<Self> {
        // A rename cannot cross volumes, so this cannot be in the temporary folder.
        let scratch = TempDir::with_prefix_in(".workgate-undo-", root);
        let scratch = scratch.with_context(|| format!("cannot write in {}", root.display()))?;
        fs::write(scratch.path().join(".gitignore"), "*\n")?;

        let mut replacements = Vec::from_iter(replacements);
        replacements.sort_by_key(|replacement| replacement.new.is_some());
        let prepared = Self {
            root,
            replacements,
            copies: TempDir::new_in(&scratch)?,
            _ignored_folder: scratch,
        };

        for (index, replacement) in prepared.replacements.iter().enumerate() {
            prepared.write_copies(index, replacement)?;
        }
        Ok(prepared)
    }

    /// Writes a file's old and new versions to the scratch folder.
    fn write_copies(&self, index: usize, replacement: &Replacement) -> Result<()> {
        let Replacement { path, old, new, .. } = replacement;
        let like = match old {
            Some(old) if old.mode != Mode::Link => Some(self.file(path).symlink_metadata()?),
            _ => None,
        };

        for (side, version, permissions) in
            [("old", old, None), ("new", new, replacement.permissions)]
        {
            let Some(version) = version else { continue };
            write_new(&self.copy(side, index), version, like.as_ref(), permissions)
                .with_context(|| format!("cannot prepare {path}"))?;
        }
        Ok(())
    }

    fn file(&self, path: &ProjectPath) -> PathBuf {
        self.root.join(platform::native(path))
    }

    fn copy(&self, side: &str, index: usize) -> PathBuf {
        self.copies.path().join(format!("{side}-{index}"))
    }

    /// Makes all the replacements, or if one fails, puts back those that were made.
    pub fn carry_out(self) -> Result<()> {
        for (index, Replacement { path, old, new, .. }) in self.replacements.iter().enumerate() {
            let copy = new.as_ref().map(|_| self.copy("new", index));
            if let Err(fault) = self.swap(path, old, copy) {
                self.go_back(index)
                    .with_context(|| format!("{fault:#}, and not all could be put back"))?;
                bail!("{fault:#}, so nothing was changed");
            }
        }
        Ok(())
    }

    fn go_back(&self, done: usize) -> Result<()> {
        let mut outcome = Ok(());
        for index in (0..done).rev() {
            let Replacement { path, old, new, .. } = self.replacements[index];
            let copy = old.as_ref().map(|_| self.copy("old", index));
            outcome = outcome.and(self.swap(path, new, copy));
        }
        outcome
    }

    /// Puts `copy` in the file's place, or with none, removes it.
    fn swap(
        &self,
        path: &ProjectPath,
        expected: &Option<OnDisk>,
        copy: Option<PathBuf>,
    ) -> Result<()> {
        let is_as_expected =
            read(self.root, path)? == *expected && platform::respelled(self.root, path).is_none();
        ensure!(
            is_as_expected && blocker_of(self.root, path)?.is_none(),
            "{path} has just changed"
        );

        let file = self.file(path);
        platform::failure_point("swap-file")?;
        let Some(copy) = copy else {
            fs::remove_file(&file).with_context(|| format!("cannot remove {path}"))?;
            self.remove_empty_folders(path);
            return Ok(());
        };
        let put = fs::create_dir_all(file.with_file_name(""))
            .and_then(|()| platform::rename(&copy, &file));
        put.with_context(|| format!("cannot write {path}"))
    }

    /// Removes the empty folders above a path. As git does, it spares the working folder.
    fn remove_empty_folders(&self, above: &ProjectPath) {
        let here = platform::working_folder();
        for folder in above.folders().filter(|folder| !folder.is_root()) {
            let folder = self.file(&folder);
            if folder == here || fs::remove_dir(folder).is_err() {
                break;
            }
        }
    }
}

fn write_new(
    path: &Path,
    version: &OnDisk,
    like: Option<&Metadata>,
    permissions: Option<u16>,
) -> std::io::Result<()> {
    let mut file = match (version.mode, permissions) {
        (Mode::Link, _) => {
            return platform::make_link(&platform::path_from_bytes(&version.bytes), path);
        }
        (_, Some(permissions)) => platform::create_with(path, permissions)?,
        (mode, None) => platform::create_like(path, like, mode == Mode::Executable)?,
    };
    file.write_all(&version.bytes)
}
