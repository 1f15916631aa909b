//! Running a configured hook command for real, on a sample write in a scratch project.

use crate::harness::Harness;
use crate::platform;
use anyhow::{Context, Result, bail, ensure};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_secs(5);

/// Runs a hook on a sample write, and fails unless it refuses. No shell is involved, so nothing but
/// the program in `words` can run.
pub fn refuses_a_write(harness: &dyn Harness, words: &[String], project: &Path) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let folder = scratch.path().join("project");
    let input = scratch.path().join("payload.json");
    let output = scratch.path().join("answer.json");
    fs::create_dir_all(folder.join(".git"))?;
    let payload = harness.sample_payload("echo x > sample.txt", &folder);
    fs::write(&input, payload.to_string())?;

    let program = expanded(&words[0], project);
    let child = Command::new(located(&program, project))
        .args(&words[1..])
        .current_dir(&folder)
        .env_clear()
        .envs(platform::scratch_environment(scratch.path()))
        .env("PATH", std::env::var_os("PATH").unwrap_or_default())
        .stdin(File::open(&input)?)
        .stdout(File::create(&output)?)
        .stderr(Stdio::null())
        .spawn()
        .with_context(|| format!("cannot run {program}"))?;
    let status = wait(child, &program)?;
    ensure!(status.success(), "{program} failed ({status})");

    let answer = serde_json::from_slice(&fs::read(&output)?).unwrap_or_default();
    ensure!(
        harness.is_refusal(&answer),
        "{} let a sample write through",
        words.join(" ")
    );
    Ok(())
}

fn wait(mut child: Child, program: &str) -> Result<ExitStatus> {
    let began = Instant::now();
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        if began.elapsed() > PATIENCE {
            child.kill()?;
            bail!("{program} did not answer within {} s", PATIENCE.as_secs());
        }
        std::thread::sleep(Duration::from_millis(2));
    }
}

/// Fills in the variables that people put in a hook's path. Each harness has its own name for
/// the project's folder.
fn expanded(program: &str, project: &Path) -> String {
    let home = platform::home().to_string_lossy();
    let project = project.to_string_lossy();
    let variable = regex_lite::Regex::new(r"^~|\$\{?(HOME|[A-Z]+_PROJECT_DIR)\}?");
    let variable = variable.expect("the pattern is valid");
    let filled = variable.replace_all(program, |found: &regex_lite::Captures| {
        let is_project = found[0].contains("PROJECT");
        if is_project { &project } else { &home }
    });
    filled.into_owned()
}

/// Returns the path by which to run a program. A bare name is left to PATH, and any other starts at
/// the project.
fn located(program: &str, project: &Path) -> PathBuf {
    if program.contains(std::path::is_separator) {
        project.join(program)
    } else {
        program.into()
    }
}
