"""Wiring a brain into a host's settings, and taking it out again."""

import json
import os
import subprocess
import tomllib

import pytest
from conftest import BIN, git

SETTINGS = {
    "claude-code": ".claude/settings.local.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
}
THEIRS = '{"hooks": [{"type": "command", "command": "say done"}]}'
AS_PEOPLE_SAVE_THEM = [
    "",
    "{}",
    '{"hooks": {}}\n',
    '{\n    "env": {"A": "é"},\n    "hooks": {\n        "SessionStart": []\n    }\n}',
    f'\ufeff// Mine\r\n{{\r\n\t"hooks": {{"SessionStart": [{THEIRS}]}} // Loud\r\n}}\r\n',
]


def snapshot(*folders):
    paths = (path for folder in folders for path in folder.rglob("*") if ".brain" not in path.parts)
    return {path: path.is_file() and path.read_bytes() for path in paths}


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


@pytest.mark.parametrize("host", SETTINGS)
def test_install_repeats_safely_hides_from_git_and_leaves_no_trace(brain, cli, project, home, host):
    git(project, "init")
    cli("init")
    before = snapshot(project, home)
    assert "brain-hook" in cli("install", host, "--mcp", "--dry-run").stdout
    assert snapshot(project, home) == before

    assert SETTINGS[host] in cli("install", host, "--mcp").stdout
    assert git(project, "status", "--porcelain") == ""
    assert cli.json("install", host)["changes"] == []
    [skill] = project.glob(".*/skills/plainbrain/SKILL.md")
    assert f"{BIN}/brain record" in skill.read_text()

    cli("uninstall", host)
    assert snapshot(project, home) == before


@pytest.mark.parametrize("text", AS_PEOPLE_SAVE_THEM)
def test_settings_come_back_to_the_byte(brain, project, text):
    path = write(project / SETTINGS["gemini"], text)

    brain.hosts.install("gemini", mcp=True)
    installed = path.read_text(encoding="utf-8")
    assert installed.count("brain-hook gemini") == 6
    assert all(word in installed for word in ("say done", "// Loud", "é") if word in text)

    brain.hosts.uninstall("gemini")
    assert path.read_bytes() == text.encode()


def test_what_the_user_adds_afterwards_stays(brain, project):
    brain.hosts.install("claude-code")
    path = project / SETTINGS["claude-code"]
    settings = json.loads(path.read_text())
    settings["hooks"]["Stop"][0]["hooks"] += json.loads(THEIRS)["hooks"]
    path.write_text(json.dumps(settings | {"model": "opus"}))

    brain.hosts.uninstall("claude-code")

    assert json.loads(path.read_text()) == {"hooks": {"Stop": [json.loads(THEIRS)]}, "model": "opus"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [('{\n"a": 1,,\n}', "line 2"), ("[]", "a JSON object"), ('{"hooks": 3}', "`hooks` must be")],
)
def test_a_broken_file_is_named_and_nothing_changes(brain, cli, project, text, cause):
    write(project / SETTINGS["codex"], text)
    before = snapshot(project)

    error = cli("install", "codex", status=3).stderr

    assert "hooks.json" in error
    assert cause in error
    assert snapshot(project) == before


def test_a_file_that_teammates_share_is_left_alone(brain, project, home):
    git(project, "init")
    shared = write(project / SETTINGS["gemini"], "{}")
    git(project, "add", shared)

    done = brain.hosts.install("gemini", mcp=True)

    assert shared.read_text() == "{}"
    assert "brain-hook gemini" in (home / ".gemini/settings.json").read_text()
    assert any("gemini mcp add" in step for step in done.steps)
    brain.hosts.uninstall("gemini")
    assert not (home / ".gemini").exists()


def test_codex_gets_its_server_and_the_user_is_told_to_trust_the_hooks(brain, cli, project):
    config = write(project / ".codex/config.toml", 'model = "m"\n')

    assert "/hooks" in cli("install", "codex", "--mcp").stdout

    settings = tomllib.loads(config.read_text())
    assert settings["model"] == "m"
    assert settings["mcp_servers"]["plainbrain"]["args"][-2:] == ["mcp", "--no-briefing"]


def in_a_bare_shell(command, cwd, stdin=""):
    return subprocess.run(
        ["/bin/sh", "-c", command],
        cwd=cwd,
        env={"HOME": os.environ["HOME"]},
        input=stdin,
        capture_output=True,
        text=True,
    )


def test_the_hook_of_a_brain_kept_apart_works_in_a_bare_shell(cli, project, tmp_path):
    apart = tmp_path / "it's $mine"
    cli("init", apart)
    cli("--brain", apart, "record", "instinct:ask-first", "true")
    cli("--brain", apart, "install", "codex")
    [group] = json.loads((project / SETTINGS["codex"]).read_text())["hooks"]["SessionStart"]
    payload = {"hook_event_name": "SessionStart", "session_id": "s", "cwd": str(project)}

    assert "ask-first" in in_a_bare_shell(group["hooks"][0]["command"], project, json.dumps(payload)).stdout


def test_the_cron_line_works_in_a_bare_shell(cli, tmp_path):
    root = tmp_path / "100% mine"
    cli("init", root)
    *schedule, command = cli("--brain", root, "install", "cron").stdout.split(" ", 5)
    assert schedule == ["*/15", "*", "*", "*", "*"]
    assert command.count("%") == command.count("\\%") == 1

    done = in_a_bare_shell(command.replace("\\%", "%"), "/")

    assert (done.returncode, done.stderr) == (0, "")
    assert (root / "local/tick.json").exists()


def test_openclaw_must_be_there(brain, cli, monkeypatch):
    monkeypatch.setenv("PATH", str(BIN))
    assert "not on the PATH" in cli("install", "openclaw", status=3).stderr
