//! A version of a file as it goes into a weave and comes out, and the tokens that stand for its
//! lines.

use super::diff::{lines, without_spaces};
use super::{BODY, MODE, NAME, Presence, Weave};
use crate::model::path::ProjectPath;
use crate::model::version::{Mode, Version};
use fnv::FnvHashMap;
use gix::bstr::BString;
use imara_diff::Token;
use std::rc::Rc;

/// One version of a file, with its name, mode and contents.
#[derive(Clone, Debug, PartialEq)]
pub struct File {
    pub path: ProjectPath,
    pub mode: Mode,
    pub body: Body,
}

/// A file's contents.
#[derive(Clone, Debug, PartialEq)]
pub enum Body {
    Text(BString),
    /// Contents that count as one line: binary, a link's, or not read. The version's own mode is
    /// passed over.
    Whole(Version),
}

/// What a token stands for. A file that is not there has `None` for its name and mode.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Value {
    Name(Option<ProjectPath>),
    Mode(Option<Mode>),
    Text(Rc<[u8]>),
    Whole(Version),
}

/// An interner, which gives equal lines one number.
#[derive(Default)]
pub(super) struct Tokens {
    values: Vec<Value>,
    /// The tokens of text lines. They are apart from the others, so that a line can be looked up
    /// without being copied.
    of_text: FnvHashMap<Rc<[u8]>, Token>,
    of_others: FnvHashMap<Value, Token>,
    /// For each token, the first that is the same but for whitespace.
    keys: Vec<Token>,
    of_words: FnvHashMap<Vec<u8>, Token>,
}

impl Tokens {
    /// Returns the tokens of each strand.
    pub fn of_file(&mut self, file: Option<&File>) -> [Vec<Token>; 3] {
        let name = self.of_value(Value::Name(file.map(|file| file.path.clone())));
        let mode = self.of_value(Value::Mode(file.map(|file| file.mode)));
        let body = match file.map(|file| &file.body) {
            None => Vec::new(),
            Some(Body::Text(text)) => lines(text)
                .into_iter()
                .map(|line| self.of_line(line))
                .collect(),
            Some(Body::Whole(version)) => {
                vec![self.of_value(Value::Whole(version.with_mode(Mode::File)))]
            }
        };
        [vec![name], vec![mode], body]
    }

    fn of_line(&mut self, line: &[u8]) -> Token {
        if let Some(token) = self.of_text.get(line) {
            return *token;
        }
        let line = Rc::<[u8]>::from(line);
        let token = Token(self.count() as u32);
        self.values.push(Value::Text(line.clone()));
        self.keys
            .push(*self.of_words.entry(without_spaces(&line)).or_insert(token));
        self.of_text.insert(line, token);
        token
    }

    fn of_value(&mut self, value: Value) -> Token {
        *self.of_others.entry(value).or_insert_with_key(|value| {
            let token = Token(self.values.len() as u32);
            self.values.push(value.clone());
            self.keys.push(token);
            token
        })
    }

    /// Returns tokens that are equal where the lines are, but for whitespace.
    pub fn keys(&self, tokens: &[Token]) -> Vec<Token> {
        tokens
            .iter()
            .map(|token| self.keys[token.0 as usize])
            .collect()
    }

    pub fn count(&self) -> usize {
        self.values.len()
    }

    pub fn value(&self, token: Token) -> &Value {
        &self.values[token.0 as usize]
    }

    /// Returns a line's text. Any other token has none.
    pub fn text(&self, token: Token) -> &[u8] {
        match self.value(token) {
            Value::Text(text) => text,
            _ => &[],
        }
    }
}

impl Weave {
    pub(super) fn value(&self, line: usize) -> &Value {
        self.tokens.value(self.lines[line].token)
    }

    pub(super) fn text(&self, line: usize) -> &[u8] {
        self.tokens.text(self.lines[line].token)
    }

    /// Says whether a line is the name or the mode of a file that is not there.
    pub(super) fn is_absence(&self, line: usize) -> bool {
        matches!(self.value(line), Value::Name(None) | Value::Mode(None))
    }

    /// Returns the file's name in a version, or `None` if the file is not there.
    pub fn name_in(&self, presence: &Presence) -> Option<&ProjectPath> {
        match self.value(self.present_in(NAME, presence).last()?) {
            Value::Name(name) => name.as_ref(),
            _ => None,
        }
    }

    /// Returns the file that a choice of lines makes, or `None` if the file is not there in it.
    pub fn file(&self, presence: &Presence) -> Option<File> {
        let path = self.name_in(presence)?.clone();
        let mode = match self
            .present_in(MODE, presence)
            .last()
            .map(|line| self.value(line))
        {
            Some(Value::Mode(Some(mode))) => *mode,
            _ => Mode::File,
        };

        let mut text = Vec::new();
        for line in self.present_in(BODY, presence) {
            if let Value::Whole(version) = self.value(line) {
                let body = Body::Whole(version.with_mode(mode));
                return Some(File { path, mode, body });
            }
            // A line that was the last may have had no ending.
            if text.last().is_some_and(|&last| last != b'\n') {
                let has_crlf = self.text(line).ends_with(b"\r\n");
                text.extend(if has_crlf { &b"\r\n"[..] } else { b"\n" });
            }
            text.extend(self.text(line));
        }
        let body = Body::Text(text.into());
        Some(File { path, mode, body })
    }

    /// Returns the lines that keep a choice of lines from being a file: a second name, a body in a
    /// file that is not there, or lines beside contents that are not text.
    pub(super) fn misfits(&self, presence: &Presence) -> Vec<usize> {
        let [names, modes, body] =
            [NAME, MODE, BODY].map(|strand| Vec::from_iter(self.present_in(strand, presence)));

        if names.len() > 1 {
            names
        } else if modes.len() > 1 {
            modes
        } else if self.name_in(presence).is_none() && !body.is_empty() {
            [names, body].concat()
        } else if body.len() > 1
            && body
                .iter()
                .any(|&line| matches!(self.value(line), Value::Whole(_)))
        {
            body
        } else {
            Vec::new()
        }
    }
}
