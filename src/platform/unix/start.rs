//! The process's entry point.
//!
//! Rust's own start-up reads `/proc/self/maps` and sets up a signal stack. That takes 0.1 ms, or
//! about a twelfth of a call, so this does only the part of it that is needed.

use std::ffi::{CStr, OsStr, OsString, c_char, c_int};
use std::os::unix::ffi::OsStrExt;

/// The status that Rust's own start-up gives a panic.
const PANICKED: u8 = 101;

/// Readies the process, and runs `main` on its arguments.
///
/// # Safety
///
/// `words` must point to `count` strings that end in NUL.
pub unsafe fn start(count: c_int, words: *const *const c_char, main: fn(&[OsString]) -> u8) -> u8 {
    // A closed pipe, or a limit on file size, must fail the write and not kill the process.
    for signal in [libc::SIGPIPE, libc::SIGXFSZ] {
        // SAFETY: ignoring a signal installs no handler.
        unsafe { libc::signal(signal, libc::SIG_IGN) };
    }

    let words = Vec::from_iter((0..count).map(|index| {
        // SAFETY: the caller vouches for each of the strings.
        let word = unsafe { CStr::from_ptr(*words.offset(index as isize)) };
        OsStr::from_bytes(word.to_bytes()).to_owned()
    }));
    std::panic::catch_unwind(|| main(&words)).unwrap_or(PANICKED)
}
