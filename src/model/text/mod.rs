//! Text that is only partly known: expanded words, and the paths made of them.
//!
//! A hole is one of Unicode's noncharacters, which are reserved for a program's own use. Holes live inside the
//! string so that they survive being parsed again, as in `sh -c "rm $x"` or a heredoc fed to Python.

/// Any text, slashes included: an unset variable, or the output of a program.
pub const UNKNOWN: char = '\u{FDD0}';
/// Any part of one file name: a glob's `*`, `?` or `[a-z]`.
pub const WILD: char = '\u{FDD1}';
/// Any number of folders: a glob's `**`, or what `find` walks through.
pub const DEEP: char = '\u{FDD2}';
pub const HOLES: [char; 3] = [UNKNOWN, WILD, DEEP];
pub const UNKNOWN_TEXT: &str = "\u{FDD0}";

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
            Self::Anything => UNKNOWN,
            Self::InName => WILD,
            Self::Folders => DEEP,
        }
    }

    fn marked_by(mark: char) -> Option<Self> {
        let all = [Self::Anything, Self::InName, Self::Folders];
        all.into_iter().find(|hole| hole.mark() == mark)
    }
}

/// Text that may have holes. It is displayed as a glob would spell it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Text(String);

impl Text {
    /// The text, if it has no holes.
    pub fn known(&self) -> Option<&str> {
        self.is_known().then_some(&self.0)
    }

    pub fn is_known(&self) -> bool {
        is_known(&self.0)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// With a mark for each hole, for a matcher or parser that lets the marks through.
    pub fn marked(&self) -> &str {
        &self.0
    }

    pub fn has_hole(&self, hole: Hole) -> bool {
        self.0.contains(hole.mark())
    }

    pub fn leading_hole(&self) -> Option<Hole> {
        self.0.chars().next().and_then(Hole::marked_by)
    }

    pub fn trailing_hole(&self) -> Option<Hole> {
        self.0.chars().next_back().and_then(Hole::marked_by)
    }

    /// What follows the last hole, or all of a text that has none.
    pub fn known_suffix(&self) -> &str {
        self.0.rsplit(HOLES).next().unwrap_or_default()
    }

    /// Nothing is known of it but that it is there.
    pub fn is_only_holes(&self) -> bool {
        !self.is_empty() && self.0.trim_matches(HOLES).is_empty()
    }

    /// The names of a path, without the empty ones and `.`.
    pub fn names(&self) -> impl Iterator<Item = Self> {
        components(&self.0).map(Self::from)
    }

    /// This path, then `rest` below it. Either may be empty.
    pub fn child(&self, rest: &Self) -> Self {
        if self.is_empty() || rest.is_empty() {
            return Self(format!("{}{}", self.0, rest.0));
        }
        Self(format!("{}/{}", self.0.trim_end_matches('/'), rest.0))
    }

    /// Splits a path before the name that holds its first hole.
    pub fn split_at_first_hole(&self) -> Option<(&str, Self)> {
        let hole = self.0.find(HOLES)?;
        let name_start = self.0[..hole].rfind('/').map_or(0, |slash| slash + 1);
        let (folder, rest) = self.0.split_at(name_start);
        let names: Vec<&str> = components(rest).collect();
        Some((folder, Self(names.join("/"))))
    }

    /// What `find` lists may be its own starting point, so an unknown name that
    /// follows any number of folders may stand for no name at all.
    pub fn without_optional_names(&self) -> Self {
        let with_name = format!("{DEEP}/{UNKNOWN}/");
        Self(self.0.replace(&with_name, &format!("{DEEP}/")))
    }

    /// Folds `.` and `..` in an absolute path as text, the way `cd` does.
    pub fn folded(&self) -> Self {
        Self(fold(&self.0))
    }

    pub fn relation_to(&self, known: &str) -> Relation {
        relation(&self.0, known)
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
        Self(hole.mark().into())
    }
}

impl std::fmt::Display for Text {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&display(&self.0))
    }
}

pub fn unknown() -> String {
    UNKNOWN_TEXT.into()
}

pub fn is_known(text: &str) -> bool {
    !text.contains(HOLES)
}

/// Spells the holes as a glob would.
pub fn display(text: &str) -> String {
    text.replace([UNKNOWN, WILD], "*").replace(DEEP, "**")
}

/// Turns a glob's wildcards into holes.
pub fn from_glob(glob: &str) -> String {
    let mut text = String::with_capacity(glob.len());
    let mut rest = glob;
    while let Some(at) = rest.find(['*', '?', '[']) {
        text.push_str(&rest[..at]);
        rest = &rest[at..];
        let (hole, length) = match rest.as_bytes() {
            [b'*', b'*', b'/', ..] | [b'*', b'*'] if text.is_empty() || text.ends_with('/') => {
                (DEEP, 2)
            }
            [b'[', _, class @ ..] => match class.iter().take(64).position(|&byte| byte == b']') {
                Some(end) => (WILD, end + 3),
                None => ('[', 1),
            },
            [b'[', ..] => ('[', 1),
            _ => (WILD, 1),
        };
        text.push(hole);
        rest = &rest[length..];
    }
    text + rest
}

/// What is known of a text that is one of two.
pub fn either(a: &str, b: &str) -> String {
    if a == b {
        return a.to_owned();
    }
    a.chars()
        .zip(b.chars())
        .take_while(|(a, b)| a == b)
        .map(|(shared, _)| shared)
        .chain([UNKNOWN])
        .collect()
}

