//! The earlier work that an agent with none open is pointed to.

use super::Context;
use crate::model::work::Summary;
use crate::store::{Session, Unfinished};
use crate::words::Offers;

const MOST_OFFERED: usize = 2;

/// It is only advice, so what cannot be read is left out.
pub fn offers(context: &Context, session: &Session) -> Offers {
    let store = &context.store;
    let latest = store.latest_unfinished().unwrap_or_default();
    let is_free = |found: &&Unfinished| {
        found.session == session.id || store.live_holder(&found.session, found.work.id).is_none()
    };
    let last = session.resumable().cloned().filter(|last| {
        let mut same = latest.iter().filter(|found| found.work.id == last.id);
        same.all(|found| is_free(&found))
    });
    let unfinished = latest.iter().filter(is_free).take(MOST_OFFERED);
    let unfinished = unfinished.map(|found| found.work.clone()).collect();
    Offers { last, unfinished }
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
