"""The real hosts, as scripts/test-hosts installs them, each in an empty home and talking to a script."""

import json
import os
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.request import urlopen

import pytest


class Host:
    name = program = shell_tool = ""
    command_field = "command"

    def __init__(self, home, project, model):
        if "BRAIN_TEST_HOSTS" not in os.environ:
            pytest.skip("run scripts/test-hosts, which installs the hosts")
        self.home, self.project, self.model = Path(home), Path(project), model
        installed = Path(os.environ["BRAIN_TEST_HOSTS"])
        self.executable = next((installed / self.name / "node_modules").glob(self.program))
        folders = [installed / "node/bin", installed / self.name / "node_modules/.bin", os.defpath]
        self.env = {"HOME": str(home), "PATH": os.pathsep.join(map(str, folders)), "SHELL": "/bin/bash"}
        self.configure()

    def shell(self, command):
        """The step of a script that makes this host run a command."""
        return {"tool": self.shell_tool, "input": {self.command_field: command}}

    def run(self, prompt, *steps):
        """Runs one session. Returns the body of each request to the model, as text."""
        self.model.play(*steps)
        self.call(*self.arguments(prompt))
        return self.model.requests

    def call(self, *arguments):
        done = subprocess.run(
            [self.executable, *arguments],
            cwd=self.project,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def write(self, name, content):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists():  # `brain setup` may have added to it.
            path.write_text(content if isinstance(content, str) else json.dumps(content))


class ClaudeCode(Host):
    name, program, shell_tool = "claude-code", "@anthropic-ai/claude-code-*/claude", "Bash"

    def configure(self):
        quiet = ["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_AUTOUPDATER", "DISABLE_TELEMETRY"]
        self.env |= dict.fromkeys([*quiet, "DISABLE_ERROR_REPORTING"], "1")
        self.env |= {"ANTHROPIC_BASE_URL": self.model.url, "ANTHROPIC_API_KEY": "dummy"}

    def arguments(self, prompt):
        return ["-p", prompt, "--allowedTools", "Bash", "--output-format", "json"]


class Codex(Host):
    name, program, shell_tool = "codex", "@openai/codex-*/vendor/*/bin/codex", "exec_command"
    command_field = "cmd"

    def configure(self):
        self.write(
            ".codex/config.toml",
            f"""
            model = "scripted"
            model_provider = "scripted"
            check_for_update_on_startup = false
            analytics.enabled = false
            model_providers.scripted = {{ name = "s", base_url = "{self.model.url}/v1" }}
            projects."{self.project}".trust_level = "trusted"
            """,
        )

    def arguments(self, prompt):
        unattended = ["--dangerously-bypass-hook-trust", "-s", "danger-full-access"]
        return ["exec", "--skip-git-repo-check", *unattended, prompt]


class Gemini(Host):
    name, program, shell_tool = "gemini", ".bin/gemini", "run_shell_command"

    def configure(self):
        self.env |= {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": self.model.url}
        self.env |= {"GEMINI_CLI_TRUST_WORKSPACE": "true"}
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False},
        }
        self.write(".gemini/settings.json", settings)

    def arguments(self, prompt):
        return ["-m", "gemini-2.5-flash", "--approval-mode", "yolo", "-p", prompt]


class Copilot(Host):
    name, program, shell_tool = "copilot", "@github/copilot-*/copilot", "bash"

    def configure(self):
        self.env |= {"COPILOT_OFFLINE": "true", "COPILOT_AUTO_UPDATE": "false", "COPILOT_MODEL": "scripted"}
        self.env |= {"COPILOT_PROVIDER_BASE_URL": f"{self.model.url}/v1", "COPILOT_ALLOW_ALL": "true"}

    def shell(self, command):
        return {"tool": self.shell_tool, "input": {"command": command, "description": "A step"}}

    def arguments(self, prompt):
        return ["-p", prompt]


class OpenCode(Host):
    name, program, shell_tool = "opencode", "opencode-*-*/bin/opencode", "bash"
    shell = Copilot.shell

    def configure(self):
        quiet = ["AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"]
        self.env |= {f"OPENCODE_DISABLE_{name}": "true" for name in quiet} | {"npm_config_offline": "true"}
        options = {"baseURL": f"{self.model.url}/v1", "apiKey": "dummy"}
        provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"m": {}}}
        self.write(
            ".config/opencode/opencode.json", {"model": "scripted/m", "provider": {"scripted": provider}}
        )

    def arguments(self, prompt):
        return ["run", *prompt.split()]  # It would put quotes around one argument with spaces.


WITH_HOOKS = [ClaudeCode, Codex, Gemini, Copilot, OpenCode]


class OpenClaw(Host):
    name, program, shell_tool = "openclaw", ".bin/openclaw", "exec"

    def configure(self):
        with socket.create_server(("127.0.0.1", 0)) as spare:
            self.port = spare.getsockname()[1]
        provider = {"baseUrl": f"{self.model.url}/v1", "apiKey": "dummy", "api": "openai-completions"}
        models = [{"id": "m", "name": "m", "contextWindow": 200000, "maxTokens": 4096}]
        agent = {"workspace": str(self.project), "skipBootstrap": True, "model": {"primary": "scripted/m"}}
        auth = {"mode": "token", "token": "dummy-token-for-test"}
        settings = {
            "update": {"checkOnStart": False},
            "discovery": {"mdns": {"mode": "off"}},
            "gateway": {"mode": "local", "bind": "loopback", "port": self.port, "auth": auth},
            "agents": {"defaults": agent | {"heartbeat": {"every": "24h", "target": "none"}}},
            "models": {"providers": {"scripted": provider | {"models": models}}},
        }
        self.write(".openclaw/openclaw.json", settings)

    def arguments(self, prompt):
        session = f"agent:main:test-{time.monotonic_ns()}"
        return ["agent", "--agent", "main", "--session-key", session, "--message", prompt]

    @contextmanager
    def gateway(self):
        with open(self.home / "gateway.log", "a") as log:
            command = [self.executable, "gateway", "run"]
            process = subprocess.Popen(
                command, env=self.env, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        try:
            while not self.is_ready():
                assert process.poll() is None, (self.home / "gateway.log").read_text()
                time.sleep(1)
            yield
        finally:
            process.terminate()
            process.wait()

    def is_ready(self):
        try:
            urlopen(f"http://127.0.0.1:{self.port}/readyz", timeout=5).close()
        except OSError:
            return False
        return True
