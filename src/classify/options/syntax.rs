//! Which options a program has, and which of them take a value.
//!
//! Options are written as lists with spaces: `"-o --output"`.
//!
//! | In a list | Means |
//! | --- | --- |
//! | `-i?` | takes a value only if it is attached |
//! | `--no-*` | every option that starts so |
//! | `--emit=stdout` | the option, given this value |
//! | `-style` | a word with one dash, so the program does not bundle letters |

/// What an option takes after its name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Takes {
    Nothing,
    AttachedValue,
    Value,
}

/// The options that a program has. Of two lists that have an option, the one that was added first
/// decides.
#[derive(Default)]
pub struct Syntax<'a> {
    lists: Vec<(&'a str, Takes)>,
}

impl<'a> Syntax<'a> {
    /// Adds lists of options that take a value.
    pub fn valued(self, lists: &[&'a str]) -> Self {
        self.with(lists, Takes::Value)
    }

    /// Adds lists of options that take none.
    pub fn flags(self, lists: &[&'a str]) -> Self {
        self.with(lists, Takes::Nothing)
    }

    fn with(mut self, lists: &[&'a str], takes: Takes) -> Self {
        self.lists.extend(lists.iter().map(|list| (*list, takes)));
        self
    }

    fn entries(&self) -> impl Iterator<Item = (&'a str, Takes)> {
        self.lists.iter().flat_map(|&(list, takes)| {
            let words = list.split_ascii_whitespace();
            words.map(move |word| entry(word, takes))
        })
    }

    /// Returns what an option takes, or `None` if it is not known. A count, as in `-5`, always is.
    pub fn takes(&self, option: &str) -> Option<Takes> {
        let listed = self
            .entries()
            .find(|(name, _)| match name.strip_suffix('*') {
                Some(start) => option.starts_with(start),
                None => option == *name,
            });
        let is_count = is_number(option.trim_start_matches('-'));
        listed
            .map(|(_, takes)| takes)
            .or(is_count.then_some(Takes::Nothing))
    }

    pub fn knows(&self, option: &str) -> bool {
        self.takes(option).is_some()
    }

    /// Says whether `-ab` means `-a -b`, which it does unless an option is a word with one dash.
    pub fn bundles_letters(&self) -> bool {
        !self
            .entries()
            .any(|(name, _)| !name.starts_with("--") && name.len() > 2)
    }
}

fn entry(word: &str, takes: Takes) -> (&str, Takes) {
    let name = word.split_once('=').map_or(word, |(name, _)| name);
    match name.strip_suffix('?') {
        Some(name) => (name, Takes::AttachedValue),
        None => (name, takes),
    }
}

pub fn is_number(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}
