//! Where in the project a write lands.

use super::effects::Kind;
use super::text::Text;
use std::path::PathBuf;

/// A write target: the place in a checkout that a write changes.
#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    pub checkout: PathBuf,
    /// The path from the checkout's root, which is empty for the root itself.
    pub path: Text,
    pub kind: Kind,
    /// Whether the path names all that changes, so that no scan is needed to find the rest.
    pub exact: bool,
    /// The part of the call that makes the write.
    pub by: String,
    pub program: String,
}

impl Target {
    pub fn is_repository(&self) -> bool {
        matches!(self.kind, Kind::Repository | Kind::Push | Kind::Checkout)
    }

    pub fn removes_tree(&self) -> bool {
        matches!(self.kind, Kind::Remove | Kind::Sweep)
    }

    /// Says whether it takes files away for good, and does not move or replace them.
    pub fn deletes(&self) -> bool {
        const MOVERS: [&str; 9] = [
            "mv",
            "move",
            "mi",
            "Move-Item",
            "ren",
            "Rename-Item",
            "ln",
            "rename",
            "workgate undo",
        ];
        (self.removes_tree() || self.kind == Kind::Entry)
            && !MOVERS
                .iter()
                .any(|name| name.eq_ignore_ascii_case(&self.program))
            && !self.by.starts_with("git mv")
    }

    /// Says whether it leaves nothing of one file's contents. `mv` takes any name for a tree.
    pub fn overwrites(&self) -> bool {
        self.kind == Kind::Overwrite
            || (self.kind == Kind::Tree
                && self.exact
                && matches!(self.program.as_str(), "mv" | "cp" | "Move-Item"))
    }

    /// Returns the path as messages show it: `.git` for a repository, and `.` for the root.
    pub fn shown_path(&self) -> String {
        if self.is_repository() {
            ".git".into()
        } else if self.path.is_empty() {
            ".".into()
        } else {
            self.path.to_string()
        }
    }
}
