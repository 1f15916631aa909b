//! The one option scanner.
//!
//! ```text
//! argument = "--" | "--" name ["=" value] | "-" letter+ [value] | operand
//! ```
//!
//! Options are written as lists with spaces: `"-o --output"`. The scanner needs to be told only which ones take a
//! value. `-i?` takes one only if it is attached. Listing a word with one dash, such as `-style`, says that the
//! program does not bundle letters.

#[derive(Debug, Default, PartialEq)]
pub struct Options<'a> {
    given: Vec<(String, Option<&'a str>)>,
    pub operands: Vec<&'a str>,
    /// How many operands came before a `--`.
    pub dashes_at: Option<usize>,
}

impl<'a> Options<'a> {
    /// With `in_order`, the first operand ends the options, as it does for a program that runs another.
    pub fn scan(args: &'a [String], valued: &[&str], in_order: bool) -> Self {
        let listed = || valued.iter().flat_map(|list| list.split_ascii_whitespace());
        let needs_value = |name: &str| listed().any(|option| option == name);
        let may_have_value =
            |name: &str| listed().any(|option| option.strip_suffix('?') == Some(name));
        let mut options = Self::default();
        let mut args = args.iter().map(String::as_str);
        while let Some(arg) = args.next() {
            if arg == "--" {
                options.dashes_at = Some(options.operands.len());
                break;
            } else if arg == "-" || !arg.starts_with('-') {
                options.operands.push(arg);
                if in_order {
                    break;
                }
            } else if arg.starts_with("--") || listed().any(is_one_dash_word) {
                options.given.push(match arg.split_once('=') {
                    Some((name, value)) => (name.into(), Some(value)),
                    None => (
                        arg.into(),
                        if needs_value(arg) { args.next() } else { None },
                    ),
                });
            } else {
                for (at, letter) in arg.char_indices().skip(1) {
                    let (name, rest) = (format!("-{letter}"), &arg[at + letter.len_utf8()..]);
                    let value = match rest {
                        "" if needs_value(&name) => args.next(),
                        _ if needs_value(&name) || may_have_value(&name) => Some(rest),
                        _ => None,
                    };
                    options.given.push((name, value));
                    if value.is_some() {
                        break;
                    }
                }
            }
        }
        options.operands.extend(args);
        options
    }

    /// `--fix=false` does not count.
    pub fn has(&self, names: &str) -> bool {
        self.given
            .iter()
            .any(|(name, value)| lists(names, name) && *value != Some("false"))
    }

    pub fn values(&self, names: &str) -> impl Iterator<Item = &'a str> {
        self.given
            .iter()
            .filter(move |(name, _)| lists(names, name))
            .filter_map(|(_, value)| *value)
    }

    /// The last value given, as most programs take it.
    pub fn value(&self, names: &str) -> Option<&'a str> {
        self.values(names).last()
    }

    pub fn operand(&self, index: usize) -> Option<&'a str> {
        self.operands.get(index).copied()
    }

    pub fn operands_before_dashes(&self) -> &[&'a str] {
        &self.operands[..self.dashes_at.unwrap_or(self.operands.len())]
    }

    pub fn operands_from(&self, index: usize) -> &[&'a str] {
        self.operands.get(index..).unwrap_or_default()
    }
}

pub fn lists(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace()
        .any(|listed| listed.trim_end_matches('?') == word)
}

pub fn is_one_dash_word(option: &str) -> bool {
    !option.starts_with("--") && option.trim_end_matches('?').len() > 2
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scanned(line: &str, valued: &str, in_order: bool) -> String {
        let args: Vec<String> = line.split(' ').map(String::from).collect();
        let options = Options::scan(&args, &[valued], in_order);
        let given = options
            .given
            .iter()
            .map(|(name, value)| value.map_or(name.clone(), |v| format!("{name}={v}")));
        format!(
            "{} | {}",
            given.collect::<Vec<_>>().join(" "),
            options.operands.join(" ")
        )
    }

    #[test]
    fn values_are_attached_or_follow() {
        assert_eq!(
            scanned("-uoa b -o c --out=d --out e", "-o --out", false),
            "-u -o=a -o=c --out=d --out=e | b"
        );
        assert_eq!(
            scanned("-ni.bak a -i b", "-i?", false),
            "-n -i=.bak -i= | a b"
        );
    }

    #[test]
    fn dashes_or_an_operand_in_order_end_the_options() {
        assert_eq!(scanned("-a - -- -b", "", false), "-a | - -b");
        assert_eq!(scanned("-a rm -b", "", true), "-a | rm -b");
    }

    #[test]
    fn letters_are_not_bundled_for_a_program_with_one_dash_words() {
        assert_eq!(
            scanned("-verify -style x a", "-style", false),
            "-verify -style=x | a"
        );
    }
}
