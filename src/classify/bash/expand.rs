//! Expands words: `~`, variables, substitutions and globs. What cannot be known becomes a hole.

use super::ast::{Operation, Part, Word};
use super::fields::{self, BREAK, EMPTY};
use super::walk::Walker;
use super::zsh;
use crate::classify::action::scratch_folder;
use crate::classify::runner::BYTES_PER_ITEM;
use crate::model::text::{Hole, Text, TextRef};

#[derive(Clone, Copy, PartialEq)]
enum Quoting {
    /// Globs, braces and splitting apply.
    None,
    Double,
    /// The whole word is one value, as in an assignment.
    Whole,
}

impl Walker<'_> {
    /// Expands words into a command's arguments. Each may become several, or none.
    pub fn fields(&mut self, words: &[Word]) -> Vec<Text> {
        let mut all = Vec::with_capacity(words.len());
        for word in words {
            match fields::split(self.expand(word, Quoting::None)) {
                Ok(fields) => {
                    let bytes = fields.iter().map(|field| field.len() + BYTES_PER_ITEM);
                    if self.recorder.spend(bytes.sum()) {
                        all.extend(fields);
                    }
                }
                Err(limit) => self.recorder.exceed(limit),
            }
        }
        all
    }

    /// Expands a word into one value, as an assignment does.
    pub fn value(&mut self, word: &Word) -> Text {
        self.expand(word, Quoting::Whole)
    }

    fn expand(&mut self, word: &Word, quoting: Quoting) -> Text {
        let mut expanded = Text::default();
        for (index, part) in word.iter().enumerate() {
            let piece = match part {
                Part::Bare(text) if index == 0 => self.leading_bare(text.view(), quoting),
                _ => self.part(part, quoting),
            };
            if !self.recorder.spend(piece.len()) {
                return Text::unknown();
            }
            expanded.append(piece);
        }
        expanded
    }

    fn part(&mut self, part: &Part, quoting: Quoting) -> Text {
        match part {
            Part::Bare(text) => bare(text.view(), quoting),
            Part::Literal(text) if text.is_empty() && quoting == Quoting::None => EMPTY.into(),
            Part::Literal(text) => text.clone(),
            Part::DoubleQuoted(inner) if quoting == Quoting::Whole => self.expand(inner, quoting),
            Part::DoubleQuoted(inner) => self.double_quoted(inner),
            Part::Variable { name, operation } => {
                let (values, are_fields) =
                    self.parameter(name, operation, quoting == Quoting::None);
                let separator = if are_fields && quoting != Quoting::Whole {
                    BREAK
                } else {
                    " "
                };
                let value = Text::joined(&values, separator);
                if quoting == Quoting::None && !self.state.splits_words {
                    self.differs_from_bash |= substituted(value.clone(), quoting) != value;
                    return value;
                }
                substituted(value, quoting)
            }
            Part::Output(body) => {
                let printed = self.substitution(body);
                substituted(printed.view().trim_end(|c| c == '\n').into(), quoting)
            }
            Part::Zsh(inner) => {
                self.differs_from_bash = true;
                let pieces = Vec::from_iter(inner.iter().map(|part| self.part(part, quoting)));
                Text::joined(&pieces, "")
            }
            Part::Process(body) => {
                self.substitution(body);
                "/dev/fd/63".into()
            }
            Part::Unknown(inner) => {
                self.value(inner);
                Text::unknown()
            }
        }
    }

    /// Expands the inside of double quotes. Empty quotes make a field, except for `"$@"` with no
    /// arguments.
    fn double_quoted(&mut self, inner: &Word) -> Text {
        let inside = self.expand(inner, Quoting::Double);
        match &inner[..] {
            [
                Part::Variable {
                    operation: Operation::All,
                    ..
                },
            ] => inside,
            _ if inside.is_empty() => EMPTY.into(),
            _ => inside,
        }
    }

    /// Expands unquoted text at the start of a word, where `~` is live. Bash also expands
    /// `name=~/x`.
    fn leading_bare(&self, text: TextRef, quoting: Quoting) -> Text {
        let (before, after_tilde) = match (text.split_once("=~"), text.strip_prefix("~")) {
            (Some((name, after)), _) if is_name(name) => (name + "=", after),
            (_, Some(after)) => (Text::default(), after),
            _ => return bare(text, quoting),
        };
        match after_tilde.split_first_name() {
            Some((user, rest)) => before + &self.home_of(user).nest(&bare(rest, quoting)),
            None => before + &self.home_of(after_tilde),
        }
    }

    fn home_of(&self, user: TextRef) -> Text {
        match user.known() {
            Some("") => self.state.get_or_unknown("HOME"),
            Some("+") => self.state.get_or_unknown("PWD"),
            Some("-") => self.state.get_or_unknown("OLDPWD"),
            _ => TextRef::from(&self.environment.home).dirname().join(user),
        }
    }

    /// Returns the values of a parameter expansion, and whether they stay fields of their own.
    fn parameter(
        &mut self,
        name: &str,
        operation: &Operation,
        is_unquoted: bool,
    ) -> (Vec<Text>, bool) {
        let all = self.state.list(name);
        // Where bash takes an array's first element, zsh takes them all.
        let whole_array = all.clone().filter(|all| self.state.is_zsh && all.len() > 1);
        self.differs_from_bash |= whole_array.is_some() && !matches!(operation, Operation::All);
        let subjects = match whole_array {
            Some(all) if is_unquoted => all.to_vec(),
            Some(all) => vec![Text::joined(&all, " ")],
            None => vec![self.state.get(name).unwrap_or_else(|| self.presumed(name))],
        };

        let values = match operation {
            Operation::First => subjects,
            Operation::All => return (all.map_or(vec![Text::unknown()], |all| all.to_vec()), true),
            Operation::Index(index) => vec![self.element(&all.unwrap_or_default(), *index)],
            Operation::Default { .. } if subjects.len() > 1 => subjects,
            Operation::Default { word, assign } => {
                let value = self.or_default(name, word);
                if *assign {
                    self.state.set(name, value.clone());
                }
                vec![value]
            }
            _ => subjects
                .iter()
                .map(|subject| edited(subject, operation))
                .collect(),
        };
        (values, is_unquoted)
    }

    /// Returns an array's element. zsh counts from 1, and takes a character of a variable that is
    /// no array.
    fn element(&mut self, all: &[Text], index: usize) -> Text {
        self.differs_from_bash |= self.state.is_zsh;
        let index = if self.state.is_zsh {
            index.checked_sub(1).filter(|_| all.len() > 1)
        } else {
            Some(index)
        };
        index
            .and_then(|index| all.get(index).cloned())
            .unwrap_or_else(Text::unknown)
    }

    /// Returns the value of a variable that the call does not set.
    fn presumed(&self, name: &str) -> Text {
        match name {
            // PowerShell's `2>$null` is an error to bash, and makes no file.
            _ if name.eq_ignore_ascii_case("null") => Text::default(),
            _ if self.environment.scratch_variables.contains(&name) => {
                scratch_folder((&self.environment.temp).into())
            }
            _ => Text::unknown(),
        }
    }

    /// Returns the value of `${name:-default}`. A variable that the call does not set is taken to
    /// be unset, as its author expects it may be.
    fn or_default(&mut self, name: &str, default: &Word) -> Text {
        let default = self.value(default);
        match self.state.get(name) {
            Some(value) if !value.is_empty() => value,
            _ => default,
        }
    }
}

