//! Surviving a memory fault in one thread, and telling an overflow from any other.

use crate::platform::worker::{Fault, Watch};
use std::cell::Cell;
use std::{mem, ptr};

/// The size of the handler's own stack, which it needs as the thread's is full.
const SPARE_STACK_BYTES: usize = 64 << 10;
/// How far past the stack's end an overflow may land: the guard page, or one large frame.
const OVERSHOOT_BYTES: usize = 1 << 20;

#[derive(Clone, Copy)]
struct WhyForbidden {
    watch: *const Watch,
    /// The lowest address of the stack, roughly.
    stack_end: usize,
}

thread_local!(static GUARDED: Cell<Option<WhyForbidden>> = const { Cell::new(None) });

/// Runs `job` at the start of a new thread. After a fault that thread sleeps for good.
pub fn guard<T>(watch: &Watch, stack_bytes: usize, job: impl FnOnce() -> T) -> T {
    let near_stack_start = 0_u8;
    let stack_start = ptr::from_ref(&near_stack_start).addr();
    GUARDED.set(Some(WhyForbidden {
        watch,
        stack_end: stack_start.saturating_sub(stack_bytes),
    }));
    install_handler();
    let result = job();
    GUARDED.set(None);
    result
}

fn install_handler() {
    let spare = Box::leak(Box::<[u8]>::new_uninit_slice(SPARE_STACK_BYTES));
    let spare = libc::stack_t {
        ss_sp: spare.as_mut_ptr().cast(),
        ss_flags: 0,
        ss_size: SPARE_STACK_BYTES,
    };
    // SAFETY: the spare stack is never freed, all zeroes is a valid `sigaction`, and the handler
    // neither allocates nor returns to the faulting code.
    unsafe {
        libc::sigaltstack(&spare, ptr::null_mut());
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = on_fault as *const () as libc::sighandler_t;
        action.sa_flags = libc::SA_ONSTACK | libc::SA_SIGINFO;
        for signal in [libc::SIGSEGV, libc::SIGBUS] {
            libc::sigaction(signal, &action, ptr::null_mut());
        }
    }
}

extern "C" fn on_fault(_: libc::c_int, info: *mut libc::siginfo_t, _: *mut libc::c_void) {
    let Some(guarded) = GUARDED.get() else {
        std::process::abort();
    };
    // SAFETY: the kernel passes a valid `info`, and `guard` borrows the watch while it is set.
    let (address, watch) = unsafe { ((*info).si_addr().addr(), &*guarded.watch) };
    let fault = if address.abs_diff(guarded.stack_end) < OVERSHOOT_BYTES {
        Fault::Overflow
    } else {
        Fault::Other
    };
    watch.report(fault);
    loop {
        // SAFETY: `pause` may be called in a signal handler.
        unsafe { libc::pause() };
    }
}
