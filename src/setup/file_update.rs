//! Changing a file that belongs to someone else.

use super::splice;
use crate::harness::{Merge, Syntax};
use crate::platform;
use crate::repo::resolve::resolve;
use anyhow::{Context, Result, ensure};
use serde_json::Value;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// What `init` starts from where there is no file, or a blank one.
pub const NO_SETTINGS: &str = "{}\n";

/// A planned change to a file's text. `None` stands for no file.
pub struct FileUpdate {
    pub path: PathBuf,
    pub before: Option<String>,
    pub after: Option<String>,
}

impl FileUpdate {
    /// Reads a file, and returns an update that leaves it as it is.
    pub fn unchanged(path: &Path) -> Result<Self> {
        let before =
            platform::read_text(path).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Self {
            path: path.into(),
            after: before.clone(),
            before,
        })
    }

    pub fn removing(self) -> Self {
        Self {
            after: None,
            ..self
        }
    }

    /// Writes or removes the file, atomically. A link stays a link, and the file keeps its
    /// permissions.
    pub fn apply(&self) -> Result<()> {
        let path = resolve(&self.path);
        let Some(text) = &self.after else {
            fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
            remove_empty_folders(&self.path.with_file_name(""));
            return Ok(());
        };
        write_atomically(&path, text).with_context(|| format!("cannot write {}", path.display()))
    }
}

fn write_atomically(path: &Path, text: &str) -> io::Result<()> {
    let folder = path.with_file_name("");
    fs::create_dir_all(&folder)?;
    let mut file = platform::new_file_in(&folder)?;
    if let Ok(existing) = fs::metadata(path) {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    platform::put_in_place(file, path)
}

/// Removes empty folders up to a harness's own, as in `.pi/agent/extensions`. An empty one would
/// pass for a harness in use.
fn remove_empty_folders(folder: &Path) {
    let top = folder
        .ancestors()
        .take(3)
        .find(|above| is_dotted(above))
        .unwrap_or(folder);
    for folder in folder
        .ancestors()
        .take_while(|above| above.starts_with(top))
    {
        fs::remove_dir(folder).ok();
    }
}

fn is_dotted(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default();
    name.as_encoded_bytes().starts_with(b".")
}

/// A settings file: its text as it was read, and its JSON, which may be changed.
pub struct Settings {
    pub path: PathBuf,
    pub json: Value,
    pub text: Option<String>,
}

impl Settings {
    pub fn read(merge: &Merge) -> Result<Self> {
        let text = FileUpdate::unchanged(&merge.path)?.before;
        let path = merge.path.display();
        let json = merge.syntax.parse(text.as_deref().unwrap_or_default());
        let json = json.with_context(|| format!("{path} was left as it is"))?;
        ensure!(
            json.is_object(),
            "{path} was left as it is: not a JSON object"
        );
        Ok(Self {
            path: merge.path.clone(),
            json,
            text,
        })
    }

    /// Says whether the file is there, with at most space and comments in it.
    pub fn is_blank(&self) -> bool {
        let tree = self
            .text
            .as_deref()
            .and_then(|text| Syntax::tree(text).ok());
        tree.is_some_and(|tree| tree.value.is_none())
    }

    /// Returns the update that saves the JSON, changing no more of the text than it must.
    pub fn into_update(self) -> Result<FileUpdate> {
        let old = match &self.text {
            None => NO_SETTINGS.into(),
            Some(blank) if self.is_blank() => format!("{NO_SETTINGS}{blank}"),
            Some(text) => text.clone(),
        };
        let after = splice::rewrite(&old, &self.json)
            .with_context(|| format!("{} was left as it is", self.path.display()))?;
        Ok(FileUpdate {
            path: self.path,
            before: self.text,
            after: Some(after),
        })
    }
}
