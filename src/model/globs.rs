//! The patterns of `exempt`, `protect` and scopes, and how a target with holes stands to them.
//!
//! A pattern starts at the project's root and covers all below what it matches. `*` stops at a slash, but a wildcard
//! pattern with no slash at all, such as `*.md`, matches at any depth.

use super::effects::Kind;
use crate::model::target::Target;
use crate::model::text::{self, HOLES, Relation};
use crate::model::wording;
use anyhow::{Result, bail};
use globset::{Glob, GlobBuilder, GlobMatcher};
use std::cell::OnceCell;

const WILDCARDS: [char; 5] = ['*', '?', '[', '{', '\\'];

#[derive(Clone, Debug, Default)]
pub struct Globs(Vec<Pattern>);

#[derive(Clone, Debug)]
struct Pattern {
    /// The leading names that have no wildcard.
    fixed: String,
    /// What follows the last wildcard.
    ending: String,
    /// `None` if it is just all of `fixed`, which spares the 0.4 ms of compiling.
    glob: Option<Glob>,
    matcher: OnceCell<GlobMatcher>,
}

impl Pattern {
    fn new(pattern: &str) -> Result<Self> {
        let names: Vec<&str> = text::components(pattern).collect();
        if pattern.trim().is_empty() || names.contains(&"..") {
            bail!("{pattern:?} is not a pattern inside the project");
        }
        let (fixed, rest) = names.split_at(
            names
                .iter()
                .take_while(|name| !name.contains(WILDCARDS))
                .count(),
        );
        let any_depth = if pattern.trim_end_matches('/').contains('/') {
            ""
        } else {
            "**/"
        };
        let glob = match rest {
            [] | ["**"] => None,
            _ => Some(
                GlobBuilder::new(&format!("{any_depth}{}", names.join("/")))
                    .literal_separator(true)
                    .build()?,
            ),
        };
        let ending = rest
            .last()
            .and_then(|name| name.rsplit(['*', '?', ']', '}', '\\']).next())
            .unwrap_or_default()
            .into();
        Ok(Self {
            fixed: fixed.join("/"),
            ending,
            glob,
            matcher: OnceCell::new(),
        })
    }

    fn covers(&self, path: &str) -> bool {
        let path = std::path::Path::new(path);
        let matches = |glob: &Glob| {
            let matcher = self.matcher.get_or_init(|| glob.compile_matcher());
            path.ancestors()
                .any(|path| !path.as_os_str().is_empty() && matcher.is_match(path))
        };
        path.starts_with(&self.fixed) && self.glob.as_ref().is_none_or(matches)
    }
}

impl Globs {
    pub fn new(patterns: &[String]) -> Result<Self> {
        patterns
            .iter()
            .map(|pattern| Pattern::new(pattern))
            .collect::<Result<_>>()
            .map(Self)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A hole matches only a wildcard, so for a path with holes this means "whatever they turn out to be".
    pub fn covers(&self, path: &str) -> bool {
        self.0.iter().any(|pattern| pattern.covers(path))
    }

    /// For `protect`: the target is aimed at something covered, and does not merely contain it.
    pub fn is_aimed_at(&self, target: &Target) -> bool {
        let depth = |path: &str| text::components(path).count();
        let any_name = target
            .path
            .rsplit('/')
            .next()
            .is_some_and(|name| !name.is_empty() && name.trim_matches(HOLES).is_empty());
        let aimed = |pattern: &Pattern| match text::relation(&target.path, &pattern.fixed) {
            _ if pattern.fixed.is_empty() => false,
            // `rm -r db` for `db/migrations/**`, or `rm *.lock` for `Cargo.lock`.
            Relation::Holds => {
                target.kind == Kind::Remove
                    || (pattern.glob.is_none() && depth(&target.path) == depth(&pattern.fixed))
            }
            // `rm db/*` for `db/*.sql`.
            Relation::Below(_) if target.path.starts_with(&format!("{}/", pattern.fixed)) => {
                any_name
                    && depth(&target.path) == depth(&pattern.fixed) + 1
                    && !target.path.ends_with([text::DEEP, text::UNKNOWN])
            }
            // `touch db/*/1.sql` for `db/migrations/**`.
            Relation::Below(rest) => {
                pattern.glob.is_none() && !rest.starts_with([text::DEEP, text::UNKNOWN])
            }
            Relation::Apart => false,
        };
        self.covers(&target.path) || self.0.iter().any(aimed)
    }

    /// For a scope: the target is covered, may be, or is a folder on the way to what is.
    pub fn admits(&self, target: &Target) -> bool {
        let may_overlap = |pattern: &Pattern| match text::relation(&target.path, &pattern.fixed) {
            Relation::Apart => false,
            Relation::Holds => {
                !target.removes_tree()
                    || !text::is_known(&target.path)
                    || target.kind == Kind::Sweep
            }
            Relation::Below(_) => match target.path.rsplit_once(HOLES) {
                Some((_, ending)) => {
                    ending.ends_with(&pattern.ending) || pattern.ending.ends_with(ending)
                }
                None => target.program == "mkdir",
            },
        };
        self.covers(&target.path) || self.0.iter().any(may_overlap)
    }
}

/// A pattern that covers just this path.
pub fn covering(path: &str) -> String {
    let escaped = globset::escape(path).replace('\\', "\\\\");
    // A remedy is one line, so a newline in a name is matched by a wildcard, one for each of its bytes.
    let one_line = |c: char| {
        if wording::is_unprintable(c) {
            "?".repeat(c.len_utf8())
        } else {
            c.into()
        }
    };
    let pattern = text::display(&escaped.chars().map(one_line).collect::<String>());
    if pattern.is_empty() || pattern.starts_with('-') {
        format!("./{pattern}")
    } else {
        pattern
    }
}
