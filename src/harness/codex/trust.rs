//! Whether Codex trusts a hook. It ties that to the entry's exact text and position.

use super::is_config;
use crate::harness::Finding;
use crate::harness::settings::{File, HookEntry, own_entries};
use crate::platform;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use std::path::Path;

const OTHER_EVENTS: [(&str, &str); 4] = [
    ("PostToolUse", "post_tool_use"),
    ("PermissionRequest", "permission_request"),
    ("Stop", "stop"),
    ("Interrupt", "interrupt"),
];

/// The user's own `config.toml`, where trust is kept. Granting it is the person's business.
pub struct Trust<'f>(&'f Value);

impl<'f> Trust<'f> {
    pub fn of(files: &'f [File]) -> Self {
        let mut users = files.iter().filter(|file| file.is_users);
        let config = users.find(|file| is_config(&file.path));
        let json = config.and_then(|file| file.json.as_ref().ok());
        Self(json.unwrap_or(&Value::Null))
    }

    /// Returns the finding on whether a gating entry, and the project at `root`, are trusted.
    pub fn in_entry(&self, entry: &HookEntry, root: &Path) -> Finding {
        let folder = at_path(&self.0["projects"], &root.to_string_lossy());
        if !entry.file.is_users && folder["trust_level"] != "trusted" {
            return Finding::problem(
                "this folder is not trusted, so its hooks are skipped",
                "start codex here, and trust the folder and the hooks",
            );
        }
        trust_finding(self.has(entry, "pre_tool_use"))
    }

    /// Returns a remark if the gate is trusted, and an entry that `init` has added since is not.
    pub fn in_other_events(&self, files: &[File]) -> Option<Finding> {
        let untrusted = OTHER_EVENTS
            .iter()
            .filter(|(event, key)| !self.has_all(files, event, key));
        let untrusted = Vec::from_iter(untrusted.map(|(event, _)| *event)).join(", ");
        (!untrusted.is_empty() && self.has_all(files, "PreToolUse", "pre_tool_use")).then(|| {
            Finding::remark(
                format!("the entries for {untrusted} are not trusted, so they are skipped"),
                "start codex here, and trust them with /hooks",
            )
        })
    }

    /// Says whether an entry is trusted and enabled. `event` is as Codex spells it in its config.
    pub fn has(&self, entry: &HookEntry, event: &str) -> bool {
        let (group, handler) = entry.position;
        let key = format!("{}:{event}:{group}:{handler}", entry.file.path.display());
        let state = at_path(&self.0["hooks"]["state"], &key);
        state["trusted_hash"] == hash_of(entry, event) && state["enabled"] != false
    }

    /// Says whether all our entries for `event` are trusted. The config spells it as `key`.
    fn has_all(&self, files: &[File], event: &str, key: &str) -> bool {
        let entries = own_entries(files, event);
        entries.iter().all(|entry| self.has(entry, key))
    }

    /// Returns the finding on whether the plugin's gating hook is trusted.
    pub fn in_plugin(&self) -> Finding {
        let states = self.0["hooks"]["state"].as_object().into_iter().flatten();
        let is_trusted = states
            .filter(|(key, _)| key.starts_with("workgate@") && key.contains(":pre_tool_use:"))
            .any(|(_, state)| state["trusted_hash"].is_string() && state["enabled"] != false);
        trust_finding(is_trusted)
    }
}

/// Looks up a key in a table whose keys begin with paths, which on Windows have many spellings.
fn at_path<'t>(table: &'t Value, key: &str) -> &'t Value {
    let key = normalised(key);
    let mut rows = table.as_object().into_iter().flatten();
    let row = rows.find(|(other, _)| normalised(other) == key);
    row.map_or(&Value::Null, |(_, value)| value)
}

fn normalised(key: &str) -> String {
    let rules = platform::PATHS;
    rules.fold(rules.separated(key.trim_start_matches(r"\\?\")).marked())
}

/// Returns the hash by which Codex trusts an entry, which is taken with its defaults filled in.
fn hash_of(entry: &HookEntry, event: &str) -> String {
    let mut handler = json!({"async": false, "timeout": 600, "type": "command"});
    for key in ["async", "command", "timeout", "statusMessage"] {
        if !entry.handler[key].is_null() {
            handler[key] = entry.handler[key].clone();
        }
    }
    let mut identity = json!({"event_name": event, "hooks": [handler]});
    if let Some(matcher) = entry.group["matcher"].as_str() {
        identity["matcher"] = json!(matcher);
    }
    identity.sort_all_objects();

    let hash = Sha256::digest(identity.to_string());
    let hex: String = hash.iter().map(|byte| format!("{byte:02x}")).collect();
    format!("sha256:{hex}")
}

fn trust_finding(is_trusted: bool) -> Finding {
    if is_trusted {
        return Finding::ok("the hook is trusted");
    }
    Finding::problem(
        "the hook is not trusted as it now stands, so it is skipped",
        "start codex here, and trust it with /hooks",
    )
}