/// The same for any number of texts. Empty ones, such as a variable's value before a branch sets it, do not count.
pub fn any_of(texts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let texts = texts
        .into_iter()
        .map(|text| text.as_ref().to_owned())
        .filter(|text| !text.is_empty());
    texts.reduce(|a, b| either(&a, &b)).unwrap_or_else(unknown)
}

/// A path that starts with a hole counts as relative: the working folder is the best evidence of where it is.
pub fn join(folder: &str, path: &str) -> String {
    if path.starts_with('/') {
        path.to_owned()
    } else {
        format!("{}/{path}", folder.trim_end_matches('/'))
    }
}

pub fn components(path: &str) -> impl Iterator<Item = &str> {
    path.split('/')
        .filter(|name| !name.is_empty() && *name != ".")
}

/// Folds `.` and `..` in an absolute path as text, the way `cd` does.
pub fn fold(path: &str) -> String {
    let mut kept: Vec<&str> = Vec::new();
    for name in components(path) {
        if name != ".." {
            kept.push(name);
        } else if !kept
            .last()
            .is_some_and(|last| last.contains([UNKNOWN, DEEP]))
        {
            kept.pop();
        }
    }
    format!("/{}", kept.join("/"))
}

pub fn basename(path: &str) -> String {
    let name = path
        .trim_end_matches('/')
        .rsplit('/')
        .next()
        .unwrap_or_default();
    match name.rsplit_once([UNKNOWN, DEEP]) {
        Some((_, tail)) => format!("{WILD}{tail}"),
        None => name.to_owned(),
    }
}

pub fn dirname(path: &str) -> String {
    let path = path.trim_end_matches('/');
    if let Some((head, tail)) = path.rsplit_once([UNKNOWN, DEEP])
        && !tail.contains('/')
    {
        return format!("{head}{UNKNOWN}");
    }
    match path.rsplit_once('/') {
        Some(("", _)) => "/".into(),
        Some((folder, _)) => folder.into(),
        None => ".".into(),
    }
}

/// How a path with holes stands to a known one.
#[derive(Debug, PartialEq)]
pub enum Relation {
    Disjoint,
    /// It names the known path, or a folder above it.
    Holds,
    /// It may name something below the known path: this, from there.
    Below(Text),
}

pub fn relation(pattern: &str, known: &str) -> Relation {
    let mut parts = components(pattern);
    for name in components(known) {
        match parts.next() {
            None => return Relation::Holds,
            Some(part) if part.contains(DEEP) => {
                let rest: Vec<&str> = [part].into_iter().chain(parts).collect();
                return Relation::Below(rest.join("/").into());
            }
            Some(part) if !name_matches(part, name) => return Relation::Disjoint,
            Some(part) if part.contains(UNKNOWN) => return Relation::Below(Hole::Anything.into()),
            Some(_) => {}
        }
    }
    let rest = parts.collect::<Vec<_>>().join("/");
    if rest.is_empty() {
        Relation::Holds
    } else {
        Relation::Below(rest.into())
    }
}

fn name_matches(pattern: &str, name: &str) -> bool {
    let Some((head, tail)) = pattern.split_once(HOLES) else {
        return pattern == name;
    };
    let hidden_from_globs = pattern.starts_with(WILD) && name.starts_with('.');
    let Some(mut rest) = name.strip_prefix(head).filter(|_| !hidden_from_globs) else {
        return false;
    };
    let (middle, last) = tail.rsplit_once(HOLES).unwrap_or(("", tail));
    for piece in middle.split(HOLES) {
        let Some((_, after)) = rest.split_once(piece) else {
            return false;
        };
        rest = after;
    }
    rest.ends_with(last)
}

/// Interprets C-style escapes, as `$'…'`, `printf` and most languages' strings do.
pub fn unescape(raw: &str) -> String {
    let mut text = String::with_capacity(raw.len());
    let mut rest = raw;
    while let Some((before, after)) = rest.split_once('\\') {
        text.push_str(before);
        let mut chars = after.chars();
        let letter = chars.next().unwrap_or('\\');
        rest = chars.as_str();
        let (digits, radix, most) = match letter {
            'x' => (rest, 16, 2),
            'u' => (rest, 16, 4),
            _ => (after, 8, 3),
        };
        let length = digits
            .chars()
            .take(most)
            .take_while(|digit| digit.is_digit(radix))
            .count();
        if let Some(coded) = u32::from_str_radix(&digits[..length], radix)
            .ok()
            .and_then(char::from_u32)
        {
            text.push(coded);
            rest = &digits[length..];
            continue;
        }
        match letter {
            'n' => text.push('\n'),
            't' => text.push('\t'),
            'r' => text.push('\r'),
            '\\' | '\'' | '"' | '`' => text.push(letter),
            _ => text.extend(['\\', letter]),
        }
    }
    text + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_glob_is_compared_with_a_path_name_by_name() {
        let relation = |glob| relation(&from_glob(glob), "/home/dev/project");
        assert_eq!(relation("/home/dev/*.log"), Relation::Disjoint);
        assert_eq!(relation("/home/dev/project-old/a"), Relation::Disjoint);
        assert_eq!(relation("/home/*/p[a-z]o*t"), Relation::Holds);
        assert_eq!(
            relation("/home/dev/*/src/a.rs"),
            Relation::Below("src/a.rs".into())
        );
        assert_eq!(
            relation("/home/**/*.pyc"),
            Relation::Below(from_glob("**/*.pyc").into())
        );
    }

    #[test]
    fn escapes_are_read_by_letter_and_by_number() {
        assert_eq!(unescape(r"a\tb\x41\101\u00e9\\\q"), "a\tbAAé\\\\q");
    }
}
