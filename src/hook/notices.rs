//! From a reply to the answer, saying each notice once in a session.

use super::{Context, Reply};
use crate::model::call::Answer;
use crate::model::digest;
use crate::observe::Trouble;
use crate::platform;
use crate::policy::config::Config;
use crate::store::Store;
use crate::words::notice::Notice;
use std::fs::File;
use std::io::ErrorKind;

/// Turns a reply into the harness's answer, with the notices that the session has yet to hear.
pub fn answer(context: &Context, reply: Reply) -> Answer {
    let mut answer = Answer {
        refusal: reply.refusal,
        for_agent: reply.for_agent,
        for_person: reply.for_person,
    };
    for notice in reply.notices {
        let waits = notice.is_lasting() && !context.call.can_tell_agent();
        if !waits && is_news(context, notice.topic()) {
            answer.for_agent.push(notice.text());
            answer.for_person.push(notice.text());
        }
    }
    answer
}

/// Says whether the session has yet to hear of a topic, and marks it as told. The mark goes in the
/// temporary folder if the state cannot be written.
fn is_news(context: &Context, topic: &str) -> bool {
    if !context.can_store() {
        return true;
    }
    let root = context.project.root.to_string_lossy();
    let name = digest(&[&root, &context.call.session, topic]);
    let in_temp = platform::temp().join(format!("workgate-told-{name}"));
    if in_temp.exists() {
        return false;
    }
    if let Ok(is_new) = context.store.mark_as_told(&name) {
        return is_new;
    }
    match File::create_new(&in_temp) {
        Ok(_) => true,
        Err(error) => error.kind() != ErrorKind::AlreadyExists,
    }
}

/// Returns what to say of a scan's troubles. A flood is told of once, to whoever comes first.
pub fn notices_of(troubles: Vec<Trouble>, store: &Store, config: &Config) -> Vec<Notice> {
    let notices = troubles.into_iter().filter_map(|trouble| match trouble {
        Trouble::OutOfTime | Trouble::Paused => Some(Notice::OutOfTime(config.scan_budget)),
        Trouble::CannotCopy(fault) => Some(Notice::CannotCopy(fault)),
        Trouble::Fault(fault) => Some(Notice::CannotScan(fault)),
        Trouble::Flood {
            folder,
            files,
            is_copied,
        } => {
            let folder = folder.to_string();
            let mark = digest(&["flood", &folder, &is_copied.to_string()]);
            let is_news = store.mark_as_told(&mark).unwrap_or(true);
            is_news.then_some(Notice::Flood {
                folder,
                files,
                is_copied,
            })
        }
    });
    notices.collect()
}
