//! What is known of a value in inline code.

use crate::model::text::{Hole, Text};

/// Bounds on one value, past which it is unknown.
const MOST_CHOICES: usize = 256;
const MOST_PARTS: usize = 4 * MOST_CHOICES;
const LONGEST_TEXT: usize = 4096;

/// A value in inline code, as far as it is known.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// A string or a path.
    Text(Text),
    /// A module or something in it, by its full name: `os.path.join`.
    Name(String),
    /// A file object that lives in memory, such as `io.StringIO()`.
    Buffer,
    List(Vec<Value>),
    /// A dictionary, an object, or keyword arguments.
    Pairs(Vec<(Value, Value)>),
    OneOf(Vec<Value>),
}

impl Value {
    pub const NO_KEYWORDS: Self = Self::Pairs(Vec::new());

    pub fn unknown() -> Self {
        Self::Text(Text::unknown())
    }

    /// Returns a string value, whose end is unknown if it is too long.
    pub fn text(mut text: Text) -> Self {
        if text.len() > LONGEST_TEXT {
            text.truncate(LONGEST_TEXT);
            text.push(Hole::Anything);
        }
        Self::Text(text)
    }

    fn one_of(texts: impl Iterator<Item = Text>) -> Self {
        let choices: Vec<Self> = texts.take(MOST_CHOICES + 1).map(Self::text).collect();
        if choices.is_empty() || choices.len() > MOST_CHOICES {
            return Self::unknown();
        }
        Self::OneOf(choices)
    }

    /// Returns each string that this may be. There is always one.
    pub fn texts(&self) -> Vec<Text> {
        match self {
            Self::Text(text) => vec![text.clone()],
            Self::OneOf(choices) if !choices.is_empty() => {
                choices.iter().flat_map(Self::texts).collect()
            }
            _ => vec![Text::unknown()],
        }
    }

    pub fn first_text(&self) -> Text {
        self.texts().swap_remove(0)
    }

    pub fn map(&self, change: impl Fn(&Text) -> Text) -> Self {
        Self::one_of(self.texts().iter().map(change))
    }

    /// Joins each string that this may be with each that the other may be.
    pub fn combine(&self, other: &Self, join: impl Fn(&Text, &Text) -> Text) -> Self {
        let (ours, theirs) = (self.texts(), other.texts());
        let pairs = ours.iter().flat_map(|a| theirs.iter().map(move |b| (a, b)));
        Self::one_of(pairs.map(|(a, b)| join(a, b)))
    }

    pub fn concat(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a.view() + b)
    }

    /// Returns a dictionary's value for a key.
    pub fn get(&self, key: &str) -> Option<&Self> {
        let Self::Pairs(pairs) = self else {
            return None;
        };
        let (_, value) = pairs
            .iter()
            .find(|(name, _)| matches!(&name.texts()[..], [only] if only.view() == key))?;
        Some(value)
    }

    /// Returns what a loop over this sees. A search stands for the paths that it finds.
    pub fn element(&self) -> Self {
        match self {
            Self::List(items) => Self::OneOf(items.clone()),
            Self::Pairs(pairs) => Self::OneOf(pairs.iter().map(|(key, _)| key.clone()).collect()),
            _ => Self::unknown(),
        }
    }

    pub fn item(&self, index: usize) -> Self {
        match self {
            Self::List(items) if index < items.len() => items[index].clone(),
            Self::OneOf(choices) => {
                Self::OneOf(choices.iter().map(|choice| choice.item(index)).collect())
            }
            _ => Self::unknown(),
        }
    }

    /// Returns a list's items from a position on. `start` is as the code has it, so it may not be a
    /// number.
    pub fn items_from(&self, start: &str) -> Self {
        match (self, start.parse()) {
            (Self::List(items), Ok(start)) => {
                Self::List(items.iter().skip(start).cloned().collect())
            }
            (Self::List(_), Err(_)) => self.clone(),
            _ => Self::unknown(),
        }
    }

    /// Returns the keys and values of a dictionary, as a list of lists of two.
    pub fn entries(self) -> Self {
        let Self::Pairs(pairs) = self else {
            return Self::unknown();
        };
        let entries = pairs
            .into_iter()
            .map(|(key, value)| Self::List(vec![key, value]));
        Self::List(entries.collect())
    }

    /// Returns this value, or an unknown one if it has too many parts.
    pub fn bounded(self) -> Self {
        if self.size() > MOST_PARTS {
            Self::unknown()
        } else {
            self
        }
    }

    fn size(&self) -> usize {
        let inside: usize = match self {
            Self::Text(_) | Self::Name(_) | Self::Buffer => 0,
            Self::List(items) | Self::OneOf(items) => items.iter().map(Self::size).sum(),
            Self::Pairs(pairs) => pairs
                .iter()
                .map(|(key, value)| key.size() + value.size())
                .sum(),
        };
        1 + inside
    }
}
