//! What is filed for a call when no scan can vouch for it.

use crate::model::text::Text;
use crate::store::{
    Evidence, FiledWrite, Location, Owner, Ownership, PendingCall, Shape, Watch, WriteTarget,
};
use jiff::Timestamp;
use std::collections::HashMap;

/// Returns a write for each watch that `is_listed`, by name alone and on the call's own word.
pub fn listing(
    call: &PendingCall,
    evidence: Evidence,
    is_listed: impl Fn(&Watch) -> bool,
) -> Vec<(Owner, FiledWrite)> {
    let at = Timestamp::now();
    let mut locations = HashMap::new();
    let mut writes = Vec::new();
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
            WriteTarget::Anything if evidence == Evidence::Ran => ("**".into(), Shape::Pattern),
            WriteTarget::Anything => continue,
        };
        let location = locations
            .entry(&watch.checkout)
            .or_insert_with(|| Location::of(&watch.checkout));
        let owner = call.owner_of(watch);
        let write = FiledWrite {
            at,
            location: location.clone(),
            path,
            shape,
            owner: Ownership {
                part: None,
                work: owner.work(),
                is_certain: true,
                author: call.author(watch),
            },
            step: None,
            change: None,
            form_before: Default::default(),
        };
        writes.push((owner, write));
    }
    writes
}
