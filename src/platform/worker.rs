//! A thread that can be left behind.
//!
//! Code that runs for minutes, or overflows its stack, can be neither stopped nor caught. So the
//! caller stops waiting for it, answers, and exits.

use super::system::stack;
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{panic, thread};

const STACK_BYTES: usize = 64 << 20;
/// How often the caller checks for a fault, since a signal handler cannot send on a channel.
const FAULT_POLL: Duration = Duration::from_millis(10);

/// The reason why a job was left behind.
#[derive(Debug, PartialEq)]
pub enum Stopped {
    OutOfTime,
    OutOfStack,
}

#[derive(Clone, Copy)]
#[repr(u8)]
pub(super) enum Fault {
    Overflow = 1,
    Other,
}

/// Where a guarded thread reports its fault.
#[derive(Default)]
pub(super) struct Watch(AtomicU8);

impl Watch {
    pub fn report(&self, fault: Fault) {
        self.0.store(fault as u8, Ordering::Relaxed);
    }

    fn fault(&self) -> Option<Fault> {
        let reported = self.0.load(Ordering::Relaxed);
        [Fault::Overflow, Fault::Other]
            .into_iter()
            .find(|fault| *fault as u8 == reported)
    }
}

/// Runs `job` on a thread of its own. A crash in it, other than an overflow, is a panic here.
pub fn run<T: Send + 'static>(
    patience: Duration,
    job: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Stopped> {
    let (sender, receiver) = mpsc::sync_channel(1);
    let watch = Arc::new(Watch::default());
    let own_watch = Arc::clone(&watch);
    let worker = thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(move || {
            let result = stack::guard(&own_watch, STACK_BYTES, job);
            sender.send(result).ok();
        })
        .expect("a thread can be started");

    let began = Instant::now();
    loop {
        match receiver.recv_timeout(FAULT_POLL) {
            Ok(result) => return Ok(result),
            Err(RecvTimeoutError::Disconnected) => {
                panic::resume_unwind(worker.join().expect_err("it sent nothing"))
            }
            Err(RecvTimeoutError::Timeout) => {}
        }
        match watch.fault() {
            Some(Fault::Overflow) => return Err(Stopped::OutOfStack),
            Some(Fault::Other) => panic!("invalid memory access while parsing"),
            None if began.elapsed() > patience => return Err(Stopped::OutOfTime),
            None => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::hint::black_box;

    const LONG: Duration = Duration::from_secs(60);

    fn recurse(depth: u64) -> u64 {
        if black_box(depth) == u64::MAX {
            return 0;
        }
        let frame = black_box([depth; 64]);
        recurse(depth + 1) + frame[63]
    }

    #[test]
    fn endless_recursion_is_out_of_stack() {
        assert_eq!(run(LONG, || recurse(0)), Err(Stopped::OutOfStack));
    }

    #[test]
    fn an_endless_wait_is_out_of_time() {
        assert_eq!(
            run(Duration::ZERO, || thread::sleep(LONG)),
            Err(Stopped::OutOfTime)
        );
    }

    #[test]
    #[should_panic(expected = "invalid memory access")]
    fn a_stray_pointer_is_a_crash_and_no_overflow() {
        // SAFETY: none. The fault is what is being tested, and its thread never goes on.
        let stray = || unsafe { std::ptr::without_provenance::<u8>(8).read_volatile() };
        run(LONG, stray).ok();
    }
}