fn edited(value: &Text, operation: &Operation) -> Text {
    match operation {
        Operation::Basename => value.basename(),
        Operation::WithoutSuffix(pattern) => without_suffix(value.view(), pattern.view()),
        Operation::WithoutPrefix(pattern) => without_prefix(value.view(), pattern.view()),
        Operation::Modified(letters) => letters.chars().fold(value.clone(), zsh::modified),
        _ => value.sibling(Hole::Anything),
    }
}

fn bare(text: TextRef, quoting: Quoting) -> Text {
    match quoting {
        Quoting::None => fields::mark_braces(&text.globbed()),
        _ => text.into(),
    }
}

/// Prepares the result of an expansion for splitting. If it is unquoted, it is split at blanks, and
/// its wildcards are live.
fn substituted(value: Text, quoting: Quoting) -> Text {
    match quoting {
        Quoting::None => fields::mark_blanks(&value.globbed()),
        _ => value,
    }
}

/// Works out `${value#pattern}`. With `##`, the pattern starts with the second `#`.
fn without_prefix(value: TextRef, pattern: TextRef) -> Text {
    match pattern.known() {
        Some(prefix) if !prefix.starts_with('#') => {
            value.strip_prefix(prefix).unwrap_or(value).into()
        }
        _ => Text::unknown(),
    }
}

/// Works out `${value%pattern}`. With `%%`, the pattern starts with the second `%`.
fn without_suffix(value: TextRef, pattern: TextRef) -> Text {
    let takes_longest = pattern.starts_with("%");
    let pattern = pattern.strip_prefix("%").unwrap_or(pattern);
    if pattern.is_known() {
        return value.strip_suffix(pattern).unwrap_or(value).into();
    }

    // Of patterns with wildcards, only those like `.*` are worked out.
    let Some(start) = pattern.strip_trailing_hole().and_then(TextRef::known) else {
        return value.sibling(Hole::Anything);
    };
    let split = if takes_longest {
        value.split_once(start)
    } else {
        value.rsplit_once(start)
    };
    split.map_or(value, |(head, _)| value.cut_to(head)).into()
}

/// Says whether the text has only characters that a variable's name may have.
fn is_name(text: TextRef) -> bool {
    text.trim(|c| c.is_ascii_alphanumeric() || c == '_')
        .is_empty()
}
