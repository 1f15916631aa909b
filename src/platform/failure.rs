//! Named points at which a test can kill the process, or fill the disk. A release build has none.
//!
//! `WORKGATE_FAIL="NAME kill 2"` ends the process as it reaches that point for the second time.
//! With `full`, that write and all later ones fail, and with `panic` it panics. Each way, stderr
//! says that it was reached.

use std::io::{self, ErrorKind};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

/// What a shell reports for `kill -9`.
const KILLED: i32 = 137;

/// Marks a point at which `WORKGATE_FAIL` can inject a failure. It fails if the disk is to be full.
pub fn failure_point(name: &str) -> io::Result<()> {
    static TIMES_REACHED: AtomicUsize = AtomicUsize::new(0);
    static IS_FULL: AtomicBool = AtomicBool::new(false);
    if !cfg!(debug_assertions) {
        return Ok(());
    }

    let plan = std::env::var("WORKGATE_FAIL").unwrap_or_default();
    if let [point, failure, time] = Vec::from_iter(plan.split(' '))[..]
        && point == name
        && time.parse() == Ok(TIMES_REACHED.fetch_add(1, Ordering::Relaxed) + 1)
    {
        eprintln!("workgate: reached the failure point {name}");
        assert!(failure != "panic", "a test asked for this");
        if failure == "kill" {
            // Nothing is dropped, rolled back or flushed.
            std::process::exit(KILLED);
        }
        IS_FULL.store(true, Ordering::Relaxed);
    }

    if IS_FULL.load(Ordering::Relaxed) {
        return Err(ErrorKind::StorageFull.into());
    }
    Ok(())
}
