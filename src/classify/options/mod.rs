//! The one option scanner.
//!
//! ```text
//! argument = "--" | "--" name ["=" value] | "-" letter+ [value] | operand
//! ```
//!
//! The scanner needs to be told only which options take a value. If it is told of the others too,
//! it can say that one is unknown, and guess that the word after it is its value.

mod syntax;

use crate::model::text::TextRef;
pub use syntax::Syntax;
use syntax::{Takes, is_number};

/// An option's name, and its value if it has one.
type GivenOption<'a> = (String, Option<TextRef<'a>>);

/// A command line, split into its options and its operands.
#[derive(Debug, Default, PartialEq)]
pub struct Options<'a> {
    given: Vec<GivenOption<'a>>,
    pub operands: Vec<TextRef<'a>>,
    /// How many operands came before a `--`.
    pub dashes_at: Option<usize>,
    /// How many unknown options were taken to have a value.
    pub guesses: usize,
}

/// One way to read a command line.
#[derive(Clone, Copy)]
pub struct Reading<'s> {
    pub syntax: &'s Syntax<'s>,
    /// Whether the first operand ends the options, as it does for a program that runs another.
    pub in_order: bool,
    /// How many unknown options may take the next word for a value.
    pub most_guesses: usize,
}

impl<'a> Options<'a> {
    /// Scans arguments whose options and operands may come in any order. `valued` lists the options
    /// that take a value.
    pub fn scan(args: &[TextRef<'a>], valued: &[&str]) -> Self {
        Self::scan_plainly(args, valued, false)
    }

    /// Scans as `scan` does, except that the first operand ends the options.
    pub fn scan_in_order(args: &[TextRef<'a>], valued: &[&str]) -> Self {
        Self::scan_plainly(args, valued, true)
    }

    fn scan_plainly(args: &[TextRef<'a>], valued: &[&str], in_order: bool) -> Self {
        let reading = Reading {
            syntax: &Syntax::default().valued(valued),
            in_order,
            most_guesses: 0,
        };
        Self::read(args, reading)
    }

    /// Scans arguments in the way that `reading` says.
    pub fn read(mut args: &[TextRef<'a>], reading: Reading) -> Self {
        let syntax = reading.syntax;
        let bundles_letters = syntax.bundles_letters();
        let mut options = Self::default();
        while let Some(&arg) = args.split_off_first() {
            if arg == "--" {
                options.dashes_at = Some(options.operands.len());
                break;
            }
            if !is_option(arg) {
                options.operands.push(arg);
                if reading.in_order {
                    break;
                }
                continue;
            }
            if arg.starts_with("--") || !bundles_letters {
                options.add_word(arg, syntax, &mut args);
            } else {
                options.add_letters(arg.marked(), syntax, &mut args);
            }
            options.guess_value(reading, &mut args);
        }
        options.operands.extend(args);
        options
    }

    fn add_word(&mut self, arg: TextRef<'a>, syntax: &Syntax, later: &mut &[TextRef<'a>]) {
        let (name, value) = match arg.split_once("=") {
            Some((name, value)) => (name, Some(value)),
            None if syntax.takes(arg.marked()) == Some(Takes::Value) => {
                (arg, later.split_off_first().copied())
            }
            None => (arg, None),
        };
        self.given.push((name.marked().into(), value));
    }

    fn add_letters(&mut self, bundle: &'a str, syntax: &Syntax, later: &mut &[TextRef<'a>]) {
        for (at, letter) in bundle.char_indices().skip(1) {
            let name = format!("-{letter}");
            let attached = &bundle[at + letter.len_utf8()..];
            let value = match syntax.takes(&name) {
                None | Some(Takes::Nothing) => {
                    self.given.push((name, None));
                    continue;
                }
                Some(Takes::Value) if attached.is_empty() => later.split_off_first().copied(),
                Some(_) => Some(attached.into()),
            };
            self.given.push((name, value));
            return;
        }
    }

    /// Gives the next word to the last option, if that is unknown and may want it.
    fn guess_value(&mut self, reading: Reading, later: &mut &[TextRef<'a>]) {
        if self.guesses == reading.most_guesses {
            return;
        }
        let (Some((name, value @ None)), Some(&next)) = (self.given.last_mut(), later.first())
        else {
            return;
        };

        // Among operands, most unknown letters are flags, and the next word is a file.
        let is_likely = reading.in_order || name.len() > 2 || is_setting(next);
        let is_negation = name.starts_with("--no-");
        if is_likely && !is_negation && !is_option(next) && !reading.syntax.knows(name) {
            *value = later.split_off_first().copied();
            self.guesses += 1;
        }
    }

    /// Adds the options that came before a subcommand.
    pub fn after(mut self, earlier: &Self) -> Self {
        self.given.splice(..0, earlier.given.iter().cloned());
        self
    }

    /// Returns the options given that `syntax` does not list.
    pub fn unknown(&self, syntax: &Syntax) -> impl Iterator<Item = &str> {
        let names = self.given.iter().map(|(name, _)| name.as_str());
        names.filter(|name| !syntax.knows(name))
    }

    /// Says whether every value that was guessed is of a kind that no operand is likely to be.
    pub fn guessed_only_settings(&self, syntax: &Syntax) -> bool {
        let unknown = self.given.iter().filter(|(name, _)| !syntax.knows(name));
        unknown.filter_map(|(_, value)| *value).all(is_setting)
    }

    /// Returns how many times any of these options is given.
    pub fn count(&self, names: &str) -> usize {
        self.given
            .iter()
            .filter(|(name, _)| lists(names, name))
            .count()
    }

    /// Says whether any of these options is given. `--fix=false` does not count as `--fix`.
    pub fn has(&self, names: &str) -> bool {
        let mut names = names.split_ascii_whitespace();
        names.any(|listed| self.given.iter().any(|given| is_listed(given, listed)))
    }

    pub fn values(&self, names: &str) -> impl Iterator<Item = TextRef<'a>> {
        self.given
            .iter()
            .filter(move |(name, _)| lists(names, name))
            .filter_map(|(_, value)| *value)
    }

    /// Returns the last value given to any of these options, which is the one that most programs
    /// take.
    pub fn value(&self, names: &str) -> Option<TextRef<'a>> {
        self.values(names).last()
    }

    pub fn operand(&self, index: usize) -> Option<TextRef<'a>> {
        self.operands.get(index).copied()
    }

