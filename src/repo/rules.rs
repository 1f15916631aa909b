//! Git's rules for a path: whether it is ignored, and how it is converted when it is stored.

use super::git::Git;
use crate::model::path::ProjectPath;
use crate::model::version::{ContentId, Mode, Version};
use crate::platform::{self, FileKind, Stat};
use anyhow::{Result, ensure};
use gix::attrs::StateRef;
use gix::attrs::search::Outcome;
use gix::bstr::{BStr, ByteSlice};
use gix::filter::plumbing::Pipeline;
use gix::filter::plumbing::pipeline::CrlfRoundTripCheck;
use gix::index::entry::Mode as IndexMode;
use gix::worktree::Stack;
use gix::worktree::stack::Platform;
use gix::worktree::stack::state::{self, attributes, ignore};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Attributes under which what git stores is more than the file's own lines.
const FILTERS: [&str; 3] = ["filter", "ident", "working-tree-encoding"];
const FROM_FILES: ignore::Source = ignore::Source::WorktreeThenIdMappingIfNotSkipped;

/// gix's reader of `.gitignore` or `.gitattributes` files. It follows no link, but would wait for
/// ever on a FIFO.
#[derive(Clone)]
struct RuleFiles {
    stack: Stack,
    name: &'static str,
    checked_folders: HashSet<ProjectPath>,
}

impl RuleFiles {
    fn new(stack: Stack, name: &'static str) -> Self {
        Self {
            stack,
            name,
            checked_folders: HashSet::new(),
        }
    }

    fn at(&mut self, own: &ProjectPath, mode: IndexMode) -> Result<Platform<'_>> {
        for folder in own.folders() {
            if self.checked_folders.contains(&folder) {
                break;
            }
            let name = folder.join(self.name.as_bytes());
            let found = Stat::at(&self.stack.base().join(platform::native(&name)));
            let is_special = matches!(found, Ok(Some(stat)) if stat.kind == FileKind::Special);
            ensure!(!is_special, "{name} is not a regular file");
            self.checked_folders.insert(folder);
        }
        let own = own.as_bytes().as_bstr();
        Ok(self
            .stack
            .at_entry(own, Some(mode), &gix::objs::find::Never)?)
    }
}

/// Fails if a rule file is a device or a FIFO. gix follows links to the rule files outside the
/// worktree, and would read a device without end.
fn check_outer_files(files: Vec<PathBuf>) -> Result<()> {
    for file in files {
        let is_special = std::fs::metadata(&file)
            .is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir());
        // That is the usual way to say that there is no such file.
        let is_null = is_special
            && file
                .canonicalize()
                .is_ok_and(|target| target == *"/dev/null");
        let name = file.display();
        ensure!(!is_special || is_null, "{name} is not a regular file");
    }
    Ok(())
}

fn outer_ignore_files(repository: &gix::Repository) -> Result<Vec<PathBuf>> {
    let config = repository.config_snapshot();
    let configured = config.trusted_path("core.excludesFile")?;
    let users =
        configured.or_else(|| gix::path::env::xdg_config("ignore", &mut gix::path::env::var));
    let mut files = vec![repository.common_dir().join("info/exclude")];
    files.extend(users);
    Ok(files)
}

fn outer_attribute_files(repository: &gix::Repository) -> Result<Vec<PathBuf>> {
    let mut files = repository.attribute_global_paths()?;
    files.push(repository.common_dir().join("info/attributes"));
    Ok(files)
}

/// A repository's ignore rules. Outside git, the `.gitignore` files still count.
#[derive(Clone)]
pub struct Ignores {
    git: Option<Arc<Git>>,
    files: RuleFiles,
}

impl Ignores {
    pub fn new(checkout: &Path, git: Option<Arc<Git>>) -> Result<Self> {
        let stack = match &git {
            Some(git) => {
                let repository = git.repository();
                check_outer_files(outer_ignore_files(&repository)?)?;
                let no_index = gix::index::State::new(repository.object_hash());
                repository.excludes(&no_index, None, FROM_FILES)?.detach()
            }
            None => {
                let none = gix::ignore::Search::default;
                let syntax = Default::default();
                let rules = state::Ignore::new(none(), none(), None, FROM_FILES, syntax);
                let state = gix::worktree::stack::State::IgnoreStack(rules);
                Stack::new(checkout, state, Default::default(), Vec::new(), Vec::new())
            }
        };
        let files = RuleFiles::new(stack, ".gitignore");
        Ok(Self { git, files })
    }

