//! Letters from a work command to the next hook.
//!
//! A harness's sandbox may forbid writing the state, but not the temporary folder, and the hook
//! runs outside it. So a command that did run, and cannot say so in the state, says so here.

use super::record::line_of;
use super::{Locked, Session, Store};
use crate::model::digest;
use crate::model::work::Request;
use crate::platform::{self, Links};
use anyhow::{Result, anyhow};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::fs::{self, File};
use std::io::{BufReader, Write};
use std::path::{Path, PathBuf};

/// Word that a sandboxed work command ran, for the next hook to apply.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Letter {
    pub request: Request,
    /// What the command told the agent that it did.
    pub said: String,
    #[serde(skip)]
    file: PathBuf,
}

impl Store {
    fn mailbox(&self, temp: &Path, session: &Session) -> PathBuf {
        let name = digest(&[&self.folder().to_string_lossy(), &session.id]);
        temp.join(format!("workgate-mail-{name}"))
    }

    /// Returns a session's letters, oldest first. Anyone can write in a temporary folder, so only
    /// this user's own count.
    pub fn letters(&self, session: &Session) -> Vec<Letter> {
        let mut files = Vec::new();
        for temp in &session.mailboxes {
            let entries = self.mailbox(temp, session).read_dir();
            files.extend(
                entries
                    .into_iter()
                    .flatten()
                    .flatten()
                    .map(|entry| entry.path()),
            );
        }
        files.sort_by(|a, b| a.file_name().cmp(&b.file_name()));
        files.into_iter().filter_map(read_letter).collect()
    }

    /// Leaves a letter in the first of the session's mailboxes that can be written.
    pub fn post(&self, session: &Session, request: &Request, said: &str) -> Result<()> {
        let letter = line_of(&Letter {
            request: request.clone(),
            said: said.into(),
            file: PathBuf::new(),
        })?;
        let name = format!("{:020}.json", Timestamp::now().as_nanosecond());
        let mut result = Err(anyhow!("no hook has seen this session"));
        for temp in &session.mailboxes {
            result = result.or_else(|_| write_letter(&self.mailbox(temp, session), &name, &letter));
        }
        result
    }
}

fn write_letter(mailbox: &Path, name: &str, letter: &[u8]) -> Result<()> {
    fs::create_dir_all(mailbox)?;
    platform::create_private(&mailbox.join(name))?.write_all(letter)?;
    Ok(())
}

fn read_letter(file: PathBuf) -> Option<Letter> {
    let opened = platform::open_regular(&file, File::options().read(true), Links::Refuse).ok()?;
    if !platform::is_own(&opened.metadata().ok()?) {
        return None;
    }
    let letter: Letter = serde_json::from_reader(BufReader::new(opened)).ok()?;
    Some(Letter { file, ..letter })
}

impl Locked<'_> {
    pub fn discard(&self, letter: &Letter) -> Result<()> {
        fs::remove_file(&letter.file)?;
        // This fails, as it should, while there are more.
        fs::remove_dir(letter.file.with_file_name("")).ok();
        Ok(())
    }
}
