//! Making a JSON text hold another value, by changing as few of its bytes as it takes.
//!
//! An item is added by inserting text and nothing else, and is removed by deleting just what
//! adding it would have inserted. So comments and layout stay, and taking out what was added gives
//! back every byte.
//!
//! jsonc-parser's own editing (0.34) fails the round-trip test below. It reflows a line that it
//! adds to, and removing an item can take a neighbour's comment along.

use crate::harness::Syntax;
use anyhow::{Context, Result, bail};
use jsonc_parser::ast::Value as Node;
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::{Token, TokenAndRange};
use serde::Serialize;
use serde_json::ser::PrettyFormatter;
use serde_json::{Map, Serializer, Value, json};
use std::ops::Range;

/// The most steps in one rewrite. It is far more than any settings need, and only guards against
/// going round in circles.
const MOST_STEPS: usize = 1000;

/// Text that takes the place of a range.
type Splice = (Range<usize>, String);

/// Returns `text`, changed to hold `wanted`. It must already hold a value.
pub fn rewrite(text: &str, wanted: &Value) -> Result<String> {
    let style = Style::of(text);
    let mut text = text.to_owned();
    for _ in 0..MOST_STEPS {
        let tree = Syntax::tree(&text)?;
        let root = tree.value.context("there is no value")?;
        let document = Document {
            text: &text,
            style: &style,
            tokens: tree.tokens.unwrap_or_default(),
        };
        let splices = document.next_step(&root, wanted);
        if splices.is_empty() {
            return Ok(text);
        }
        for (range, new) in splices.into_iter().rev() {
            text.replace_range(range, &new);
        }
    }
    bail!("it cannot be edited in place")
}

struct Style {
    indent: String,
    newline: &'static str,
}

impl Style {
    fn of(text: &str) -> Self {
        let keys = text
            .lines()
            .filter(|line| line.trim_start().starts_with('"'));
        let indent = keys.map(leading_space).find(|indent| !indent.is_empty());
        Self {
            indent: indent.unwrap_or("  ").into(),
            newline: if text.contains("\r\n") { "\r\n" } else { "\n" },
        }
    }

    /// Prints a value in this style. `line_break` is a newline and the indentation of the line on
    /// which the value starts.
    fn print(&self, value: &Value, line_break: &str) -> String {
        let formatter = PrettyFormatter::with_indent(self.indent.as_bytes());
        let mut bytes = Vec::new();
        let printed = value.serialize(&mut Serializer::with_formatter(&mut bytes, formatter));
        printed.expect("a value can be printed");
        String::from_utf8_lossy(&bytes).replace('\n', line_break)
    }
}

/// An object or a list.
struct Container {
    /// The range between the brackets.
    inside: Range<usize>,
    items: Vec<Range<usize>>,
}

impl Container {
    fn of(whole: &impl Ranged, items: &[impl Ranged]) -> Self {
        Self {
            inside: whole.start() + 1..whole.end() - 1,
            items: items.iter().map(|item| item.start()..item.end()).collect(),
        }
    }
}

struct Document<'t> {
    text: &'t str,
    style: &'t Style,
    tokens: Vec<TokenAndRange<'t>>,
}

