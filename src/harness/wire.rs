//! A payload's JSON, read no further than it is asked for.
//!
//! Values stay as slices of the input. File contents are thus only skipped over, and a field of an
//! unexpected type costs that field and not the gate.

use crate::model::call::{Dialect, Tool};
use anyhow::{Context, Result, ensure};
use regex_lite::{Captures, Regex};
use serde::Deserialize;
use serde::de::{DeserializeOwned, Deserializer, MapAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;
use std::collections::BTreeMap;
use std::fmt;
use std::ops::Deref;

/// The length of the longest field that may be a path or a list of paths.
const SHORT_BYTES: usize = 1 << 16;

/// A JSON object. A field that is `null` counts as absent.
#[derive(Default, Deserialize)]
pub struct Object<'a>(#[serde(borrow)] BTreeMap<String, Option<&'a RawValue>>);

impl<'a> Object<'a> {
    /// Returns a field's JSON, or `""` if it is absent.
    pub fn raw(&self, name: &str) -> &'a str {
        let value = self.0.get(name).copied().flatten();
        value.map_or("", RawValue::get)
    }

    pub fn raw_values(&self) -> impl Iterator<Item = &'a str> {
        self.0.keys().map(|name| self.raw(name))
    }

    pub fn has(&self, name: &str) -> bool {
        !self.raw(name).is_empty()
    }

    /// Returns a field's value, if it is there and has that type.
    pub fn get<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        let value = (*self.0.get(name)?)?;
        let parsed = serde_json::from_str(value.get()).ok();
        parsed.or_else(|| serde_json::from_str(&without_lone_surrogates(value.get())?).ok())
    }

    /// Returns a field that is a string, unless it is empty.
    pub fn text(&self, name: &str) -> Option<String> {
        self.get::<String>(name).filter(|text| !text.is_empty())
    }

    /// Returns a field that is an object, or else an empty one.
    pub fn object(&self, name: &str) -> Self {
        serde_json::from_str(self.raw(name)).unwrap_or_default()
    }

    /// Returns a field that is a list of objects, or else an empty list.
    pub fn objects(&self, name: &str) -> Vec<Self> {
        serde_json::from_str(self.raw(name)).unwrap_or_default()
    }

    pub fn is_true(&self, name: &str) -> bool {
        self.raw(name) == "true"
    }

    /// Returns the fields that are short enough to be paths.
    pub fn short_fields(&self) -> Value {
        let names = self.0.keys();
        let short = names.filter(|name| self.raw(name).len() <= SHORT_BYTES);
        let fields = short.filter_map(|name| Some((name.clone(), self.get(name)?)));
        Value::Object(fields.collect())
    }

    /// Returns a call to a tool that writes the file which `field` names.
    pub fn file_tool(&self, tool: &str, field: &str) -> Option<Tool> {
        Some(Tool::file(tool, self.text(field)?))
    }

    /// Returns a call that runs `field`, which is a line of shell or a list of words.
    pub fn shell_tool(&self, field: &str, dialect: Dialect, background: bool) -> Option<Tool> {
        let (script, dialect) = match self.text(field) {
            Some(line) => (line, dialect),
            None => (quoted(&self.get::<Vec<String>>(field)?), Dialect::Bash),
        };
        Some(Tool::Shell {
            script,
            dialect,
            background,
        })
    }
}

/// Replaces each unpaired surrogate with U+FFFD, as JavaScript does when it hands one to the shell.
/// Returns `None` if the JSON has no surrogate escapes.
fn without_lone_surrogates(json: &str) -> Option<String> {
    if !json.contains(r"\ud") && !json.contains(r"\uD") {
        return None;
    }
    let escapes = Regex::new(r"(?i)\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)").ok()?;
    let mended = escapes.replace_all(json, |found: &Captures| match found.get(1) {
        Some(_) => r"\ufffd".to_owned(),
        None => found[0].to_owned(),
    });
    Some(mended.into_owned())
}

/// Joins words into a line of shell. Every word is quoted, so that none is taken for a keyword or
/// an assignment.
fn quoted(words: &[String]) -> String {
    let quoted = words
        .iter()
        .map(|word| format!("'{}'", word.replace('\'', r"'\''")));
    Vec::from_iter(quoted).join(" ")
}

/// The top-level object, with `tool_input` apart so that it is passed over only once.
#[derive(Default)]
pub struct Payload<'a> {
    fields: Object<'a>,
    pub tool_input: Object<'a>,
}

impl<'a> Payload<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        let start = text.trim_start();
        ensure!(
            !start.is_empty(),
            "the payload is empty: expected a JSON object on stdin"
        );
        ensure!(start.starts_with('{'), "the payload is not a JSON object");
        let payload = serde_json::from_str(text).or_else(|_| Self::with_bare_input(text));
        payload.context("cannot read the payload's JSON")
    }

    /// Parses a payload whose `tool_input` is no object, such as a patch's text. That counts as the
    /// field `input`.
    fn with_bare_input(text: &'a str) -> serde_json::Result<Self> {
        let mut fields: Object = serde_json::from_str(text)?;
        let input = fields.0.remove("tool_input").flatten();
        let tool_input = Object([("input".into(), input)].into());
        Ok(Self { fields, tool_input })
    }

    /// Returns the name of the folder that holds the transcript.
    pub fn transcript_folder(&self) -> String {
        let path = self.text("transcript_path").unwrap_or_default();
        path.rsplit(['/', '\\']).nth(1).unwrap_or_default().into()
    }
}

impl<'a> Deref for Payload<'a> {
    type Target = Object<'a>;

    fn deref(&self) -> &Object<'a> {
        &self.fields
    }
}

impl<'de> Deserialize<'de> for Payload<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Payload<'de> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(name) = map.next_key::<String>()? {
            if name == "tool_input" {
                self.tool_input = map.next_value::<Option<Object>>()?.unwrap_or_default();
            } else {
                self.fields.0.insert(name, map.next_value()?);
            }
        }
        Ok(self)
    }
}
