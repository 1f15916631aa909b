//! `workgate hook`: the one place that catches faults. Whatever happens, it prints one JSON object and exits 0.

use super::SUCCESS;
use super::output::warn;
use super::place::Place;
use crate::harness::{self, Harness, Received};
use crate::hook::{Hook, Notice, Reply};
use crate::model::call::Call;
use crate::model::wording::printable;
use anyhow::{Result, ensure};
use serde_json::{Value, json};
use std::io::{self, IsTerminal, Write};
use std::panic::{self, AssertUnwindSafe};

pub fn run(named: Option<&'static dyn Harness>, place: &Place) -> u8 {
    panic::set_hook(Box::new(|fault| warn(&printable(&fault.to_string()))));
    let answered = panic::catch_unwind(|| {
        let Received {
            harness,
            call,
            tool,
        } = read_payload(named, place)?;
        anyhow::Ok(answer(harness, &call, |hook| hook.run(tool)))
    });
    print(match answered {
        Ok(Ok(answer)) => answer,
        Ok(Err(error)) => pass_because(&format!("{error:#}")),
        Err(_) => {
            json!({"systemMessage": "workgate: the gate crashed, so this call was not checked"})
        }
    })
}

pub fn bad_arguments(error: &clap::Error) -> u8 {
    let message = error.to_string();
    print(pass_because(
        message
            .lines()
            .next()
            .unwrap_or_default()
            .trim_start_matches("error: "),
    ))
}

pub fn read_payload(named: Option<&'static dyn Harness>, place: &Place) -> Result<Received> {
    ensure!(
        !io::stdin().is_terminal(),
        "expected a JSON payload on stdin. Usage: workgate hook < payload.json, or workgate explain 'SHELL COMMAND'"
    );
    let mut received = harness::decode(io::stdin().lock(), named)?;
    if let Some(project) = &place.project {
        received.call.anchor.clone_from(project);
    }
    if let Some(session) = &place.session {
        received.call.session.clone_from(session);
    }
    Ok(received)
}

fn answer(harness: &dyn Harness, call: &Call, stages: impl FnOnce(&Hook) -> Reply) -> Value {
    let hook = Hook::new(call);
    let reply = panic::catch_unwind(AssertUnwindSafe(|| stages(&hook))).unwrap_or_else(|fault| {
        let cause = fault
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(fault.downcast_ref::<&str>().copied());
        let notices = vec![Notice::Crash(cause.unwrap_or("an unknown fault").into())];
        let mut reply = Reply {
            notices,
            why: "the gate crashed",
            ..Reply::default()
        };
        hook.deliver_notices(&mut reply);
        reply
    });
    if io::stderr().is_terminal() {
        let decision = if reply.answer.refusal.is_some() {
            "refuse"
        } else {
            "pass"
        };
        warn(&printable(&format!(
            "{decision}: {} (project {})",
            reply.why,
            hook.project.root.display()
        )));
    }
    harness.encode(call, &reply.answer)
}

fn pass_because(cause: &str) -> Value {
    warn(&printable(cause));
    json!({})
}

fn print(answer: Value) -> u8 {
    // If the harness has stopped listening, there is nobody left to tell.
    io::stdout()
        .write_all(format!("{answer}\n").as_bytes())
        .ok();
    SUCCESS
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crash_lets_the_call_through_and_is_told_once() {
        let project = tempfile::tempdir().unwrap();
        std::fs::create_dir(project.path().join(".git")).unwrap();
        let payload =
            json!({"cwd": project.path(), "tool_name": "Bash", "tool_input": {"command": "rm x"}});
        let Received { harness, call, .. } =
            harness::decode(payload.to_string().as_bytes(), harness::named("codex")).unwrap();
        let crash = || answer(harness, &call, |_| panic!("out of cheese"));

        let told = "workgate: the gate crashed, so this call was not checked: out of cheese";
        let context = json!({"hookEventName": "PreToolUse", "additionalContext": told});
        assert_eq!(
            crash(),
            json!({"hookSpecificOutput": context, "systemMessage": told})
        );
        assert_eq!(crash(), json!({}));
    }
}
