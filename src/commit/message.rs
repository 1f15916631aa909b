//! A commit's default message, which is how a work's reasons reach teammates.

use crate::store::{EventKind, Life};
use textwrap::{Options, WordSplitter};

const COLUMNS: usize = 72;

/// Returns a commit message of the title, the outcome and the notes. Works that go in together each
/// have theirs.
pub fn default_message(works: &[&Life]) -> String {
    let titles: Vec<String> = works
        .iter()
        .map(|life| Vec::from_iter(life.title.split_whitespace()).join(" "))
        .collect();
    let mut paragraphs = vec![titles.join("; ")];
    for life in works {
        let notes: Vec<String> = life.notes().map(|note| wrapped(note, "- ", "  ")).collect();
        paragraphs.extend(last_outcome(life).map(|outcome| wrapped(outcome, "", "")));
        paragraphs.push(notes.join("\n"));
    }
    paragraphs.join("\n\n")
}

/// Returns the last outcome that a work ended with. Work is often resumed only to be committed, and
/// its outcome still stands then.
fn last_outcome(life: &Life) -> Option<&str> {
    life.events
        .iter()
        .rev()
        .find_map(|entry| match &entry.event {
            EventKind::Ended { outcome } => outcome.as_deref(),
            _ => None,
        })
}

/// Wraps a text for a commit message. A long word, such as a URL, is left whole.
fn wrapped(text: &str, first_indent: &str, indent: &str) -> String {
    let options = Options::new(COLUMNS)
        .initial_indent(first_indent)
        .subsequent_indent(indent)
        .break_words(false)
        .word_splitter(WordSplitter::NoHyphenation);
    textwrap::fill(text, options)
}
