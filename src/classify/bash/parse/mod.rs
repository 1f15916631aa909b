//! From shell text to our own tree. This module is the only one that names the parser crate.

mod commands;
mod respell;
mod words;

use super::ast::Node;
use crate::classify::Limit;
use crate::model::limits;
use crate::model::text::TextRef;
use shuck_ast::Span;
use shuck_parser::parser::{ParseResult, Parser};
use shuck_parser::{ShellDialect, ShellProfile};

/// Parser steps. Its default stops at about 25,000 commands; time is bounded elsewhere, so this only bounds memory.
const FUEL: usize = 400_000;

pub fn parse(source: TextRef) -> Node {
    parse_nested(source.marked(), 0)
}

/// Too short and flat to reach the holes in the parser's own limits.
pub fn is_tame(source: TextRef) -> bool {
    let source = source.marked();
    let nesting = || {
        ["(", "{", "`", "time", "coproc", "function"]
            .iter()
            .map(|opener| source.matches(opener).count())
    };
    source.len() <= 2048 && nesting().sum::<usize>() <= 12
}

fn parse_nested(source: &str, depth: usize) -> Node {
    if depth > limits::DEPTH {
        return Node::PastLimit(Limit::Depth);
    }
    let lower =
        |source: &str, parsed: &ParseResult| Lowering { source, depth }.sequence(&parsed.file.body);
    if let Some(balanced) =
        respell::case_patterns(source).map(|balanced| respell::rejected_forms(&balanced))
        && let parsed = parse_as(&balanced, ShellDialect::Bash)
        && parsed.is_ok()
    {
        return lower(&balanced, &parsed);
    }
    let as_bash = parse_as(source, ShellDialect::Bash);
    if as_bash.is_ok() {
        return lower(source, &as_bash);
    }
    if hit_own_limit(&as_bash) {
        return Node::Sequence(vec![
            lower(source, &as_bash),
            Node::PastLimit(Limit::Parser),
        ]);
    }
    let respelled = respell::rejected_forms(source);
    // The parser finds the end of `$(…)` more surely than that of `<(…)`, and both run their commands.
    let without_processes = respelled
        .replace("<(", "/dev/fd/$( ")
        .replace(" >(", " /dev/fd/$( ");
    for (text, dialect) in [
        (&respelled, ShellDialect::Bash),
        (&respelled, ShellDialect::Zsh),
        (&without_processes, ShellDialect::Bash),
    ] {
        let parsed = parse_as(text, dialect);
        if parsed.is_ok() {
            return lower(text, &parsed);
        }
    }
    Node::Sequence(vec![
        around_error(source, &as_bash, depth),
        Node::SyntaxError,
    ])
}

/// The parser drops the whole line that holds an error. This also saves the commands on it that come before.
fn around_error(source: &str, parsed: &ParseResult, depth: usize) -> Node {
    let error_at = parsed
        .diagnostics
        .first()
        .map_or(0, |problem| problem.span.start.offset());
    let ends = source[..source.floor_char_boundary(error_at + 1)]
        .rmatch_indices([';', '&', '|', '\n'])
        .take(16);
    let whole = |(end, _)| {
        Some((end, parse_as(&source[..end], ShellDialect::Bash))).filter(|(_, start)| start.is_ok())
    };
    let (end, start) = ends.into_iter().find_map(whole).unzip();
    let after = parsed
        .file
        .body
        .stmts
        .iter()
        .filter(|statement| statement.span.start.offset() >= end.unwrap_or(0));
    let statements = start
        .iter()
        .flat_map(|start| &start.file.body.stmts)
        .chain(after);
    Node::Sequence(
        statements
            .map(|statement| Lowering { source, depth }.statement(statement))
            .collect(),
    )
}

fn parse_as(source: &str, dialect: ShellDialect) -> ParseResult {
    Parser::with_limits_and_profile(source, usize::MAX, FUEL, ShellProfile::native(dialect)).parse()
}

/// The parser tells its limits from syntax errors only by their wording.
fn hit_own_limit(parsed: &ParseResult) -> bool {
    let signs = ["too deep", "too long", "too large", "exhausted"];
    parsed
        .diagnostics
        .iter()
        .any(|problem| signs.iter().any(|sign| problem.message.contains(sign)))
}

/// Converts the parser's tree. Text is always read from byte spans, as the parser's own unquoting is unreliable.
struct Lowering<'a> {
    source: &'a str,
    depth: usize,
}

impl Lowering<'_> {
    fn text(&self, span: Span) -> &str {
        self.source
            .get(span.start.offset()..span.end.offset())
            .unwrap_or_default()
    }

    /// The start of a command's text, for showing to a person.
    fn excerpt(&self, span: Span) -> String {
        let text = self.text(span).trim_end_matches(['&', '|', ';']).trim();
        let shown = &text[..text.floor_char_boundary(200)];
        let shown = shown.lines().next().unwrap_or_default();
        TextRef::from(shown).to_string() + if shown.len() < text.len() { "…" } else { "" }
    }
}
