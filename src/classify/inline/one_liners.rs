//! The obvious write calls of Ruby and Perl.
//!
//! There is no grammar behind this, so such code is always opaque as well.

use crate::classify::Kind;
use crate::classify::action::{Action, script};
use crate::classify::options::lists;
use crate::model::text::{Hole, Text, TextRef};

/// Bounds on the work for one call.
const MOST_ARGUMENTS: usize = 64;
const MOST_MENTIONS: usize = 64;

type Calls = &'static [(&'static str, Meaning)];

/// What a known call does.
#[derive(Clone, Copy)]
pub enum Meaning {
    /// Writes the argument at this position.
    Write(Kind, usize),
    WriteAll(Kind),
    Move,
    RubyOpen,
    PerlOpen,
    Run,
}

#[rustfmt::skip]
pub const RUBY: Calls = &[
    ("File.write File.binwrite IO.write IO.binwrite File.truncate Dir.mkdir", Meaning::Write(Kind::File, 0)),
    ("FileUtils.touch FileUtils.mkdir FileUtils.mkdir_p", Meaning::Write(Kind::File, 0)),
    ("File.delete File.unlink Dir.rmdir Dir.delete FileUtils.rm FileUtils.rm_f", Meaning::Write(Kind::Entry, 0)),
    ("FileUtils.rm_r FileUtils.rm_rf", Meaning::Write(Kind::Remove, 0)),
    ("FileUtils.cp FileUtils.cp_r FileUtils.copy FileUtils.ln_s File.symlink File.chmod \
        FileUtils.chmod", Meaning::Write(Kind::Tree, 1)),
    ("File.rename FileUtils.mv FileUtils.move", Meaning::Move),
    ("File.open File.new open CSV.open", Meaning::RubyOpen),
    ("system exec", Meaning::Run),
];

#[rustfmt::skip]
pub const PERL: Calls = &[
    ("mkdir make_path mkpath truncate write_file", Meaning::Write(Kind::File, 0)),
    ("unlink rmdir", Meaning::WriteAll(Kind::Entry)),
    ("rmtree remove_tree", Meaning::WriteAll(Kind::Remove)),
    ("copy symlink chmod", Meaning::Write(Kind::File, 1)),
    ("rename move", Meaning::Move),
    ("open", Meaning::PerlOpen),
    ("system exec", Meaning::Run),
];

struct Program<'a> {
    source: &'a str,
    argv: &'a [Text],
}

/// Returns what the known calls in the code do, after an `Action::Opaque`.
pub fn actions(calls: Calls, source: TextRef, argv: &[Text]) -> Vec<Action> {
    let program = Program {
        source: source.marked(),
        argv,
    };

    let mut actions = vec![Action::Opaque];
    let mut rest = program.source;
    // Where a value is expected, a slash starts a regex. Anywhere else it divides.
    let mut expects_value = true;

    while let Some(first) = rest.chars().next() {
        let (name, after) = rest.split_at(rest.find(|c| !is_in_name(c)).unwrap_or(rest.len()));
        if first == '"' || first == '\'' || (first == '/' && expects_value) {
            rest = quoted(rest).1;
        } else if name.is_empty() {
            rest = &rest[first.len_utf8()..];
        } else if let Some(after_pattern) = skip_pattern(name, after) {
            rest = after_pattern;
        } else {
            if let Some((_, meaning)) = calls.iter().find(|(names, _)| lists(names, name)) {
                actions.extend(perform(*meaning, &program.arguments(after)));
            }
            rest = after;
        }
        if first != ' ' {
            let is_keyword = lists("if unless and or not while split", name);
            expects_value = is_keyword || "(;,=~!{&|".contains(first);
        }
    }
    actions
}

/// Returns what follows `m/…/` or `s/…/…/`, if `name` starts such a form.
fn skip_pattern<'a>(name: &str, after: &'a str) -> Option<&'a str> {
    if !after.starts_with(['/', '|', '#', '!', ',', ':']) {
        return None;
    }
    match name {
        "m" | "qr" | "if" | "unless" => Some(quoted(after).1),
        "s" | "tr" | "y" => {
            // The closing delimiter of the pattern opens the replacement.
            let (pattern, _) = quoted(after);
            Some(quoted(&after[1 + pattern.len()..]).1)
        }
        _ => None,
    }
}

