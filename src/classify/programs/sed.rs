//! `sed`: editing in place, and the commands of its script that write or run.
//!
//! ```text
//! command = address* ( "s" D regex D text D flags ["w" file] | "y" D text D text D
//!                    | ("w" | "W") file | "e" [shell] | (":" | "b" | "t" | "T") label
//!                    | ("a" | "i" | "c" | "r" | "R" | "#") rest-of-line | letter )
//! ```

use super::{Action, Invocation, lists, write_each};
use crate::classify::Kind;
use crate::model::text::{Text, TextRef};

/// The most characters in a class. A `[` with no `]` within this many opens none.
const LONGEST_CLASS: usize = 256;

pub fn sed(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    let mut scripts: Vec<TextRef> = options.values("-e --expression").collect();
    let script_is_operand = scripts.is_empty() && !options.has("-f --file");
    let mut operands = &options.operands[..];
    let mut backup_suffix = options.value("-i -I --in-place").unwrap_or_default();
    if starts_with_backup_suffix(call, script_is_operand) {
        backup_suffix = operands[0];
        operands = &operands[1..];
    }
    if script_is_operand {
        scripts.extend(operands.split_off_first());
    }

    let mut actions = script_actions(Text::joined(&scripts, "\n").marked());
    if options.has("-i -I --in-place") {
        actions.extend(edited_in_place(operands, backup_suffix));
    }
    if options.has("-f --file") || scripts.contains(&TextRef::UNKNOWN) {
        actions.push(Action::Opaque);
    }
    actions
}

/// Says whether the first operand is the backup suffix, which BSD takes as a word of its own:
/// `-i ''` or `-i .bak`.
fn starts_with_backup_suffix(call: &Invocation, script_is_operand: bool) -> bool {
    let [suffix, rest @ ..] = &call.options.operands[..] else {
        return false;
    };
    let still_needed = if script_is_operand { 2 } else { 1 };
    let is_extension = suffix.starts_with(".") && !suffix.has_separator();
    // No script looks like these.
    let is_usual = lists("bak orig old backup tmp ~", suffix) || suffix.starts_with("_");
    let fits = suffix.is_empty() || ((is_extension || is_usual) && rest.len() >= still_needed);
    let mut pairs = call.args.windows(2);
    fits && pairs.any(|pair| ends_with_in_place_option(pair[0]) && pair[1] == *suffix)
}

fn ends_with_in_place_option(arg: TextRef) -> bool {
    arg.starts_with("-") && (arg.ends_with("i") || arg.ends_with("I"))
}

/// Returns the writes to files that are edited in place, and to their backups.
pub fn edited_in_place(files: &[TextRef], backup_suffix: TextRef) -> Vec<Action> {
    let mut actions = write_each(Kind::File, files);
    if !backup_suffix.is_empty() {
        let backups = files.iter().map(|&file| file + backup_suffix);
        actions.extend(write_each(Kind::File, backups));
    }
    actions
}

fn script_actions(mut script: &str) -> Vec<Action> {
    let script = &mut script;
    let mut actions = Vec::new();
    while let Some(command) = next_char(script) {
        match command {
            '/' => skip_delimited(script, '/', true),
            '\\' => {
                let delimiter = next_char(script).unwrap_or('/');
                skip_delimited(script, delimiter, true);
            }
            's' | 'y' => {
                let delimiter = next_char(script).unwrap_or('/');
                skip_delimited(script, delimiter, command == 's');
                skip_delimited(script, delimiter, false);
                let flags = take_until(script, |c| !c.is_ascii_digit() && !"gpiImMe".contains(c));
                if flags.contains('e') {
                    actions.push(Action::Opaque);
                }
            }
            'w' | 'W' => actions.push(Action::Write(Kind::File, take_line(script).trim().into())),
            'e' => actions.extend([super::script(take_line(script)), Action::Opaque]),
            'a' | 'i' | 'c' => skip_delimited(script, '\n', false),
            'r' | 'R' | '#' => {
                take_line(script);
            }
            ':' | 'b' | 't' | 'T' => {
                take_until(script, |c| c == '\n' || c == ';');
            }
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

fn take_until<'a>(script: &mut &'a str, ends: impl Fn(char) -> bool) -> &'a str {
    let (taken, rest) = script.split_at(script.find(ends).unwrap_or(script.len()));
    *script = rest;
    taken
}

fn take_line<'a>(script: &mut &'a str) -> &'a str {
    take_until(script, |c| c == '\n')
}

/// Passes over the text through the next unescaped `delimiter`. In a regex, a delimiter inside
/// brackets is an ordinary character.
pub fn skip_delimited(script: &mut &str, delimiter: char, is_regex: bool) {
    while let Some(next) = next_char(script) {
        if next == delimiter {
            return;
        }
        if next == '\\' {
            next_char(script);
        } else if next == '[' && is_regex {
            skip_class(script);
        }
    }
}

fn skip_class(script: &mut &str) {
    let class = script.strip_prefix('^').unwrap_or(script);
    // A `]` that comes first is a member.
    let mut members = class.char_indices().skip(1).take(LONGEST_CLASS);
    if let Some((end, _)) = members.find(|&(_, c)| c == ']') {
        *script = &class[end + 1..];
    }
}
