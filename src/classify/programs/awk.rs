//! `awk`: editing in place, and the statements of its program that write or run.
//!
//! A `>` writes only in a `print` or `printf` statement and outside brackets. Anywhere else it compares.

use super::sed::skip_delimited;
use super::{Action, Invocation, write_each};
use crate::classify::Kind;
use crate::model::text;
use std::collections::HashMap;

#[derive(PartialEq)]
enum Token<'a> {
    Name(&'a str),
    Text(String),
    Sign(char),
}
use Token::{Name, Sign, Text};

pub fn awk(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    let mut operands = &options.operands[..];
    let from_file = options.has("-f -E --file");
    let program = options
        .value("-e --source")
        .or_else(|| operands.split_off_first().filter(|_| !from_file).copied());
    let operands = if from_file {
        &options.operands
    } else {
        operands
    };
    let (settings, files): (Vec<&str>, Vec<&str>) =
        operands.iter().partition(|operand| operand.contains('='));
    let settings = options
        .values("-v --assign")
        .chain(settings)
        .filter_map(|setting| setting.split_once('='));
    let mut variables: HashMap<&str, String> =
        settings.map(|(name, value)| (name, value.into())).collect();
    if let [file] = files[..] {
        variables.insert("FILENAME", file.into());
    }
    let mut actions = program.map_or(vec![Action::Opaque], |program| {
        program_actions(&tokens(program), variables)
    });
    if options
        .values("-i --include")
        .any(|library| library.starts_with("inplace"))
    {
        actions.extend(write_each(Kind::File, files));
    }
    actions
}

fn program_actions<'a>(
    tokens: &[Token<'a>],
    mut variables: HashMap<&'a str, String>,
) -> Vec<Action> {
    let mut actions = Vec::new();
    for statement in tokens.split(|token| matches!(token, Sign(';' | '\n' | '{' | '}'))) {
        let (mut depth, mut printing) = (0, false);
        for (at, token) in statement.iter().enumerate() {
            let rest = &statement[at + 1..];
            match token {
                Sign('(' | '[') => depth += 1,
                Sign(')' | ']') => depth -= 1,
                Name("print" | "printf") => (depth, printing) = (0, true),
                Name("system") => actions.push(super::script(&value(rest, &variables))),
                Name("getline") if at > 0 && statement[at - 1] == Sign('|') => {
                    actions.push(super::script(&value(&statement[..at - 1], &variables)));
                }
                Name(name)
                    if rest.first() == Some(&Sign('=')) && rest.get(1) != Some(&Sign('=')) =>
                {
                    variables.insert(name, value(&rest[1..], &variables));
                }
                Sign('>') if printing && depth == 0 => {
                    actions.push(Action::Write(
                        Kind::File,
                        value(rest.strip_prefix(&[Sign('>')]).unwrap_or(rest), &variables),
                    ));
                    printing = false;
                }
                Sign('|')
                    if printing
                        && depth == 0
                        && rest.first() != Some(&Sign('|'))
                        && statement[at - 1] != Sign('|') =>
                {
                    actions.push(super::script(&value(rest, &variables)));
                    printing = false;
                }
                _ => {}
            }
        }
    }
    actions
}

/// The value of a concatenation, or of a `sprintf` as far as its first conversion.
fn value(tokens: &[Token], variables: &HashMap<&str, String>) -> String {
    let mut value = String::new();
    for (at, token) in tokens.iter().enumerate().take(64) {
        match (token, tokens.get(at + 2)) {
            (Name("sprintf"), Some(Text(format))) => {
                return format!(
                    "{value}{}{}",
                    format.split('%').next().unwrap_or_default(),
                    text::UNKNOWN
                );
            }
            (Text(literal), _) => value.push_str(literal),
            (Name(name), _) => value.push_str(
                variables
                    .get(name)
                    .filter(|known| known.len() < 4096)
                    .map_or(text::UNKNOWN_TEXT, String::as_str),
            ),
            (Sign(_), _) => {}
        }
    }
    value
}

fn tokens(mut program: &str) -> Vec<Token<'_>> {
    let is_name = |c: char| c.is_alphanumeric() || c == '_' || text::HOLES.contains(&c);
    let mut tokens = Vec::new();
    while let Some(first) = program.chars().next() {
        let start = program;
        program = &program[first.len_utf8()..];
        let divides = matches!(tokens.last(), Some(Name(_) | Text(_) | Sign(')' | ']')));
        match first {
            ' ' | '\t' => {}
            '\\' => program = program.strip_prefix('\n').unwrap_or(program),
            '#' => program = &program[program.find('\n').unwrap_or(program.len())..],
            '/' if !divides => {
                skip_delimited(&mut program, '/', true);
                tokens.push(Name("/regex/"));
            }
            '"' => {
                skip_delimited(&mut program, '"', false);
                let quoted = &start[1..start.len() - program.len()];
                tokens.push(Text(text::unescape(
                    quoted.strip_suffix('"').unwrap_or(quoted),
                )));
            }
            _ if is_name(first) => {
                program = start.trim_start_matches(is_name);
                tokens.push(Name(&start[..start.len() - program.len()]));
            }
            _ => tokens.push(Sign(first)),
        }
    }
    tokens
}
