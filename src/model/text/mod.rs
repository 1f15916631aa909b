//! Text that is only partly known: expanded words, and the paths made of them.
//!
//! A hole is marked by one of Unicode's noncharacters, which are reserved for a program's own use.
//! The marks live inside the string so that they survive being parsed again, as in `sh -c "rm $x"`
//! or a heredoc fed to Python: a parser is handed `marked()`, and each piece that it cuts out
//! becomes text again through `From`. No other module knows which characters they are.

mod escapes;
mod glob;
mod path;
mod search;

pub use glob::Relation;
use std::fmt;
use std::ops::Add;

const ANYTHING: char = '\u{FDD0}';
const IN_NAME: char = '\u{FDD1}';
const FOLDERS: char = '\u{FDD2}';
const MARKS: [char; 3] = [ANYTHING, IN_NAME, FOLDERS];

/// A stretch of text that cannot be known beforehand.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hole {
    /// Any text, slashes included: an unset variable, or the output of a program.
    Anything,
    /// Any part of one file name: a glob's `*`, `?` or `[a-z]`.
    InName,
    /// Any number of folders: a glob's `**`, or what `find` walks through.
    Folders,
}

impl Hole {
    const fn mark(self) -> char {
        match self {
            Self::Anything => ANYTHING,
            Self::InName => IN_NAME,
            Self::Folders => FOLDERS,
        }
    }

    const fn text(self) -> TextRef<'static> {
        Marked(match self {
            Self::Anything => "\u{FDD0}",
            Self::InName => "\u{FDD1}",
            Self::Folders => "\u{FDD2}",
        })
    }

    /// Returns the hole that a character marks, for a parser that reads one character at a time.
    pub fn marked_by(mark: char) -> Option<Self> {
        let all = [Self::Anything, Self::InName, Self::Folders];
        all.into_iter().find(|hole| hole.mark() == mark)
    }
}

/// Text that may have holes. It is displayed as a glob would spell it.
pub type Text = Marked<String>;

/// Borrowed text, which is to `Text` as `&str` is to `String`.
pub type TextRef<'a> = Marked<&'a str>;

/// What `Text` and `TextRef` have in common. Use those names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Marked<S>(S);

impl<S: AsRef<str>> Marked<S> {
    fn as_str(&self) -> &str {
        self.0.as_ref()
    }

    pub fn view(&self) -> TextRef<'_> {
        Marked(self.as_str())
    }

    pub fn is_known(&self) -> bool {
        let text = self.as_str();
        text.is_ascii() || !text.contains(MARKS)
    }

    pub fn is_empty(&self) -> bool {
        self.as_str().is_empty()
    }

    /// Returns the length in bytes, marks included.
    pub fn len(&self) -> usize {
        self.as_str().len()
    }

    pub fn has_hole(&self, hole: Hole) -> bool {
        self.as_str().contains(hole.mark())
    }

    pub fn leading_hole(&self) -> Option<Hole> {
        self.as_str().chars().next().and_then(Hole::marked_by)
    }

    pub fn trailing_hole(&self) -> Option<Hole> {
        self.as_str().chars().next_back().and_then(Hole::marked_by)
    }

    /// Returns what follows the last hole, or all of a text that has none.
    pub fn known_suffix(&self) -> &str {
        self.as_str().rsplit(MARKS).next().unwrap_or_default()
    }

    /// Says whether the text is one or more holes, and nothing else.
    pub fn is_only_holes(&self) -> bool {
        !self.is_empty() && self.as_str().trim_matches(MARKS).is_empty()
    }
}

impl Text {
    pub fn unknown() -> Self {
        Hole::Anything.into()
    }

    /// Returns the text, if it has no holes.
    pub fn known(&self) -> Option<&str> {
        self.view().known()
    }

    /// Returns the string with a mark for each hole, for a matcher or parser that lets marks
    /// through.
    pub fn marked(&self) -> &str {
        &self.0
    }

