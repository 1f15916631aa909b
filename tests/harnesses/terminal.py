"""A harness in its interactive interface, under tmux, with a person at the keyboard."""

import re
import shlex
import time
from collections.abc import Callable

from models import Model, Step
from rig import Client, Rig

PATIENCE = 90


class Terminal:
    def __init__(self, rig: Rig, client: Client, *args: str) -> None:
        self.rig, self.model, self.turns_ended = rig, Model([]), 0
        argv, env = client(self.model.url)
        line = shlex.join(["env", *(f"{name}={value}" for name, value in env.items()), *argv, *args])
        self.tmux("new-session", "-d", "-x", "200", "-y", "60", f"{line}; sleep 600")
        self.tmux("set", "-s", "escape-time", "0")

    def close(self) -> None:
        self.tmux("kill-server")
        self.model.shutdown()
        self.model.server_close()

    def tmux(self, *words: str) -> str:
        own = ["-S", str(self.rig.top / "tmux"), "-f", "/dev/null", "-u"]
        return self.rig.run("tmux", *own, *words, env={"LANG": "C.UTF-8"})

    def screen(self) -> str:
        return self.tmux("capture-pane", "-p")

    def wait_until(self, condition: Callable[[], object], what: str) -> None:
        deadline = time.monotonic() + PATIENCE
        while not condition():
            if time.monotonic() > deadline:
                raise AssertionError(f"waited in vain for {what}:\n{self.screen().strip()}")
            time.sleep(0.1)

    def wait_for(self, pattern: str) -> None:
        self.wait_until(lambda: re.search(pattern, self.screen()), repr(pattern))

    def press(self, *keys: str) -> None:
        # A dialog ignores keys at first, and keys that come at once count as pasted.
        time.sleep(0.5)
        for key in keys:
            time.sleep(0.25)
            self.tmux("send-keys", key)

    def type(self, text: str) -> None:
        """A program that is still starting drops keys, so they are typed until they show."""
        shown = self.screen().count(text)

        def try_typing() -> bool:
            self.tmux("send-keys", "C-u", text)
            time.sleep(0.5)
            return self.screen().count(text) > shown

        self.wait_until(try_typing, "the prompt")
        self.press("Enter")

    def ask(self, *steps: Step) -> None:
        """Begins a turn in which the model makes these calls."""
        with self.model.lock:
            self.model.steps[:] = steps
            self.model.prompt = f"request-{steps[0].id[-6:]}"
            self.turns_ended = self.model.turns_ended
        self.type(self.model.prompt)

    def wait_for_reply(self) -> None:
        self.wait_until(lambda: self.model.turns_ended > self.turns_ended, "the model's reply")
