"""Gemini CLI."""

import unittest

from interactive import Interactive
from models import Step
from scenarios import REFUSED, Scenarios


class GeminiCli(Scenarios, Interactive, unittest.TestCase):
    ready = "Type your message"
    harness = "gemini"
    resume = ("--resume", "latest")

    def shell(self, command):
        return Step("run_shell_command", {"command": command})

    def play(self, steps, *args, cwd=None):
        return self.rig.gemini(steps, "--yolo", *args, cwd=cwd)

    def editing(self, name, old, new):
        change = {"file_path": name, "old_string": f"{old}\n", "new_string": f"{new}\n", "instruction": "change"}
        return [Step("replace", change)]

    def add_formatter(self):
        self.add_hook(self.project / ".gemini/settings.json", "AfterTool", "replace")

    def open_terminal(self):
        return self.start(self.rig.gemini_client, "--yolo")

    def test_in_a_worktree(self):
        self.rig.run("git", "worktree", "add", "-q", "../tree")
        self.install()
        self.check_loop(self.rig.top / "tree")

    def test_a_corrected_path_is_still_protected(self):
        self.install()
        self.rig.run("sh", "-c", "mkdir .workgate && echo 'protect = [\"sub\"]' > .workgate/config.toml")
        change = {"file_path": "tracked.txt", "old_string": "original", "new_string": "x", "instruction": "change"}
        steps = [Step("write_file", {"file_path": "@sub/new", "content": "x"}), Step("replace", change)]
        self.play([self.shell("workgate start Try"), *steps])
        self.assertEqual(["protects" in step.result for step in steps], [True, True], steps)
        self.assertEqual(self.rig.run("git", "status", "--short", "sub"), "")

    def test_plan_mode_can_write_its_plan(self):
        self.rig.write(self.project / ".gemini/settings.json", {"general": {"plan": {"directory": ".gemini/plans"}}})
        self.install()
        steps = [Step("enter_plan_mode", {}), Step("write_file", {"file_path": "idea.md", "content": "x"})]
        self.play(steps)
        self.assertTrue((self.project / ".gemini/plans/idea.md").exists(), steps)

    def test_file_tools_and_a_missing_binary(self):
        self.install()
        steps = [Step("write_file", {"file_path": "early", "content": "x"})]
        self.play(steps)
        self.assertIn(f"{REFUSED} early", steps[0].result)
        (self.rig.home / "my bin/workgate").unlink()
        self.play([Step("write_file", {"file_path": "not-locked-out", "content": "x"})])
        self.assertEqual([(self.project / name).exists() for name in ("early", "not-locked-out")], [False, True])
