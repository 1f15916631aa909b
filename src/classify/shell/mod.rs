//! Shell scripts: parse, then walk the tree with the shell's state, expanding words on the way.

mod ast;
mod builtins;
mod expand;
mod fields;
mod parse;
mod run;
mod state;
mod walk;

use super::{Context, Effects, Limit, limits};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::{panic, thread};

/// The parser's own limits have holes, in both stack and time, so it runs on a thread that can be left behind.
const WORKER_STACK: usize = 64 << 20;

pub fn classify(script: String, context: Context) -> Effects {
    if script.len() > limits::COMMAND_BYTES {
        return Effects::past(Limit::CommandSize);
    }
    // A thread costs a sixth of the whole hook. Most commands are short and flat, and are done within a small budget.
    if let Some(effects) = walk::effects_if_small(&script, &context) {
        return effects;
    }
    let (sender, receiver) = mpsc::sync_channel(1);
    let worker = thread::Builder::new()
        .stack_size(WORKER_STACK)
        .spawn(move || sender.send(walk::effects_of(&script, &context)).is_ok())
        .expect("a thread can be started");
    match receiver.recv_timeout(limits::TIME) {
        Ok(effects) => effects,
        Err(RecvTimeoutError::Timeout) => Effects::past(Limit::Time),
        Err(RecvTimeoutError::Disconnected) => panic::resume_unwind(worker.join().expect_err("it sent nothing")),
    }
}
