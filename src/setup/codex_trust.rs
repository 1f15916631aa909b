//! Whether Codex trusts the hook. Granting trust is the person's business, so this only reads.

use super::loaded::{Entry, File};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use std::path::Path;

/// Trust counts only in the user's own `config.toml`.
fn user_config(files: &[File]) -> &Value {
    let config = files
        .iter()
        .find(|file| file.is_users && file.path.ends_with("config.toml"));
    config
        .and_then(|file| file.json.as_ref().ok())
        .unwrap_or(&Value::Null)
}

pub fn trusts_folder(files: &[File], root: &Path) -> bool {
    user_config(files)["projects"][root.to_string_lossy().as_ref()]["trust_level"] == "trusted"
}

/// Trust is a hash of the entry with its defaults filled in, filed under the entry's position.
pub fn trusts_entry(files: &[File], entry: &Entry) -> bool {
    let mut handler = json!({"async": false, "command": entry.handler["command"], "timeout": 600, "type": "command"});
    for key in ["async", "timeout", "statusMessage"]
        .into_iter()
        .filter(|key| !entry.handler[key].is_null())
    {
        handler[key] = entry.handler[key].clone();
    }
    let mut identity = json!({"event_name": "pre_tool_use", "hooks": [handler]});
    if let Some(matcher) = entry.group["matcher"].as_str() {
        identity["matcher"] = json!(matcher);
    }
    identity.sort_all_objects();
    let hash: String = Sha256::digest(identity.to_string())
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect();
    let key = format!(
        "{}:pre_tool_use:{}:{}",
        entry.file.path.display(),
        entry.position.0,
        entry.position.1
    );
    let state = &user_config(files)["hooks"]["state"][key];
    state["trusted_hash"] == format!("sha256:{hash}") && state["enabled"] != false
}

pub fn trusts_plugin(files: &[File]) -> bool {
    let mut states = user_config(files)["hooks"]["state"]
        .as_object()
        .into_iter()
        .flatten();
    states.any(|(key, state)| {
        key.starts_with("workgate@")
            && key.contains(":pre_tool_use:")
            && state["trusted_hash"].is_string()
            && state["enabled"] != false
    })
}
