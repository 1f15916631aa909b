//! What is filed for a call when no scan can vouch for it.

use crate::model::text::Text;
use crate::repo::checkout::Checkout;
use crate::store::{Filing, FilingKind, Owner, PendingCall, Shape, Watch, WriteTarget, Written};
use jiff::Timestamp;
use std::collections::BTreeMap;
use std::path::Path;

/// The call's own word for what it writes, with no contents.
pub fn listing(
    call: &PendingCall,
    event: FilingKind,
    is_listed: impl Fn(&Watch) -> bool,
) -> Vec<(Owner, Filing)> {
    let mut filings: BTreeMap<(Owner, &Path), Filing> = BTreeMap::new();
    for watch in call.watches.iter().filter(|watch| is_listed(watch)) {
        let (path, shape) = match &watch.target {
            WriteTarget::File(path) | WriteTarget::Tree(path) => (path.clone(), Shape::Path),
            WriteTarget::Pattern(pattern) if pattern.is_empty() => (".".into(), Shape::Pattern),
            WriteTarget::Pattern(pattern) => {
                let shown = Text::from(pattern.as_str()).to_string();
                (shown.as_str().into(), Shape::Pattern)
            }
            WriteTarget::Repository => (".git".into(), Shape::Repository),
            // It is a gap in the record only once a scan that was due has failed.
            WriteTarget::Anything if event == FilingKind::Changed => ("**".into(), Shape::Pattern),
            WriteTarget::Anything => continue,
        };
        let filing = filings.entry((call.owner_of(watch), &watch.checkout));
        let filing = filing.or_insert_with(|| Filing {
            at: Timestamp::now(),
            session: call.session.clone(),
            event,
            call: call.name(),
            harness: call.harness.clone(),
            agent: call.agent.clone(),
            worktree: watch.checkout.to_string_lossy().into_owned(),
            branch: Checkout::new(&watch.checkout).branch(),
            writes: Vec::new(),
        });
        filing.writes.push(Written {
            path,
            shape,
            program: watch.program.clone(),
            step: None,
            uncertain: false,
        });
    }
    let filings = filings.into_iter();
    filings.map(|((owner, _), it)| (owner, it)).collect()
}
