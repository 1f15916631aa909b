//! The patterns of `exempt`, `protect` and scopes, and how a target with holes stands to them.
//!
//! A pattern starts at the project's root and covers all below what it matches. `*` stops at a
//! slash, but a wildcard pattern with no slash at all, such as `*.md`, matches at any depth.

use super::effects::Kind;
use super::path_rules::PathRules;
use super::target::Target;
use super::text::{Hole, Relation, Text};
use super::wording;
use anyhow::{Result, ensure};
use globset::GlobBuilder;
use regex_lite::{Regex, RegexBuilder};
use std::path::Path;

pub const WILDCARDS: [char; 5] = ['*', '?', '[', '{', '\\'];
const WILDCARD_ENDS: [char; 5] = ['*', '?', ']', '}', '\\'];

/// A list of patterns, with the path rules by which they are matched.
#[derive(Clone, Debug, Default)]
pub struct Globs {
    patterns: Vec<Pattern>,
    rules: PathRules,
}

impl Globs {
    pub fn new(patterns: &[String], rules: PathRules) -> Result<Self> {
        let patterns = patterns
            .iter()
            .map(|text| Pattern::new(&rules.fold(rules.separated(text).marked())))
            .collect::<Result<_>>()?;
        Ok(Self { patterns, rules })
    }

    pub fn is_empty(&self) -> bool {
        self.patterns.is_empty()
    }

    /// Says whether a pattern covers `path`, whatever its holes turn out to be. A hole matches only
    /// a wildcard.
    pub fn covers(&self, path: &Text) -> bool {
        self.any(path, Pattern::covers)
    }

    /// Says whether the target is aimed at something covered, and does not merely contain it. This
    /// is the test for `protect`.
    pub fn is_aimed_at(&self, target: &Target) -> bool {
        self.any(&target.path, |pattern, path| {
            pattern.covers(path) || pattern.is_aimed_at(path, target.kind)
        })
    }

    /// Says whether the target is covered, may be, or is a folder on the way to what is. This is
    /// the test for a scope.
    pub fn admits(&self, target: &Target) -> bool {
        self.any(&target.path, |pattern, path| {
            pattern.covers(path) || pattern.may_overlap(path, target)
        })
    }

    fn any(&self, path: &Text, fits: impl Fn(&Pattern, &Text) -> bool) -> bool {
        if self.is_empty() {
            return false;
        }
        let path = self.rules.fold(path.marked()).into();
        self.patterns.iter().any(|pattern| fits(pattern, &path))
    }
}

#[derive(Clone, Debug)]
struct Pattern {
    /// The leading names that have no wildcard.
    fixed: String,
    /// What follows the last wildcard.
    ending: String,
    /// The matcher for the wildcards. `None` if the pattern just covers all of `fixed`.
    glob: Option<Matcher>,
}

impl Pattern {
    fn new(pattern: &str) -> Result<Self> {
        let names: Vec<&str> = pattern
            .split('/')
            .filter(|name| !matches!(*name, "" | "."))
            .collect();
        ensure!(
            !pattern.trim().is_empty() && !names.contains(&".."),
            "{pattern:?} is not a pattern inside the project"
        );
        let first_wild = names.iter().position(|name| name.contains(WILDCARDS));
        let (fixed, rest) = names.split_at(first_wild.unwrap_or(names.len()));

        let is_anchored = pattern.trim_end_matches('/').contains('/');
        let any_depth = if is_anchored { "" } else { "**/" };
        let whole = format!("{any_depth}{}", names.join("/"));
        let glob = match rest {
            [] | ["**"] => None,
            _ => Some(Matcher::new(&whole)?),
        };
        let last_name = rest.last().unwrap_or(&"");
        let ending = last_name.rsplit(WILDCARD_ENDS).next().unwrap_or_default();
        Ok(Self {
            fixed: fixed.join("/"),
            ending: ending.into(),
            glob,
        })
    }

    fn covers(&self, path: &Text) -> bool {
        let path = Path::new(path.marked());
        if !path.starts_with(&self.fixed) {
            return false;
        }
        let Some(glob) = &self.glob else {
            return true;
        };
        let mut paths = path.ancestors().filter_map(Path::to_str);
        paths.any(|path| !path.is_empty() && glob.matches(path))
    }

