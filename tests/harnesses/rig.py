"""A scratch home and project, and the real harnesses run in them."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from models import Json, Model, Step

CLIENTS = Path(os.environ["CLIENTS"])
CLAUDE = str(next(CLIENTS.glob("@anthropic-ai/claude-code-linux-*/claude")))
CODEX = str(next(CLIENTS.glob("@openai/codex-linux-*/vendor/*/bin/codex")))
GEMINI = str(CLIENTS / ".bin/gemini")
COPILOT = str(next(CLIENTS.glob("@github/copilot-linux-*/copilot")))
QWEN = str(CLIENTS / ".bin/qwen")
OPENCODE = {
    1: str(next(CLIENTS.glob("opencode-linux-*64/bin/opencode"))),
    2: str(next(CLIENTS.glob("@opencode/cli-linux-*64/bin/opencode"))),
}
PI = str(CLIENTS / ".bin/pi")
NODE = os.environ["NODE"]
PWSH = os.environ["PWSH"]
# A process namespace ends the servers that a client leaves behind.
CONTAINED = ["unshare", "--pid", "--fork", "--mount-proc", "--kill-child", "sh", "-c", '"$@"; exit $?', "sh"]

# A harness's command and environment, and what gives those for a model's address.
Launch = tuple[list[str], dict[str, str]]
Client = Callable[[str], Launch]

if [name for _, name in socket.if_nameindex()] != ["lo"]:
    raise SystemExit("this network namespace has more than loopback; use tests/harnesses/run")
subprocess.run(["ip", "link", "set", "lo", "up"], check=True)


class Rig:
    def __init__(self) -> None:
        # Not under /tmp, all of which Codex's sandbox lets commands write.
        self.top = Path(tempfile.mkdtemp(dir="/var/tmp"))
        self.home, self.project = self.top / "home", self.top / "my project"
        for folder in (self.home / "my bin", self.home / "tmp", self.home / ".codex", self.project / "sub"):
            folder.mkdir(parents=True)
        shutil.copy(os.environ["WORKGATE"], self.home / "my bin")
        path = f"{self.home}/my bin:/usr/bin:/bin"
        self.env = {"HOME": str(self.home), "TMPDIR": f"{self.home}/tmp", "PATH": path, "SHELL": "/bin/bash"}
        (self.home / ".profile").write_text(f"PATH='{path}'\n")
        (self.home / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n")
        (self.project / "fix.py").write_text("open('sub/tracked.txt', 'w').write('changed')\n")
        (self.project / "sub/tracked.txt").write_text("original")
        self.codex_wrapper: list[str] = []
        self.run("sh", "-c", "git init -q && git add -A && git commit -qm one")

    def close(self) -> None:
        shutil.rmtree(self.top, ignore_errors=True)

    def run(self, *argv: str, cwd: Path | None = None, env: dict[str, str] | None = None, check: bool = True) -> str:
        done = subprocess.run(
            argv,
            cwd=cwd or self.project,
            env=self.env | (env or {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
            check=False,
        )
        if check and done.returncode:
            raise AssertionError(f"{argv} exited with {done.returncode}:\n{done.stdout}\n{done.stderr}")
        return done.stdout

    def add_pwsh(self) -> None:
        (self.home / "my bin/pwsh").symlink_to(PWSH)
        self.env |= {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
        # It makes its folders at its first start, which a sandbox would not let it do.
        self.run("pwsh", "-NoProfile", "-Command", "exit")

    def make_pwsh_the_accounts_shell(self) -> None:
        """Codex asks the user database, so it gets one of its own, in a mount namespace."""
        accounts = self.top / "passwd"
        accounts.write_text(f"test:x:{os.getuid()}:{os.getgid()}::{self.home}:{PWSH}\n")
        with_accounts = 'mount --bind "$0" /etc/passwd && exec "$@"'
        self.codex_wrapper = ["unshare", "--mount", "sh", "-c", with_accounts, str(accounts)]

    def workgate(self, *args: str) -> Any:
        return json.loads(self.run("workgate", *args, "--json", check=False))

    @contextmanager
    def model(self, steps: list[Step]) -> Iterator[Model]:
        with Model(steps) as model:
            try:
                yield model
            finally:
                model.shutdown()

    def play(self, client: Client, steps: list[Step], *args: str, cwd: Path | None) -> Model:
        with self.model(steps) as model:
            argv, env = client(model.url)
            self.run(*argv, *args, cwd=cwd, env=env)
            return model

    def claude_client(self, url: str) -> Launch:
        env = {"ANTHROPIC_API_KEY": "dummy", "ANTHROPIC_BASE_URL": url}
        return [CLAUDE], env | {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}

    def claude(self, steps: list[Step], *args: str, cwd: Path | None = None) -> Model:
        return self.play(self.claude_client, steps, "-p", "go", *args, cwd=cwd)

    def codex_client(self, url: str, name: str = "gpt-5.5") -> Launch:
        provider = f'{{name="mock",base_url="{url}/v1",wire_api="responses",env_key="MOCK_KEY"}}'
        settings = codex_settings([f'model="{name}"', 'model_provider="mock"', f"model_providers.mock={provider}"])
        return [*self.codex_wrapper, CODEX, *settings], {"MOCK_KEY": "dummy"}

    def codex(self, steps: list[Step], *args: str, cwd: Path | None = None, name: str = "gpt-5.5") -> Model:
        client = partial(self.codex_client, name=name)
        return self.play(client, steps, "exec", "--sandbox", "workspace-write", *args, "go", cwd=cwd)

    def gemini_client(self, url: str) -> Launch:
        user = {"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": False}}
        self.write(self.home / ".gemini/settings.json", user)
        self.write(self.home / ".gemini/trustedFolders.json", {str(self.top): "TRUST_FOLDER"})
        return [NODE, GEMINI, "-m", "gemini-2.5-flash"], {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": url}

    def gemini(self, steps: list[Step], *args: str, cwd: Path | None = None) -> Model:
        return self.play(self.gemini_client, steps, "-p", "go", *args, cwd=cwd)

    def copilot_client(self, url: str, name: str = "mock") -> Launch:
        env = {"COPILOT_OFFLINE": "true", "COPILOT_MODEL": name, "XDG_CACHE_HOME": str(CLIENTS / ".cache")}
        env |= {"COPILOT_PROVIDER_BASE_URL": f"{url}/v1", "COPILOT_PROVIDER_API_KEY": "dummy"}
        return [*CONTAINED, COPILOT, "--allow-all-tools"], env

    def copilot(self, steps: list[Step], *args: str, cwd: Path | None = None, name: str = "mock") -> Model:
        return self.play(partial(self.copilot_client, name=name), steps, "-p", "go", *args, cwd=cwd)

    def qwen_client(self, url: str) -> Launch:
        # Without the interactive shell, a busy machine loses quick commands' output.
        user = {"privacy": {"usageStatisticsEnabled": False}, "tools": {"shell": {"enableInteractiveShell": True}}}
        self.write(self.home / ".qwen/settings.json", user)
        env = {"OPENAI_BASE_URL": f"{url}/v1", "OPENAI_API_KEY": "dummy", "OPENAI_MODEL": "mock"}
        return [*CONTAINED, NODE, QWEN, "--auth-type", "openai", "--yolo"], env

    def qwen(self, steps: list[Step], *args: str, cwd: Path | None = None) -> Model:
        return self.play(self.qwen_client, steps, "-p", "go", *args, cwd=cwd)

    def opencode_client(self, url: str, version: int, name: str = "mock") -> Launch:
        options = {"baseURL": f"{url}/v1", "apiKey": "dummy"}
        provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {name: {}}}
        config = {"provider": {"mock": provider}, "enabled_providers": ["mock"], "model": f"mock/{name}"}
        env = {f"OPENCODE_DISABLE_{part}": "1" for part in ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD")}
        env |= {"OPENCODE_CONFIG_CONTENT": json.dumps(config), "npm_config_offline": "true"}
        return [*CONTAINED, OPENCODE[version]], env

    def opencode(
        self, version: int, steps: list[Step], *args: str, cwd: Path | None = None, name: str = "mock"
    ) -> Model:
        return self.play(partial(self.opencode_client, version=version, name=name), steps, "run", *args, "go", cwd=cwd)

    def pi_client(self, url: str) -> Launch:
        provider = {"baseUrl": f"{url}/v1", "api": "openai-completions", "apiKey": "dummy"}
        providers = {"mock": provider | {"models": [{"id": "mock"}]}}
        self.write(self.home / ".pi/agent/models.json", {"providers": providers})
        return [*CONTAINED, NODE, PI, "--offline", "--model", "mock/mock"], {}

    def pi(self, steps: list[Step], *args: str, cwd: Path | None = None) -> Model:
        return self.play(self.pi_client, steps, *args, "-p", "go", cwd=cwd)

    @staticmethod
    def write(path: Path, settings: Json) -> None:
        """Keeps the other settings of a file that is there."""
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps((json.loads(path.read_text()) if path.exists() else {}) | settings))

    def trust_in_codex(self, root: Path | None = None) -> None:
        """Answers Codex's two trust prompts as a person would, through its app server."""
        argv = [CODEX, *codex_settings([]), "app-server"]
        pipe, null = subprocess.PIPE, subprocess.DEVNULL
        with subprocess.Popen(
            argv, env=self.env, cwd=self.project, text=True, stdin=pipe, stdout=pipe, stderr=null
        ) as server:

            def call(method: str, params: Json) -> Any:
                print(json.dumps({"id": method, "method": method, "params": params}), file=server.stdin, flush=True)
                replies = map(json.loads, server.stdout or [])
                return next(reply for reply in replies if reply.get("id") == method)["result"]

            def upsert(key: str, value: Json) -> None:
                call("config/batchWrite", {"edits": [{"keyPath": key, "value": value, "mergeStrategy": "upsert"}]})

            call("initialize", {"clientInfo": {"name": "rig", "version": "0"}})
            upsert("projects", {str(root or self.project): {"trust_level": "trusted"}})
            hooks = call("hooks/list", {"cwds": [str(self.project)]})["data"][0]["hooks"]
            upsert("hooks.state", {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in hooks})


def codex_settings(pairs: Sequence[str]) -> list[str]:
    offline = ["check_for_update_on_startup", "analytics.enabled", "feedback.enabled", "features.apps"]
    offline += ["features.remote_plugin", "features.daemon_auto_start", "features.unbounded_connection_retries"]
    return [word for pair in [*pairs, *(f"{key}=false" for key in offline)] for word in ("-c", pair)]