    /// Returns the first operand if it is known, for matching against the names of subcommands.
    pub fn verb(&self) -> Option<&'a str> {
        self.operand(0)?.known()
    }

    pub fn operands_before_dashes(&self) -> &[TextRef<'a>] {
        &self.operands[..self.dashes_at.unwrap_or(self.operands.len())]
    }

    pub fn operands_from(&self, index: usize) -> &[TextRef<'a>] {
        self.operands.get(index..).unwrap_or_default()
    }
}

/// Says whether `word` is in a space-separated list.
pub fn lists<'a>(list: &str, word: impl Into<TextRef<'a>>) -> bool {
    let word = word.into();
    list.split_ascii_whitespace()
        .any(|listed| word == listed.trim_end_matches('?'))
}

/// Says whether an option that was given matches an entry of a list: `--fix` or `--emit=stdout`.
fn is_listed((name, value): &GivenOption, listed: &str) -> bool {
    match listed.split_once('=') {
        Some((listed, wanted)) => name == listed && *value == Some(wanted.into()),
        None => name == listed && *value != Some("false".into()),
    }
}

fn is_option(word: TextRef) -> bool {
    word != "-" && word.starts_with("-")
}

fn is_setting(word: TextRef) -> bool {
    is_number(word.marked()) || lists("true false", word)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(line: &str) -> Vec<TextRef<'_>> {
        line.split(' ').map(TextRef::from).collect()
    }

    fn shown(options: Options) -> String {
        let mut shown = Vec::new();
        for (name, value) in options.given {
            shown.push(value.map_or(name.clone(), |value| format!("{name}={value}")));
        }
        shown.push("|".into());
        shown.extend(options.operands.iter().map(TextRef::to_string));
        shown.join(" ")
    }

    fn scanned(line: &str, valued: &str) -> String {
        shown(Options::scan(&words(line), &[valued]))
    }

    #[test]
    fn values_are_attached_or_follow() {
        assert_eq!(
            scanned("-uoa b -o c --out=d --out e", "-o --out"),
            "-u -o=a -o=c --out=d --out=e | b"
        );
        assert_eq!(scanned("-ni.bak a -i b", "-i?"), "-n -i=.bak -i= | a b");
    }

    #[test]
    fn dashes_or_an_operand_in_order_end_the_options() {
        assert_eq!(scanned("-a - -- -b", ""), "-a | - -b");
        assert_eq!(
            shown(Options::scan_in_order(&words("-a rm -b"), &[])),
            "-a | rm -b"
        );
    }

    #[test]
    fn an_unknown_word_takes_a_value_only_by_a_guess() {
        let syntax = Syntax::default().flags(&["--known --color-*"]);
        let line = words("--known a --color-x b --no-x c -x d --one e --two f");
        let guessing = |most_guesses| {
            let reading = Reading {
                syntax: &syntax,
                in_order: false,
                most_guesses,
            };
            shown(Options::read(&line, reading))
        };
        let start = "--known --color-x --no-x -x";
        assert_eq!(guessing(0), format!("{start} --one --two | a b c d e f"));
        assert_eq!(guessing(1), format!("{start} --one=e --two | a b c d f"));
        assert_eq!(guessing(9), format!("{start} --one=e --two=f | a b c d"));
    }

    #[test]
    fn an_option_can_be_asked_for_with_its_value() {
        let options = Options::scan(&words("--fix=false --emit stdout"), &["--emit"]);
        assert!(options.has("--fix=false") && options.has("--emit=stdout"));
        assert!(!options.has("--fix --emit=files"));
    }

    #[test]
    fn letters_are_not_bundled_for_a_program_with_one_dash_words() {
        assert_eq!(
            scanned("-verify -style x a", "-style"),
            "-verify -style=x | a"
        );
    }
}