    fn is_aimed_at(&self, path: &Text, kind: Kind) -> bool {
        if self.fixed.is_empty() {
            return false;
        }
        let depth = path.names().count();
        let fixed_depth = self.fixed.split('/').count();
        let is_plain = self.glob.is_none();
        match path.relation_to(&self.fixed) {
            Relation::Disjoint => false,
            // `rm -r db` for `db/migrations/**`, or `rm *.lock` for `Cargo.lock`.
            Relation::Contains => kind == Kind::Remove || (is_plain && depth == fixed_depth),
            // `rm db/*` for `db/*.sql`.
            Relation::Below(_) if Path::new(path.marked()).starts_with(&self.fixed) => {
                let is_any_name = path.names().last().is_some_and(|name| name.is_only_holes());
                is_any_name && depth == fixed_depth + 1 && !spans_folders(path.trailing_hole())
            }
            // `touch db/*/1.sql` for `db/migrations/**`.
            Relation::Below(rest) => is_plain && !spans_folders(rest.leading_hole()),
        }
    }

    fn may_overlap(&self, path: &Text, target: &Target) -> bool {
        match path.relation_to(&self.fixed) {
            Relation::Disjoint => false,
            Relation::Contains => target.kind != Kind::Remove || !path.is_known(),
            Relation::Below(_) if path.is_known() => target.program == "mkdir",
            Relation::Below(_) => {
                let ending = path.known_suffix();
                ending.ends_with(&self.ending) || self.ending.ends_with(ending)
            }
        }
    }
}

fn spans_folders(hole: Option<Hole>) -> bool {
    matches!(hole, Some(Hole::Folders | Hole::Anything))
}

/// A compiled glob. Globset's own matcher would link in Unicode's tables, which every call would
/// then relocate.
#[derive(Clone, Debug)]
struct Matcher(Regex);

impl Matcher {
    fn new(pattern: &str) -> Result<Self> {
        let mut builder = GlobBuilder::new(pattern);
        let glob = builder
            .literal_separator(true)
            .backslash_escape(true)
            .build()?;
        let mut builder = RegexBuilder::new(glob.regex());
        Ok(Self(builder.dot_matches_new_line(true).build()?))
    }

    /// Says whether the glob matches `path`. The expression is written for bytes, so each is given
    /// as a character.
    fn matches(&self, path: &str) -> bool {
        let bytes: String = path.bytes().map(char::from).collect();
        self.0.is_match(&bytes)
    }
}

/// Returns a pattern that covers just this path.
pub fn covering(path: &Text) -> String {
    let escaped = globset::escape(path.marked()).replace('\\', "\\\\");
    let mut one_line = String::new();
    for c in escaped.chars() {
        // A remedy is one line, so a newline in a name is matched by a wildcard for each byte.
        if wording::is_unprintable(c) {
            one_line.push_str(&"?".repeat(c.len_utf8()));
        } else {
            one_line.push(c);
        }
    }
    let pattern = Text::from(one_line).to_string();
    if pattern.is_empty() || pattern.starts_with('-') {
        format!("./{pattern}")
    } else {
        pattern
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Joins one to three random pieces.
    fn draw(random: &mut fastrand::Rng, pieces: &[&str]) -> String {
        let count = random.usize(1..4);
        (0..count)
            .map(|_| pieces[random.usize(..pieces.len())])
            .collect()
    }

    #[test]
    fn a_matcher_agrees_with_globsets_own() {
        let pieces = [
            "a", "é", "/", "*", "**/", "?", "[!a]", "[&-~]", "{a,é}", "\\*", "#", "\n",
        ];
        let names = ["a", "é", "/", "*", "#", "\n"];
        let mut random = fastrand::Rng::with_seed(1);
        let mut matched = 0;
        for _ in 0..300 {
            let pattern = draw(&mut random, &pieces);
            let mut builder = GlobBuilder::new(&pattern);
            let glob = builder
                .literal_separator(true)
                .backslash_escape(true)
                .build();
            let theirs = glob.unwrap().compile_matcher();
            let ours = Matcher::new(&pattern).unwrap();
            for path in std::iter::repeat_with(|| draw(&mut random, &names)).take(50) {
                assert_eq!(
                    ours.matches(&path),
                    theirs.is_match(&path),
                    "{pattern:?} on {path:?}"
                );
                matched += usize::from(ours.matches(&path));
            }
        }
        assert!(matched > 300, "{matched}");
    }

    #[test]
    fn a_pattern_ignores_what_its_volume_ignores() {
        let mac = PathRules {
            is_windows: false,
            ignores_case: true,
            ignores_form: true,
        };
        let systems = [PathRules::UNIX, mac, PathRules::WINDOWS];
        for (pattern, path, expected) in [
            ("db", "DB/x", [false, true, true]),
            ("DB/*.SQL", "db/a.sql", [false, true, true]),
            ("café", "cafe\u{301}/x", [false, true, false]),
            (r"db\old", "db/old/x", [false, false, true]),
        ] {
            let globs = systems.map(|rules| Globs::new(&[pattern.into()], rules).unwrap());
            assert_eq!(
                globs.map(|globs| globs.covers(&path.into())),
                expected,
                "{pattern}"
            );
        }
    }
}
