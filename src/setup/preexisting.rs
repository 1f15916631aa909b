//! What was in a settings file before `init`, and would look to `uninstall` like `init`'s doing.
//!
//! There is seldom any. If there is, it is noted in the user's state folder.

use super::file_update::{FileUpdate, NO_SETTINGS, Settings};
use super::merge;
use crate::harness::Merge;
use crate::harness::settings::items;
use crate::model::digest;
use crate::platform;
use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::path::Path;

/// The parts of a settings file that `uninstall` must leave, though they look like ours.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct Preexisting {
    /// Whether the file existed, with nothing in it.
    #[serde(rename = "file")]
    pub empty_file: bool,
    /// Whether the file had not even braces.
    #[serde(default)]
    blank_file: bool,
    /// Empty sections and lists, such as `hooks` or `hooks.SessionEnd`.
    empty: Vec<String>,
    /// The person's own rules that allow workgate.
    pub rules: Vec<Value>,
}

impl Preexisting {
    pub fn in_settings(settings: &Settings, merge: &Merge) -> Self {
        let json = &settings.json;
        let mut found = Self {
            empty_file: settings.text.is_some() && *json == json!({}),
            blank_file: settings.is_blank(),
            ..Self::default()
        };
        found.note_empty(json, "hooks");
        if let Some(form) = merge.allow_rules {
            found.note_empty(json, form.section);
            found.rules = items(&json[form.section][form.key]).to_vec();
            found.rules.retain(|rule| merge::is_own_rule(rule, form));
        }
        found
    }

    fn note_empty(&mut self, json: &Value, section: &str) {
        if json[section] == json!({}) {
            self.empty.push(section.into());
        }
        for (key, list) in json[section].as_object().into_iter().flatten() {
            if *list == json!([]) {
                self.empty.push(format!("{section}.{key}"));
            }
        }
    }

    pub fn had_empty(&self, name: &str) -> bool {
        self.empty.iter().any(|empty| empty == name)
    }

    /// Makes the update that takes our entries out leave the file as it was.
    pub fn restore(&self, update: &mut FileUpdate) {
        let text = update.after.as_deref().filter(|_| self.blank_file);
        if let Some(blank) = text.and_then(|text| text.strip_prefix(NO_SETTINGS)) {
            update.after = Some(blank.into());
        }
    }

    /// Returns the update that notes this in the user's state, for the file `settings`.
    pub fn note(&self, settings: &Path) -> Result<Option<FileUpdate>> {
        let Some(state) = platform::user_state() else {
            return Ok(None);
        };
        let name = digest(&[&settings.to_string_lossy()]);
        let mut update = FileUpdate::unchanged(&state.join(format!("setup/{name}.json")))?;
        let stored = json!({"version": 1, "kept": self});
        update.after = (*self != Self::default()).then(|| format!("{stored:#}\n"));
        Ok(Some(update))
    }

    /// Returns what was noted for the file `settings`, with the update that forgets it.
    pub fn recall(settings: &Path) -> Result<(Self, Option<FileUpdate>)> {
        let forget = Self::default().note(settings)?;
        let text = forget.as_ref().and_then(|update| update.before.as_deref());
        let stored: Value = serde_json::from_str(text.unwrap_or_default()).unwrap_or_default();
        let noted = Self::deserialize(&stored["kept"]).unwrap_or_default();
        Ok((noted, forget))
    }
}
