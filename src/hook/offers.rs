//! The earlier work that an agent with none open is pointed to.

use super::Context;
use crate::model::work::Summary;
use crate::store::{Session, Store, Unfinished};
use crate::words::Offers;

const MOST_OFFERED: usize = 2;

/// Returns the work that a session could take up. It is only advice, so what cannot be read is left
/// out.
pub fn offers(context: &Context, session: &Session) -> Offers {
    let store = &context.store;
    let latest = store.latest_unfinished().unwrap_or_default();
    let last = session.resumable().cloned().filter(|last| {
        let mut same = latest
            .iter()
            .filter(|candidate| candidate.work.id == last.id);
        same.all(|candidate| is_free(candidate, session, store))
    });
    let unfinished = latest
        .iter()
        .filter(|candidate| is_free(candidate, session, store))
        .take(MOST_OFFERED);
    let unfinished = unfinished.map(|candidate| candidate.work.clone()).collect();
    Offers { last, unfinished }
}

/// Says whether no live session but this one has a work open.
fn is_free(candidate: &Unfinished, session: &Session, store: &Store) -> bool {
    candidate.session == session.id
        || store
            .live_session_with(&candidate.session, candidate.work.id)
            .is_none()
}

/// Returns the works with comments that their own sessions are no longer there to hear.
pub fn commented(context: &Context) -> Vec<Summary> {
    let store = &context.store;
    let mut works = store.commented_works().unwrap_or_default();
    works.retain(|(_, id)| {
        !store
            .session(id)
            .is_ok_and(|session| session.is_agent() && store.is_live(&session))
    });
    works.into_iter().map(|(work, _)| work).collect()
}