fn perform(meaning: Meaning, args: &[Text]) -> Vec<Action> {
    match (meaning, args) {
        (Meaning::Write(kind, index), _) if index < args.len() => vec![write(kind, &args[index])],
        (Meaning::WriteAll(kind), _) => args.iter().map(|path| write(kind, path)).collect(),
        (Meaning::Move, [from, to, ..]) => vec![write(Kind::Remove, from), write(Kind::File, to)],
        (Meaning::RubyOpen, [path, mode, ..]) if ruby_mode_writes(mode) => {
            vec![write(Kind::File, path)]
        }
        (Meaning::PerlOpen, [_, mode, path, ..]) if perl_mode_writes(mode) => {
            vec![write(Kind::File, path)]
        }
        (Meaning::PerlOpen, [_, mode_and_path]) if perl_mode_writes(mode_and_path) => {
            let path = mode_and_path.view().trim_start(|c| ">+< ".contains(c));
            vec![Action::Write(Kind::File, path.into())]
        }
        (Meaning::Run, [line]) => vec![script(line)],
        (Meaning::Run, _) => vec![Action::Run(args.to_vec())],
        _ => Vec::new(),
    }
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_.$@".contains(c)
}

fn write(kind: Kind, path: &Text) -> Action {
    Action::Write(kind, path.clone())
}

fn ruby_mode_writes(mode: &Text) -> bool {
    mode.starts_with_any(&['w', 'a']) || mode.starts_with("r+")
}

/// Says whether a mode of Perl's `open` writes a file. `>&` only copies a descriptor.
fn perl_mode_writes(mode: &Text) -> bool {
    mode.starts_with_any(&['>', '+']) && !mode.contains("&")
}

/// Returns the text between the delimiter that starts `text` and its next unescaped copy, and what
/// follows.
fn quoted(text: &str) -> (&str, &str) {
    let Some(delimiter) = text.chars().next() else {
        return ("", "");
    };
    let mut escaped = false;
    for (at, c) in text.char_indices().skip(1) {
        if c == delimiter && !escaped {
            return (&text[1..at], &text[at + 1..]);
        }
        escaped = c == '\\' && !escaped;
    }
    (&text[1..], "")
}

/// Returns the inside of the string literal that starts `text`, if one does, and what follows.
fn string_literal(text: &str) -> Option<(&str, &str)> {
    text.starts_with(['"', '\'']).then(|| quoted(text))
}

/// Returns a string literal's value, which is known as far as its first interpolation.
fn interpolated(literal: &str) -> Text {
    TextRef::from(literal).unknown_from("#{").unknown_from("$")
}

impl Program<'_> {
    fn arguments(&self, call: &str) -> Vec<Text> {
        let mut rest = call.trim_start().trim_start_matches('(');
        let mut args = Vec::new();
        loop {
            let (value, after) = self.argument(rest.trim_start());
            args.push(value);
            match after.strip_prefix(',') {
                Some(after) if args.len() < MOST_ARGUMENTS => rest = after,
                _ => return args,
            }
        }
    }

    /// Returns the value of the argument that starts `text`, and what follows it.
    fn argument<'t>(&self, text: &'t str) -> (Text, &'t str) {
        let (literal, rest) = string_literal(text).unwrap_or(("", text));
        let end = rest.find([',', ')', ';', '\n', '}']).unwrap_or(rest.len());
        let expression = rest[..end].trim();
        let value = if literal.is_empty() {
            self.value_of(expression)
        } else if expression.starts_with(['+', '.']) {
            interpolated(literal) + Hole::Anything
        } else {
            interpolated(literal)
        };
        (value, &rest[end..])
    }

    /// Returns the value of a script argument, or of a variable that is assigned a literal.
    fn value_of(&self, expression: &str) -> Text {
        if expression.is_empty() {
            return Text::unknown();
        }
        if let Some(index) = expression.trim_start_matches('$').strip_prefix("ARGV[") {
            let index: Option<usize> = index.trim_end_matches(']').parse().ok();
            let arg = index.and_then(|index| self.argv.get(index));
            return arg.cloned().unwrap_or_else(Text::unknown);
        }

        let mut values = Vec::new();
        for (at, _) in self.source.match_indices(expression).take(MOST_MENTIONS) {
            let after = self.source[at + expression.len()..].trim_start();
            let Some(assigned) = after.strip_prefix('=') else {
                continue;
            };
            values.push(match string_literal(assigned.trim_start()) {
                Some((literal, _)) => interpolated(literal),
                None => Text::unknown(),
            });
        }
        Text::any_of(&values)
    }
}
