//! A piece of work as the body of a pull request. Users' text stays text, and is never markup.

use crate::model::wording::printable;
use crate::review::Work;

/// Returns a work's title, outcome, notes and files as Markdown.
pub fn of(work: &Work) -> String {
    let mut text = format!("## {}\n", escaped(&work.life.title));
    if let Some(outcome) = &work.life.outcome {
        text += &format!("\n{}\n", escaped(outcome));
    }
    let notes = work.life.notes().map(escaped).collect();
    let ignored = work.ignored();
    let files = work.files.iter().filter(|file| !ignored.contains(file));
    let files = files.map(|file| code(&file.to_str_lossy()));
    text + &section("Notes", notes) + &section("Files", files.collect())
}

fn section(heading: &str, items: Vec<String>) -> String {
    if items.is_empty() {
        return String::new();
    }
    format!("\n### {heading}\n\n- {}\n", items.join("\n- "))
}

/// Escapes a text, and puts it on one line. No escape keeps GitHub from calling in an `@name`, but
/// a code span does.
fn escaped(text: &str) -> String {
    let mut words = Vec::new();
    for word in text.split_whitespace() {
        words.push(if has_mention(word) {
            code(word)
        } else {
            escaped_word(&printable(word), words.is_empty())
        });
    }
    words.join(" ")
}

fn has_mention(word: &str) -> bool {
    let mut signs = word.match_indices('@');
    // After a letter or a digit, it is part of an email address.
    signs.any(|(at, _)| !word[..at].ends_with(|c: char| c.is_ascii_alphanumeric()))
}

fn escaped_word(word: &str, is_first: bool) -> String {
    let after_number = word.len() - word.trim_start_matches(|c: char| c.is_ascii_digit()).len();
    let mut escaped = String::new();
    for (at, c) in word.char_indices() {
        let starts_block =
            (at == 0 && "-+=".contains(c)) || (at == after_number && at > 0 && ".)".contains(c));
        match c {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            _ if (is_first && starts_block) || "\\`*_[]#|~$".contains(c) => {
                escaped.extend(['\\', c])
            }
            _ => escaped.push(c),
        }
    }
    escaped
}

/// Puts a text in a code span, which ends at a run of backticks as long as the one that began it.
fn code(text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    let padding = if longest_run > 0 { " " } else { "" };
    format!("{fence}{padding}{}{padding}{fence}", printable(text))
}