    /// Says whether a path is ignored. What git tracks is never ignored, and nor is a folder that
    /// holds any of it.
    pub fn ignores(&mut self, path: &ProjectPath, is_folder: bool) -> Result<bool> {
        let own = self.git.as_ref().map(|git| git.own_path(path));
        let own = own.as_ref().unwrap_or(path);
        let mode = if is_folder {
            IndexMode::DIR
        } else {
            IndexMode::FILE
        };
        if !self.files.at(own, mode)?.is_excluded() {
            return Ok(false);
        }
        match &self.git {
            Some(git) => Ok(!git.tracks(path)?),
            None => Ok(true),
        }
    }
}

/// The conversion between a working file and what git would store for it. Only line endings are
/// converted.
pub struct Conversion {
    git: Arc<Git>,
    attributes: RuleFiles,
    filters: Outcome,
    /// gix's filter pipeline. It has no drivers, so it starts no process.
    pipeline: Pipeline,
    trusts_executable_bit: bool,
}

impl Conversion {
    pub fn new(git: Arc<Git>) -> Result<Self> {
        let repository = git.repository();
        check_outer_files(outer_attribute_files(&repository)?)?;
        let no_index = gix::index::State::new(repository.object_hash());
        let source = attributes::Source::WorktreeThenIdMapping;
        let attributes = repository.attributes_only(&no_index, source)?.detach();
        let mut options = gix::filter::Pipeline::options(&repository)?;
        options.drivers.clear();
        options.crlf_roundtrip_check = CrlfRoundTripCheck::Skip;
        let file_mode = repository.config_snapshot().boolean("core.fileMode");
        Ok(Self {
            filters: attributes.selected_attribute_matches(FILTERS),
            attributes: RuleFiles::new(attributes, ".gitattributes"),
            pipeline: Pipeline::new(Default::default(), repository.object_hash(), options),
            trusts_executable_bit: file_mode != Some(false),
            git,
        })
    }

    /// Says whether git stores a file through a filter, `ident` or another encoding.
    pub fn is_filtered(&mut self, path: &ProjectPath) -> Result<bool> {
        let own = self.git.own_path(path);
        let entry = self.attributes.at(&own, IndexMode::FILE)?;
        entry.matching_attributes(&mut self.filters);
        let mut states = self
            .filters
            .iter_selected()
            .map(|found| found.assignment.state);
        Ok(states.any(|state| matches!(state, StateRef::Set | StateRef::Value(_))))
    }

    /// Returns the mode that git would store. Where the volume has no executable bit, git goes by
    /// its index.
    pub fn mode(&self, path: &ProjectPath, on_disk: Mode) -> Result<Mode> {
        if self.trusts_executable_bit || on_disk == Mode::Link {
            return Ok(on_disk);
        }
        Ok(match self.git.staged(path)? {
            Version::Blob(Mode::Executable, _) => Mode::Executable,
            _ => Mode::File,
        })
    }

    /// Returns what git would store, if that is not the same.
    pub fn for_git(&mut self, path: &ProjectPath, bytes: &[u8]) -> Result<Option<Vec<u8>>> {
        if !bytes.contains(&b'\r') {
            return Ok(None);
        }
        let own = self.git.own_path(path);
        let entry = self.attributes.at(&own, IndexMode::FILE)?;
        let mut attributes = |_: &BStr, found: &mut Outcome| {
            entry.matching_attributes(found);
        };
        // A file that is stored with CRLF stays so.
        let mut staged = |buffer: &mut Vec<u8>| {
            let id = self.git.staged(path).ok().and_then(Version::id);
            Ok(id
                .and_then(|id| self.git.blob(id))
                .map(|blob| *buffer = blob))
        };
        let own = platform::native(&own);
        let pipeline = &mut self.pipeline;
        let converted = pipeline.convert_to_git(bytes, &own, &mut attributes, &mut staged)?;
        Ok(converted
            .as_bytes()
            .filter(|converted| *converted != bytes)
            .map(<[u8]>::to_vec))
    }

    /// Returns stored contents as git would check them out.
    pub fn for_worktree(&mut self, path: &ProjectPath, bytes: &[u8]) -> Result<Vec<u8>> {
        let own = self.git.own_path(path);
        let entry = self.attributes.at(&own, IndexMode::FILE)?;
        let mut attributes = |_: &BStr, found: &mut Outcome| {
            entry.matching_attributes(found);
        };
        let own = own.as_bytes().as_bstr();
        let options = Default::default();
        let converted = self
            .pipeline
            .convert_to_worktree(bytes, own, &mut attributes, options)?;
        Ok(converted.as_bytes().unwrap_or(bytes).to_vec())
    }
}

pub fn content_id(hash: gix::hash::Kind, bytes: &[u8]) -> Result<ContentId> {
    Ok(gix::objs::compute_hash(hash, gix::objs::Kind::Blob, bytes)?)
}