impl Document<'_> {
    /// Returns the splices, in order, that mend the first difference, or none if there is none.
    fn next_step(&self, node: &Node, wanted: &Value) -> Vec<Splice> {
        match (node, wanted) {
            _ if holds(node, wanted) => Vec::new(),
            (Node::Object(object), Value::Object(wanted)) => self.in_object(object, wanted),
            (Node::Array(list), Value::Array(wanted)) => self.in_list(list, wanted),
            _ => {
                let printed = self.style.print(wanted, &self.line_break_at(node.start()));
                vec![(node.start()..node.end(), printed)]
            }
        }
    }

    fn in_object(
        &self,
        object: &jsonc_parser::ast::Object,
        wanted: &Map<String, Value>,
    ) -> Vec<Splice> {
        let properties = &object.properties;
        let container = Container::of(object, properties);
        for (key, value) in wanted {
            // Of two with one name, the last counts.
            match properties
                .iter()
                .rfind(|property| property.name.as_str() == key)
            {
                None => return self.append(&container, &format!("{}: ", json!(key)), value),
                Some(property) if !holds(&property.value, value) => {
                    return self.next_step(&property.value, value);
                }
                Some(_) => {}
            }
        }
        let mut names = properties.iter().map(|property| property.name.as_str());
        let unwanted = names.rposition(|name| !wanted.contains_key(name));
        unwanted.map_or(Vec::new(), |index| self.remove(&container, index))
    }

    fn in_list(&self, list: &jsonc_parser::ast::Array, wanted: &[Value]) -> Vec<Splice> {
        let items = &list.elements;
        let container = Container::of(list, items);
        let pairs = items.iter().zip(wanted);
        let same = pairs.take_while(|(item, value)| holds(item, value)).count();
        match (&items[same..], wanted.get(same)) {
            ([], None) => Vec::new(),
            ([], Some(value)) => self.append(&container, "", value),
            (_, None) => self.remove(&container, items.len() - 1),
            ([_, later @ ..], Some(value)) if later.iter().any(|item| holds(item, value)) => {
                self.remove(&container, same)
            }
            ([item, ..], Some(value)) => self.next_step(item, value),
        }
    }

    /// Returns the splices that add an item at the end. The new item goes after any comments, so
    /// that they stay with what they were about.
    fn append(&self, container: &Container, key: &str, value: &Value) -> Vec<Splice> {
        let inside = &container.inside;
        let outer_break = self.line_break_at(inside.start);
        let inner_break = format!("{outer_break}{}", self.style.indent);
        let end = self.before_space(inside.end);
        let Some(last) = container.items.last() else {
            let is_blank = end == inside.start;
            let closing = if is_blank { &outer_break } else { "" };
            let inserted = format!(
                "{inner_break}{key}{}{closing}",
                self.style.print(value, &inner_break)
            );
            return vec![(end..end, inserted)];
        };

        let line_break = self.line_break_at(last.start);
        let starts_line = self.text[..last.start].ends_with(&line_break);
        let is_inline = !starts_line && end == last.end;
        let separator = if is_inline { " " } else { &line_break };
        let printed = self.style.print(value, &line_break);
        vec![
            (last.end..last.end, ",".into()),
            (end..end, format!("{separator}{key}{printed}")),
        ]
    }

    fn remove(&self, container: &Container, index: usize) -> Vec<Splice> {
        let Container { inside, items } = container;
        let item = &items[index];
        let ranges = if index + 1 < items.len() {
            let comma = self.comma_after(item.end);
            vec![item.clone(), comma..self.after_space(comma + 1)]
        } else if let Some(previous) = items[..index].last() {
            let comma = self.comma_after(previous.end);
            vec![comma..comma + 1, self.with_space_before(item)]
        } else if self.before_space(item.start) == inside.start {
            let closing = self.line_break_at(inside.start);
            let rest = &self.text[item.end..inside.end];
            let rest = rest
                .strip_prefix(&closing)
                .filter(|rest| rest.trim().is_empty());
            let end = rest.map_or(item.end, |rest| inside.end - rest.len());
            return vec![(inside.start..end, String::new())];
        } else {
            vec![self.with_space_before(item)]
        };
        ranges
            .into_iter()
            .map(|range| (range, String::new()))
            .collect()
    }

    /// Returns an item's range with the space before it. The line break that ends a comment must
    /// stay, unless another follows the item.
    fn with_space_before(&self, item: &Range<usize>) -> Range<usize> {
        let previous = self
            .tokens
            .iter()
            .rfind(|token| token.range.end <= item.start);
        let follows_comment =
            previous.is_some_and(|token| matches!(token.token, Token::CommentLine(_)));
        let rest_of_line = self.text[item.end..].lines().next().unwrap_or_default();
        if follows_comment && !rest_of_line.trim().is_empty() {
            item.clone()
        } else {
            self.before_space(item.start)..item.end
        }
    }

    fn comma_after(&self, at: usize) -> usize {
        let mut later = self.tokens.iter().filter(|token| token.range.start >= at);
        let comma = later.find(|token| token.token == Token::Comma);
        comma.expect("a comma is between two items").range.start
    }

    fn before_space(&self, at: usize) -> usize {
        self.text[..at].trim_end().len()
    }

    fn after_space(&self, at: usize) -> usize {
        self.text.len() - self.text[at..].trim_start().len()
    }

    /// Returns a newline, and the indentation of the line that holds `at`.
    fn line_break_at(&self, at: usize) -> String {
        let line = self.text[..at].rsplit('\n').next().unwrap_or_default();
        format!("{}{}", self.style.newline, leading_space(line))
    }
}

