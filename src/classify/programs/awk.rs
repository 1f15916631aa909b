//! `awk`: editing in place, and the statements of its program that write or run.
//!
//! A `>` writes only in a `print` or `printf` statement and outside brackets. Anywhere else it
//! compares.

use super::sed::skip_delimited;
use super::{Action, Invocation, script, write_each};
use crate::classify::Kind;
use crate::model::text::{Hole, Text, TextRef};
use Token::{Literal, Name, Regex, Sign};
use std::collections::HashMap;

/// Bounds on one value, so that `x = x x` cannot grow without end.
const MOST_PIECES: usize = 64;
const LONGEST_VARIABLE: usize = 4096;

#[derive(PartialEq)]
enum Token<'a> {
    Name(TextRef<'a>),
    Literal(Text),
    Regex,
    Sign(char),
}

type Variables<'a> = HashMap<TextRef<'a>, Text>;

pub fn awk(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    let (program, operands) = match options.value("-e --source") {
        None if !options.has("-f -E --file") => (options.operand(0), options.operands_from(1)),
        given => (given, &options.operands[..]),
    };
    let (settings, files): (Vec<TextRef>, Vec<TextRef>) =
        operands.iter().partition(|operand| operand.contains("="));

    let mut variables = Variables::new();
    for setting in options.values("-v --assign").chain(settings) {
        if let Some((name, value)) = setting.split_once("=") {
            variables.insert(name, value.into());
        }
    }
    if let [file] = files[..] {
        variables.insert("FILENAME".into(), file.into());
    }

    let mut actions = match program {
        Some(program) if program != TextRef::UNKNOWN => {
            program_actions(&tokens(program.marked()), variables)
        }
        _ => vec![Action::Opaque],
    };
    let mut libraries = options.values("-i --include");
    if libraries.any(|library| library.starts_with("inplace")) {
        actions.extend(write_each(Kind::File, files));
    }
    actions
}

fn program_actions<'a>(tokens: &[Token<'a>], mut variables: Variables<'a>) -> Vec<Action> {
    let statements = tokens.split(|token| matches!(token, Sign(';' | '\n' | '{' | '}')));
    statements
        .flat_map(|statement| statement_actions(statement, &mut variables))
        .collect()
}

fn statement_actions<'a>(statement: &[Token<'a>], variables: &mut Variables<'a>) -> Vec<Action> {
    let mut actions = Vec::new();
    let mut brackets = 0;
    let mut printing = false;
    for (at, token) in statement.iter().enumerate() {
        let (before, after) = (&statement[..at], &statement[at + 1..]);
        let may_redirect = printing && brackets == 0;
        let follows_bar = before.ends_with(&[Sign('|')]);
        match token {
            Sign('(' | '[') => brackets += 1,
            Sign(')' | ']') => brackets -= 1,
            Name(name) if *name == "print" || *name == "printf" => {
                brackets = 0;
                printing = true;
            }
            Name(name) if *name == "system" => actions.push(script(value(after, variables))),
            Name(name) if *name == "getline" && follows_bar => {
                actions.push(script(value(&before[..at - 1], variables)));
            }
            Name(name) if is_assignment(after) => {
                variables.insert(*name, value(&after[1..], variables));
            }
            Sign('>') if may_redirect => {
                let file = after.strip_prefix(&[Sign('>')]).unwrap_or(after);
                actions.push(Action::Write(Kind::File, value(file, variables)));
                printing = false;
            }
            Sign('|') if may_redirect && !follows_bar && !after.starts_with(&[Sign('|')]) => {
                actions.push(script(value(after, variables)));
                printing = false;
            }
            _ => {}
        }
    }
    actions
}

fn is_assignment(after_name: &[Token]) -> bool {
    after_name.starts_with(&[Sign('=')]) && !after_name.starts_with(&[Sign('='), Sign('=')])
}

/// Returns the value of a concatenation, or of a `sprintf` as far as its first conversion.
fn value<'a>(tokens: &[Token<'a>], variables: &Variables<'a>) -> Text {
    let mut value = Text::default();
    for (at, token) in tokens.iter().enumerate().take(MOST_PIECES) {
        match (token, tokens.get(at + 2)) {
            (Name(name), Some(Literal(format))) if *name == "sprintf" => {
                return value + format.view().before_first("%") + Hole::Anything;
            }
            (Name(name), _) => match variables.get(name) {
                Some(known) if known.len() < LONGEST_VARIABLE => value.push(known),
                _ => value.push(Hole::Anything),
            },
            (Literal(literal), _) => value.push(literal),
            (Regex, _) => value.push(Hole::Anything),
            (Sign(_), _) => {}
        }
    }
    value
}

fn tokens(mut program: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    while let Some(first) = program.chars().next() {
        let start = program;
        program = &program[first.len_utf8()..];
        let follows_value = matches!(
            tokens.last(),
            Some(Name(_) | Literal(_) | Regex | Sign(')' | ']'))
        );
        match first {
            ' ' | '\t' => {}
            '\\' => program = program.strip_prefix('\n').unwrap_or(program),
            '#' => program = program.trim_start_matches(|c| c != '\n'),
            '/' if !follows_value => {
                skip_delimited(&mut program, '/', true);
                tokens.push(Regex);
            }
            '"' => {
                skip_delimited(&mut program, '"', false);
                let quoted = &start[1..start.len() - program.len()];
                let inside = TextRef::from(quoted.strip_suffix('"').unwrap_or(quoted));
                tokens.push(Literal(inside.unescaped()));
            }
            _ if is_in_name(first) => {
                program = start.trim_start_matches(is_in_name);
                tokens.push(Name(start[..start.len() - program.len()].into()));
            }
            _ => tokens.push(Sign(first)),
        }
    }
    tokens
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || Hole::marked_by(c).is_some()
}
