//! The earlier work that an agent with none open is pointed to.

use super::Context;
use crate::store::Session;
use crate::words::Offers;

const MOST_OFFERED: usize = 2;

/// It is only advice, so what cannot be read is left out.
pub fn offers(context: &Context, session: &Session) -> Offers {
    let store = &context.store;
    let is_free =
        |holder: &str, id| holder == session.id || store.live_holder(holder, id).is_none();
    let last = session.resumable().cloned().filter(|work| {
        let holder = store.holder_of(work.id).ok().flatten();
        holder.is_none_or(|holder| is_free(&holder, work.id))
    });
    let unfinished = store.unfinished(MOST_OFFERED, |found| is_free(&found.session, found.work.id));
    let unfinished = unfinished
        .into_iter()
        .flatten()
        .map(|found| found.work)
        .collect();
    Offers { last, unfinished }
}
