//! What the agent is told at the start of a session and of a task. Every word costs the user tokens.

use super::{Hook, Reply};
use crate::model::wording::brief_title;
use crate::platform::own_command;
use crate::store::{Session, Summary};
use anyhow::Result;

impl Hook<'_> {
    pub(super) fn brief(&self, reply: &mut Reply) -> Result<()> {
        self.update_session(|session| {
            if !self.is_off() {
                let briefing = self.briefing(session)?;
                self.say_once(session, briefing, reply);
            }
            Ok(())
        })?;
        // Nothing changes after the end of time, so this only takes the baseline.
        self.scan(self.current_checkout(), i64::MAX, reply);
        Ok(())
    }

    fn briefing(&self, session: &Session) -> Result<String> {
        let (start, workgate) = (self.start_command(), own_command());
        let rule = format!(
            "This project uses workgate. Reading is free; before you change files or the repository, run: {start}. \
             When done, run: {workgate} end \"<outcome>\"."
        );
        if let Some(work) = &session.work {
            return Ok(format!(
                "{rule}\nWork {} {} is open.",
                work.id,
                brief_title(&work.title)
            ));
        }
        let name = |work: &Summary| format!("{} {}", work.id, brief_title(&work.title));
        let unfinished: Vec<String> = self
            .journal
            .unfinished()?
            .iter()
            .take(2)
            .map(name)
            .collect();
        Ok(match unfinished[..] {
            [] => rule,
            _ => format!(
                "{rule}\nUnfinished: {}. To continue one, run: {workgate} resume N",
                unfinished.join(", ")
            ),
        })
    }

    pub(super) fn remind(&self, reply: &mut Reply) -> Result<()> {
        self.update_session(|session| {
            if let Some(work) = session
                .work
                .as_ref()
                .filter(|_| self.call.agent.is_none() && !self.is_off())
            {
                let (title, start) = (brief_title(&work.title), self.start_command());
                self.say_once(
                    session,
                    format!(
                        "Work {} {title} is open. If this is a new task, run: {start}",
                        work.id
                    ),
                    reply,
                );
            }
            Ok(())
        })
    }
}
