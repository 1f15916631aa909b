//! `workgate hook`: the one place that catches faults.
//!
//! Whatever happens, it prints one JSON object and exits 0.

use super::SUCCESS;
use super::debug_log::HookRun;
use super::global_args::GlobalArgs;
use super::output::warn;
use crate::harness::{self, Harness, Received, UnsupportedHarness};
use crate::hook::{self, Context, Reply};
use crate::model::call::{Answer, Call};
use crate::model::wording::printable;
use crate::repo::project::Project;
use crate::words::notice::Notice;
use anyhow::{Result, ensure};
use serde_json::{Value, json};
use std::any::Any;
use std::io::{self, IsTerminal, Write};
use std::panic::{self, AssertUnwindSafe};
use std::time::Instant;

/// The logged decision for a call that passes because of a fault, and not because the rule says so.
const UNCHECKED: &str = "unchecked";

/// Answers the payload on stdin, and returns the exit status. A stand-in acts only where its
/// project's own hook is not loaded.
pub fn run(named: Option<&'static dyn Harness>, is_stand_in: bool, global: &GlobalArgs) -> u8 {
    panic::set_hook(Box::new(|fault| warn(&printable(&fault.to_string()))));
    let began = Instant::now();
    let mut run = HookRun::default();
    let answered = panic::catch_unwind(AssertUnwindSafe(|| {
        let Received {
            harness,
            call,
            tool,
        } = read_payload(named, global)?;
        run.received(&call, &tool);
        if is_stand_in && !harness.needs_stand_in(&Project::find(&call.anchor)) {
            run.decision = "pass";
            run.why = "the stand-in is not needed here".into();
            return Ok(json!({}));
        }
        let answer = answer(&call, &mut run, |context| hook::run(context, tool));
        anyhow::Ok(harness.encode(&call, &answer))
    }));

    let answer = match answered {
        Ok(Ok(answer)) => answer,
        Ok(Err(error)) => {
            run.decision = UNCHECKED;
            run.why = format!("{error:#}");
            // Some harnesses show the person whatever a hook writes to stderr, at every call.
            let is_quiet = error.is::<UnsupportedHarness>() && !io::stderr().is_terminal();
            if is_quiet {
                json!({})
            } else {
                pass_because(&run.why)
            }
        }
        Err(fault) => {
            run.decision = UNCHECKED;
            run.why = crash(&*fault).text();
            json!({"systemMessage": run.why})
        }
    };
    run.log(began);
    print(answer)
}

/// Lets a call pass whose hook entry has wrong arguments, and says why on stderr.
pub fn bad_arguments(error: &clap::Error) -> u8 {
    let message = error.to_string();
    let first_line = message.lines().next().unwrap_or_default();
    print(pass_because(first_line.trim_start_matches("error: ")))
}

/// Decodes the payload on stdin, with `--project` and `--session` in place of its own.
pub fn read_payload(named: Option<&'static dyn Harness>, global: &GlobalArgs) -> Result<Received> {
    ensure!(
        !io::stdin().is_terminal(),
        "expected a JSON payload on stdin. \
         Usage: workgate hook < payload.json, or workgate explain 'SHELL COMMAND'"
    );
    let mut received = harness::decode(io::stdin().lock(), named)?;
    if let Some(project) = &global.project {
        received.call.anchor.clone_from(project);
    }
    hook::find_session(&mut received.call);
    if let Some(session) = &global.session {
        received.call.session.clone_from(session);
    }
    Ok(received)
}

/// Runs the hook's `stages`, turns a panic in them into a notice, and notes the outcome in `run`.
fn answer(call: &Call, run: &mut HookRun, stages: impl FnOnce(&Context) -> Reply) -> Answer {
    let context = Context::load(call);
    let reply = panic::catch_unwind(AssertUnwindSafe(|| stages(&context)));
    run.decision = match &reply {
        Ok(reply) if reply.refusal.is_some() => "refuse",
        Ok(_) => "pass",
        Err(_) => UNCHECKED,
    };
    let mut reply = reply.unwrap_or_else(|fault| Reply {
        why: Some("the gate crashed"),
        ..crash(&*fault).into()
    });
    run.why = reply.why.unwrap_or("this event is never refused").into();
    run.notices = reply.notices.iter().map(Notice::text).collect();
    run.filings = std::mem::take(&mut reply.explanations);

    if io::stderr().is_terminal() {
        let HookRun { decision, why, .. } = run;
        let project = context.project.root.display();
        warn(&printable(&format!(
            "{decision}: {why} (project {project})"
        )));
    }
    hook::answer(&context, reply)
}

fn crash(fault: &(dyn Any + Send)) -> Notice {
    let formatted = fault.downcast_ref::<String>().map(String::as_str);
    let cause = formatted.or(fault.downcast_ref::<&str>().copied());
    Notice::Crash(cause.unwrap_or("an unknown fault").into())
}

fn pass_because(cause: &str) -> Value {
    warn(&printable(cause));
    json!({})
}

fn print(answer: Value) -> u8 {
    // If the harness has stopped listening, there is nobody left to tell.
    let line = format!("{answer}\n");
    io::stdout().write_all(line.as_bytes()).ok();
    SUCCESS
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crash_lets_the_call_through_and_is_told_once() {
        let project = tempfile::tempdir().unwrap();
        std::fs::create_dir(project.path().join(".workgate")).unwrap();
        let input = json!({"command": "rm x"});
        let payload = json!({"cwd": project.path(), "tool_name": "Bash", "tool_input": input});
        let Received { harness, call, .. } =
            harness::decode(payload.to_string().as_bytes(), harness::named("codex")).unwrap();
        let crash = || {
            let answer = answer(&call, &mut HookRun::default(), |_| panic!("out of cheese"));
            harness.encode(&call, &answer)
        };

        let told = "workgate: the gate crashed, so this call was not checked: out of cheese";
        let context = json!({"hookEventName": "PreToolUse", "additionalContext": told});
        assert_eq!(
            crash(),
            json!({"hookSpecificOutput": context, "systemMessage": told})
        );
        assert_eq!(crash(), json!({}));
    }
}
