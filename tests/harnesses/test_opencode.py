"""OpenCode, versions 1 and 2."""

import json
import unittest
from functools import partial

from interactive import Interactive
from models import CHILD_PROMPT, Step
from scenarios import PATCH, WithPlugin


class OpenCode(WithPlugin, Interactive):
    ready = "Ask anything"
    stop_keys = ("Escape", "Escape")
    harness = "opencode"
    resume = ("--continue",)

    def shell(self, command, child=False):
        return Step(self.shell_tool, {"command": command}, child)

    def play(self, steps, *args, **options):
        return self.rig.opencode(self.version, steps, "--auto", *args, **options)

    def editing(self, name, old, new):
        change = {self.path: name, "oldString": f"{old}\n", "newString": f"{new}\n"}
        return [Step("read", {self.path: name}), Step("edit", change)]

    def add_formatter(self):
        tidy = {"command": ["tidy"], "extensions": [".txt"]}
        self.rig.write(self.project / "opencode.json", {"formatter": {"tidy": tidy}})

    def open_terminal(self):
        return self.start(partial(self.rig.opencode_client, version=self.version))

    def test_each_writing_tool(self):
        self.install()
        self.check_writer("write", {self.path: "new", "content": "x"}, ["new"])
        self.check_writer("edit", {self.path: "new", "oldString": "x", "newString": "y"}, ["new"])
        self.check_writer(self.shell_tool, {"command": "touch x", "workdir": "sub"}, ["sub/x"])
        patch = {"patchText": PATCH.format(" sub/added ")}
        self.check_writer(self.patch_tool, patch, ["sub/added", "fix.py"], name="gpt-5.4")

    def test_a_subagent_works_under_its_parent(self):
        self.check_subagent(self.delegation({"description": "help", "prompt": CHILD_PROMPT}))

    def test_in_a_subfolder_of_a_worktree_with_the_users_plugin_too(self):
        self.rig.run("git", "worktree", "add", "-q", "../tree")
        self.install()
        self.rig.run("workgate", "init", "opencode", "--user")
        self.check_loop(self.rig.top / "tree/sub", prefix="sub/")

    def test_a_call_that_fails_is_over_and_one_that_is_turned_down_never_ran(self):
        rules = {"*": "allow", "python3 *": "deny", "ruby *": "ask"}
        self.rig.write(self.project / "opencode.json", {"permission": {"bash": rules}})
        self.install()
        log = self.rig.top / "log"
        self.rig.env["WORKGATE_DEBUG_LOG"] = str(log)
        failing = Step("edit", {self.path: "fix.py", "oldString": "absent", "newString": "y"})
        steps = [self.shell("workgate start Try"), failing, self.shell("python3 fix.py"), self.shell("ruby fix.rb")]
        self.rig.opencode(self.version, steps)
        calls = [json.loads(line) for line in log.read_text().splitlines()]
        tools = {event: [it["tool"] for it in calls if it["event"] == event] for event in ("PreToolUse", "PostToolUse")}
        self.assertEqual(tools, {"PreToolUse": ["shell", "file", "shell", "shell"], "PostToolUse": ["shell", "file"]})


class OpenCode1(OpenCode, unittest.TestCase):
    version, shell_tool, patch_tool, path = 1, "bash", "apply_patch", "filePath"

    def delegation(self, task):
        return Step("task", task | {"subagent_type": "general"})


class OpenCode2(OpenCode, unittest.TestCase):
    version, shell_tool, patch_tool, path = 2, "shell", "patch", "path"
    shows_summary = False
    # Nothing says whether Esc met a command or its prompt.
    after_esc = ([], ["a.txt"])

    def delegation(self, task):
        return Step("subagent", task | {"agent": "general"})

    def test_a_tilde_is_the_home_folder(self):
        self.install()
        self.check_writer("write", {"path": "~/../my project/a", "content": "x"}, ["a"])
        self.check_writer("patch", {"patchText": PATCH.format("~/../my project/b")}, ["b", "fix.py"], name="gpt-5.4")
