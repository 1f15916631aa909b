//! What `policy::rule` still does on marked strings. Delete this file once it uses `Text`.

use super::{Relation, TextRef};

pub const DEEP: char = super::FOLDERS;

pub fn components(path: &str) -> impl Iterator<Item = &str> {
    super::path::components(path)
}

pub fn relation(pattern: &str, known: &str) -> Relation {
    TextRef::from(pattern).relation_to(known)
}