fn holds(node: &Node, value: &Value) -> bool {
    Value::from(node.clone()) == *value
}

fn leading_space(line: &str) -> &str {
    &line[..line.len() - line.trim_start().len()]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rewritten(text: &str, wanted: Value) -> String {
        rewrite(text, &wanted).unwrap()
    }

    #[test]
    fn what_is_added_follows_the_layout_and_leaves_comments_in_their_places() {
        for (text, expected) in [
            ("{}", "{\n  \"b\": [\n    2\n  ]\n}"),
            (
                "{\n\t\"a\": 1 // one\n}",
                "{\n\t\"a\": 1, // one\n\t\"b\": [\n\t\t2\n\t]\n}",
            ),
            ("{\r\n \"b\": []\r\n}", "{\r\n \"b\": [\r\n  2\r\n ]\r\n}"),
            (r#"{"a": 1.0, "b": [0]}"#, r#"{"a": 1.0, "b": [2]}"#),
        ] {
            let mut wanted = Syntax::WithComments.parse(text).unwrap();
            wanted["b"] = json!([2]);
            assert_eq!(rewritten(text, wanted), expected);
        }
    }

    #[test]
    fn removing_what_was_added_gives_back_every_byte() {
        let gaps = ["", " ", "\n", "\n\n    ", " /* , */ ", " // ],\n  ", "\r\n"];
        let shapes = ["{_}", r#"{_"a"_:_[_]_}"#, r#"{_"a":[_1_,_2_]_,_"z":1e3_}_"#];
        let mut random = fastrand::Rng::with_seed(1);
        for shape in shapes.iter().cycle().take(3000) {
            let parts = shape.split_inclusive('_');
            let text: String = parts
                .map(|part| part.replace('_', random.choice(gaps).unwrap()))
                .collect();
            let original = Syntax::WithComments.parse(&text).unwrap();
            let mut wanted = original.clone();
            if let Some(list) = wanted.get_mut("a").and_then(Value::as_array_mut) {
                list.extend([json!({"b": [3]}), json!(4)]);
            }
            wanted["c"] = json!({"d": []});
            wanted["e"] = json!(5);

            let added = rewritten(&text, wanted.clone());
            assert_eq!(Syntax::WithComments.parse(&added).unwrap(), wanted);
            assert_eq!(rewritten(&added, original), text, "{added}");
        }
    }

    #[test]
    fn an_item_is_removed_from_among_others_and_their_comments() {
        for (text, expected) in [
            ("[1, 0, 2]", "[1, 2]"),
            ("[\n  0,\n  // one\n  1, 2\n]", "[\n  // one\n  1, 2\n]"),
            ("[1, 2, // two\n0]", "[1, 2 // two\n]"),
        ] {
            assert_eq!(rewritten(text, json!([1, 2])), expected);
        }
    }
}
