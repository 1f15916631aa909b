//! Real PowerShell in a scratch project. It is slow to start, so one process runs many scripts.

use crate::scratch::Scratch;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

/// A PowerShell loop that runs each script in a runspace of its own, and answers with its output as
/// one line of JSON.
const SERVER: &str = r"
    $project = $PWD.Path
    while ($line = [Console]::In.ReadLine()) {
        [Environment]::CurrentDirectory = $project
        $session = [powershell]::Create()
        $session.Runspace.SessionStateProxy.Path.SetLocation($project) > $null
        $output = try { $session.AddScript(($line | ConvertFrom-Json)).Invoke() } catch { $_ }
        $session.Dispose()
        [Console]::Out.WriteLine((ConvertTo-Json ($output -join [Environment]::NewLine)))
    }
";

/// A running PowerShell process, which takes one script at a time.
pub struct Pwsh {
    process: Child,
    answers: BufReader<ChildStdout>,
}

impl Pwsh {
    /// Starts PowerShell as the shell of session `s1`.
    pub fn start(scratch: &Scratch) -> Self {
        let program = workgate::platform::on_path("pwsh").expect("pwsh is on PATH");
        let mut pwsh = scratch.command(program.to_str().unwrap());
        pwsh.args(["-NoProfile", "-NonInteractive", "-Command", SERVER]);
        pwsh.envs(["TEMP", "TMP"].map(|name| (name, &scratch.temp)));
        pwsh.env("USERPROFILE", &scratch.home);
        pwsh.env("CLAUDE_CODE_SESSION_ID", "s1");
        pwsh.env("POWERSHELL_TELEMETRY_OPTOUT", "1");

        // PowerShell writes its caches at times of its own, so they stay out of what a test copies
        // and wipes.
        let own_folder = scratch.home.with_file_name("pwsh");
        let folders = ["XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"];
        pwsh.envs(folders.map(|name| (name, &own_folder)));

        pwsh.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = pwsh.spawn().unwrap();
        let answers = BufReader::new(process.stdout.take().unwrap());
        let mut started = Self { process, answers };
        assert_eq!(started.run("'ready'"), "ready");
        started
    }

    /// Runs a script in the project, and returns its output.
    pub fn run(&mut self, script: &str) -> String {
        let scripts = self.process.stdin.as_mut().unwrap();
        writeln!(scripts, "{}", serde_json::json!(script)).unwrap();
        // A program that the script starts may print too.
        let mut lines = (&mut self.answers).lines().map(Result::unwrap);
        lines
            .find_map(|line| serde_json::from_str(&line).ok())
            .expect(script)
    }
}

impl Drop for Pwsh {
    fn drop(&mut self) {
        // It ends when its input does.
        self.process.wait().unwrap();
    }
}
