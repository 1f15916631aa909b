//! Where in the project a write lands.

use super::effects::Kind;
use super::text::Text;
use std::path::PathBuf;

#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    pub checkout: PathBuf,
    /// From the checkout's root. Empty for the root itself.
    pub path: Text,
    pub kind: Kind,
    /// The path names all that changes, so there is no need to look further.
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
