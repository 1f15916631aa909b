//! Text as a pattern: wildcards become holes, and holes are matched against known paths.

use super::path::components;
use super::{ANYTHING, FOLDERS, Hole, IN_NAME, MARKS, Marked, Text};

/// The most bytes in a character class. A `[` with no `]` that near is an ordinary character.
const LONGEST_CLASS: usize = 64;

/// How a path with holes stands to a known one.
#[derive(Debug, PartialEq)]
pub enum Relation {
    Disjoint,
    /// The pattern names the known path, or a folder above it.
    Contains,
    /// The pattern may name something below the known path, and this is the rest of the pattern.
    Below(Text),
}

impl<S: AsRef<str>> Marked<S> {
    /// Turns a glob's wildcards into holes.
    pub fn globbed(&self) -> Text {
        let mut rest = self.as_str();
        let mut text = String::with_capacity(rest.len());
        while let Some(at) = rest.find(['*', '?', '[']) {
            text.push_str(&rest[..at]);
            rest = &rest[at..];
            let starts_name = text.is_empty() || text.ends_with('/');
            let (mark, length) = wildcard(rest, starts_name);
            text.push(mark);
            rest = &rest[length..];
        }
        Marked(text + rest)
    }

    /// Says whether this pattern can stand for `path`, or for a folder above it.
    pub fn takes_in(&self, path: &str) -> bool {
        let pattern = self
            .as_str()
            .replace(&format!("{FOLDERS}/"), &FOLDERS.to_string());
        // Where in the path the pattern so far can have ended, in order.
        let mut ends = vec![0];
        for mark in pattern.chars() {
            let mut next = Vec::new();
            for &end in &ends {
                let lengths = ends_after(mark, &path[end..]);
                next.extend(lengths.into_iter().map(|length| end + length));
            }
            next.sort_unstable();
            next.dedup();
            ends = next;
        }

        pattern.is_empty()
            || ends
                .iter()
                .any(|&end| end == path.len() || path[end..].starts_with('/'))
    }

    /// Compares this pattern with a known path, name by name.
    pub fn relation_to(&self, known: &str) -> Relation {
        let mut parts = components(self.as_str());
        for name in components(known) {
            let Some(part) = parts.next() else {
                return Relation::Contains;
            };
            if part.contains(FOLDERS) {
                let rest: Vec<&str> = [part].into_iter().chain(parts).collect();
                return Relation::Below(rest.join("/").into());
            }
            if !name_matches(part, name) {
                return Relation::Disjoint;
            }
            if part.contains(ANYTHING) {
                return Relation::Below(Hole::Anything.into());
            }
        }
        let rest: Vec<&str> = parts.collect();
        if rest.is_empty() {
            Relation::Contains
        } else {
            Relation::Below(rest.join("/").into())
        }
    }
}

/// Returns the lengths of the starts of `text` that one character of a pattern can match.
fn ends_after(mark: char, text: &str) -> Vec<usize> {
    match mark {
        ANYTHING => boundaries(text, text.len()).collect(),
        IN_NAME => boundaries(text, text.find('/').unwrap_or(text.len())).collect(),
        FOLDERS => boundaries(text, text.len())
            .filter(|&at| at == 0 || at == text.len() || text[..at].ends_with('/'))
            .collect(),
        plain => Vec::from_iter(text.starts_with(plain).then(|| plain.len_utf8())),
    }
}

/// Returns the character boundaries of `text`, up to and including `end`.
fn boundaries(text: &str, end: usize) -> impl Iterator<Item = usize> {
    (0..=end).filter(|&at| text.is_char_boundary(at))
}

/// Returns what stands for the wildcard that starts `glob`, and how long that wildcard is.
fn wildcard(glob: &str, starts_name: bool) -> (char, usize) {
    match glob.as_bytes() {
        [b'*', b'*', b'/', ..] | [b'*', b'*'] if starts_name => (FOLDERS, 2),
        [b'[', _, class @ ..] => {
            let end = class
                .iter()
                .take(LONGEST_CLASS)
                .position(|&byte| byte == b']');
            end.map_or(('[', 1), |end| (IN_NAME, end + 3))
        }
        [b'['] => ('[', 1),
        _ => (IN_NAME, 1),
    }
}

fn name_matches(pattern: &str, name: &str) -> bool {
    let Some((head, tail)) = pattern.split_once(MARKS) else {
        return pattern == name;
    };
    let hidden_from_globs = pattern.starts_with(IN_NAME) && name.starts_with('.');
    if hidden_from_globs {
        return false;
    }
    let Some(mut rest) = name.strip_prefix(head) else {
        return false;
    };
    let (middle, last) = tail.rsplit_once(MARKS).unwrap_or(("", tail));
    for piece in middle.split(MARKS) {
        let Some((_, after)) = rest.split_once(piece) else {
            return false;
        };
        rest = after;
    }
    rest.ends_with(last)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn takes_in(glob: &str) -> bool {
        Text::from(glob).globbed().takes_in("src/net/a.rs")
    }

    fn relation(glob: &str) -> Relation {
        Text::from(glob).globbed().relation_to("/home/dev/project")
    }

    fn below(glob: &str) -> Relation {
        Relation::Below(Text::from(glob).globbed())
    }

    #[test]
    fn a_pattern_takes_in_what_it_matches_and_all_below_that() {
        let matching = [
            "src",
            "src/*",
            "src/**",
            "**/*.rs",
            "src/**/net/a.*",
            "s*/n*t",
        ];
        assert_eq!(matching.map(takes_in), [true; 6]);
        let others = [
            "sr",
            "*.rs",
            "src/*.rs",
            "**/*.py",
            "src/net/a.rs/*",
            "**/et",
        ];
        assert_eq!(others.map(takes_in), [false; 6]);
    }

    #[test]
    fn a_glob_is_compared_with_a_path_name_by_name() {
        assert_eq!(relation("/home/dev/*.log"), Relation::Disjoint);
        assert_eq!(relation("/home/dev/project-old/a"), Relation::Disjoint);
        assert_eq!(relation("/home/*/p[a-z]o*t"), Relation::Contains);
        assert_eq!(relation("/home/dev/*/src/a.rs"), below("src/a.rs"));
        assert_eq!(relation("/home/**/*.pyc"), below("**/*.pyc"));
    }
}
