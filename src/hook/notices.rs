//! Saying things once.

use super::{Hook, Reply};

use crate::model::wording::printable;
use crate::platform;
use crate::store::{Session, age};
use jiff::Timestamp;
use std::fs::File;
use std::io::ErrorKind;
use std::time::Duration;

/// Hooks that run this close to each other were started by one event, or by one batch of calls.
pub(super) const TOGETHER: Duration = Duration::from_secs(2);

/// A fault that both the agent and the person hear of, once in a session.
pub enum Notice {
    Crash(String),
    Config(String),
    Damage(String),
    NotRecorded(anyhow::Error),
    /// A write passed because no work could have been opened for it.
    NoRemedy(anyhow::Error),
    ScanGaveUp(Duration),
}

impl Notice {
    /// The text, and what makes it the same notice as an earlier one.
    fn text_and_identity(&self) -> (String, &str) {
        match self {
            Self::Crash(cause) => (
                format!("the gate crashed, so this call was not checked: {cause}"),
                "crash",
            ),
            Self::Config(problem) => (
                format!("this part of the config is ignored: {problem}"),
                problem,
            ),
            Self::Damage(report) => (report.clone(), report),
            Self::NotRecorded(fault) => (
                format!("the state could not be written, so the journal has gaps: {fault:#}"),
                "state",
            ),
            Self::NoRemedy(fault) => (
                format!(
                    "the state could not be written, so writes pass with no work open: {fault:#}"
                ),
                "state",
            ),
            Self::ScanGaveUp(budget) => {
                let budget = humantime::format_duration(*budget);
                (
                    format!(
                        "looking for changed files took over {budget}, so it has stopped in this project. \
                         `workgate on` starts it again."
                    ),
                    "",
                )
            }
        }
    }
}

impl Hook<'_> {
    pub fn deliver_notices(&self, reply: &mut Reply) {
        // A lasting fault comes up again at the next event that can tell the agent.
        let can_wait = |notice: &Notice| {
            !self.call.can_tell_agent()
                && matches!(notice, Notice::Config(_) | Notice::NotRecorded(_))
        };
        for notice in std::mem::take(&mut reply.notices)
            .iter()
            .filter(|notice| !can_wait(notice))
        {
            let (text, identity) = notice.text_and_identity();
            if identity.is_empty() || self.is_first_time(identity) {
                let text = format!("workgate: {}", printable(&text));
                reply.answer.for_agent.push(text.clone());
                reply.answer.for_person.push(text);
            }
        }
    }

    /// The mark goes to the temporary folder when the notice is that the state cannot be written.
    fn is_first_time(&self, identity: &str) -> bool {
        let digest = crate::model::digest(&[
            &self.project.root.to_string_lossy(),
            &self.call.session,
            identity,
        ]);
        let in_temp = platform::temp().join(format!("workgate-told-{digest}"));
        let mark_in_temp = |_| {
            !File::create_new(&in_temp).is_err_and(|error| error.kind() == ErrorKind::AlreadyExists)
        };
        !self.can_store()
            || (!in_temp.exists()
                && self
                    .journal
                    .mark(&format!("told/{digest}"))
                    .unwrap_or_else(mark_in_temp))
    }

    /// Tells the agent, unless another copy of the hook just did for the same event.
    pub(super) fn say_once(&self, session: &mut Session, text: String, reply: &mut Reply) {
        let digest = crate::model::digest(&[&self.call.key, &text]);
        if !session
            .last_said
            .as_ref()
            .is_some_and(|(last, at)| *last == digest && age(*at) < TOGETHER)
        {
            session.last_said = Some((digest, Timestamp::now()));
            reply.answer.for_agent.push(text);
        }
    }
}
