//! A checkout's files, each under the rules of the repository that holds it.
//!
//! That is the checkout's own, a submodule or a nested repository. Each is opened when needed.

use super::git::Git;
use super::head::Position;
use super::layout::GitFolders;
use super::rules::{self, Conversion, Ignores};
use super::trees::Trees;
use crate::model::disk_form::{DiskBytes, DiskForm, with_crlf};
use crate::model::path::ProjectPath;
use crate::model::version::{ContentId, Mode, Version, WhyUnread};
use crate::platform::{self, FileKind, Links, Stat};
use anyhow::Result;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The size of the largest file that is read. A larger one is listed by name only.
pub const LARGEST_READ: u64 = 4 << 20;

/// A reader of one working tree's files, as git would store them.
pub struct Checkout {
    pub root: PathBuf,
    /// For each folder, the top of its repository.
    mounts: HashMap<ProjectPath, ProjectPath>,
    repositories: HashMap<ProjectPath, Repository>,
}

struct Repository {
    git: Option<Arc<Git>>,
    hash: gix::hash::Kind,
    ignores: Option<Ignores>,
    conversion: Option<Conversion>,
    position: Option<Position>,
    trees: Option<Trees>,
}

impl Repository {
    fn new(git: Option<Arc<Git>>) -> Self {
        let hash = git.as_ref().map(|git| git.hash());
        Self {
            git,
            hash: hash.unwrap_or(gix::hash::Kind::Sha1),
            ignores: None,
            conversion: None,
            position: None,
            trees: None,
        }
    }
}

/// A file's version, and its contents as git would store them, if they were read.
pub struct Reading {
    pub version: Version,
    pub bytes: Option<Vec<u8>>,
    pub form: DiskForm,
    /// The file's own bytes, if its form needs a copy of them.
    pub mixed: Option<Vec<u8>>,
}

impl Reading {
    pub fn unread(version: Version) -> Self {
        Self {
            version,
            bytes: None,
            form: DiskForm::default(),
            mixed: None,
        }
    }
}

impl Checkout {
    pub fn new(root: &Path) -> Self {
        Self {
            root: root.into(),
            mounts: HashMap::new(),
            repositories: HashMap::new(),
        }
    }

    /// Returns a reader for another thread, which shares the repository that is already open.
    pub fn with_git(root: &Path, git: Option<Arc<Git>>) -> Self {
        let mut checkout = Self::new(root);
        checkout
            .repositories
            .insert(ProjectPath::default(), Repository::new(git));
        checkout
    }

    /// Notes that a folder is no repository's top, so that a caller who has just listed it spares a
    /// system call.
    pub fn note_no_repository_in(&mut self, folder: &ProjectPath) {
        if let Some(parent) = folder.parent() {
            let mount = self.mount_of(&parent);
            self.mounts.insert(folder.clone(), mount);
        }
    }

    /// Says whether a folder is the repository's git folder, which can have any name, such as
    /// `.bare`.
    pub fn is_git_folder(&self, folder: &ProjectPath) -> bool {
        let own = self.repositories.get(&ProjectPath::default());
        let git = own.and_then(|own| own.git.as_ref());
        let inside = git.and_then(|git| git.folders.common.strip_prefix(&self.root).ok());
        inside == Some(&platform::native(folder))
    }

    /// Says whether the file is exactly this version, with nothing to convert.
    pub fn is_byte_for_byte(&self, path: &ProjectPath, stat: &Stat, version: Version) -> bool {
        let Version::Blob(mode, id) = version else {
            return false;
        };
        let bytes = (stat.size <= LARGEST_READ).then(|| read_raw(&self.file(path), mode));
        let bytes = bytes.and_then(Result::ok);
        bytes.is_some_and(|bytes| {
            rules::content_id(id.kind(), &bytes).is_ok_and(|actual| actual == id)
        })
    }

    pub fn file(&self, path: &ProjectPath) -> PathBuf {
        self.root.join(platform::native(path))
    }

    pub fn branch(&self) -> Option<String> {
        GitFolders::around(&self.root)?.1.branch()
    }

    /// Returns the top of the repository that holds the files in `folder`.
    fn mount_of(&mut self, folder: &ProjectPath) -> ProjectPath {
        if let Some(mount) = self.mounts.get(folder) {
            return mount.clone();
        }
        let mount = match folder.parent() {
            Some(parent) if GitFolders::of(&self.file(folder)).is_none() => self.mount_of(&parent),
            _ => folder.clone(),
        };
        self.mounts.insert(folder.clone(), mount.clone());
        mount
    }

