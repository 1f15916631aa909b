//! A tool call, as a harness takes it from the hook before it to the hooks after it.

use super::Stage;
use crate::scratch::{told, with};
use serde_json::{Value, json};
use std::time::Instant;

/// One tool call, taken through its events one at a time so that calls can overlap.
pub struct Call<'s> {
    stage: &'s Stage,
    payload: Value,
    began: Instant,
    /// Whether its shell line has run and failed.
    pub has_failed: bool,
    /// The standard output of its shell line, followed by the standard error.
    pub output: String,
    /// All that the hook has told the agent, before the call and in answer to its report.
    pub told: String,
}

impl<'s> Call<'s> {
    /// Returns a call for this payload, without sending the payload to the hook.
    pub fn of(stage: &'s Stage, payload: Value) -> Self {
        Self {
            stage,
            payload,
            began: Instant::now(),
            has_failed: false,
            output: String::new(),
            told: String::new(),
        }
    }

    /// Returns the call's `tool_input`.
    pub fn input(&self) -> &Value {
        &self.payload["tool_input"]
    }

    /// Does what the tool would do: runs the shell line, or writes the file. No hook is told.
    pub fn run(mut self) -> Self {
        let input = &self.payload["tool_input"];
        if let Some(line) = input["command"].as_str() {
            let session = self.payload["session_id"].as_str();
            let ran = self.stage.shell_in(session, line);
            self.has_failed = ran.code != 0;
            self.output = ran.out + &ran.err;
        } else if let Some(path) = input["file_path"].as_str() {
            self.stage.write(path, input["content"].as_str().unwrap());
        }
        self
    }

    /// Returns the payload that reports the call's success or failure, with this tool response.
    pub fn report(&self, response: Value) -> Value {
        let event = if self.has_failed {
            "PostToolUseFailure"
        } else {
            "PostToolUse"
        };
        let took = self.began.elapsed().as_millis() as u64;
        let fields =
            json!({"hook_event_name": event, "duration_ms": took, "tool_response": response});
        with(self.payload.clone(), fields)
    }

    /// Reports the call with an empty tool response, and ends its batch.
    #[track_caller]
    pub fn finish(self) -> Self {
        self.finish_with(json!({}))
    }

    /// Reports the call with this tool response, and ends its batch.
    #[track_caller]
    pub fn finish_with(self, response: Value) -> Self {
        self.report_with(json!({"tool_response": response}))
            .end_batch()
    }

    /// Reports the call with extra `fields` in the payload, and leaves its batch open.
    #[track_caller]
    pub fn report_with(mut self, fields: Value) -> Self {
        self.told += told(&self.stage.send(&with(self.report(json!({})), fields)));
        self
    }

    /// Tells the hook that all the hooks that run after the call have finished.
    #[track_caller]
    pub fn end_batch(self) -> Self {
        let fields =
            json!({"hook_event_name": "PostToolBatch", "tool_calls": [{"tool_use_id": self.id()}]});
        self.stage.send(&with(self.payload.clone(), fields));
        self
    }

    /// Tells the hook that the person is being asked to allow the call.
    #[track_caller]
    pub fn ask(self) -> Self {
        let fields = json!({"hook_event_name": "PermissionRequest", "tool_use_id": null});
        assert_eq!(
            self.stage.send(&with(self.payload.clone(), fields)),
            json!({})
        );
        self
    }

    /// Returns the call's `tool_use_id`.
    pub fn id(&self) -> &Value {
        &self.payload["tool_use_id"]
    }
}
