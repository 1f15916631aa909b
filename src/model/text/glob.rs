//! Text as a pattern: wildcards become holes, and holes are matched against known paths.

use super::path::components;
use super::{ANYTHING, FOLDERS, Hole, IN_NAME, MARKS, Marked, Text};

/// A `[` with no `]` within this many bytes is an ordinary character.
const LONGEST_CLASS: usize = 64;

/// How a path with holes stands to a known one.
#[derive(Debug, PartialEq)]
pub enum Relation {
    Disjoint,
    /// It names the known path, or a folder above it.
    Holds,
    /// It may name something below the known path: this, from there.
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

    pub fn relation_to(&self, known: &str) -> Relation {
        let mut parts = components(self.as_str());
        for name in components(known) {
            let Some(part) = parts.next() else {
                return Relation::Holds;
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
            Relation::Holds
        } else {
            Relation::Below(rest.join("/").into())
        }
    }
}

/// What stands for the wildcard that starts `glob`, and how long that wildcard is.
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

    #[test]
    fn a_glob_is_compared_with_a_path_name_by_name() {
        let relation = |glob| Text::from(glob).globbed().relation_to("/home/dev/project");
        let below = |glob| Relation::Below(Text::from(glob).globbed());
        assert_eq!(relation("/home/dev/*.log"), Relation::Disjoint);
        assert_eq!(relation("/home/dev/project-old/a"), Relation::Disjoint);
        assert_eq!(relation("/home/*/p[a-z]o*t"), Relation::Holds);
        assert_eq!(relation("/home/dev/*/src/a.rs"), below("src/a.rs"));
        assert_eq!(relation("/home/**/*.pyc"), below("**/*.pyc"));
    }
}
