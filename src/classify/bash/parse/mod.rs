//! From shell text to our own tree. This module is the only one that names the parser crate.

mod commands;
mod parameters;
mod respell;
mod words;
mod zsh;

use super::ast::Node;
use crate::classify::{Limit, runner};
use crate::model::limits;
use crate::model::text::TextRef;
use shuck_ast::Span;
use shuck_parser::parser::{ParseResult, Parser};
use shuck_parser::{ShellDialect, ShellProfile};

/// The most steps that the parser may take. Its default stops at about 25,000 commands; time is
/// bounded elsewhere, so this only bounds memory.
const FUEL: usize = 400_000;
/// The words and signs at which the parser recurses.
const OPENERS: [&str; 6] = ["(", "{", "`", "time", "coproc", "function"];
const SHORT_BYTES: usize = 2048;
const FLAT_OPENERS: usize = 12;
/// How many ends of commands before a syntax error are tried as the end of the script.
const MOST_RETRIES: usize = 16;

#[derive(Clone, Copy)]
struct ParseOptions {
    /// How many substitutions the text is in that had to be parsed again.
    depth: usize,
    is_zsh: bool,
}

/// Parses a script. What cannot be parsed becomes a node that says so.
pub fn parse(source: TextRef, is_zsh: bool) -> Node {
    parse_nested(source.marked(), ParseOptions { depth: 0, is_zsh })
}

/// Says whether a script is too short and flat to reach the holes in the parser's own limits.
pub fn is_short_and_flat(source: TextRef) -> bool {
    if source.len() > SHORT_BYTES {
        return false;
    }
    let counts = OPENERS.map(|opener| source.marked().matches(opener).count());
    counts.iter().sum::<usize>() <= FLAT_OPENERS
}

fn parse_nested(source: &str, options: ParseOptions) -> Node {
    if options.depth > limits::DEPTH {
        return Node::PastLimit(Limit::Depth);
    }

    // These go first, as the parser misreads them without reporting an error.
    if let Some(respelled) = respell::brace_substitutions(source)
        && let Some(node) = try_parse(&respelled, ShellDialect::Bash, options)
    {
        return node;
    }
    if let Some(balanced) = respell::case_patterns(source)
        && let respelled = respell::rejected_forms(&balanced)
        && let Some(node) = try_parse(&respelled, ShellDialect::Bash, options)
    {
        return node;
    }

    let parsed = parse_as(source, ShellDialect::Bash);
    let lowering = Lowering { source, options };
    if parsed.is_ok() {
        return lowering.sequence(&parsed.file.body);
    }
    if hit_own_limit(&parsed) {
        let so_far = lowering.sequence(&parsed.file.body);
        return Node::Sequence(vec![so_far, Node::PastLimit(Limit::Parser)]);
    }

    if let Some(node) = parse_respelled(source, options) {
        return node;
    }
    Node::Sequence(vec![
        around_error(&lowering, &parsed),
        Node::Unreadable("a syntax error"),
    ])
}

fn try_parse(source: &str, dialect: ShellDialect, options: ParseOptions) -> Option<Node> {
    let parsed = parse_as(source, dialect);
    let lowering = Lowering { source, options };
    parsed.is_ok().then(|| lowering.sequence(&parsed.file.body))
}

fn parse_respelled(source: &str, options: ParseOptions) -> Option<Node> {
    let respelled = respell::rejected_forms(source);
    for dialect in [ShellDialect::Bash, ShellDialect::Zsh] {
        if let Some(node) = try_parse(&respelled, dialect, options) {
            return Some(node);
        }
    }
    let without_processes = respell::process_substitutions(&respelled);
    try_parse(&without_processes, ShellDialect::Bash, options)
}

/// Lowers what can be saved of a script with a syntax error. The parser drops the whole line of the
/// error, so the commands before it on that line are parsed again.
fn around_error(lowering: &Lowering, parsed: &ParseResult) -> Node {
    let first_problem = parsed.diagnostics.first();
    let error_at = first_problem.map_or(0, |problem| problem.span.start.offset());

    let mut nodes = Vec::new();
    let mut saved_up_to = 0;
    if let Some((end, start)) = longest_valid_start(lowering.source, error_at) {
        for statement in &start.file.body.stmts {
            nodes.push(lowering.statement(statement));
        }
        saved_up_to = end;
    }
    for statement in &parsed.file.body.stmts {
        if statement.span.start.offset() >= saved_up_to {
            nodes.push(lowering.statement(statement));
        }
    }
    Node::Sequence(nodes)
}

fn longest_valid_start(source: &str, error_at: usize) -> Option<(usize, ParseResult)> {
    let up_to_error = &source[..source.floor_char_boundary(error_at + 1)];
    let command_ends = up_to_error.rmatch_indices([';', '&', '|', '\n']);
    for (end, _) in command_ends.take(MOST_RETRIES) {
        let parsed = parse_as(&source[..end], ShellDialect::Bash);
        if parsed.is_ok() {
            return Some((end, parsed));
        }
    }
    None
}

fn parse_as(source: &str, dialect: ShellDialect) -> ParseResult {
    Parser::with_limits_and_profile(source, usize::MAX, FUEL, ShellProfile::native(dialect)).parse()
}

/// Says whether the parser stopped at one of its limits, which it tells from syntax errors only by
/// their wording.
fn hit_own_limit(parsed: &ParseResult) -> bool {
    let signs = ["too deep", "too long", "too large", "exhausted"];
    parsed
        .diagnostics
        .iter()
        .any(|problem| signs.iter().any(|sign| problem.message.contains(sign)))
}

/// A converter from the parser's tree to ours. Text is always read from byte spans, as the parser's
/// own unquoting is unreliable.
struct Lowering<'a> {
    source: &'a str,
    options: ParseOptions,
}

impl Lowering<'_> {
    fn text(&self, span: Span) -> &str {
        self.source
            .get(span.start.offset()..span.end.offset())
            .unwrap_or_default()
    }

    fn excerpt(&self, span: Span) -> String {
        runner::excerpt(self.text(span).trim_end_matches(['&', '|', ';']))
    }
}
