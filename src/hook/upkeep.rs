//! Pruning by the hook: once a day as a session starts, and as soon as the store is too large.

use super::Context;
use crate::model::call::Event;
use crate::review::Journal;
use std::time::Duration;

const TIME: Duration = Duration::from_secs(1);

/// Prunes the store if that is due. What cannot be pruned now is tried again later, so a failure is
/// not worth a notice.
pub fn prune_if_due(context: &Context) {
    let Context {
        store,
        project,
        config,
        ..
    } = context;
    let is_session_start = context.call.event == Event::SessionStart && context.can_store();
    if (is_session_start && store.is_pruning_due(config.keep))
        || store.has_outgrown(config.keep_size)
    {
        Journal::open(store, project, config)
            .prune(&[], Some(TIME))
            .ok();
    }
}
