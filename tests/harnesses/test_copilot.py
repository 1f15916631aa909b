"""Copilot CLI."""

import unittest

from interactive import Interactive
from models import CHILD_PROMPT, Step
from scenarios import PATCH, Scenarios


class CopilotCli(Scenarios, Interactive, unittest.TestCase):
    ready = "mock"
    stop_keys = ("Escape", "Escape")
    # No event follows Esc, so the call is open until the next prompt.
    after_esc = ([], ["a.txt", "mine"])
    harness = "copilot"
    resume = ("--continue",)

    def setUp(self):
        super().setUp()
        self.trust([str(self.rig.top)])

    def trust(self, folders):
        config = self.rig.home / ".copilot/config.json"
        config.unlink(missing_ok=True)
        self.rig.write(config, {"trustedFolders": folders})

    def shell(self, command, child=False, **more):
        return Step("bash", {"command": command, "description": "run", **more}, child)

    def play(self, steps, *args, **options):
        return self.rig.copilot(steps, *args, **options)

    def editing(self, name, old, new):
        return [Step("edit", {"path": name, "old_str": f"{old}\n", "new_str": f"{new}\n"})]

    def add_formatter(self):
        self.add_hook(self.project / ".github/hooks/workgate.json", "PostToolUse", "Edit")

    def open_terminal(self):
        return self.start(self.rig.copilot_client)

    def test_each_writing_tool(self):
        self.install()
        self.check_writer("create", {"path": f"{self.project}/new", "file_text": "x"}, ["new"])
        self.check_writer("edit", {"path": "new", "old_str": "x", "new_str": "y"}, ["new"])
        self.check_writer("apply_patch", PATCH.format("sub/added"), ["sub/added", "fix.py"], name="gpt-5.4")

    def test_a_subagent_works_under_its_parent(self):
        task = {"description": "help", "prompt": CHILD_PROMPT, "agent_type": "general-purpose", "name": "kid"}
        self.check_subagent(Step("task", task | {"mode": "sync"}))

    def test_in_a_subfolder_of_a_worktree(self):
        self.rig.run("git", "worktree", "add", "-q", "../tree")
        self.install()
        self.check_loop(self.rig.top / "tree/sub", prefix="sub/")

    def test_a_background_command_is_filed_under_the_work_that_began_it(self):
        self.install()
        wait = "until [ -e {} ]; do sleep 0.1; done".format
        slow = self.shell(f"{wait('go')}; echo done > slow", mode="async")
        release = self.shell(f"touch go; {wait('slow')}")
        self.play([self.shell("workgate start Slow"), slow, self.shell("workgate start Next"), release])
        self.assertEqual([work["files"] for work in self.rig.workgate("log")], [["slow"], ["go"]])

    def test_claude_codes_shared_entries_gate_it_and_lock_nobody_out(self):
        self.rig.run("workgate", "init", "claude", "--shared")
        self.check_loop(self.project)
        self.check_missing_binary()

    def test_three_copies_of_the_hook_act_once(self):
        self.rig.run("sh", "-c", "workgate init claude copilot && workgate init copilot --user")
        self.check_loop(self.project)

    def test_doctor_agrees_on_trust_and_the_users_hook_needs_none(self):
        self.install()
        self.assertIn("this folder is trusted", self.rig.run("workgate", "doctor"))
        self.trust([])
        self.assertIn("until you trust this folder", self.rig.run("workgate", "doctor"))
        self.play([self.shell("touch ungated")])
        self.assertTrue((self.project / "ungated").exists())
        self.rig.run("workgate", "init", "copilot", "--user")
        self.check_loop(self.project)
