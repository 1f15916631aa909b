//! The person's comments and rejections, and whether an agent has heard them.
//!
//! They are kept with the work. A session's gate file says only that there may be some for it, so
//! that a read opens no database to find out.

use super::sql::{Columns, Statements, Time};
use super::{Locked, Session, Store};
use crate::model::comment::{Comment, Message};
use crate::model::work::{Summary, WorkId};
use anyhow::Result;
use jiff::Timestamp;
use rusqlite::Params;

impl Store {
    /// Returns every work's comments, oldest first.
    pub fn all_comments(&self) -> Result<Vec<Comment>> {
        self.comments("true", ())
    }

    /// Says whether a work is an undo that an agent is told of as a rejection.
    pub fn is_rejection(&self, undo: WorkId) -> Result<bool> {
        Ok(!self.comments("undo = ?", [undo])?.is_empty())
    }

    /// Returns the works with a comment that nobody has heard, the latest first, each with its last
    /// session.
    pub fn commented_works(&self) -> Result<Vec<(Summary, String)>> {
        let sql = "SELECT id, title, session FROM works WHERE id IN
            (SELECT work FROM comments WHERE NOT is_heard AND body ->> 'kind' = 'comment') ORDER BY id DESC";
        self.query(|database| {
            database.all(sql, [], |row| {
                let work = Summary {
                    id: row.get(0)?,
                    title: row.get(1)?,
                };
                Ok((work, row.get(2)?))
            })
        })
    }

    /// Returns the comments that meet an SQL condition, oldest first. Those that only a later
    /// release can read are passed over.
    fn comments(&self, condition: &str, params: impl Params + Copy) -> Result<Vec<Comment>> {
        let sql = format!(
            "SELECT id, work, at, is_heard, body FROM comments WHERE {condition} ORDER BY id"
        );
        let rows = self.query(|database| {
            database.all(&sql, params, |row| {
                let mut columns = Columns::of(row);
                let id = columns.take()?;
                let work = columns.take()?;
                let at = columns.time()?;
                let heard = columns.take()?;
                let message = serde_json::from_str(&columns.take::<String>()?).ok();
                Ok(message.map(|message| Comment {
                    id,
                    work,
                    at,
                    heard,
                    message,
                }))
            })
        })?;
        Ok(rows.into_iter().flatten().collect())
    }
}

impl Locked<'_> {
    /// Keeps a message for a work's agent. Returns the session that last had the work, if that is
    /// an agent's.
    pub fn add_comment(
        &self,
        work: WorkId,
        message: &Message,
        undo: Option<WorkId>,
    ) -> Result<Option<Session>> {
        let sql = "SELECT session FROM works WHERE id = ?";
        let id = self
            .query(|database| database.value::<String>(sql, [work]))?
            .unwrap_or_default();

        // The flag is set first, as it does no harm to check for comments in vain.
        let session = self.update(&id, |session| {
            session.has_comments |= session.is_agent();
            Ok(session.is_agent().then(|| session.clone()))
        })?;

        let row = (
            work,
            Time(Timestamp::now()),
            undo,
            &serde_json::to_string(message)?,
        );
        let sql = "INSERT INTO comments (work, at, is_heard, undo, body) VALUES (?, ?, 0, ?, ?)";
        self.transaction(|transaction| transaction.0.run(sql, row))?;
        Ok(session)
    }

    /// Returns what a session has yet to hear of the works that it had last, which now counts as
    /// heard.
    pub fn deliver_comments(&self, session: &mut Session) -> Result<Vec<Comment>> {
        let condition = "NOT is_heard AND (SELECT session FROM works WHERE works.id = work) = ?";
        let comments = self.comments(condition, [&session.id])?;
        self.transaction(|transaction| {
            let sql = "UPDATE comments SET is_heard = 1 WHERE id = ?";
            comments
                .iter()
                .try_for_each(|comment| transaction.0.run(sql, [comment.id]))
        })?;
        session.has_comments = false;
        Ok(comments)
    }

    /// Drops a comment, and says whether that was in time: no agent had heard it.
    pub fn withdraw_comment(&self, id: i64) -> Result<bool> {
        let sql = "DELETE FROM comments WHERE id = ? AND NOT is_heard RETURNING id";
        self.transaction(|transaction| Ok(!transaction.0.all(sql, [id], |_| Ok(()))?.is_empty()))
    }

    /// Takes back the rejections that an undo carried out. An agent that has heard one hears of
    /// that too.
    pub fn withdraw_rejections(&self, undo: WorkId) -> Result<()> {
        for rejection in self.comments("undo = ?", [undo])? {
            if !self.withdraw_comment(rejection.id)? {
                let places = rejection.message.places();
                self.add_comment(rejection.work, &Message::Reinstatement { places }, None)?;
            }
        }
        Ok(())
    }
}
