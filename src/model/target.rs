//! Where in the project a write lands.

use super::effects::Kind;
use super::text;
use std::path::PathBuf;

#[derive(Clone, Debug)]
pub struct Target {
    pub checkout: PathBuf,
    /// From the checkout's root, perhaps with holes. Empty for the root itself.
    pub path: String,
    pub kind: Kind,
    /// The path names all that changes, so there is no need to look afterwards.
    pub exact: bool,
    pub by: String,
    pub program: String,
}

impl Target {
    pub fn is_repository(&self) -> bool {
        matches!(self.kind, Kind::Repository | Kind::Checkout)
    }

    pub fn removes_tree(&self) -> bool {
        matches!(self.kind, Kind::Remove | Kind::Sweep)
    }

    pub fn shown_path(&self) -> String {
        match self.path.as_str() {
            _ if self.is_repository() => ".git".into(),
            "" => ".".into(),
            path => text::display(path),
        }
    }
}
