//! Expands words: `~`, variables, substitutions and globs. What cannot be known becomes a hole.

use super::ast::{Operation, Part, Word};
use super::fields::{self, BREAK, EMPTY};
use super::walk::Walker;
use crate::model::text::{self, HOLES, UNKNOWN};

#[derive(Clone, Copy, PartialEq)]
enum Quoting {
    /// Globs, braces and splitting apply.
    None,
    Double,
    /// The whole word is one value, as in an assignment.
    Whole,
}

impl Walker<'_> {
    pub fn fields(&mut self, words: &[Word]) -> Vec<String> {
        let mut all = Vec::with_capacity(words.len());
        for word in words {
            match fields::split(self.expand(word, Quoting::None)) {
                // Each field costs its place in the list, however short it is.
                Ok(fields) if self.spend(fields.iter().map(|field| field.len() + 64).sum()) => {
                    all.extend(fields)
                }
                Ok(_) => {}
                Err(limit) => self.exceed(limit),
            }
        }
        all
    }

    pub fn value(&mut self, word: &Word) -> String {
        self.expand(word, Quoting::Whole)
    }

    fn expand(&mut self, word: &Word, quoting: Quoting) -> String {
        let mut expanded = String::new();
        for (index, part) in word.iter().enumerate() {
            let piece = match part {
                Part::Bare(bare) => {
                    let (home, rest) = if index == 0 {
                        self.tilde(bare)
                    } else {
                        (String::new(), bare.as_str())
                    };
                    match quoting {
                        Quoting::None => home + &fields::mark_braces(&text::from_glob(rest)),
                        _ => home + rest,
                    }
                }
                Part::Literal(literal) if literal.is_empty() && quoting == Quoting::None => {
                    EMPTY.into()
                }
                Part::Literal(literal) => literal.clone(),
                Part::DoubleQuoted(inner) if quoting == Quoting::Whole => {
                    self.expand(inner, quoting)
                }
                Part::DoubleQuoted(inner) => {
                    let inside = self.expand(inner, Quoting::Double);
                    let no_arguments = matches!(
                        inner[..],
                        [Part::Variable {
                            operation: Operation::All,
                            ..
                        }]
                    );
                    if inside.is_empty() && !no_arguments {
                        EMPTY.into()
                    } else {
                        inside
                    }
                }
                Part::Variable { name, operation } => {
                    let separator = if quoting == Quoting::Whole {
                        ' '
                    } else {
                        BREAK
                    };
                    unquoted(
                        self.variable(name, operation).join(&separator.to_string()),
                        quoting,
                    )
                }
                Part::Output(body) => unquoted(
                    self.subshell(body, None).trim_end_matches('\n').into(),
                    quoting,
                ),
                Part::Process(body) => {
                    self.subshell(body, None);
                    "/dev/fd/63".into()
                }
                Part::Unknown(inner) => {
                    self.value(inner);
                    text::unknown()
                }
            };
            if !self.spend(piece.len()) {
                return text::unknown();
            }
            if expanded.is_empty() {
                expanded = piece
            } else {
                expanded.push_str(&piece)
            }
        }
        expanded
    }

    /// The folder that a leading `~` stands for, and the rest of the word. Bash also expands `name=~/x`.
    fn tilde<'t>(&self, bare: &'t str) -> (String, &'t str) {
        let start = match bare.find("=~") {
            Some(at)
                if bare[..at]
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || c == '_') =>
            {
                at + 1
            }
            _ => 0,
        };
        let Some(rest) = bare[start..].strip_prefix('~') else {
            return (String::new(), bare);
        };
        let (user, rest) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let folder = match user {
            "" => self.state.get("HOME"),
            "+" => self.state.get("PWD"),
            "-" => self.state.get("OLDPWD"),
            _ => Some(text::join(&text::dirname(&self.context.home), user)),
        };
        (
            format!("{}{}", &bare[..start], folder.unwrap_or_else(text::unknown)),
            rest,
        )
    }

    fn variable(&mut self, name: &str, operation: &Operation) -> Vec<String> {
        let first = || self.state.get(name).unwrap_or_else(text::unknown);
        vec![match operation {
            Operation::First => first(),
            Operation::All => {
                return self
                    .state
                    .list(name)
                    .map_or_else(|| vec![text::unknown()], |all| all.to_vec());
            }
            Operation::Index(index) => self
                .state
                .list(name)
                .and_then(|all| all.get(*index).cloned())
                .unwrap_or_else(text::unknown),
            // A variable that the command does not set is taken to be unset, as its author expects it may be.
            Operation::Default { word, assign } => {
                let default = self.value(word);
                let value = self
                    .state
                    .get(name)
                    .filter(|value| !value.is_empty())
                    .unwrap_or(default);
                if *assign {
                    self.state.set(name, vec![value.clone()]);
                }
                value
            }
            Operation::Edited => in_same_folder(&first()),
            Operation::Basename => text::basename(&first()),
            Operation::WithoutSuffix(suffix) => without_suffix(&first(), suffix),
            Operation::WithoutPrefix(prefix)
                if text::is_known(prefix) && !prefix.starts_with('#') =>
            {
                let value = first();
                value.strip_prefix(prefix).unwrap_or(&value).to_owned()
            }
            Operation::WithoutPrefix(_) => text::unknown(),
        }]
    }
}

/// An unquoted expansion is split at blanks, and its wildcards are live.
fn unquoted(value: String, quoting: Quoting) -> String {
    match quoting {
        Quoting::None => {
            text::from_glob(&value).replace([' ', '\t', '\n', '\0'], &BREAK.to_string())
        }
        _ => value,
    }
}

fn in_same_folder(path: &str) -> String {
    format!("{}/{UNKNOWN}", text::dirname(path))
}

fn without_suffix(value: &str, pattern: &str) -> String {
    let (longest, pattern) = pattern
        .strip_prefix('%')
        .map_or((false, pattern), |pattern| (true, pattern));
    let cut = match pattern.strip_suffix(HOLES) {
        None if text::is_known(pattern) => {
            return value.strip_suffix(pattern).unwrap_or(value).to_owned();
        }
        Some(start) if text::is_known(start) && longest => value.find(start),
        Some(start) if text::is_known(start) => value.rfind(start),
        _ => return in_same_folder(value),
    };
    // What is cut may lie inside a hole, which then stays.
    let hole_end = value.rfind(HOLES).map_or(0, |at| at + UNKNOWN.len_utf8());
    value[..cut.unwrap_or(value.len()).max(hole_end)].to_owned()
}
