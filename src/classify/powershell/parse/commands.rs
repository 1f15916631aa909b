//! Reads one command: its name, its arguments and its redirects.

use super::{Reader, ends_word, is_in_name, is_newline};
use crate::classify::powershell::ast::{Argument, Command, Form, Node, Redirect};
use crate::classify::programs::windows_words;
use crate::classify::runner::excerpt;
use crate::model::text::Text;

/// The most of a script block that can reach a program, as Windows takes no longer command line.
const CODE_BYTES: usize = 32 << 10;

impl Reader<'_> {
    pub(super) fn command(&mut self) -> Node {
        let start = self.rest;
        let is_dotted = self.eat(". ");
        self.eat("&");
        self.skip_blanks();
        let mut command = Command {
            name: self.item().value,
            is_dotted,
            ..write_output()
        };

        while !self.is_at_command_end() {
            if self.rest.starts_with('<') {
                self.reject();
            } else if self.eat("--%") {
                command.arguments.extend(self.verbatim_arguments());
            } else if !self.read_redirect(&mut command.redirects) {
                command.arguments.push(self.argument());
            }
        }
        if self.fault.is_some() {
            return Node::NOTHING;
        }

        command.source = excerpt(self.read_since(start));
        command.is_background = !self.rest.starts_with("&&") && self.eat("&");
        Node::Command(command.into())
    }

    /// Reads the redirects that follow an expression, as a stage of a pipeline: `'a' > b` is
    /// `'a' | Write-Output > b`.
    pub(super) fn redirects_as_stage(&mut self) -> Option<Node> {
        let mut command = write_output();
        if !self.read_redirect(&mut command.redirects) {
            return None;
        }
        while !self.is_at_command_end() && self.read_redirect(&mut command.redirects) {}
        Some(Node::Command(command.into()))
    }

    fn is_at_command_end(&mut self) -> bool {
        self.skip_blanks();
        self.peek()
            .is_none_or(|c| is_newline(c) || ";|&)}".contains(c))
    }

    fn read_redirect(&mut self, redirects: &mut Vec<Redirect>) -> bool {
        let start = self.rest;
        let stream = match (self.peek(), self.peek_second()) {
            (Some('>'), _) => '1',
            (Some(stream @ ('1'..='6' | '*')), Some('>')) => stream,
            _ => return false,
        };
        self.take_through(">");
        if self.eat("&1") || self.eat("&2") {
            return true;
        }

        let appends = self.eat(">");
        if self.is_at_command_end() {
            self.reject();
        }
        redirects.push(Redirect {
            path: self.item().value,
            appends,
            takes_output: matches!(stream, '1' | '*'),
            source: excerpt(self.read_since(start)),
        });
        true
    }

    /// Reads the rest of the line after `--%`, which goes to the program as it stands.
    fn verbatim_arguments(&mut self) -> Vec<Argument> {
        let line = self.take_while(|c| !is_newline(c) && c != '|');
        let words = windows_words(line.into());
        let arguments = words.into_iter().map(|word| Argument {
            form: Form::Value,
            value: Node::Literal(word),
        });
        arguments.collect()
    }

    fn argument(&mut self) -> Argument {
        let Some(name) = self.parameter_name() else {
            return self.list_or_item();
        };
        if !self.eat(":") {
            return Argument {
                form: Form::Name(name),
                value: Node::NOTHING,
            };
        }
        self.skip_blanks();
        Argument {
            form: Form::Named(name),
            value: self.list_or_item().value,
        }
    }

    fn parameter_name(&mut self) -> Option<String> {
        let after_dash = self.rest.strip_prefix('-')?;
        let after_name = after_dash.trim_start_matches(is_in_name);
        let is_whole = after_name
            .chars()
            .next()
            .is_none_or(|c| c == ':' || ends_word(c));
        if !after_dash.starts_with(char::is_alphabetic) || !is_whole {
            return None;
        }
        self.take(1);
        Some(self.take_while(is_in_name).into())
    }

    fn list_or_item(&mut self) -> Argument {
        let first = self.item();
        self.skip_blanks();
        if !self.rest.starts_with(',') {
            return first;
        }

        let mut items = vec![first.value];
        let mut is_spaced = false;
        while self.eat(",") {
            while self.skip_blanks() || !self.take_while(is_newline).is_empty() {
                is_spaced = true;
            }
            items.push(self.item().value);
            self.skip_blanks();
        }
        Argument {
            form: Form::List { is_spaced },
            value: Node::Array(items),
        }
    }

    fn item(&mut self) -> Argument {
        let start = self.rest;
        let (form, value) = if self.rest.starts_with('{') {
            let block = self.bracketed();
            (Form::Code(code_in(self.read_since(start))), block)
        } else if let Some(value) = self.expression_item() {
            (Form::Value, self.with_members(value))
        } else if let Some(variable) = self.splat() {
            (Form::Splat, variable)
        } else {
            (Form::Bare, self.bare_word())
        };
        Argument { form, value }
    }

    fn expression_item(&mut self) -> Option<Node> {
        if self.is_at_bracket() {
            return Some(self.bracketed());
        }
        self.string().or_else(|| self.whole_variable())
    }

    /// Reads a variable, unless it only starts a word, as in `$folder/name`.
    fn whole_variable(&mut self) -> Option<Node> {
        let start = self.rest;
        let variable = self.variable()?;
        if self.peek().is_none_or(ends_word) || self.is_at_member() {
            return Some(variable);
        }
        self.rest = start;
        None
    }

    fn splat(&mut self) -> Option<Node> {
        let name = self.rest.strip_prefix('@')?.split(ends_word).next()?;
        if name.is_empty() || !name.chars().all(is_in_name) {
            return None;
        }
        self.take(1 + name.len());
        Some(Node::Variable(name.to_lowercase()))
    }
}

fn write_output() -> Command {
    Command {
        name: Node::Literal("Write-Output".into()),
        arguments: Vec::new(),
        redirects: Vec::new(),
        is_dotted: false,
        is_background: false,
        source: String::new(),
    }
}

fn code_in(block: &str) -> Text {
    let code = block
        .strip_prefix('{')
        .and_then(|rest| rest.strip_suffix('}'));
    let code = code.filter(|code| code.len() <= CODE_BYTES);
    code.map_or_else(Text::unknown, Text::from)
}
