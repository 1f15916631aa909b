//! Redirects: what they feed a command, and which files they write.

use super::ast::{Node, Part, Redirect, RedirectKind};
use super::walk::Walker;
use crate::classify::Kind;
use crate::classify::runner::{self, Stdin};
use crate::model::text::{Hole, Text, TextRef};
use std::borrow::Cow;

const STDIN: i32 = 0;
const STDOUT: i32 = 1;

impl Walker<'_> {
    /// Walks `body` with its redirects, and returns what it still prints.
    pub fn redirected(&mut self, body: &Node, redirects: &[Redirect], stdin: Stdin) -> Text {
        let mut fed = None;
        let mut output_diverted = false;
        for redirect in redirects {
            match redirect.kind {
                RedirectKind::Read | RedirectKind::Text => {
                    let input = self.input(redirect);
                    if redirect.descriptor.unwrap_or(STDIN) == STDIN {
                        fed = Some(input);
                    }
                }
                RedirectKind::Write | RedirectKind::Append | RedirectKind::WriteOrJoin => {
                    self.output(redirect, body);
                    output_diverted |= redirect.descriptor.unwrap_or(STDOUT) == STDOUT;
                }
            }
        }

        let printed = self.walk(body, fed.as_deref().map(Text::view).or(stdin));
        if output_diverted {
            Text::default()
        } else {
            printed
        }
    }

    fn input<'r>(&mut self, redirect: &'r Redirect) -> Cow<'r, Text> {
        match (redirect.kind, &redirect.word[..]) {
            (_, [Part::Process(process)]) => Cow::Owned(self.substitution(process)),
            // A heredoc can be large.
            (RedirectKind::Text, [Part::Literal(heredoc)]) => Cow::Borrowed(heredoc),
            (RedirectKind::Text, _) => Cow::Owned(self.value(&redirect.word)),
            _ => {
                // The file's contents are unknown, but its name may run commands.
                self.value(&redirect.word);
                Cow::Owned(Text::unknown())
            }
        }
    }

    fn output(&mut self, redirect: &Redirect, body: &Node) {
        for path in self.fields(std::slice::from_ref(&redirect.word)) {
            if redirect.kind == RedirectKind::WriteOrJoin && is_descriptor(path.view()) {
                continue;
            }
            self.recorder.origin.source.clone_from(&redirect.source);
            self.recorder.origin.program = program_of(body);
            let kind = if redirect.kind == RedirectKind::Append {
                Kind::File
            } else {
                Kind::Overwrite
            };
            runner::write(self, kind, &path, None);
        }
    }
}

/// Says whether a redirect's word names a descriptor, as in `>&2`, `>&-` or `>&$fd`.
fn is_descriptor(word: TextRef) -> bool {
    word.trim(|c| c.is_ascii_digit() || c == '-' || Hole::marked_by(c) == Some(Hole::Anything))
        .is_empty()
}

/// Returns the name that the journal gives to the program behind a redirect.
fn program_of(node: &Node) -> String {
    if let Node::Command { words, .. } = node
        && let Some([Part::Bare(name)]) = words.first().map(Vec::as_slice)
        && !name.is_empty()
    {
        return name.basename().to_string();
    }
    "shell".into()
}
