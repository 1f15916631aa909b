"""What must hold in every harness with a person at the keyboard, or another hook beside ours."""

import json
import time

from terminal import Terminal

LINES = "".join(f"line {number}\n" for number in range(1, 31))
SLOW = 'echo began >> "$1"; while [ -d ~ ]; do sleep 0.1; done'
FORMAT = 'cat >/dev/null; sleep 0.5; sed -i "s/^x=2$/x = 2/" {}'


class Interactive:
    """A harness's class adds how to `open_terminal`, `add_formatter`, and make the steps for `editing` a line."""

    ready = None
    stop_keys = ("Escape",)
    shows_summary = True
    # The certain and the uncertain files of a script that is stopped.
    after_esc = (["a.txt"], [])

    def prepare(self):
        self.install()
        (self.project / "a.txt").write_text(LINES)
        self.rig.run("sh", "-c", "git add a.txt && git commit -qm lines")
        self.program("slow", SLOW)
        self.program("tidy", FORMAT.format(f"'{self.project}/a.txt'"))

    def program(self, name, body):
        path = self.rig.home / "my bin" / name
        path.write_text(f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)

    def start(self, client, *args):
        terminal = Terminal(self.rig, client, *args)
        self.addCleanup(terminal.close)
        terminal.wait_for(self.ready)
        return terminal

    def changed_lines(self, work):
        lines = self.rig.run("workgate", "diff", work).splitlines()
        return [line for line in lines if line[0] in "+-" and line[:3] not in ("+++", "---")]

    def test_in_a_terminal_a_refusal_a_summary_and_esc(self):
        self.prepare()
        terminal = self.open_terminal()
        early = self.shell("touch early")
        terminal.ask(early, self.shell("workgate start First"), self.shell("echo one > made"))
        terminal.wait_for_reply()
        self.assertIn("No work is open", early.result)
        if self.shows_summary:
            terminal.wait_for('work 1 "First", 1 file, \\+1 -0')

        terminal.ask(self.shell("workgate start Second"), self.shell("slow a.txt"))
        terminal.wait_until(lambda: "began" in (self.project / "a.txt").read_text(), "the script")
        terminal.press(*self.stop_keys)
        time.sleep(3)
        (self.project / "mine").write_text("mine\n")
        terminal.ask(self.shell("workgate end"))
        terminal.wait_for_reply()
        work = self.rig.workgate("show", "2")
        self.assertEqual((work["state"], work["files"], work["uncertain"]), ("ended", *self.after_esc))

    def test_a_formatter_hook_is_part_of_the_edit(self):
        self.prepare()
        self.add_formatter()
        self.play([self.shell("workgate start Tidy"), *self.editing("a.txt", "line 2", "x=2"), self.shell("ls")])
        self.rig.run("sed", "-i", "s/^line 25$/mine/", "a.txt")
        self.assertEqual(self.changed_lines("1"), ["-line 2", "+x = 2"])
        self.rig.run("workgate", "undo", "1")
        self.assertEqual((self.project / "a.txt").read_text(), LINES.replace("line 25", "mine"))

    def test_with_zsh_as_the_persons_shell_the_record_has_what_was_written(self):
        self.install()
        self.rig.env["SHELL"] = "/usr/bin/zsh"
        line = "all=(new-1 new-2); both='new-3 new-4'; touch $all $both"
        self.play([self.shell("workgate start Words"), self.shell(line)])
        written = sorted(path.name for path in self.project.glob("new-*"))
        self.assertEqual((len(written), self.rig.workgate("show", "1")["files"]), (3, written))

    def add_hook(self, path, event, matcher):
        """Puts `tidy` beside the hooks that a settings file has for an event."""
        hooks = json.loads(path.read_text())["hooks"]
        hooks[event].append({"matcher": matcher, "hooks": [{"type": "command", "command": "tidy"}]})
        self.rig.write(path, {"hooks": hooks})