    fn repository_in(&mut self, folder: &ProjectPath) -> Result<&mut Repository> {
        let mount = self.mount_of(folder);
        Ok(match self.repositories.entry(mount) {
            Entry::Occupied(open) => open.into_mut(),
            Entry::Vacant(place) => {
                let git = Git::open(&self.root, place.key())?.map(Arc::new);
                place.insert(Repository::new(git))
            }
        })
    }

    fn repository_of(&mut self, path: &ProjectPath) -> Result<&mut Repository> {
        self.repository_in(&path.parent().unwrap_or_default())
    }

    /// Returns the repository that holds the files in `folder`.
    pub fn git_in(&mut self, folder: &ProjectPath) -> Result<Option<Arc<Git>>> {
        Ok(self.repository_in(folder)?.git.clone())
    }

    pub fn git_of(&mut self, path: &ProjectPath) -> Result<Option<Arc<Git>>> {
        Ok(self.repository_of(path)?.git.clone())
    }

    pub fn ignores_in(&mut self, folder: &ProjectPath) -> Result<&mut Ignores> {
        let root = self.root.clone();
        let repository = self.repository_in(folder)?;
        Ok(match &mut repository.ignores {
            Some(ignores) => ignores,
            none => none.insert(Ignores::new(&root, repository.git.clone())?),
        })
    }

    /// Says whether a file's own repository ignores it, whatever one around that may do.
    pub fn is_ignored(&mut self, path: &ProjectPath) -> Result<bool> {
        match path.parent() {
            Some(folder) => self.ignores_in(&folder)?.ignores(path, false),
            None => Ok(false),
        }
    }

    /// Returns the top of the nested repository that holds a folder, if one around it ignores that.
    pub fn ignored_repository_at(&mut self, folder: &ProjectPath) -> Result<Option<ProjectPath>> {
        let top = self.mount_of(folder);
        let mut mount = top.clone();
        while let Some(parent) = mount.parent() {
            if self.ignores_in(&parent)?.ignores(&mount, true)? {
                return Ok(Some(top));
            }
            mount = self.mount_of(&parent);
        }
        Ok(None)
    }

    /// Returns git's conversion for a file, or `None` outside git.
    pub fn conversion(&mut self, path: &ProjectPath) -> Result<Option<&mut Conversion>> {
        let repository = self.repository_of(path)?;
        if let (None, Some(git)) = (&repository.conversion, &repository.git) {
            repository.conversion = Some(Conversion::new(git.clone())?);
        }
        Ok(repository.conversion.as_mut())
    }

    pub fn is_filtered(&mut self, path: &ProjectPath) -> Result<bool> {
        match self.conversion(path)? {
            Some(conversion) => conversion.is_filtered(path),
            None => Ok(false),
        }
    }

    pub fn content_id(&mut self, path: &ProjectPath, bytes: &[u8]) -> Result<ContentId> {
        rules::content_id(self.repository_of(path)?.hash, bytes)
    }

    /// Returns the file's version in HEAD. `None` outside git.
    ///
    /// A reftable cannot be read here, so with one, what is staged counts as committed.
    pub fn committed(&mut self, path: &ProjectPath) -> Result<Option<Version>> {
        let repository = self.repository_of(path)?;
        let Some(git) = &repository.git else {
            return Ok(None);
        };
        let position = repository.position.get_or_insert_with(|| git.position());
        if position.is_in_reftable() {
            return git.staged(path).map(Some);
        }
        let trees = repository
            .trees
            .get_or_insert_with(|| Trees::new(git.clone()));
        trees.version(position.head, path).map(Some)
    }

    pub fn has_committed_submodule(&mut self, folder: &ProjectPath) -> Result<bool> {
        let repository = self.repository_of(folder)?;
        let Some(git) = repository.git.clone() else {
            return Ok(false);
        };
        let position = repository.position.get_or_insert_with(|| git.position());
        let head = position.head;
        self.trees_of(&git).has_submodule(head, folder)
    }

