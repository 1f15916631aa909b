"""Pi."""

import unittest

from interactive import Interactive
from models import Step
from scenarios import REFUSED, WithPlugin


class Pi(WithPlugin, Interactive, unittest.TestCase):
    ready = "mock"
    harness = "pi"
    resume = ("--continue",)

    def setUp(self):
        super().setUp()
        self.trust(True)

    def trust(self, decision):
        self.rig.write(self.rig.home / ".pi/agent/trust.json", {str(self.rig.top): decision})

    def shell(self, command):
        return Step("bash", {"command": command})

    def play(self, steps, *args, cwd=None):
        return self.rig.pi(steps, *args, cwd=cwd)

    def editing(self, name, old, new):
        return [Step("edit", {"path": name, "edits": [{"oldText": f"{old}\n", "newText": f"{new}\n"}]})]

    def add_formatter(self):
        run = 'if (event.toolName === "edit") await pi.exec("tidy", [])'
        extension = f'export default (pi) => pi.on("tool_result", async (event) => {{ {run}; }});'
        (self.project / ".pi/extensions/zz-after-ours.ts").write_text(extension)

    def open_terminal(self):
        return self.start(self.rig.pi_client)

    def test_each_writing_tool_and_form_of_path(self):
        self.install()
        for given, meant in [
            ("@a\u00a0b", "a b"),
            ("~/../my project/c", "c"),
            ((self.project / "d e").as_uri(), "d e"),
        ]:
            self.check_writer("write", {"path": given, "content": "x"}, [meant])
        self.check_writer("edit", {"path": "c", "edits": [{"oldText": "x", "newText": "y"}]}, ["c"])

    def test_a_scripts_inner_calls_are_gated(self):
        self.install()
        early, late = (Step("codemode", {"code": f"await tools.write({{path: '{it}', content: 'x'}})"}) for it in "ab")
        self.play([early, self.shell("workgate start Code"), late], "--tools", "bash,write,codemode")
        self.assertIn(f"{REFUSED} a did not run", early.result)
        self.assertEqual(self.rig.workgate("show")["files"], ["b"])
        self.assertEqual(self.rig.workgate("status")["sessions"][0]["context_tokens"], 20010)

    def test_doctor_agrees_on_trust_and_the_users_plugin_needs_none(self):
        self.install()
        self.trust(False)
        self.assertFalse(self.rig.workgate("doctor")["ok"])
        self.play([self.shell("touch ungated")])
        self.assertTrue((self.project / "ungated").exists())
        self.rig.run("workgate", "init", "pi", "--user")
        self.check_loop(self.project / "sub", prefix="sub/")
        self.check_healthy()
