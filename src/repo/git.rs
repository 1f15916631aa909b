//! One open repository: its index and its objects.

use super::head::LocalBranch;
use super::installation;
use super::layout::GitFolders;
use crate::model::path::ProjectPath;
use crate::model::version::{ContentId, Mode, Version};
use crate::platform::{self, Stat};
use anyhow::{Context, Result};
use gix::bstr::ByteSlice;
use gix::index::entry::{Flags, Mode as IndexMode};
use std::hash::Hasher;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

/// An open repository, which threads can share.
pub struct Git {
    shared: gix::ThreadSafeRepository,
    pub folders: GitFolders,
    pub top: PathBuf,
    /// Where its top lies in the checkout, if it is a submodule or a nested repository.
    pub mount: ProjectPath,
    /// Where the checkout lies in it, if the project is a subfolder.
    prefix: ProjectPath,
    /// The index, read on first use. That is the dearest part of a scan of one file, and is seldom
    /// needed there.
    index: OnceLock<Result<gix::index::File, String>>,
    pub(super) branches: OnceLock<Vec<LocalBranch>>,
}

impl Git {
    /// Opens the repository that holds the folder `mount` of a checkout. `None` if there is none.
    pub fn open(checkout: &Path, mount: &ProjectPath) -> Result<Option<Self>> {
        let folder = checkout.join(platform::native(mount));
        let Some((top, folders)) = GitFolders::around(&folder) else {
            return Ok(None);
        };

        // Nothing that it configures is ever run, so whose it is does not matter.
        let mut permissions = gix::open::Permissions::all();
        permissions.config.git_binary = false;
        permissions.attributes.git_binary = false;
        permissions.env.git_prefix = gix::sec::Permission::Deny;
        let mut options = gix::open::Options::default();
        if platform::PATHS.is_windows {
            let config = platform::path_variable("GIT_CONFIG_SYSTEM")
                .or_else(|| installation::system_config(&platform::on_path("git")?));
            permissions.config.system = config.is_some();
            permissions.attributes.system = false;
            options = options.system_config_path(config.unwrap_or_default());
        }
        let options = options
            .permissions(permissions)
            .with_trust(gix::sec::Trust::Full)
            .lossy_config(true);

        let shared = gix::ThreadSafeRepository::open_opts(top, options)
            .with_context(|| format!("cannot open the repository in {}", top.display()))?;
        Ok(Some(Self {
            shared,
            folders,
            top: top.into(),
            mount: mount.clone(),
            prefix: platform::project_path(folder.strip_prefix(top)?),
            index: OnceLock::new(),
            branches: OnceLock::new(),
        }))
    }

    /// Returns a handle for this thread.
    pub fn repository(&self) -> gix::Repository {
        self.shared.to_thread_local()
    }

    pub fn hash(&self) -> gix::hash::Kind {
        self.shared.objects.object_hash()
    }

    /// Says whether git composes the accents in a new file's name, as it does on a Mac.
    pub fn precomposes(&self) -> bool {
        self.repository()
            .config_snapshot()
            .boolean("core.precomposeUnicode")
            == Some(true)
    }

    /// Returns a path of the checkout, as the repository names it.
    pub fn own_path(&self, path: &ProjectPath) -> ProjectPath {
        self.prefix
            .join(path.below(&self.mount).unwrap_or_default())
    }

    /// Converts a path of the repository's to the checkout's. `None` if it is outside the project.
    pub fn project_path(&self, own: &ProjectPath) -> Option<ProjectPath> {
        Some(self.mount.join(own.below(&self.prefix)?))
    }

    pub fn index(&self) -> Result<&gix::index::File> {
        let index = self.index.get_or_init(|| self.read_index()).as_ref();
        index.map_err(|fault| anyhow::anyhow!("{fault}"))
    }

    fn read_index(&self) -> Result<gix::index::File, String> {
        let repository = self.repository();
        let path = repository.index_path();
        let hash = repository.object_hash();
        let skip_checksum = true;
        gix::index::File::at_or_default(path, hash, skip_checksum, Default::default())
            .map_err(|error| format!("cannot read the index of {}: {error}", self.top.display()))
    }

    fn entry(&self, path: &ProjectPath) -> Result<Option<&gix::index::Entry>> {
        let own = self.own_path(path);
        Ok(self.index()?.entry_by_path(own.as_bytes().as_bstr()))
    }

    /// Says whether the index has this file, or any below this folder.
    pub fn tracks(&self, path: &ProjectPath) -> Result<bool> {
        let own = self.own_path(path);
        let has_below = self.index()?.path_is_directory(own.as_bytes().as_bstr());
        Ok(has_below || self.entry(path)?.is_some())
    }

    pub fn has_submodule(&self, path: &ProjectPath) -> Result<bool> {
        Ok(self.staged_submodule(path)?.is_some())
    }

