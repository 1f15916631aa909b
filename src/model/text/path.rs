//! Text as a path. All that the classifier knows of separators and roots is here.

use super::{ANYTHING, FOLDERS, Hole, MARKS, Marked, Text, TextRef};
use std::path::Path;

/// The holes that may stand for text with separators in it.
const SPANNING: [char; 2] = [ANYTHING, FOLDERS];

pub(super) fn components(path: &str) -> impl Iterator<Item = &str> {
    path.split('/')
        .filter(|name| !name.is_empty() && *name != ".")
}

impl<S: AsRef<str>> Marked<S> {
    /// Says whether the path starts at the root. A path that starts with a hole counts as relative:
    /// the working folder is the best evidence of where it is.
    pub fn is_absolute(&self) -> bool {
        self.starts_with("/")
    }

    pub fn has_separator(&self) -> bool {
        self.contains("/")
    }

    pub fn ends_with_separator(&self) -> bool {
        self.ends_with("/")
    }

    /// Says whether the name of a folder on the way ends like this, as `.bin` does in `bin`.
    pub fn has_folder_ending(&self, ending: &str) -> bool {
        self.contains(&format!("{ending}/"))
    }

    /// Says whether it is known to be `folder`, or below it.
    pub fn is_within(&self, folder: &str) -> bool {
        Path::new(self.as_str()).starts_with(folder)
    }

    /// Returns the names of a path, without the empty ones and `.`.
    pub fn names(&self) -> impl Iterator<Item = Text> {
        components(self.as_str()).map(Text::from)
    }

    /// Returns where `path` leads from this folder.
    pub fn join<'a>(&self, path: impl Into<TextRef<'a>>) -> Text {
        let path = path.into();
        if path.is_absolute() {
            return path.into();
        }
        self.view().without_trailing_separators().nest(path)
    }

    /// Returns this path, a separator and `rest`, even if `rest` is absolute.
    pub fn nest<'a>(&self, rest: impl Into<TextRef<'a>>) -> Text {
        Marked([self.as_str(), rest.into().0].join("/"))
    }

    /// Returns this path with `rest` below it. Either may be empty.
    pub fn child(&self, rest: &Text) -> Text {
        if self.is_empty() || rest.is_empty() {
            return self.view() + rest;
        }
        self.view().without_trailing_separators().nest(rest)
    }

    /// Returns the path of `name` in the same folder as this one.
    pub fn sibling<'a>(&self, name: impl Into<TextRef<'a>>) -> Text {
        self.dirname().nest(name)
    }

    /// Returns some name at any depth below this folder.
    pub fn any_descendant(&self) -> Text {
        self.nest(Hole::Folders).nest(Hole::Anything)
    }

    pub fn basename(&self) -> Text {
        let name = self.view().without_trailing_separators().after_last("/");
        match name.0.rsplit_once(SPANNING) {
            Some((_, tail)) => Text::from(Hole::InName) + tail,
            None => name.into(),
        }
    }

    pub fn dirname(&self) -> Text {
        let path = self.view().without_trailing_separators().0;
        if let Some((head, tail)) = path.rsplit_once(SPANNING)
            && !tail.contains('/')
        {
            return Text::from(head) + Hole::Anything;
        }
        match path.rsplit_once('/') {
            Some(("", _)) => "/".into(),
            Some((folder, _)) => folder.into(),
            None => ".".into(),
        }
    }

    /// Folds `.` and `..` in an absolute path as text, the way `cd` does.
    pub fn folded(&self) -> Text {
        let mut kept: Vec<&str> = Vec::new();
        for name in components(self.as_str()) {
            if name != ".." {
                kept.push(name);
                continue;
            }
            // The parent of a hole of unknown depth is still such a hole.
            kept.pop_if(|last| !last.contains(SPANNING));
        }
        Marked(format!("/{}", kept.join("/")))
    }

    /// Returns what is known of a folder that is this one or the other.
    pub fn either_folder(&self, other: &Text) -> Text {
        let (ours, theirs) = (self.view() + "/", other.view() + "/");
        ours.either(theirs.view()).folded()
    }

    /// Splits a path before the name that holds its first hole.
    pub fn split_at_first_hole(&self) -> Option<(&str, Text)> {
        let path = self.as_str();
        let hole = path.find(MARKS)?;
        let name_start = path[..hole].rfind('/').map_or(0, |slash| slash + 1);
        let (folder, rest) = path.split_at(name_start);
        let names: Vec<&str> = components(rest).collect();
        Some((folder, Marked(names.join("/"))))
    }

    /// Drops the unknown names that may not be there. What `find` lists may be its own starting
    /// point, so an unknown name that follows any number of folders may stand for no name at all.
    pub fn without_optional_names(&self) -> Text {
        self.replace(&format!("{FOLDERS}/{ANYTHING}/"), &format!("{FOLDERS}/"))
    }
}

impl TextRef<'_> {
    pub fn without_trailing_separators(self) -> Self {
        Self(self.0.trim_end_matches('/'))
    }

    /// Splits at the first separator, if there is one.
    pub fn split_first_name(self) -> Option<(Self, Self)> {
        self.split_once("/")
    }

    /// Splits at the last separator, if there is one.
    pub fn split_last_name(self) -> Option<(Self, Self)> {
        self.rsplit_once("/")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_joined_and_folded_as_cd_would() {
        let folder = Text::from("/a/b/");
        assert_eq!(folder.join("../c/./d").folded(), "/a/c/d".into());
        assert_eq!(folder.join("/c"), "/c".into());
        assert_eq!(
            folder.join(Hole::Anything).join("..").folded().to_string(),
            "/a/b/*"
        );
    }

    #[test]
    fn a_hole_in_the_last_name_may_hide_folders() {
        let path = Text::from("a/b") + Hole::Anything + ".rs";
        assert_eq!(path.basename(), Text::from(Hole::InName) + ".rs");
        assert_eq!(path.dirname(), Text::from("a/b") + Hole::Anything);
    }
}
