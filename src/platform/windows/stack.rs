//! Surviving a memory fault in one thread, and telling an overflow from any other.

use crate::platform::worker::{Fault, Watch};
use std::cell::Cell;
use std::ptr;
use windows_sys::Win32::Foundation::{EXCEPTION_ACCESS_VIOLATION, EXCEPTION_STACK_OVERFLOW};
use windows_sys::Win32::System::Diagnostics::Debug::{
    AddVectoredExceptionHandler, EXCEPTION_CONTINUE_SEARCH, EXCEPTION_POINTERS,
};
use windows_sys::Win32::System::Threading::{INFINITE, SetThreadStackGuarantee, Sleep};

/// The part of the stack that is kept back for the handler to run on.
const SPARE_STACK_BYTES: u32 = 64 << 10;

thread_local!(static GUARDED: Cell<*const Watch> = const { Cell::new(ptr::null()) });

/// Runs `job` at the start of a new thread. After a fault that thread sleeps for good.
pub fn guard<T>(watch: &Watch, _stack_bytes: usize, job: impl FnOnce() -> T) -> T {
    GUARDED.set(watch);
    let (mut spare, is_first) = (SPARE_STACK_BYTES, 1);
    // SAFETY: the handler is there for the life of the process, and never returns to a fault.
    unsafe {
        SetThreadStackGuarantee(&mut spare);
        AddVectoredExceptionHandler(is_first, Some(on_exception));
    }
    let result = job();
    GUARDED.set(ptr::null());
    result
}

unsafe extern "system" fn on_exception(exception: *mut EXCEPTION_POINTERS) -> i32 {
    // SAFETY: the system passes a valid record, and `guard` borrows the watch while it is set.
    let (code, watch) = unsafe {
        let record = &*(*exception).ExceptionRecord;
        (record.ExceptionCode, GUARDED.get().as_ref())
    };
    match (watch, code) {
        (Some(watch), EXCEPTION_STACK_OVERFLOW) => watch.report(Fault::Overflow),
        (Some(watch), EXCEPTION_ACCESS_VIOLATION) => watch.report(Fault::Other),
        // A panic is an exception too.
        _ => return EXCEPTION_CONTINUE_SEARCH,
    }
    loop {
        // SAFETY: sleeping needs nothing of the thread but a little stack.
        unsafe { Sleep(INFINITE) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::platform::worker::{self, Stopped};
    use std::time::Duration;
    use windows_sys::Win32::System::Diagnostics::Debug::RaiseException;

    /// Wine ends a thread that really overflows before any handler can run, so there this stands
    /// in.
    #[test]
    fn the_exception_of_an_overflow_is_out_of_stack() {
        let code = EXCEPTION_STACK_OVERFLOW.cast_unsigned();
        // SAFETY: it has no arguments to read.
        let raise = move || unsafe { RaiseException(code, 0, 0, ptr::null()) };
        assert_eq!(
            worker::run(Duration::from_secs(60), raise),
            Err(Stopped::OutOfStack)
        );
    }
}
