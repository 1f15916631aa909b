//! The obvious write calls of Ruby and Perl. There is no grammar behind this, so such code is always opaque as well.

use crate::classify::Kind;
use crate::classify::action::{Action, Language, script};
use crate::classify::options::lists;
use crate::model::text;

#[derive(Clone, Copy)]
enum Does {
    /// Writes the argument at this position.
    Write(Kind, usize),
    WriteAll(Kind),
    Move,
    RubyOpen,
    PerlOpen,
    Run,
}

#[rustfmt::skip]
const RUBY: &[(&str, Does)] = &[
    ("File.write File.binwrite IO.write IO.binwrite File.truncate Dir.mkdir", Does::Write(Kind::File, 0)),
    ("FileUtils.touch FileUtils.mkdir FileUtils.mkdir_p", Does::Write(Kind::File, 0)),
    ("File.delete File.unlink Dir.rmdir Dir.delete FileUtils.rm FileUtils.rm_f", Does::Write(Kind::Entry, 0)),
    ("FileUtils.rm_r FileUtils.rm_rf", Does::Write(Kind::Remove, 0)),
    ("FileUtils.cp FileUtils.cp_r FileUtils.copy FileUtils.ln_s File.symlink File.chmod \
        FileUtils.chmod", Does::Write(Kind::Tree, 1)),
    ("File.rename FileUtils.mv FileUtils.move", Does::Move),
    ("File.open File.new open CSV.open", Does::RubyOpen),
    ("system exec", Does::Run),
];

#[rustfmt::skip]
const PERL: &[(&str, Does)] = &[
    ("mkdir make_path mkpath truncate write_file", Does::Write(Kind::File, 0)),
    ("unlink rmdir", Does::WriteAll(Kind::Entry)),
    ("rmtree remove_tree", Does::WriteAll(Kind::Remove)),
    ("copy symlink chmod", Does::Write(Kind::File, 1)),
    ("rename move", Does::Move),
    ("open", Does::PerlOpen),
    ("system exec", Does::Run),
];

pub fn actions(language: Language, source: &str, argv: &[&str]) -> Vec<Action> {
    let calls = if language == Language::Ruby {
        RUBY
    } else {
        PERL
    };
    let is_name = |c: char| c.is_ascii_alphanumeric() || "_.$@".contains(c);
    let mut actions = vec![Action::Opaque];
    let mut rest = source;
    let mut previous = ';';
    while let Some(first) = rest.chars().next() {
        let (name, after) = rest.split_at(rest.find(|c| !is_name(c)).unwrap_or(rest.len()));
        let delimiter = after.chars().next().filter(|c| "/|#!,:".contains(*c));
        rest = match (first, delimiter) {
            ('"' | '\'', _) => quoted(rest).1,
            ('/', _) if "(;,=~!{&|".contains(previous) => quoted(rest).1,
            (_, Some(_)) if lists("m qr if unless", name) => quoted(after).1,
            // The closing delimiter of the pattern opens the replacement.
            (_, Some(_)) if lists("s tr y", name) => quoted(&after[1 + quoted(after).0.len()..]).1,
            _ if name.is_empty() => &rest[first.len_utf8()..],
            _ => {
                if let Some((_, does)) = calls.iter().find(|(names, _)| lists(names, name)) {
                    actions.extend(perform(*does, &arguments(after, source, argv)));
                }
                after
            }
        };
        previous = if lists("if unless and or not while split", name) {
            ';'
        } else if first == ' ' {
            previous
        } else {
            first
        };
    }
    actions
}

fn perform(does: Does, args: &[String]) -> Vec<Action> {
    let write = |kind, index: usize| {
        args.get(index)
            .map(|path| Action::Write(kind, path.clone()))
    };
    match (does, args) {
        (Does::Write(kind, index), _) => Vec::from_iter(write(kind, index)),
        (Does::WriteAll(kind), _) => (0..args.len())
            .filter_map(|index| write(kind, index))
            .collect(),
        (Does::Move, [_, _, ..]) => write(Kind::Remove, 0)
            .into_iter()
            .chain(write(Kind::File, 1))
            .collect(),
        (Does::RubyOpen, [_, mode, ..])
            if mode.starts_with(['w', 'a']) || mode.starts_with("r+") =>
        {
            Vec::from_iter(write(Kind::File, 0))
        }
        (Does::PerlOpen, [_, mode, path @ ..])
            if mode.starts_with(['>', '+']) && !mode.contains('&') =>
        {
            let in_mode = || mode.trim_start_matches(['>', '+', '<', ' ']).to_owned();
            vec![Action::Write(
                Kind::File,
                path.first().cloned().unwrap_or_else(in_mode),
            )]
        }
        (Does::Run, [line]) => vec![script(line)],
        (Does::Run, _) => vec![Action::Run(args.to_vec())],
        _ => Vec::new(),
    }
}

/// The text between the delimiter that starts `text` and its next unescaped copy, and what follows.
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

fn arguments(call: &str, source: &str, argv: &[&str]) -> Vec<String> {
    let mut rest = call.trim_start().trim_start_matches('(');
    let mut args = Vec::new();
    loop {
        rest = rest.trim_start();
        let (literal, after) = if rest.starts_with(['"', '\'']) {
            quoted(rest)
        } else {
            ("", rest)
        };
        let (expression, after) = after.split_at(
            after
                .find([',', ')', ';', '\n', '}'])
                .unwrap_or(after.len()),
        );
        let expression = expression.trim();
        args.push(match literal {
            "" => value_of(expression, source, argv),
            _ if expression.starts_with(['+', '.']) => {
                format!("{}{}", interpolated(literal), text::UNKNOWN)
            }
            _ => interpolated(literal),
        });
        match after.strip_prefix(',') {
            Some(after) if args.len() < 64 => rest = after,
            _ => return args,
        }
    }
}

fn interpolated(literal: &str) -> String {
    let hole = literal
        .find("#{")
        .into_iter()
        .chain(literal.find('$'))
        .min();
    hole.map_or(literal.into(), |at| {
        format!("{}{}", &literal[..at], text::UNKNOWN)
    })
}

/// A script argument, or a variable that is assigned a literal.
fn value_of(expression: &str, source: &str, argv: &[&str]) -> String {
    if let Some(index) = expression.trim_start_matches('$').strip_prefix("ARGV[") {
        return index
            .trim_end_matches(']')
            .parse()
            .ok()
            .and_then(|index: usize| argv.get(index))
            .map_or_else(text::unknown, |&arg| arg.into());
    }
    let assignments = source
        .match_indices(expression)
        .take(64)
        .filter(|_| !expression.is_empty());
    let values = assignments.filter_map(|(at, _)| {
        source[at + expression.len()..]
            .trim_start()
            .strip_prefix('=')
    });
    let literal = |value: &str| {
        if value.starts_with(['"', '\'']) {
            interpolated(quoted(value).0)
        } else {
            text::unknown()
        }
    };
    text::any_of(values.map(|value| literal(value.trim_start())))
}
