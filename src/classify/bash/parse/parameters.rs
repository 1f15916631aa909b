//! Lowers `${…}`: the few forms whose value is worked out, and the commands inside the rest.

use super::words::between;
use super::{Lowering, zsh};
use crate::classify::bash::ast::{Operation, Part};
use crate::model::text::TextRef;
use shuck_ast as shuck;

impl Lowering<'_> {
    /// Lowers `${name}`, `${name[index]}` or `${name OPERATOR operand}`.
    pub(super) fn parameter(&self, raw: &str, operand: Option<&shuck::Word>) -> Part {
        self.known_parameter(between(raw, "${", "}"), operand)
            .unwrap_or_else(|| {
                let inside = raw.get(2..).unwrap_or_default();
                Part::Unknown(self.expansions_in(inside))
            })
    }

    fn known_parameter(&self, inner: &str, operand: Option<&shuck::Word>) -> Option<Part> {
        let name_end = inner.find(|c: char| !c.is_ascii_alphanumeric() && !"_@*".contains(c));
        let (name, rest) = inner.split_at(name_end.unwrap_or(inner.len()));
        if name.is_empty() {
            return None;
        }

        if self.options.is_zsh
            && let Some((operation, "")) = zsh::modifiers(rest)
        {
            return Some(Part::Zsh(vec![Part::Variable {
                name: name.into(),
                operation,
            }]));
        }

        let rest = rest
            .strip_prefix(':')
            .filter(|after| after.starts_with(['-', '=', '?']))
            .unwrap_or(rest);
        let operation = match rest.split_at_checked(1) {
            None => return Some(variable(name)),
            Some(("?", message)) if !message.contains(['(', '`']) => return Some(variable(name)),
            Some((sign @ ("-" | "="), _)) => Operation::Default {
                word: operand.map(|word| self.word(word)).unwrap_or_default(),
                assign: sign == "=",
            },
            Some(("[", "@]" | "*]")) => Operation::All,
            Some(("[", index)) => Operation::Index(index.trim_end_matches(']').parse().ok()?),
            Some((sign, pattern)) => pattern_operation(sign, pattern)?,
        };
        Some(Part::Variable {
            name: name.into(),
            operation,
        })
    }
}

fn pattern_operation(sign: &str, pattern: &str) -> Option<Operation> {
    let needs_expanding = pattern.contains(['$', '`', '\\', '"', '\'']);
    if needs_expanding {
        return None;
    }
    let may_edit_folder = pattern.trim_start_matches('/').starts_with(['#', '*']);
    match sign {
        "#" if pattern == "#*/" => Some(Operation::Basename),
        "#" => Some(Operation::WithoutPrefix(TextRef::from(pattern).globbed())),
        "%" => Some(Operation::WithoutSuffix(TextRef::from(pattern).globbed())),
        "/" if !may_edit_folder => Some(Operation::Edited),
        _ => None,
    }
}

/// Returns the part for a plain `$name`.
pub fn variable(name: &str) -> Part {
    let (name, operation) = match name {
        "@" | "*" => ("@", Operation::All),
        _ => (name, Operation::First),
    };
    Part::Variable {
        name: name.into(),
        operation,
    }
}

/// Returns the word after an expansion's operator, as in `${name:-word}`.
pub fn operand(parameter: &shuck::ParameterExpansion) -> Option<&shuck::Word> {
    use shuck::{
        BourneParameterExpansion as Bourne, ParameterExpansionSyntax as Syntax,
        ZshExpansionOperation as Zsh,
    };
    match &parameter.syntax {
        Syntax::Bourne(Bourne::Operation {
            operand_word_ast, ..
        }) => operand_word_ast.as_deref(),
        Syntax::Zsh(shuck::ZshParameterExpansion {
            operation: Some(Zsh::Defaulting {
                operand_word_ast, ..
            }),
            ..
        }) => Some(operand_word_ast),
        _ => None,
    }
}
