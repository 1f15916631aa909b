//! Running a configured hook command for real, on a sample write in a scratch project.

use crate::harness;
use crate::model::call::Harness;
use crate::platform;
use anyhow::{Context, Result, bail, ensure};
use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_secs(5);

/// No shell is involved, so nothing but the program in `words` can run.
pub fn refuses_a_write(harness: Harness, words: &[String], project: &Path) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let folder = scratch.path().join("project");
    fs::create_dir_all(folder.join(".git"))?;
    let (payload, is_refusal) = harness::sample_write(harness, &folder);
    let (input, output) = (
        scratch.path().join("payload.json"),
        scratch.path().join("answer.json"),
    );
    fs::write(&input, payload.to_string())?;

    let program = expanded(&words[0], project);
    let mut command = Command::new(if program.contains('/') {
        project.join(&program)
    } else {
        program.clone().into()
    });
    command
        .args(&words[1..])
        .current_dir(&folder)
        .env_clear()
        .env("HOME", scratch.path());
    command.env("PATH", std::env::var_os("PATH").unwrap_or_default());
    command
        .stdin(File::open(&input)?)
        .stdout(File::create(&output)?)
        .stderr(Stdio::null());
    let mut child = command
        .spawn()
        .with_context(|| format!("cannot run {program}"))?;
    let began = Instant::now();
    while child.try_wait()?.is_none() {
        if began.elapsed() > PATIENCE {
            child.kill()?;
            bail!("{program} did not answer within {} s", PATIENCE.as_secs());
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    let status = child.wait()?;
    ensure!(status.success(), "{program} failed ({status})");
    let answer = serde_json::from_slice(&fs::read(&output)?).unwrap_or_default();
    ensure!(
        is_refusal(&answer),
        "{} let a sample write through",
        words.join(" ")
    );
    Ok(())
}

/// The variables that people put in a hook's path.
fn expanded(program: &str, project: &Path) -> String {
    let program = program
        .strip_prefix("~/")
        .map_or(program.into(), |rest| format!("$HOME/{rest}"));
    let values = [
        ("HOME", platform::home()),
        ("CLAUDE_PROJECT_DIR", project),
        ("GEMINI_PROJECT_DIR", project),
    ];
    values.iter().fold(program, |program, (name, value)| {
        let value = value.to_string_lossy();
        program
            .replace(&format!("${{{name}}}"), &value)
            .replace(&format!("${name}"), &value)
    })
}
