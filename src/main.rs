//! Rust's own start-up reads `/proc/self/maps` and sets up a signal stack, which the hook would pay for on every call.
//! This entry point does only the part of it that is needed.
#![no_main]

use std::ffi::{CStr, OsStr, c_char, c_int};
use std::os::unix::ffi::OsStrExt;

#[unsafe(no_mangle)]
extern "C" fn main(count: c_int, words: *const *const c_char) -> c_int {
    // A closed pipe, or a limit on file size, must fail the write and not kill the process.
    for signal in [libc::SIGPIPE, libc::SIGXFSZ] {
        // SAFETY: ignoring a signal installs no handler.
        unsafe { libc::signal(signal, libc::SIG_IGN) };
    }
    // SAFETY: the C runtime passes `count` pointers to strings that end in NUL.
    let word = |index| unsafe { CStr::from_ptr(*words.offset(index as isize)) };
    let words: Vec<_> = (0..count)
        .map(|index| OsStr::from_bytes(word(index).to_bytes()).to_owned())
        .collect();
    workgate::cli::main(&words)
}
