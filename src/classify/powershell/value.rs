//! What an expression or a command gives, as far as it can be known.

use super::ast::Block;
use crate::classify::runner::BYTES_PER_ITEM;
use crate::model::limits;
use crate::model::text::{Hole, Text};
use std::collections::BTreeMap;
use std::rc::Rc;

pub const TRUE: &str = "True";
pub const FALSE: &str = "False";

/// A hash table, with its keys in lower case.
pub type Table = BTreeMap<String, Value>;

/// One object in a value or a pipeline.
#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    /// A string, a number, or with only a hole, anything at all.
    Text(Text),
    /// A file or folder, or a stream to one, by its absolute path.
    File(Text),
    Table(Rc<Table>),
    Block(Rc<Block>),
    /// Some object that is no path and no file, such as a stream in memory.
    Object,
}

impl Item {
    pub fn text(&self) -> Text {
        match self {
            Self::Text(text) | Self::File(text) => text.clone(),
            _ => Text::unknown(),
        }
    }

    fn bytes(&self) -> usize {
        let own = match self {
            Self::Text(text) | Self::File(text) => text.len(),
            _ => 0,
        };
        own + BYTES_PER_ITEM
    }
}

/// What an expression or a command gives. No items is `$null`. Several are a list, or what the
/// value may be after several branches.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Value {
    pub items: Vec<Item>,
    /// Whether it was made as an array, so `+` adds to it and joins no text.
    pub is_array: bool,
}

impl Value {
    pub const NULL: &Self = &Self {
        items: Vec::new(),
        is_array: false,
    };

    pub fn unknown() -> Self {
        Text::unknown().into()
    }

    /// Returns a value that is unknown but is no path, such as a number, a date or an id.
    pub fn some_name() -> Self {
        Text::from(Hole::InName).into()
    }

    /// Returns a program's output, which has an item for each line.
    pub fn from_printed(printed: &Text) -> Self {
        printed.view().records().map(Text::from).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// Returns what the value costs of the budget.
    pub fn bytes(&self) -> usize {
        self.items.iter().map(Item::bytes).sum()
    }

    pub fn texts(&self) -> Vec<Text> {
        self.items.iter().map(Item::text).collect()
    }

    /// Returns the value as a part of a string.
    pub fn text(&self) -> Text {
        match &self.items[..] {
            [] => Text::default(),
            [only] => only.text(),
            _ => Text::any_of(&self.texts()),
        }
    }

    /// Returns the value in lower case, for use as a name, if it is known.
    pub fn name(&self) -> Option<String> {
        self.text().known().map(str::to_lowercase)
    }

    /// Returns the value as a program's input, with a line for each item.
    pub fn lines(&self) -> Text {
        Text::joined(&self.texts(), "\n") + "\n"
    }

    pub fn map_text(&self, change: impl Fn(&Text) -> Text) -> Self {
        self.texts().iter().map(change).collect()
    }

    pub fn append(&mut self, more: Self) {
        if self.is_empty() && !self.is_array {
            *self = more;
        } else {
            self.items.extend(more.items);
        }
    }

    /// Returns what is known of a value that is this or the other.
    pub fn or(mut self, other: &Self) -> Self {
        if self == *other {
            return self;
        }
        let mut others = other.clone().bounded().items;
        self = self.bounded();
        others.retain(|item| !self.items.contains(item));
        self.items.append(&mut others);
        self.is_array |= other.is_array;
        self.bounded()
    }

    /// Bounds the number of items. Of too many items, it keeps what the texts and the files each
    /// have in common.
    pub fn bounded(mut self) -> Self {
        if self.items.len() <= limits::KNOWN_ITEMS {
            return self;
        }
        let (mut texts, mut files, mut kept) = (Vec::new(), Vec::new(), Vec::new());
        for item in self.items {
            match item {
                Item::File(path) => files.push(path),
                Item::Text(_) | Item::Table(_) => texts.push(item.text()),
                Item::Block(_) | Item::Object if kept.contains(&item) => {}
                Item::Block(_) | Item::Object => kept.push(item),
            }
        }
        kept.extend((!texts.is_empty()).then(|| Item::Text(Text::any_of(&texts))));
        kept.extend((!files.is_empty()).then(|| Item::File(Text::any_of(&files))));
        self.items = kept;
        self
    }
}

impl From<Item> for Value {
    fn from(item: Item) -> Self {
        Self::from_iter([item])
    }
}

impl From<Text> for Value {
    fn from(text: Text) -> Self {
        Item::Text(text).into()
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Text::from(text).into()
    }
}

impl FromIterator<Item> for Value {
    fn from_iter<I: IntoIterator<Item = Item>>(items: I) -> Self {
        Self {
            items: items.into_iter().collect(),
            is_array: false,
        }
    }
}

impl FromIterator<Text> for Value {
    fn from_iter<I: IntoIterator<Item = Text>>(texts: I) -> Self {
        texts.into_iter().map(Item::Text).collect()
    }
}

impl FromIterator<Value> for Value {
    fn from_iter<I: IntoIterator<Item = Value>>(values: I) -> Self {
        let mut all = Self::default();
        for value in values {
            all.append(value);
        }
        all
    }
}
