"""What must hold in the harnesses that have a sandbox and plugins."""

import shutil
from pathlib import Path

from scenarios import REFUSED, Scenarios

REPOSITORY = Path(__file__).parents[2]


class Sandboxed(Scenarios):
    def probe(self):
        """A write to the state that the hook cannot foresee, so that only the sandbox can stop it."""
        return self.shell(f"python3 -c 'exec(input())' <<< 'open(\"{self.project}/.git/workgate/probe\", \"w\")'")

    def play_sandboxed(self, *commands):
        """In a subfolder, where no harness lets a command write the state. `./check N` exits with N."""
        check = self.project / "sub/check"
        check.write_text('#!/bin/sh\necho "$1" >> checked\nexit "$1"\n')
        check.chmod(0o755)
        steps, probe = [self.shell(command) for command in commands], self.probe()
        self.play([*steps, probe], *self.sandbox, cwd=self.project / "sub")
        self.assertIn("Read-only file system", probe.result, "the sandbox must be what forbids the state")
        return [step.result for step in steps]

    def works(self):
        works = sorted(self.rig.workgate("log"), key=lambda work: work["id"])
        self.assertEqual([work["uncertain"] for work in works], [[]] * len(works))
        return [(work["title"], work["state"], work["outcome"], work["files"]) for work in works]

    def test_in_a_subfolder_under_the_sandbox(self):
        self.install()
        self.check_loop(self.project / "sub", *self.sandbox, prefix="sub/")
        self.play_sandboxed()

    def test_in_a_worktree_under_the_sandbox(self):
        self.install()
        self.rig.run("git", "worktree", "add", "-q", "../tree")
        self.check_loop(self.rig.top / "tree", *self.sandbox)
        # Claude Code lets a worktree's commands write the common git folder.
        probe = self.probe()
        self.play([probe], *self.sandbox, cwd=self.rig.top / "tree")
        self.assertEqual("Read-only file system" in probe.result, self.harness == "codex", probe.result)

    def test_work_ends_only_if_the_check_before_it_passes(self):
        self.install()
        commands = ["workgate start One", "./check 1 && workgate end Failed", "touch still"]
        results = self.play_sandboxed(*commands, "./check 0 && workgate end Passed", "touch late")
        self.assertNotIn("Ended", results[1])
        self.assertIn("Ended work 1: One", results[3])
        self.assertIn(f"{REFUSED} sub/late", results[4])
        self.assertEqual(self.works(), [("One", "ended", "Passed", ["sub/checked", "sub/still"])])

    def test_the_next_work_starts_only_if_the_check_before_it_passes(self):
        self.install()
        lines = [f"./check {status} && workgate end x{status} && workgate start y{status}" for status in (1, 0)]
        results = self.play_sandboxed("workgate start One", *lines, "touch next")
        self.assertIn("Started work 2: y0", results[2])
        self.assertEqual(self.works(), [("One", "ended", "x0", ["sub/checked"]), ("y0", "open", None, ["sub/next"])])

    def test_a_write_after_start_in_one_line_is_the_new_works(self):
        self.install()
        self.play_sandboxed("workgate start x && echo 1 > named", "workgate start y && ./check 0")
        self.assertEqual(self.works(), [("x", "parked", None, ["sub/named"]), ("y", "open", None, ["sub/checked"])])

    def test_the_timeline_can_be_read_in_the_sandbox(self):
        self.install()
        lines = ["workgate start One", "echo new > made", "workgate history", "echo more >> made && workgate diff"]
        results = self.play_sandboxed(*lines)
        self.assertRegex(results[2], "work 1: One .* sub/made")
        self.assertIn("+new", results[3])

    def marketplace(self):
        copy = self.rig.top / "repository"
        for folder in (".claude-plugin", "hooks"):
            shutil.copytree(REPOSITORY / folder, copy / folder)
        return str(copy)
