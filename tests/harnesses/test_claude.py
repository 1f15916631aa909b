"""Claude Code."""

import re
import time
import unittest

from interactive import Interactive
from models import CHILD_PROMPT, Step
from rig import CLAUDE
from sandboxed import Sandboxed


class ClaudeCode(Sandboxed, Interactive, unittest.TestCase):
    ready = "❯"
    harness = "claude"
    resume = ("--continue",)
    sandbox = ("--settings", '{"sandbox": {"enabled": true, "allowUnsandboxedCommands": false}}')

    def shell(self, command, child=False):
        return Step("Bash", {"command": command}, child)

    def play(self, steps, *args, cwd=None):
        return self.rig.claude(steps, *args, "--allowedTools", "Bash,Write,Edit,Agent", cwd=cwd)

    def editing(self, name, old, new):
        path = {"file_path": str(self.project / name)}
        return [Step("Read", path), Step("Edit", path | {"old_string": f"{old}\n", "new_string": f"{new}\n"})]

    def add_formatter(self):
        self.add_hook(self.project / ".claude/settings.local.json", "PostToolUse", "Edit")

    def open_terminal(self, allowed="Bash"):
        known = {"hasCompletedOnboarding": True, "customApiKeyResponses": {"approved": ["dummy"]}}
        known["projects"] = {str(self.project): {"hasTrustDialogAccepted": True}}
        self.rig.write(self.rig.home / ".claude.json", known)
        return self.start(self.rig.claude_client, "--permission-mode", "default", "--allowedTools", allowed)

    def test_in_a_terminal_prompts_are_the_persons_time_and_a_rewind_is_theirs(self):
        self.prepare()
        terminal = self.open_terminal(allowed="Read")
        terminal.ask(self.shell("workgate start Ask"), *self.editing("a.txt", "line 2", "two"))
        terminal.wait_for("Do you want to")
        self.rig.run("sh", "-c", "sed -i 's/^line 25$/mine/' a.txt && echo mine > mine")
        terminal.press("Enter")
        terminal.wait_for('work 1 "Ask", 1 file, \\+1 -1')

        terminal.ask(self.shell("python3 fix.py"))
        terminal.wait_for("Do you want to")
        (self.project / "approved").write_text("mine\n")
        terminal.press("Enter")
        terminal.wait_for('work 1 "Ask", 2 files')

        for command in ("sed -i 1d a.txt", "workgate end 'one\n# two'"):
            terminal.ask(self.shell(command))
            terminal.wait_for("Do you want to")
            self.rig.run("sh", "-c", "echo mine >> a.txt")
            terminal.press("Escape")
            terminal.wait_until(lambda: "Do you want to" not in terminal.screen(), "the prompt to go")
        work = self.rig.workgate("show", "1")
        self.assertEqual((work["state"], work["files"], work["uncertain"]), ("open", ["a.txt", "sub/tracked.txt"], []))
        self.assertEqual(self.changed_lines("1")[:2], ["-line 2", "+two"])

        terminal.type("/rewind")
        terminal.wait_for("Rewind")
        terminal.press("Up", "Up", "Up", "Up", "Enter")
        terminal.wait_for("Restore code")
        terminal.press("Enter")
        terminal.wait_until(lambda: "two" not in (self.project / "a.txt").read_text(), "the rewind")
        self.assertEqual(self.rig.workgate("history")[-1]["cause"], "person")
        self.rig.run("workgate", "commit", "1")
        self.assertEqual(self.rig.run("git", "show", "--name-only", "--format="), "sub/tracked.txt\n")

    def test_in_a_terminal_a_message_that_is_typed_during_a_script_loses_nothing(self):
        self.prepare()
        self.program("late", 'touch ~/began; until [ -e ~/go ]; do sleep 0.1; done; echo late >> "$1"')
        terminal = self.open_terminal()
        terminal.ask(self.shell("workgate start Typed"), self.shell("late a.txt"))
        terminal.wait_until((self.rig.home / "began").exists, "the script")
        terminal.type("and also this")
        self.rig.run("sh", "-c", "sleep 1; touch ~/go")
        terminal.wait_for('work 1 "Typed", 1 file')

    def test_in_a_terminal_the_review_screen_rejects_moves_comments_and_commits(self):
        self.prepare()
        terminal = self.open_terminal()
        edit = "sed -i 's/^line 2$/two/; s/^line 12$/twelve/; s/^line 22$/twenty-two/' a.txt"
        terminal.ask(self.shell("workgate start Words"), self.shell(edit))
        terminal.wait_for('work 1 "Words", 1 file')

        terminal.tmux("new-window", "workgate review")
        terminal.wait_for("3 hunks unseen")
        terminal.press("Enter", "x")
        terminal.wait_for("Rejected a.txt:2")
        terminal.press("m", "Enter", "Twelve", "Enter")
        terminal.wait_for("Moved from work 1 to work 3")
        terminal.press("c", "Spell it without a hyphen", "Enter")
        terminal.wait_for("not yet heard.*\n.*Spell it without a hyphen \\(not yet heard")

        terminal.tmux("last-window")
        terminal.ask(self.shell("sed -i 's/twenty-two/twenty two/' a.txt && workgate end"))
        terminal.wait_for_reply()
        self.assertRegex(terminal.model.heard, "comments on work 1, at a.txt:22 .*: Spell it without a hyphen")
        self.assertIn("has rejected changes of work 1", terminal.model.heard)

        terminal.tmux("last-window")
        terminal.wait_for("twenty two")
        for work in (1, 3):
            time.sleep(1)
            terminal.press("C")
            terminal.wait_for(f"Would commit work {work}")
            terminal.press("y")
            terminal.wait_for(f"Committed work {work}")
        log = self.rig.run("git", "log", "-2", "--format=%s", "--unified=0", "a.txt").splitlines()
        self.assertEqual(
            [line for line in log if re.fullmatch(r"[A-Z]\w+|[-+]\w.*", line)],
            ["Twelve", "-line 12", "+twelve", "Words", "-line 22", "+twenty two"],
        )
        self.assertEqual(self.rig.run("git", "diff", "HEAD"), "")

    def test_a_subagent_writes_but_cannot_end_its_parents_work(self):
        self.install()
        agent = Step("Agent", {"description": "help", "prompt": CHILD_PROMPT, "run_in_background": False})
        write = Step("Write", {"file_path": str(self.project / "by-child"), "content": "x"}, child=True)
        end = self.shell("workgate end", child=True)
        self.play([self.shell("workgate start Parent"), agent, write, end])
        self.assertIn("Work 1 is your parent's", end.result)
        work = self.rig.workgate("show")
        self.assertEqual((work["state"], work["files"]), ("open", ["by-child"]))

    def test_work_ends_wherever_the_sandboxs_temporary_folder_is(self):
        self.install()
        for folder in (self.rig.top, self.rig.home / ("long" * 25)):
            folder.mkdir(exist_ok=True)
            self.rig.env["CLAUDE_CODE_TMPDIR"] = str(folder)
            self.play_sandboxed("workgate start One", "./check 0 && workgate end")
        self.assertEqual([state for _, state, _, _ in self.works()], ["ended", "ended"])

    def test_a_command_that_times_out_into_the_background_is_filed_under_the_work_that_began_it(self):
        self.install()
        wait = "until [ -e {} ]; do sleep 0.1; done".format
        slow = Step("Bash", {"command": f"{wait('../go')}; echo done > slow", "timeout": 500})
        release = self.shell(f"touch ../go; {wait('slow')}")
        self.play([self.shell("workgate start Slow"), slow, self.shell("workgate start Next"), release])
        self.assertIn("moved to the background", slow.result)
        self.assertEqual(self.works(), [("Slow", "parked", None, ["slow"]), ("Next", "open", None, [])])

    def test_a_pass_leaves_the_permission_prompt_and_only_work_commands_are_allowed(self):
        self.install()
        write = Step("Write", {"file_path": str(self.project / "unapproved"), "content": "x"})
        steps = [self.shell("workgate start Ask"), write, self.shell("workgate end")]
        self.rig.claude(steps, "--permission-mode", "manual")
        self.assertIn("permission", write.result)
        self.assertIn("Ended work 1", steps[2].result)
        self.assertFalse((self.project / "unapproved").exists())
        self.assertEqual(self.rig.workgate("show")["files"], [])

    def test_the_plugin_even_beside_the_settings(self):
        self.rig.run(CLAUDE, "plugin", "marketplace", "add", self.marketplace())
        self.rig.run(CLAUDE, "plugin", "install", "workgate@workgate")
        self.check_loop(self.project)
        self.check_healthy()
        self.install()
        self.play([self.shell("workgate start Twice && workgate note Once && touch twice")])
        work = self.rig.workgate("show")
        self.assertEqual((work["id"], len(work["events"]), len(work["changes"])), (2, 2, 1))
