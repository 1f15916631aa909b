//! What stands in front of the screen until it is answered.

use super::backend::CommandOutput;
use super::operation::Operation;
use crate::model::moves::ChangeOwner;
use ratatui::crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use tui_input::backend::crossterm::EventHandler;
use tui_input::{Input, InputRequest};

/// A box in front of the screen, which takes the keys until it is answered.
pub enum Dialog {
    Help,
    /// A text to read. With an operation, it asks whether to do that.
    Message {
        title: String,
        text: String,
        scroll: usize,
        operation: Option<Operation>,
    },
    Prompt {
        title: String,
        input: Input,
        purpose: Purpose,
    },
    /// Whom to move changes to. `None` stands for a new work.
    Recipients {
        title: String,
        choices: Vec<(Option<ChangeOwner>, String)>,
        chosen: usize,
    },
}

/// What a prompt's text is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Search,
    Comment,
    Title,
    Branch,
}

/// What an event in a dialog comes to.
pub enum Answer {
    NotYet,
    Dismissed,
    Search(String),
    NewWork,
    Do(Operation),
}

impl Dialog {
    pub fn message(title: &str, text: &str) -> Self {
        Self::Message {
            title: title.into(),
            text: text.into(),
            scroll: 0,
            operation: None,
        }
    }

    /// Returns the message for a command that failed.
    pub fn refusal(output: &CommandOutput) -> Self {
        let hint = if output.err.contains(" --force") {
            "\nHere, X does that."
        } else {
            ""
        };
        Self::message("That did not work", &(output.text() + hint))
    }

    pub fn prompt(title: String, text: String, purpose: Purpose) -> Self {
        Self::Prompt {
            title,
            input: Input::new(text),
            purpose,
        }
    }

    /// Takes one event, and returns the answer if that gives one.
    pub fn handle(&mut self, event: &Event) -> Answer {
        let key = match (event, &mut *self) {
            (Event::Key(key), _) if key.is_press() => key,
            (Event::Paste(text), Self::Prompt { input, .. }) => {
                for character in text.trim().chars() {
                    let character = if character.is_control() {
                        ' '
                    } else {
                        character
                    };
                    input.handle(InputRequest::InsertChar(character));
                }
                return Answer::NotYet;
            }
            _ => return Answer::NotYet,
        };

        if key.code == KeyCode::Esc
            || (key.code, key.modifiers) == (KeyCode::Char('c'), KeyModifiers::CONTROL)
        {
            return Answer::Dismissed;
        }

        match (self, key.code) {
            (Self::Prompt { input, purpose, .. }, KeyCode::Enter) => purpose.answer(input.value()),
            (Self::Prompt { input, .. }, _) => {
                input.handle_event(event);
                Answer::NotYet
            }
            (Self::Message { scroll: place, .. } | Self::Recipients { chosen: place, .. }, _)
                if rows_moved_by(key) != 0 =>
            {
                // Drawing keeps it within bounds.
                *place = place.saturating_add_signed(rows_moved_by(key));
                Answer::NotYet
            }
            (
                Self::Message {
                    operation: Some(operation),
                    ..
                },
                KeyCode::Enter | KeyCode::Char('y'),
            ) => Answer::Do(operation.clone()),
            (
                Self::Recipients {
                    choices, chosen, ..
                },
                KeyCode::Enter,
            ) => match choices[(*chosen).min(choices.len() - 1)].0 {
                Some(owner) => Answer::Do(Operation::Move(owner)),
                None => Answer::NewWork,
            },
            (Self::Recipients { .. }, code) if code != KeyCode::Char('q') => Answer::NotYet,
            _ => Answer::Dismissed,
        }
    }
}

impl Purpose {
    fn answer(self, text: &str) -> Answer {
        let trimmed = text.trim().to_owned();
        match self {
            _ if trimmed.is_empty() => Answer::Dismissed,
            Self::Search => Answer::Search(text.into()),
            Self::Comment => Answer::Do(Operation::Comment(trimmed)),
            Self::Title => Answer::Do(Operation::MoveToNew(trimmed)),
            Self::Branch => Answer::Do(Operation::Commit(Some(trimmed))),
        }
    }
}

/// Returns how many rows down a key moves.
fn rows_moved_by(key: &KeyEvent) -> isize {
    match key.code {
        KeyCode::Down | KeyCode::Char('j') => 1,
        KeyCode::Up | KeyCode::Char('k') => -1,
        _ => 0,
    }
}
