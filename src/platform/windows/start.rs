//! The process's entry point.

use std::ffi::{OsString, c_char, c_int};
use std::{env, panic, thread};

/// The size of `main`'s stack, as on Unix. The first thread here has only 1 MB.
const STACK_BYTES: usize = 8 << 20;

/// Runs `main` on the process's arguments.
///
/// # Safety
///
/// It is safe here. The C runtime's arguments are in a code page, so they are not used.
pub unsafe fn start(_: c_int, _: *const *const c_char, main: fn(&[OsString]) -> u8) -> u8 {
    let arguments: Vec<OsString> = env::args_os().collect();
    let thread = thread::Builder::new().stack_size(STACK_BYTES);
    let running = thread.spawn(move || main(&arguments));
    let ended = running.expect("a thread can be started").join();
    ended.unwrap_or_else(|cause| panic::resume_unwind(cause))
}
