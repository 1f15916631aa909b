//! The earlier work that an agent with none open is pointed to.

use super::Context;
use crate::model::work::{Summary, WorkId};
use crate::store::{Session, Store};
use crate::words::Offers;

const MOST_OFFERED: usize = 2;

/// It is only advice, so what cannot be read is left out.
pub fn offers(context: &Context, session: &Session) -> Offers {
    let store = &context.store;
    let is_free = |work: &Summary| !is_held_elsewhere(store, work.id, &session.id);
    let last = session.resumable().cloned().filter(is_free);
    let unfinished = store.unfinished().unwrap_or_default().into_iter();
    let unfinished = unfinished.filter(is_free).take(MOST_OFFERED).collect();
    Offers { last, unfinished }
}

fn is_held_elsewhere(store: &Store, id: WorkId, own_session: &str) -> bool {
    let holder = store.live_holder_of(id).ok().flatten();
    holder.is_some_and(|holder| holder.id != own_session)
}
