//! The fields that harnesses send.
//!
//! Values stay as slices of the input until they are asked for. File contents are thus only skipped over, and a field
//! of an unexpected type costs that field and not the gate.

use crate::model::call::Tool;
use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;
use std::collections::BTreeMap;

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Payload<'a> {
    pub hook_event_name: Field<'a>,
    pub session_id: Field<'a>,
    pub agent_id: Field<'a>,
    pub turn_id: Field<'a>,
    pub prompt_id: Field<'a>,
    pub cwd: Field<'a>,
    pub transcript_path: Field<'a>,
    pub model: Field<'a>,
    pub context_window: Field<'a>,
    pub permission_mode: Field<'a>,
    pub tool_name: Field<'a>,
    pub tool_use_id: Field<'a>,
    pub tool_input: Option<Input<'a>>,
    pub duration_ms: Field<'a>,
    pub prompt: Field<'a>,
    pub source: Field<'a>,
    pub timestamp: Field<'a>,
    pub cursor_version: Field<'a>,
    pub conversation_id: Field<'a>,
}

#[derive(Default, Deserialize)]
pub struct Field<'a>(#[serde(borrow)] Option<&'a RawValue>);

#[derive(Default, Deserialize)]
pub struct Input<'a>(#[serde(borrow)] BTreeMap<String, Field<'a>>);

/// No path or list of paths is longer.
const SHORT: usize = 1 << 16;

impl<'a> Payload<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        ensure!(
            !text.trim_start().is_empty(),
            "the payload is empty: expected a JSON object on stdin"
        );
        ensure!(
            text.trim_start().starts_with('{'),
            "the payload is not a JSON object"
        );
        serde_json::from_str(text).context("cannot read the payload's JSON")
    }

    /// What tells this event from the session's others, where the harness gives it no id.
    pub fn distinguishing_text(&self) -> Vec<&str> {
        let input = self.tool_input.iter().flat_map(|input| input.0.values());
        let fields = [
            &self.tool_name,
            &self.source,
            &self.prompt_id,
            &self.turn_id,
            &self.prompt,
        ]
        .into_iter()
        .chain(input);
        fields
            .map(Field::raw)
            .map(|raw| &raw[..raw.floor_char_boundary(4096)])
            .collect()
    }
}

impl<'a> Field<'a> {
    pub fn of(json: &'a str) -> Self {
        Self(serde_json::from_str(json).ok())
    }

    pub fn raw(&self) -> &'a str {
        self.0.map_or("", RawValue::get)
    }

    pub fn is_present(&self) -> bool {
        self.0.is_some()
    }

    pub fn get<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_str(self.0?.get()).ok()
    }

    pub fn text(&self) -> Option<String> {
        self.get::<String>().filter(|text| !text.is_empty())
    }
}

impl Input<'_> {
    pub fn get<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        self.0.get(name)?.get()
    }

    pub fn text(&self, name: &str) -> Option<String> {
        self.0.get(name)?.text()
    }

    pub fn short_fields(&self) -> Value {
        let short = self
            .0
            .iter()
            .filter(|(_, field)| field.raw().len() <= SHORT);
        Value::Object(
            short
                .filter_map(|(name, field)| Some((name.clone(), field.get()?)))
                .collect(),
        )
    }

    pub fn file(&self, tool: &str, field: &str) -> Option<Tool> {
        Some(Tool::File {
            name: tool.into(),
            path: self.text(field)?,
        })
    }

    /// A command is a line of shell, or a list of words.
    pub fn shell(&self, field: &str, background: bool) -> Option<Tool> {
        let quoted = |word: &String| format!("'{}'", word.replace('\'', r"'\''"));
        let from_words = || {
            Some(
                self.get::<Vec<String>>(field)?
                    .iter()
                    .map(quoted)
                    .collect::<Vec<_>>()
                    .join(" "),
            )
        };
        Some(Tool::Shell {
            script: self.text(field).or_else(from_words)?,
            background,
        })
    }
}
