//! What stands in front of the screen until it is answered.

use super::backend::Ran;
use super::operation::Operation;
use crate::model::moves::Holder;
use ratatui::crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use tui_input::backend::crossterm::EventHandler;
use tui_input::{Input, InputRequest};

pub enum Dialog {
    Help,
    /// With an operation, it asks whether to do that.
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
        choices: Vec<(Option<Holder>, String)>,
        chosen: usize,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Search,
    Comment,
    Title,
    Branch,
}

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

    pub fn refusal(ran: &Ran) -> Self {
        let hint = if ran.err.contains(" --force") {
            "\nHere, X does that."
        } else {
            ""
        };
        Self::message("That did not work", &(ran.text() + hint))
    }

    pub fn prompt(title: String, text: String, purpose: Purpose) -> Self {
        Self::Prompt {
            title,
            input: Input::new(text),
            purpose,
        }
    }

    pub fn handle(&mut self, event: &Event) -> Answer {
        let key = match (event, &mut *self) {
            (Event::Key(key), _) if key.is_press() => key,
            (Event::Paste(text), Self::Prompt { input, .. }) => {
                for character in text.trim().chars() {
                    input.handle(InputRequest::InsertChar(if character.is_control() {
                        ' '
                    } else {
                        character
                    }));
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
                if step_of(key) != 0 =>
            {
                // Drawing keeps it within bounds.
                *place = place.saturating_add_signed(step_of(key));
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
                Some(holder) => Answer::Do(Operation::Move(holder)),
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

fn step_of(key: &KeyEvent) -> isize {
    match key.code {
        KeyCode::Down | KeyCode::Char('j') => 1,
        KeyCode::Up | KeyCode::Char('k') => -1,
        _ => 0,
    }
}
