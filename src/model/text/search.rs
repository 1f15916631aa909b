//! Searching and cutting, as on a `str`. These see only what is known: a hole matches nothing.

use super::{Hole, MARKS, Marked, Text, TextRef};

impl<S: AsRef<str>> Marked<S> {
    pub fn starts_with(&self, prefix: &str) -> bool {
        self.as_str().starts_with(prefix)
    }

    pub fn starts_with_any(&self, chars: &[char]) -> bool {
        self.as_str().starts_with(chars)
    }

    pub fn ends_with(&self, suffix: &str) -> bool {
        self.as_str().ends_with(suffix)
    }

    pub fn contains(&self, piece: &str) -> bool {
        self.as_str().contains(piece)
    }

    pub fn contains_any(&self, chars: &[char]) -> bool {
        self.as_str().contains(chars)
    }

    pub fn replace<'a>(&self, old: impl Into<TextRef<'a>>, new: impl Into<TextRef<'a>>) -> Text {
        Marked(self.as_str().replace(old.into().0, new.into().0))
    }

    /// Returns what is known of a format once it is filled in: all before its first placeholder.
    pub fn unknown_from(&self, placeholder: &str) -> Text {
        match self.view().split_once(placeholder) {
            Some((head, _)) => head + Hole::Anything,
            None => self.view().into(),
        }
    }
}

impl<'a> TextRef<'a> {
    pub fn strip_prefix(self, prefix: &str) -> Option<Self> {
        self.0.strip_prefix(prefix).map(Self)
    }

    pub fn strip_suffix<'b>(self, suffix: impl Into<TextRef<'b>>) -> Option<Self> {
        self.0.strip_suffix(suffix.into().0).map(Self)
    }

    pub fn strip_trailing_hole(self) -> Option<Self> {
        self.0.strip_suffix(MARKS).map(Self)
    }

    pub fn trim_start(self, unwanted: impl Fn(char) -> bool) -> Self {
        Self(self.0.trim_start_matches(unwanted))
    }

    pub fn trim_end(self, unwanted: impl Fn(char) -> bool) -> Self {
        Self(self.0.trim_end_matches(unwanted))
    }

    pub fn trim(self, unwanted: impl Fn(char) -> bool) -> Self {
        self.trim_start(&unwanted).trim_end(&unwanted)
    }

    pub fn split_once(self, separator: &str) -> Option<(Self, Self)> {
        let (head, tail) = self.0.split_once(separator)?;
        Some((Self(head), Self(tail)))
    }

    pub fn rsplit_once(self, separator: &str) -> Option<(Self, Self)> {
        let (head, tail) = self.0.rsplit_once(separator)?;
        Some((Self(head), Self(tail)))
    }

    /// Returns the text before the first `separator`, or all of it if there is none.
    pub fn before_first(self, separator: &str) -> Self {
        self.split_once(separator).map_or(self, |(head, _)| head)
    }

    /// Returns the text after the last `separator`, or all of it if there is none.
    pub fn after_last(self, separator: &str) -> Self {
        self.rsplit_once(separator).map_or(self, |(_, tail)| tail)
    }

    /// Returns the pieces between separators, without the empty ones.
    pub fn pieces(self, separators: &[char]) -> impl Iterator<Item = Self> {
        self.0
            .split(separators)
            .filter(|piece| !piece.is_empty())
            .map(Self)
    }

    /// Returns the entries of a list of files, which end in a newline or a NUL.
    pub fn records(self) -> impl Iterator<Item = Self> {
        self.pieces(&['\n', '\0'])
    }

    /// Cuts off all but `head`, a start of this text. Holes stay, as the cut may lie inside one.
    pub fn cut_to(self, head: Self) -> Self {
        let holes_end = self.len() - self.known_suffix().len();
        Self(&self.0[..head.len().max(holes_end)])
    }
}
