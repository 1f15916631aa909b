//! Following a file whose name a call changes only in case. Beforehand, both spellings led to the
//! old one.

use crate::platform;
use crate::store::{Watch, WriteTarget};

/// Returns a watch for the name that a watched file has now, if that is in another case.
pub fn follow(watch: &Watch) -> Option<Watch> {
    let WriteTarget::File(path) = &watch.target else {
        return None;
    };
    Some(Watch {
        target: WriteTarget::File(platform::respelled(&watch.checkout, path)?),
        ..watch.clone()
    })
}