    pub fn push<'a>(&mut self, more: impl Into<TextRef<'a>>) {
        self.0.push_str(more.into().0);
    }

    /// Appends `more`, with no copy while this text is still empty, as it may be a large heredoc.
    pub fn append(&mut self, more: Self) {
        if self.is_empty() {
            *self = more;
        } else {
            self.push(&more);
        }
    }

    /// Keeps at most this many bytes.
    pub fn truncate(&mut self, bytes: usize) {
        self.0.truncate(self.0.floor_char_boundary(bytes));
    }

    pub fn joined<S: AsRef<str>>(pieces: &[Marked<S>], separator: &str) -> Self {
        let pieces: Vec<&str> = pieces.iter().map(Marked::as_str).collect();
        Self(pieces.join(separator))
    }

    /// Returns what is known of a text that is one of these. Empty ones, such as a variable's value
    /// before a branch sets it, do not count.
    pub fn any_of<'a>(texts: impl IntoIterator<Item = impl Into<TextRef<'a>>>) -> Self {
        let mut texts = texts
            .into_iter()
            .map(Into::into)
            .filter(|text| !text.is_empty());
        let Some(first) = texts.next() else {
            return Self::unknown();
        };
        texts.fold(first.into(), |so_far, next| so_far.either(next))
    }

    /// Returns what is known of a text that is this or the other: the start that they share.
    fn either(self, other: TextRef) -> Self {
        if self.view() == other {
            return self;
        }
        let pairs = self.0.chars().zip(other.0.chars());
        let shared = pairs.take_while(|(ours, theirs)| ours == theirs);
        Self(shared.map(|(ours, _)| ours).collect()) + Hole::Anything
    }
}

impl<'a> TextRef<'a> {
    pub const UNKNOWN: Self = Hole::Anything.text();

    pub const fn literal(text: &'a str) -> Self {
        Self(text)
    }

    /// Returns the text, if it has no holes.
    pub fn known(self) -> Option<&'a str> {
        self.is_known().then_some(self.0)
    }

    /// Returns the string with a mark for each hole, for a matcher or parser that lets marks
    /// through.
    pub fn marked(self) -> &'a str {
        self.0
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self(text.to_owned())
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        Self(text)
    }
}

impl From<Hole> for Text {
    fn from(hole: Hole) -> Self {
        hole.text().into()
    }
}

impl From<TextRef<'_>> for Text {
    fn from(text: TextRef) -> Self {
        text.0.into()
    }
}

impl<S: AsRef<str>> From<&Marked<S>> for Text {
    fn from(text: &Marked<S>) -> Self {
        text.as_str().into()
    }
}

impl<'a> From<&'a str> for TextRef<'a> {
    fn from(text: &'a str) -> Self {
        Self(text)
    }
}

impl<'a> From<&'a String> for TextRef<'a> {
    fn from(text: &'a String) -> Self {
        Self(text)
    }
}

impl<'a, S: AsRef<str>> From<&'a Marked<S>> for TextRef<'a> {
    fn from(text: &'a Marked<S>) -> Self {
        text.view()
    }
}

impl From<Hole> for TextRef<'_> {
    fn from(hole: Hole) -> Self {
        hole.text()
    }
}

impl PartialEq<&str> for TextRef<'_> {
    fn eq(&self, other: &&str) -> bool {
        self.0 == *other
    }
}

impl<'a, S: Into<String>, T: Into<TextRef<'a>>> Add<T> for Marked<S> {
    type Output = Text;

    fn add(self, more: T) -> Text {
        let mut text: Text = Marked(self.0.into());
        text.push(more);
        text
    }
}

impl<S: AsRef<str>> fmt::Display for Marked<S> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let starred = self.as_str().replace([ANYTHING, IN_NAME], "*");
        f.write_str(&starred.replace(FOLDERS, "**"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hole_survives_as_its_mark() {
        for hole in [Hole::Anything, Hole::InName, Hole::Folders] {
            let text = Text::from("a") + hole;
            assert_eq!(Text::from(text.marked()).trailing_hole(), Some(hole));
            assert_eq!(text.known(), None);
        }
    }

    #[test]
    fn of_several_texts_the_shared_start_is_known() {
        assert_eq!(Text::any_of(["src/a", "", "src/b"]).to_string(), "src/*");
        assert_eq!(Text::any_of(["", "a"]).known(), Some("a"));
        assert_eq!(Text::any_of([""]), Text::unknown());
    }
}
