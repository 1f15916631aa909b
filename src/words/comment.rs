//! What an agent is told of the person's comments and rejections.

use super::named;
use super::shell::own_command;
use crate::model::call::Dialect;
use crate::model::comment::{Comment, Message};
use crate::model::wording::{first_few, printable, quoted};
use crate::model::work::Summary;

/// Returns a comment, a rejection or a reinstatement as the agent is told it.
pub fn delivery(Comment { work, message, .. }: &Comment) -> String {
    let places = first_few(&message.places());
    match message {
        Message::Comment {
            path, source, text, ..
        } => {
            let place = path
                .as_ref()
                .map(|_| format!(", at {places}"))
                .unwrap_or_default();
            let source = source
                .as_deref()
                .map(|line| format!(" ({})", quoted(line)))
                .unwrap_or_default();
            format!(
                "workgate: the person comments on work {work}{place}{source}: {}",
                printable(text)
            )
        }
        Message::Rejection { .. } => format!(
            "workgate: the person has rejected changes of work {work}, which are now undone, in {places}. \
             Read that again, and do not redo it unless you are asked to."
        ),
        Message::Reinstatement { .. } => format!(
            "workgate: the person has put back what they had rejected of work {work}, in {places}."
        ),
    }
}

/// Returns the line of a briefing that points to works with comments that nobody has heard.
pub fn offer(works: &[Summary], dialect: Dialect) -> String {
    let names = first_few(&Vec::from_iter(works.iter().map(named)));
    format!(
        "The person has left comments on work {names}. If asked to see to one, run: {} resume N",
        own_command(dialect)
    )
}
