//! `sed`: editing in place, and the commands of its script that write or run.
//!
//! ```text
//! command = address* ("s" D regex D text D flags ["w" file] | "y" D text D text D | ("w" | "W") file | "e" [shell]
//!                    | ("a" | "i" | "c" | "r" | "R" | "#") rest-of-line | (":" | "b" | "t" | "T") label | letter)
//! ```

use super::{Action, Invocation, write_each};
use crate::classify::Kind;

pub fn sed(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    let mut scripts: Vec<&str> = options.values("-e --expression").collect();
    let script_is_operand = scripts.is_empty() && !options.has("-f --file");
    let mut operands = &options.operands[..];
    let mut backup = options.value("-i -I --in-place").unwrap_or_default();
    // BSD takes the backup suffix as a word of its own: `-i ''` or `-i .bak`.
    if let [suffix, rest @ ..] = operands
        && (suffix.is_empty()
            || (suffix.starts_with('.')
                && !suffix.contains('/')
                && rest.len() > usize::from(script_is_operand)))
        && call.args.windows(2).any(|pair| {
            pair[0].starts_with('-') && pair[0].ends_with(['i', 'I']) && pair[1] == *suffix
        })
    {
        (backup, operands) = (suffix, rest);
    }
    if script_is_operand {
        scripts.extend(operands.split_off_first());
    }
    let mut actions = script_actions(&scripts.join("\n"));
    if options.has("-i -I --in-place") {
        actions.extend(edited_in_place(operands, backup));
    }
    if options.has("-f --file") {
        actions.push(Action::Opaque);
    }
    actions
}

pub fn edited_in_place(files: &[&str], backup_suffix: &str) -> Vec<Action> {
    let backups = files
        .iter()
        .filter(|_| !backup_suffix.is_empty())
        .map(|file| format!("{file}{backup_suffix}"));
    write_each(
        Kind::File,
        files.iter().map(|&file| file.to_owned()).chain(backups),
    )
}

fn script_actions(mut script: &str) -> Vec<Action> {
    let mut actions = Vec::new();
    while let Some(command) = next_char(&mut script) {
        match command {
            '/' => skip_delimited(&mut script, '/', true),
            '\\' => {
                let delimiter = next_char(&mut script).unwrap_or('/');
                skip_delimited(&mut script, delimiter, true);
            }
            's' | 'y' => {
                let delimiter = next_char(&mut script).unwrap_or('/');
                skip_delimited(&mut script, delimiter, command == 's');
                skip_delimited(&mut script, delimiter, false);
                let after_flags = script
                    .trim_start_matches(|c: char| c.is_ascii_digit() || "gpiImMe".contains(c));
                actions.extend(
                    script[..script.len() - after_flags.len()]
                        .contains('e')
                        .then_some(Action::Opaque),
                );
                script = after_flags;
            }
            'w' | 'W' => actions.push(Action::Write(
                Kind::File,
                take_until(&mut script, &['\n']).trim().into(),
            )),
            'e' => actions.extend([
                super::script(take_until(&mut script, &['\n'])),
                Action::Opaque,
            ]),
            'a' | 'i' | 'c' => skip_delimited(&mut script, '\n', false),
            'r' | 'R' | '#' => drop(take_until(&mut script, &['\n'])),
            ':' | 'b' | 't' | 'T' => drop(take_until(&mut script, &['\n', ';'])),
            _ => {}
        }
    }
    actions
}

fn next_char(script: &mut &str) -> Option<char> {
    let next = script.chars().next()?;
    *script = &script[next.len_utf8()..];
    Some(next)
}

fn take_until<'a>(script: &mut &'a str, ends: &[char]) -> &'a str {
    let (taken, rest) = script.split_at(script.find(ends).unwrap_or(script.len()));
    *script = rest;
    taken
}

/// In a regex, a delimiter inside brackets is an ordinary character.
pub fn skip_delimited(script: &mut &str, delimiter: char, is_regex: bool) {
    while let Some(next) = next_char(script) {
        match next {
            _ if next == delimiter => return,
            '\\' => drop(next_char(script)),
            '[' if is_regex => {
                let class = script.strip_prefix('^').unwrap_or(script);
                if let Some(end) = class
                    .char_indices()
                    .skip(1)
                    .take(256)
                    .find(|&(_, c)| c == ']')
                {
                    *script = &class[end.0 + 1..];
                }
            }
            _ => {}
        }
    }
}
