"""Codex."""

import unittest
from functools import partial

from interactive import Interactive
from models import Step
from rig import CODEX
from sandboxed import Sandboxed
from scenarios import REFUSED


class Codex(Sandboxed, Interactive, unittest.TestCase):
    ready = "›"
    harness = "codex"
    resume = ("resume", "--last")
    sandbox = ()

    def install(self):
        super().install()
        self.rig.trust_in_codex()

    def shell(self, command, child=False):
        return Step("exec_command", {"cmd": command}, child)

    def play(self, steps, *args, cwd=None):
        return self.rig.codex(steps, *args, cwd=cwd)

    def editing(self, name, old, new):
        return [Step("apply_patch", f"*** Begin Patch\n*** Update File: {name}\n@@\n-{old}\n+{new}\n*** End Patch")]

    def add_formatter(self):
        self.add_hook(self.project / ".codex/hooks.json", "PostToolUse", "apply_patch")
        self.rig.trust_in_codex()

    def open_terminal(self, *args):
        terminal = self.start(partial(self.rig.codex_client, name="mock"), *args)
        terminal.wait_for("mock")
        return terminal

    def test_in_a_terminal_prompts_are_the_persons_time(self):
        self.prepare()
        terminal = self.open_terminal()
        escalated = {"sandbox_permissions": "require_escalated", "justification": "please"}
        terminal.ask(self.shell("workgate start Ask"), Step("exec_command", {"cmd": "python3 fix.py", **escalated}))
        terminal.wait_for("Yes, proceed")
        self.rig.run("sh", "-c", "echo mine > mine; sleep 6")
        terminal.press("y")
        terminal.wait_for('work 1 "Ask", 1 file')

        for command in ("sed -i 1d a.txt", "workgate end"):
            terminal.ask(Step("exec_command", {"cmd": command, **escalated}))
            terminal.wait_for("Yes, proceed")
            self.rig.run("sh", "-c", "echo mine >> a.txt")
            terminal.press("Escape")
            terminal.wait_until(lambda: "Yes, proceed" not in terminal.screen(), "the prompt to go")
        terminal.ask(self.shell("touch last"))
        terminal.wait_for('work 1 "Ask", 2 files')
        work = self.rig.workgate("show", "1")
        self.assertEqual((work["state"], work["files"], work["uncertain"]), ("open", ["last", "sub/tracked.txt"], []))

    def test_in_a_terminal_its_own_worktree_is_gated_unless_the_project_never_ran_init(self):
        self.prepare()
        terminal = self.open_terminal("--worktree")
        early = self.shell("touch early")
        terminal.ask(early, self.shell("workgate start There"), self.shell("touch made"))
        terminal.wait_for('work 1 "There", 1 file')
        self.assertIn(f"{REFUSED} early", early.result)
        self.assertIn(".codex/worktrees/", self.rig.workgate("show", "1")["changes"][0]["worktree"])

        self.rig.run("git", "clone", "-q", ".", "../other")
        self.play([self.shell("touch ungated")], cwd=self.rig.top / "other")
        self.assertTrue((self.rig.top / "other/ungated").exists())

    def test_apply_patch_as_a_tool_and_in_the_shell(self):
        self.install()
        early, tool, heredoc = (f"*** Begin Patch\n*** Add File: web/{name}\n+x\n*** End Patch" for name in "abc")
        steps = [Step("apply_patch", early), self.shell("workgate start Patch"), Step("apply_patch", tool)]
        self.play([*steps, self.shell(f"apply_patch <<'EOF'\n{heredoc}\nEOF")])
        self.assertIn(f"{REFUSED} web/a", steps[0].result)
        self.assertEqual(sorted(path.name for path in (self.project / "web").iterdir()), ["b", "c"])
        self.assertEqual([change["path"] for change in self.rig.workgate("show")["changes"]], ["web/b", "web/c"])

    def test_a_command_that_outlives_its_call_is_still_filed(self):
        self.install()
        slow = Step("exec_command", {"cmd": "sleep 1; touch slow", "yield_time_ms": 250})
        self.play([self.shell("workgate start Slow"), slow, self.shell("sleep 2")])
        self.assertIn("Process running", slow.result)
        self.assertEqual(self.rig.workgate("show")["files"], ["slow"])

    def test_code_mode(self):
        self.install()
        commands = ["touch early", "workgate start Code && touch made"]
        steps = [
            Step("exec", f"text(await tools.exec_command({{cmd: '{it}'}}))", namespace="functions") for it in commands
        ]
        self.rig.codex(steps, name="gpt-6.3-astra")
        self.assertIn(f"{REFUSED} early", steps[0].result)
        self.assertEqual((self.rig.workgate("show")["files"], (self.project / "early").exists()), (["made"], False))

    def test_a_subagent_writes_but_cannot_end_its_parents_work(self):
        self.install()
        spawn = Step("spawn_agent", {"message": "help"}, namespace="multi_agent_v1")
        end = self.shell("workgate end", child=True)
        wait = self.shell("until [ -e by-child ]; do sleep 0.1; done; sleep 1")
        self.play([self.shell("workgate start Parent"), spawn, end, self.shell("touch by-child", child=True), wait])
        self.assertIn("Work 1 is your parent's", end.result)
        work = self.rig.workgate("show")
        self.assertEqual((work["state"], work["files"]), ("open", ["by-child"]))

    def test_a_pass_grants_no_escalation(self):
        self.install()
        outside = self.rig.top / "outside"
        ask = {"cmd": f"touch {outside}", "sandbox_permissions": "require_escalated", "justification": "please"}
        step = Step("exec_command", ask)
        self.play([step])
        self.assertIn("approval", step.result)
        self.assertFalse(outside.exists())

    def test_doctor_agrees_with_codex_on_trust(self):
        self.install()
        self.check_healthy()
        hooks = self.project / ".codex/hooks.json"
        hooks.write_text(hooks.read_text().replace('"hooks": [', '"matcher": "Bash|apply_patch", "hooks": [', 1))
        self.assertFalse(self.rig.workgate("doctor")["ok"])
        self.play([self.shell("touch ungated")])
        self.assertTrue((self.project / "ungated").exists())
        self.rig.trust_in_codex()
        self.check_healthy()

    def check_bare_layout(self, clone, root):
        self.rig.run(
            "sh", "-c", f"git clone -q --bare . ../layout/{clone} && cd ../layout/{clone} && git worktree add -q ../one"
        )
        self.project = self.rig.project = self.rig.top / "layout/one"
        if clone == ".bare":
            (self.project / "../.git").write_text("gitdir: ./.bare\n")
        self.rig.run("workgate", "init", "codex")
        self.rig.trust_in_codex(root=self.rig.top / root)
        self.check_loop(self.project)
        self.check_healthy()

    def test_in_a_worktree_beside_a_dot_bare(self):
        self.check_bare_layout(".bare", root="layout")

    def test_in_a_worktree_of_a_plain_bare_repository(self):
        self.check_bare_layout("shop.git", root="layout/one")

    def test_doctor_follows_a_linked_codex_home(self):
        link = self.rig.home / "link"
        link.symlink_to(".codex")
        self.rig.env["CODEX_HOME"] = str(link)
        self.rig.run("workgate", "init", "codex", "--user")
        self.rig.trust_in_codex()
        self.check_loop(self.project)
        self.check_healthy()

    def test_the_plugin(self):
        self.rig.run(CODEX, "plugin", "marketplace", "add", self.marketplace())
        self.rig.run(CODEX, "plugin", "add", "workgate@workgate")
        self.assertFalse(self.rig.workgate("doctor")["ok"])
        self.rig.trust_in_codex()
        self.check_loop(self.project)
        self.check_healthy()
