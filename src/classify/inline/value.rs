//! What is known of a value in inline code.

use crate::model::text;

/// Bounds on one value, past which it is unknown.
const MOST_CHOICES: usize = 256;
const LONGEST_TEXT: usize = 4096;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// A string or a path, perhaps with holes.
    Text(String),
    /// A module or something in it, by its full name: `os.path.join`.
    Name(String),
    List(Vec<Value>),
    /// A dictionary, an object, or keyword arguments.
    Pairs(Vec<(Value, Value)>),
    OneOf(Vec<Value>),
}

impl Value {
    pub fn unknown() -> Self {
        Self::Text(text::unknown())
    }

    pub fn one_of(texts: impl IntoIterator<Item = String>) -> Self {
        let choices: Vec<Self> = texts
            .into_iter()
            .take(MOST_CHOICES + 1)
            .map(Self::text)
            .collect();
        if choices.is_empty() || choices.len() > MOST_CHOICES {
            Self::unknown()
        } else {
            Self::OneOf(choices)
        }
    }

    pub fn text(mut text: String) -> Self {
        if text.len() > LONGEST_TEXT {
            text.truncate(text.floor_char_boundary(LONGEST_TEXT));
            text.push(text::UNKNOWN);
        }
        Self::Text(text)
    }

    /// Each string that this may be.
    pub fn texts(&self) -> Vec<String> {
        match self {
            Self::Text(text) => vec![text.clone()],
            Self::OneOf(choices) if !choices.is_empty() => {
                choices.iter().flat_map(Self::texts).collect()
            }
            _ => vec![text::unknown()],
        }
    }

    pub fn map(&self, change: impl Fn(&str) -> String) -> Self {
        Self::one_of(self.texts().iter().map(|text| change(text)))
    }

    pub fn combine(&self, other: &Self, join: impl Fn(&str, &str) -> String) -> Self {
        let (join, others) = (&join, &other.texts());
        Self::one_of(
            self.texts()
                .iter()
                .flat_map(|a| others.iter().map(move |b| join(a, b))),
        )
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        let Self::Pairs(pairs) = self else {
            return None;
        };
        pairs
            .iter()
            .find(|(name, _)| name.texts() == [key])
            .map(|(_, value)| value)
    }

    /// What a loop over this sees. A search stands for the paths that it finds.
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

    pub fn bounded(self) -> Self {
        if self.size() > 4 * MOST_CHOICES {
            Self::unknown()
        } else {
            self
        }
    }

    fn size(&self) -> usize {
        match self {
            Self::Text(_) | Self::Name(_) => 1,
            Self::List(items) | Self::OneOf(items) => {
                1 + items.iter().map(Self::size).sum::<usize>()
            }
            Self::Pairs(pairs) => {
                1 + pairs
                    .iter()
                    .map(|(key, value)| key.size() + value.size())
                    .sum::<usize>()
            }
        }
    }
}
