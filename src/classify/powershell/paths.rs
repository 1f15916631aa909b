//! Paths as cmdlets take them: either slash, `~`, wildcards, and drives that hold no files.

use super::value::{Item, Value};
use super::walk::Walker;
use crate::classify::Kind;
use crate::classify::options::lists;
use crate::classify::runner;
use crate::model::text::{Text, TextRef};
use std::mem;

/// The drives and providers that have no files. `Temp:` is the one built-in drive besides the disks
/// that has some.
const NOT_FILES: &str = "env variable function alias hkcu hklm cert wsman \
    environment registry certificate";

pub fn with_slashes(path: TextRef) -> Text {
    path.replace("\\", "/")
}

/// Turns wildcards into holes, as `-Path` does and `-LiteralPath` does not.
pub fn with_wildcards(paths: &Value) -> Value {
    let expanded = paths.items.iter().map(|item| match item {
        Item::Text(path) => Item::Text(with_slashes(path.view()).globbed()),
        other => other.clone(),
    });
    expanded.collect()
}

impl Walker<'_> {
    /// Returns where `path` leads from `folder`. All joins of a path to a folder are made here.
    pub fn resolve(&self, folder: &Text, path: TextRef) -> Text {
        self.environment
            .paths
            .join(folder.view(), &with_slashes(path))
    }

    /// Returns the absolute path that a cmdlet takes `path` for, or `None` if it names no file.
    pub fn locate(&self, path: TextRef) -> Option<Text> {
        let path = self.with_home(with_slashes(path));
        if let Some((drive, rest)) = path.view().split_once(":") {
            // A provider may be named with its module, and has a second colon.
            let provider = rest.strip_prefix(":").map(|_| drive.after_last("/"));
            let name = provider.unwrap_or(drive).marked().to_lowercase();
            match name.as_str() {
                "temp" => {
                    let below = rest.trim_start(|c| c == '/');
                    return Some(TextRef::from(&self.environment.temp).nest(below));
                }
                "filesystem" => {
                    return Some(self.resolve(&self.state.folder, rest.strip_prefix(":")?));
                }
                _ if lists(NOT_FILES, &name) => return None,
                _ => {}
            }
        }

        let has_root = path.is_absolute() || path.contains(":");
        let is_file = !path.is_empty() && (has_root || !self.state.is_off_disk);
        is_file.then(|| self.resolve(&self.state.folder, path.view()))
    }

    pub fn locate_all(&self, paths: &Value) -> Vec<Text> {
        let texts = paths.texts();
        texts
            .iter()
            .filter_map(|path| self.locate(path.view()))
            .collect()
    }

    /// Replaces a leading `~` with the home folder.
    pub fn with_home(&self, path: Text) -> Text {
        match path.view().strip_prefix("~") {
            Some(rest) if rest.is_empty() || rest.starts_with_any(&['/', '\\']) => {
                TextRef::from(&self.environment.home) + rest
            }
            _ => path,
        }
    }

    /// Records a write to each of the paths, and returns the files, as many cmdlets do.
    pub fn write_all(&mut self, kind: Kind, paths: &Value) -> Value {
        let files = self.locate_all(paths);
        for file in &files {
            runner::write(self, kind, file, None);
        }
        files.into_iter().map(Item::File).collect()
    }

    pub fn set_location(&mut self, path: TextRef) {
        let folder = self.locate(path);
        self.state.is_off_disk = folder.is_none();
        if let Some(folder) = folder {
            self.state.previous_folder = mem::replace(&mut self.state.folder, folder.folded());
        }
    }
}
