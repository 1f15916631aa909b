//! What `policy::rule` still does on marked strings. Delete this file once it uses `Text`.

use super::{Relation, TextRef};

pub const DEEP: char = super::FOLDERS;

pub fn components(path: &str) -> impl Iterator<Item = &str> {
    super::path::components(path)
}

pub fn relation(pattern: &str, known: &str) -> Relation {
    TextRef::from(pattern).relation_to(known)
}

// The classifier's, until it uses `Text` too.

pub const UNKNOWN: char = super::ANYTHING;
pub const WILD: char = super::IN_NAME;
pub const HOLES: [char; 3] = super::MARKS;
pub const UNKNOWN_TEXT: &str = TextRef::UNKNOWN.0;

pub fn unknown() -> String {
    UNKNOWN_TEXT.into()
}

pub fn is_known(text: &str) -> bool {
    TextRef::from(text).is_known()
}

pub fn display(text: &str) -> String {
    TextRef::from(text).to_string()
}

pub fn from_glob(glob: &str) -> String {
    TextRef::from(glob).globbed().0
}

pub fn either(a: &str, b: &str) -> String {
    super::Text::from(a).either(b.into()).0
}

pub fn any_of(texts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let texts: Vec<_> = texts.into_iter().collect();
    super::Text::any_of(texts.iter().map(|text| text.as_ref())).0
}

pub fn join(folder: &str, path: &str) -> String {
    TextRef::from(folder).join(path).0
}

pub fn fold(path: &str) -> String {
    TextRef::from(path).folded().0
}

pub fn basename(path: &str) -> String {
    TextRef::from(path).basename().0
}

pub fn dirname(path: &str) -> String {
    TextRef::from(path).dirname().0
}

pub fn unescape(raw: &str) -> String {
    TextRef::from(raw).unescaped().0
}