    /// Returns the file's versions in the latest few commits that led to HEAD, as far as they can
    /// be read.
    pub fn committed_earlier(&mut self, path: &ProjectPath, count: usize) -> Vec<Version> {
        let Ok(Some(git)) = self.git_of(path) else {
            return Vec::new();
        };
        let trees = self.trees_of(&git);
        let commits: Vec<_> = std::iter::successors(git.position().head, |commit| {
            trees.parent_of(*commit).ok()?
        })
        .take(count)
        .collect();
        commits
            .into_iter()
            .map_while(|commit| trees.version(Some(commit), path).ok())
            .collect()
    }

    /// Returns the reader of the commits of one of this checkout's repositories.
    pub fn trees_of(&mut self, git: &Arc<Git>) -> &mut Trees {
        let repository = self.repositories.entry(git.mount.clone());
        let repository = repository.or_insert_with(|| Repository::new(Some(git.clone())));
        repository
            .trees
            .get_or_insert_with(|| Trees::new(git.clone()))
    }

    /// Returns the file as it is now. One that cannot be read is what git has staged, if it looks
    /// the same.
    pub fn read_now(&mut self, path: &ProjectPath) -> Result<Reading> {
        let stat = Stat::of(&self.root, path)?;
        let Some(stat) = stat.filter(|stat| stat.kind != FileKind::Folder) else {
            return Ok(Reading::unread(Version::Absent));
        };
        let reading = self.read(path, &stat)?;
        if let (Version::Unread(..), Some(git)) = (reading.version, self.git_of(path)?)
            && let Some(staged) = git.staged_if_alike(path, &stat)?
        {
            return self.take_on_trust(path, &stat, staged);
        }
        Ok(reading)
    }

    /// Takes git's word that a file is this version, and does not read it.
    pub fn take_on_trust(
        &mut self,
        path: &ProjectPath,
        stat: &Stat,
        version: Version,
    ) -> Result<Reading> {
        let is_filtered = stat.kind != FileKind::File(Mode::Link) && self.is_filtered(path)?;
        let form = DiskForm {
            permissions: stat.permissions,
            bytes: if is_filtered {
                DiskBytes::Filtered
            } else {
                DiskBytes::CheckedOut
            },
        };
        Ok(Reading {
            form,
            ..Reading::unread(version)
        })
    }

    /// Reads a file that is not ignored, and has just been found with this `stat`.
    pub fn read(&mut self, path: &ProjectPath, stat: &Stat) -> Result<Reading> {
        let FileKind::File(mut mode) = stat.kind else {
            return Ok(left_unread(WhyUnread::Unreadable, stat));
        };
        if stat.size > LARGEST_READ {
            return Ok(left_unread(WhyUnread::TooLarge, stat));
        }
        if mode != Mode::Link && self.is_filtered(path)? {
            return Ok(left_unread(WhyUnread::Filtered, stat));
        }
        let Ok(mut bytes) = read_raw(&self.file(path), mode) else {
            return Ok(left_unread(WhyUnread::Unreadable, stat));
        };

        let mut own = None;
        if let Some(conversion) = self.conversion(path)?.filter(|_| mode != Mode::Link) {
            mode = conversion.mode(path, mode)?;
            if let Some(converted) = conversion.for_git(path, &bytes)? {
                own = Some(std::mem::replace(&mut bytes, converted));
            }
        }

        let on_disk = match &own {
            None => DiskBytes::Same,
            Some(own) if *own == with_crlf(&bytes) => DiskBytes::Crlf,
            Some(own) => DiskBytes::Mixed(self.content_id(path, own)?),
        };
        Ok(Reading {
            version: Version::Blob(mode, self.content_id(path, &bytes)?),
            bytes: Some(bytes),
            form: DiskForm {
                permissions: stat.permissions,
                bytes: on_disk,
            },
            mixed: own.filter(|_| on_disk != DiskBytes::Crlf),
        })
    }
}

/// Returns the reading of a file that is there, but is left unread.
fn left_unread(why: WhyUnread, stat: &Stat) -> Reading {
    Reading::unread(Version::Unread(why, stat.stamp))
}

/// Returns a file's bytes, or a link's target.
pub fn read_raw(file: &Path, mode: Mode) -> io::Result<Vec<u8>> {
    if mode == Mode::Link {
        return Ok(platform::path_to_bytes(&fs::read_link(file)?).to_vec());
    }
    let mut bytes = Vec::new();
    let mut opened = platform::open_regular(file, File::options().read(true), Links::Refuse)?;
    opened.read_to_end(&mut bytes)?;
    Ok(bytes)
}
