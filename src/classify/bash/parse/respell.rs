//! Valid bash that the parser gets wrong, written another way.
//!
//! The new form has the same commands and targets. Quoted text that looks like it changes too.

/// Rewrites each `pattern)` of a `case` as `(pattern)`, or returns `None` if there is no need.
/// Inside a substitution, the parser can take the unbalanced `)` for the end, and not notice.
pub fn case_patterns(source: &str) -> Option<String> {
    let is_at_risk = source.contains("esac")
        && ["$(", "<(", ">("]
            .iter()
            .any(|opener| source.contains(opener));
    if !is_at_risk {
        return None;
    }

    let mut text = String::with_capacity(source.len());
    // The heading is `case word in`.
    let mut in_heading = false;
    let mut expects_pattern = false;
    for piece in source.split_inclusive([' ', '\t', '\n', ';']) {
        let word = piece.trim_end();
        if expects_pattern && !word.is_empty() && word != "&" {
            if !word.starts_with(['(', '#']) && !word.starts_with("esac") {
                text.push('(');
            }
            expects_pattern = false;
        }
        text.push_str(piece);
        if text.ends_with(";;") || (in_heading && word == "in") {
            expects_pattern = true;
        }
        if word == "case" || word.ends_with("(case") {
            in_heading = true;
        } else if word == "in" || piece.ends_with('\n') {
            in_heading = false;
        }
    }
    Some(text)
}

/// Rewrites each `${ commands; }` as `$( commands; )`, or returns `None` if there is none. It is a
/// substitution since bash 5.3, but the parser takes it for a variable.
pub fn brace_substitutions(source: &str) -> Option<String> {
    let mut text = String::new();
    let mut copied = 0;
    for (start, _) in source.match_indices("${") {
        let opens = source[start + 2..].starts_with([' ', '\t', '\n', '|']);
        if !opens || start < copied {
            continue;
        }
        let body = up_to_closing_brace(&source[start + 3..])?;
        // A template of another language has no such end.
        if body.trim_end_matches(' ').ends_with([';', '\n']) {
            text.extend([&source[copied..start], "$( ", body, ")"]);
            copied = start + 3 + body.len() + 1;
        }
    }
    (copied > 0).then(|| text + &source[copied..])
}

fn up_to_closing_brace(text: &str) -> Option<&str> {
    let mut depth = 1;
    for (at, c) in text.char_indices() {
        depth += i32::from(c == '{') - i32::from(c == '}');
        if depth == 0 {
            return Some(&text[..at]);
        }
    }
    None
}

/// Rewrites the valid bash that the parser rejects.
pub fn rejected_forms(source: &str) -> String {
    let text = heredoc_ends(source);
    let text: String = text.split_inclusive("))").map(arithmetic_shifts).collect();
    text.replace("\\{}", "{}").replace("{\\}", "{}")
}

/// Rewrites process substitutions as command substitutions. The parser finds the end of `$(…)` more
/// surely than that of `<(…)`, and both run their commands.
pub fn process_substitutions(source: &str) -> String {
    let text = source.replace("<(", "/dev/fd/$( ");
    text.replace(" >(", " /dev/fd/$( ")
}

/// Moves a substitution's `)` off the line of a heredoc's delimiter, where bash allows it.
fn heredoc_ends(source: &str) -> String {
    let mut text = String::with_capacity(source.len());
    let mut delimiter = None;
    for line in source.split_inclusive('\n') {
        if let Some(delimiter) = delimiter
            && let Some(rest) = line.strip_prefix(delimiter)
            && rest.starts_with(')')
        {
            text.extend([delimiter, "\n", rest]);
        } else {
            text.push_str(line);
        }
        if line.contains("$(")
            && let Some((_, after)) = line.rsplit_once("<<")
        {
            delimiter = heredoc_delimiter(after);
        }
    }
    text
}

fn heredoc_delimiter(after_operator: &str) -> Option<&str> {
    let word = after_operator.trim_start_matches(['-', ' ', '\'', '"', '\\']);
    let mut names = word.split(|c: char| !c.is_alphanumeric() && c != '_');
    names.next().filter(|name| !name.is_empty())
}

/// Rewrites `<<` in arithmetic as `>>`. Inside `$(…)`, the parser takes it for a heredoc.
fn arithmetic_shifts(up_to_close: &str) -> String {
    match up_to_close.rsplit_once("((") {
        Some((before, arithmetic)) if !arithmetic.contains('\n') => {
            format!("{before}(({}", arithmetic.replace("<<", ">>"))
        }
        _ => up_to_close.into(),
    }
}
