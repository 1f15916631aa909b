//! From a reply to the answer, saying each notice once in a session.

use super::{Context, Reply};
use crate::model::call::Answer;
use crate::model::digest;
use crate::platform;
use std::fs::File;
use std::io::ErrorKind;

pub fn answer(context: &Context, reply: Reply) -> Answer {
    let mut answer = Answer {
        refusal: reply.refusal,
        for_agent: reply.for_agent,
        for_person: Vec::new(),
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

/// Leaves a mark, in the temporary folder if the state cannot be written.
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
