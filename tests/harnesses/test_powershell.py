"""Claude Code and Codex with PowerShell for their shell."""

import json
import unittest

from models import Step
from rig import PWSH
from scenarios import REFUSED, Scenarios


class InPowerShell(Scenarios):
    def setUp(self):
        if not PWSH:
            self.skipTest("PWSH is not set to the path of pwsh")
        super().setUp()
        self.rig.add_pwsh()

    def test_cmdlets_are_judged_and_filed(self):
        self.install()
        commands = [
            "Get-Content fix.py 2>$null | Select-Object -First 1",
            "Set-Content sub\\early x",
            "workgate start 'Add a file'; Set-Content sub\\made x; if ($?) { & workgate end Done }",
            "Get-ChildItem sub | Remove-Item",
        ]
        steps = [self.shell(command) for command in commands]
        self.play(steps)
        self.assertIn("sub/tracked.txt", steps[0].result)
        self.assertIn(f"{REFUSED} sub/early did not run", steps[1].result)
        self.assertIn(f"{REFUSED} sub/* did not run", steps[3].result)
        (work,) = self.rig.workgate("log")
        self.assertEqual((work["outcome"], work["files"]), ("Done", ["sub/made"]))


class ClaudeCodeInPowerShell(InPowerShell, unittest.TestCase):
    harness = "claude"
    resume = ("--continue",)

    def shell(self, command):
        return Step("PowerShell", {"command": command})

    def play(self, steps, *args, cwd=None):
        self.rig.env["CLAUDE_CODE_USE_POWERSHELL_TOOL"] = "1"
        return self.rig.claude(steps, *args, "--allowedTools", "PowerShell", cwd=cwd)


class CodexInPowerShell(InPowerShell, unittest.TestCase):
    harness = "codex"
    resume = ("resume", "--last")

    def install(self):
        self.rig.make_pwsh_the_accounts_shell()
        self.rig.run(*self.rig.codex_wrapper, "workgate", "init", "codex")
        self.rig.trust_in_codex()

    def doctor(self):
        return json.loads(self.rig.run(*self.rig.codex_wrapper, "workgate", "doctor", "--json", check=False))

    def check_healthy(self):
        report = self.doctor()
        self.assertTrue(report["ok"], report)

    def test_doctor_sees_that_an_entry_for_sh_does_not_run(self):
        super().install()
        self.rig.trust_in_codex()
        self.rig.make_pwsh_the_accounts_shell()
        self.play([self.shell("New-Item ungated")])
        self.assertTrue((self.project / "ungated").exists())
        self.assertIn("takes a quoted path for text", str(self.doctor()))

    def shell(self, command):
        return Step("exec_command", {"cmd": command})

    def play(self, steps, *args, cwd=None):
        return self.rig.codex(steps, *args, cwd=cwd)

    def test_a_call_that_asks_for_bash_is_judged_as_bash(self):
        self.install()
        step = Step("exec_command", {"cmd": "for name in early; do touch $name; done", "shell": "bash"})
        self.play([step])
        self.assertIn(f"{REFUSED} early did not run", step.result)
