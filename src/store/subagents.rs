//! The session behind a subagent, where the harness gives each subagent a session id of its own.

use super::Store;
use super::record::line_of;
use super::session::file_stem;
use anyhow::Result;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
struct Subagent {
    session: String,
}

fn subagent_file(id: &str) -> String {
    format!("subagents/{}.json", file_stem(id))
}

impl Store {
    /// Returns the session that a subagent's id belongs to. Any other id is returned as it is.
    pub fn session_behind(&self, id: &str) -> String {
        let subagent = self.read_json::<Subagent>(&subagent_file(id));
        subagent
            .ok()
            .flatten()
            .map_or(id.into(), |subagent| subagent.session)
    }

    pub fn note_subagent(&self, id: &str, session: &str) -> Result<()> {
        let name = subagent_file(id);
        if self.disk.modified(&name).is_some() {
            return Ok(());
        }
        let session = session.into();
        self.disk.replace(&name, &line_of(&Subagent { session })?)
    }
}