    /// Returns the commit that the index has for a submodule.
    pub fn staged_submodule(&self, path: &ProjectPath) -> Result<Option<ContentId>> {
        let entry = self.entry(path)?.filter(|entry| entry.mode.is_submodule());
        Ok(entry.map(|entry| entry.id))
    }

    pub fn staged(&self, path: &ProjectPath) -> Result<Version> {
        Ok(self.entry(path)?.map_or(Version::Absent, version_of))
    }

    /// Says whether the file was added by `git add -N`, which stages a name and no contents.
    pub fn is_intent_to_add(&self, path: &ProjectPath) -> Result<bool> {
        let entry = self.entry(path)?;
        Ok(entry.is_some_and(|entry| entry.flags.contains(Flags::INTENT_TO_ADD)))
    }

    /// Says whether git is told to pass over the file's changes.
    pub fn is_flagged(&self, path: &ProjectPath) -> Result<bool> {
        let flags = Flags::SKIP_WORKTREE | Flags::ASSUME_VALID;
        Ok(self
            .entry(path)?
            .is_some_and(|entry| entry.flags.intersects(flags)))
    }

    pub fn has_conflicts(&self) -> Result<bool> {
        let entries = self.index()?.entries();
        Ok(entries.iter().any(|entry| entry.stage_raw() != 0))
    }

    /// Returns the staged version, if the index shows that the file has not been touched since.
    pub fn staged_if_untouched(&self, path: &ProjectPath, now: &Stat) -> Result<Option<Version>> {
        // A change in the very tick in which the index was written would leave no trace.
        let written = self.index()?.timestamp();
        let is_racy = nanoseconds(written.unix_seconds(), written.nanoseconds()) <= now.changed;
        Ok(self.staged_if_alike(path, now)?.filter(|_| !is_racy))
    }

    /// Returns the staged version, if the file's size and times match the index. Unlike
    /// `staged_if_untouched` it trusts a racy match, for a file that cannot be read to make sure.
    pub fn staged_if_alike(&self, path: &ProjectPath, now: &Stat) -> Result<Option<Version>> {
        let Some(entry) = self.entry(path)? else {
            return Ok(None);
        };
        let then = entry.stat;
        let is_untouched = nanoseconds(then.mtime.secs.into(), then.mtime.nsecs) == now.modified
            && nanoseconds(then.ctime.secs.into(), then.ctime.nsecs) == now.git_ctime
            && u64::from(then.size) == now.size;
        let is_plain = entry.stage_raw() == 0 && !entry.flags.contains(Flags::INTENT_TO_ADD);
        Ok((is_untouched && is_plain).then(|| version_of(entry)))
    }

    /// Says whether a sparse checkout leaves this path out.
    pub fn leaves_out(&self, path: &ProjectPath) -> Result<bool> {
        for place in [path.clone()].into_iter().chain(path.folders()) {
            let as_folder = ProjectPath::from(&[place.as_bytes(), b"/"].concat()[..]);
            if let Some(entry) = self.entry(&place)?.or(self.entry(&as_folder)?) {
                return Ok(entry.flags.contains(Flags::SKIP_WORKTREE));
            }
        }
        Ok(false)
    }

    /// Returns a hash of the names that a sparse checkout leaves out. `None` if it never was one.
    pub fn left_out(&self) -> Option<u64> {
        let patterns = self.folders.own.join("info/sparse-checkout");
        if !patterns.exists() {
            return None;
        }
        let index = self.index().ok()?;
        let mut hasher = fnv::FnvHasher::default();
        for entry in index.entries() {
            if entry.flags.contains(Flags::SKIP_WORKTREE) {
                hasher.write(entry.path(index));
            }
        }
        Some(hasher.finish())
    }

    pub fn blob_size(&self, id: ContentId) -> Option<u64> {
        let repository = self.repository();
        let header = (id.kind() == self.hash()).then(|| repository.find_header(id))?;
        Some(header.ok()?.size())
    }

    pub fn blob(&self, id: ContentId) -> Option<Vec<u8>> {
        let repository = self.repository();
        // Contents from before `git init` may have another kind of hash.
        if id.kind() != repository.object_hash() {
            return None;
        }
        Some(repository.find_blob(id).ok()?.take_data())
    }
}

fn nanoseconds(secs: i64, nsecs: u32) -> i64 {
    secs * 1_000_000_000 + i64::from(nsecs)
}

fn version_of(entry: &gix::index::Entry) -> Version {
    match entry.mode {
        IndexMode::FILE => Version::Blob(Mode::File, entry.id),
        IndexMode::FILE_EXECUTABLE => Version::Blob(Mode::Executable, entry.id),
        IndexMode::SYMLINK => Version::Blob(Mode::Link, entry.id),
        _ => Version::Absent,
    }
}
