//! Everything under `.workgate/state/`. docs/journal.md describes the files.
//!
//! The hook reads only small files and appends to the others, so its cost does not grow with the journal.

mod calls;
mod entry;
mod files;
mod history;
mod lifecycle;
mod request;
mod session;
mod switch;

pub use calls::{Declared, Pending};
pub use entry::{Entry, Event, Filing, Shape, Written};
pub use files::Journal;
pub use history::{Change, State, Work};

pub use session::{Receipt, Session};
pub use switch::Switch;

use jiff::Timestamp;
use std::time::Duration;

pub fn age(time: Timestamp) -> Duration {
    Timestamp::now()
        .duration_since(time)
        .try_into()
        .unwrap_or_default()
}
