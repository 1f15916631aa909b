"""Qwen Code."""

import json
import unittest

from interactive import Interactive
from models import CHILD_PROMPT, Step
from scenarios import Scenarios


class QwenCode(Scenarios, Interactive, unittest.TestCase):
    ready = "Type your message"
    harness = "qwen"
    resume = ("--continue",)

    def shell(self, command, child=False):
        return Step("run_shell_command", {"command": command}, child)

    def play(self, steps, *args, cwd=None):
        return self.rig.qwen(steps, *args, cwd=cwd)

    def editing(self, name, old, new):
        path = {"file_path": str(self.project / name)}
        return [Step("read_file", path), Step("edit", path | {"old_string": f"{old}\n", "new_string": f"{new}\n"})]

    def add_formatter(self):
        self.add_hook(self.project / ".qwen/settings.json", "PostToolUse", "edit")

    def open_terminal(self):
        return self.start(self.rig.qwen_client)

    def test_each_writing_tool(self):
        self.install()
        cell = {"id": "c", "cell_type": "code", "source": "1", "metadata": {}, "outputs": [], "execution_count": None}
        notebook = {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}
        self.check_writer("write_file", {"file_path": rf"{self.project}/a\ b", "content": "x"}, ["a b"])
        self.check_writer("edit", {"file_path": f"{self.project}/new", "old_string": "", "new_string": "x"}, ["new"])
        self.check_writer("run_shell_command", {"command": "touch x", "directory": f"{self.project}/sub"}, ["sub/x"])

        path = self.project / "n.ipynb"
        path.write_text(json.dumps(notebook))
        change = Step("notebook_edit", {"notebook_path": str(path), "cell_id": "c", "new_source": "2"})
        monitor = Step("monitor", {"command": "touch seen", "description": "watch"})
        self.play([Step("read_file", {"file_path": str(path)}), change, monitor])
        self.assertIn("write to n.ipynb did not run", change.result)
        self.assertIn("write to seen did not run", monitor.result)

    def test_a_subagent_works_under_its_parent(self):
        task = {"description": "help", "prompt": CHILD_PROMPT, "subagent_type": "general-purpose"}
        self.check_subagent(Step("agent", task | {"run_in_background": False}))

    def test_in_a_subfolder_only_the_users_hook_loads_and_doctor_agrees(self):
        self.install()
        self.play([self.shell("touch ungated")], cwd=self.project / "sub")
        self.assertTrue((self.project / "sub/ungated").exists())
        self.assertIn("is not loaded", self.rig.run("workgate", "doctor", cwd=self.project / "sub", check=False))
        self.rig.run("workgate", "init", "qwen", "--user")
        self.check_loop(self.project / "sub", prefix="sub/")
        self.check_missing_binary()
