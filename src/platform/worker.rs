//! A thread that can be left behind.
//!
//! The parser's own limits have holes: some input takes it minutes, and `time time time …` or `f() f() f() …` makes it
//! recurse without end. Neither can be stopped or caught, so the caller stops waiting, answers, and exits.

use crate::model::limits;
use crate::model::limits::Limit;
use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::{panic, thread};

const STACK: usize = 64 << 20;
const SPARE_STACK: usize = 64 << 10;
static OVERFLOWED: AtomicBool = AtomicBool::new(false);
thread_local!(static IS_WORKER: Cell<bool> = const { Cell::new(false) });

pub fn run<T: Send + 'static>(job: impl FnOnce() -> T + Send + 'static) -> Result<T, Limit> {
    let (sender, receiver) = mpsc::sync_channel(1);
    let worker = thread::Builder::new().stack_size(STACK).spawn(move || {
        sleep_on_overflow();
        sender.send(job()).is_ok()
    });
    let worker = worker.expect("a thread can be started");
    receiver
        .recv_timeout(limits::TIME)
        .map_err(|error| match error {
            RecvTimeoutError::Timeout if OVERFLOWED.load(Ordering::Relaxed) => Limit::Depth,
            RecvTimeoutError::Timeout => Limit::Time,
            RecvTimeoutError::Disconnected => {
                panic::resume_unwind(worker.join().expect_err("it sent nothing"))
            }
        })
}

/// The handler needs a stack of its own, as the thread's is full.
fn sleep_on_overflow() {
    extern "C" fn on_fault(_signal: libc::c_int) {
        if !IS_WORKER.get() {
            std::process::abort();
        }
        OVERFLOWED.store(true, Ordering::Relaxed);
        loop {
            // SAFETY: `pause` may be called in a signal handler.
            unsafe { libc::pause() };
        }
    }
    IS_WORKER.set(true);
    let spare = Box::leak(Box::<[u8]>::new_uninit_slice(SPARE_STACK)).as_mut_ptr();
    // SAFETY: the spare stack is never freed, all zeroes is a valid `sigaction`, and the handler neither allocates nor
    // returns to the faulting code.
    unsafe {
        libc::sigaltstack(
            &libc::stack_t {
                ss_sp: spare.cast(),
                ss_flags: 0,
                ss_size: SPARE_STACK,
            },
            std::ptr::null_mut(),
        );
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = on_fault as extern "C" fn(libc::c_int) as libc::sighandler_t;
        action.sa_flags = libc::SA_ONSTACK;
        for signal in [libc::SIGSEGV, libc::SIGBUS] {
            libc::sigaction(signal, &action, std::ptr::null_mut());
        }
    }
}
